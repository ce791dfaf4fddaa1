"""The stage that labels and evaluates individuals on all threads, and counts the evaluations."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.threads import Portion, ThreadTeam
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.operators.lineage import Change, Lineage
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Evaluator, Problem, Scores
from gpsfs.jit.policy import Array
from gpsfs.sfs.labels import canonical_labels, inherit_labels, lineage_labels

_KNUTH_MULTIPLIER = 40503  # 2**16 over the golden ratio, for a hash of 16 bits

# Gives individuals' labels, from their trees and the labels that their lineage would give them.
LabelRule: TypeAlias = Callable[[Population, Array], Array]


class Offspring(NamedTuple):
    """Children that have no scores yet, and where they came from."""

    population: Population
    lineage: Lineage
    pedigree: Array
    parents: Cohort
    generation: int


class Scorer:
    """Every evaluation of a run goes through this, or is reported to it.

    An invalid individual gets the fitness infinity, and so ranks last.
    """

    def __init__(
        self,
        settings: SearchSettings,
        problem: Problem,
        team: ThreadTeam,
        make_evaluator: Callable[[], Evaluator] | None = None,
    ) -> None:
        """`make_evaluator` takes the place of the problem's own `evaluator`."""
        self.subpop_size = settings.pop_size
        # How many errors by fitness case are kept for each individual.
        self.cases = problem.fitness_cases if settings.selects_on_cases() else 0
        self.label: LabelRule = lineage_labels
        if settings.sfs.labels == "canonical":
            self.label = partial(canonical_labels, problem)
        self._team = team
        make_evaluator = make_evaluator or problem.evaluator
        self._evaluators = [make_evaluator() for _ in range(team.size)]
        self.empty_scores = partial(problem.empty_scores, cases=self.cases)
        self._count = np.zeros(settings.multiple.subpops, np.int64)

    def score(self, population: Population, labels: Array, slots: Array) -> Cohort:
        """Score every individual of `population`. Their lineage gives them `labels`.

        They are meant for `slots` of the generation, whose subpopulations pay for them. The caller
        gives them their pedigrees.
        """
        scores = self.empty_scores(len(slots))
        cohort = Cohort.without_pedigree(population, scores, self.label(population, labels))
        self.evaluate(cohort, np.arange(len(slots)))
        self.count(slots)
        return cohort

    def score_offspring(self, offspring: Offspring) -> Cohort:
        """Score a generation's children. A mere copy keeps its parent's scores, at no cost."""
        children, lineage, pedigree, parents, generation = offspring
        inherited = inherit_labels(parents.labels, lineage, generation)
        scores = parents.scores.take(lineage.parents)
        cohort = Cohort(children, scores, self.label(children, inherited), pedigree)
        changed = np.flatnonzero(lineage.changes != Change.NONE.value)
        self.evaluate(cohort, changed)
        self.count(changed)
        return cohort

    def score_uncounted(self, population: Population) -> Scores:
        """The scores of individuals that the run has paid for before."""
        size = len(population.spans)
        labels = np.zeros(size, np.int64)  # any will do, since they only order the work
        cohort = Cohort.without_pedigree(population, self.empty_scores(size), labels)
        self.evaluate(cohort, np.arange(size))
        return cohort.scores

    def count(self, slots: Array, evaluations: Array | int = 1) -> None:
        """Charge the subpopulation of each slot with so many evaluations."""
        np.add.at(self._count, slots // self.subpop_size, evaluations)

    def collect_count(self) -> Array:
        """Each subpopulation's evaluations since the last call."""
        count = self._count
        self._count = np.zeros_like(count)
        return count

    def evaluate(self, cohort: Cohort, individuals: Array, step: str = "evaluate") -> None:
        """Fill in the scores of some individuals of a new cohort. The caller has to `count` them.

        How many threads are worth using is learnt for each name of a `step`.
        """
        queue = _grouped_by_label(individuals, cohort.labels)

        def evaluate_portion(portion: Portion) -> None:
            own = portion.block(queue)
            if len(own) > 0:
                self._evaluators[portion.number](cohort.population, own, cohort.scores)

        self._team.run(step, evaluate_portion)
        fitness = cohort.scores.standardized
        fitness[~np.isfinite(fitness)] = np.inf
        others = cohort.scores.other_objectives
        if others.shape[1] > 0:
            fitness[~np.isfinite(others).all(axis=1)] = np.inf
            others[fitness == np.inf] = np.inf


def _grouped_by_label(individuals: Array, labels: Array) -> Array:
    """The individuals with those of one structure together, for evaluators that reuse their work.

    The groups are in the order of a hash, which spreads the new, costly ones over all threads.
    """
    hashes = (labels[individuals] * _KNUTH_MULTIPLIER).astype(np.uint16)
    return np.asarray(individuals[np.argsort(hashes, kind="stable")])
