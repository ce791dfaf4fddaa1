"""Which individuals are fitted in a generation, and what becomes of the results."""

from typing import NamedTuple

import numpy as np

from gpsfs.engine.generation import History
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.threads import Portion, ThreadTeam
from gpsfs.engine.tuning.least_squares.fit_counts import FIT_COUNT, fits_of, with_one_more_fit
from gpsfs.gp.cohort import Cohort, first_occurrences
from gpsfs.gp.fitting import Fitting, Unknowns
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.gp.randomness import Purpose, Stream, new_generator, start_generator, uniform
from gpsfs.jit.policy import Array, kernel
from gpsfs.least_squares.data_sets import fit_each_data_set
from gpsfs.sfs.table import Census, take_census

_FIT_COUNTS = "memory"  # their name in the `ImproverState`, and so in checkpoints
_BATCH_RESIDUALS = 200_000  # bounds the memory of the Jacobians
# Candidates come best first, and neighbours tend to take equally long to fit. Working through every
# seventh gives each thread a mix.
_STRIDE = 7


class _FitCandidates(NamedTuple):
    """Individuals that are to be fitted."""

    slots: Array
    is_refit: Array  # whether the structure has been fitted before, and so starts from elsewhere

    def take(self, which: Array) -> "_FitCandidates":
        return _FitCandidates(self.slots[which], self.is_refit[which])


class _FittedBatch(NamedTuple):
    """The outcome of some candidates' fits."""

    positions: Array  # among all candidates
    population: Population
    evaluations: Array


class LeastSquaresTuner:
    """Fits the best individual of each promising structure, on all threads."""

    def __init__(
        self, settings: SearchSettings, problem: Problem, team: ThreadTeam, scorer: Scorer
    ) -> None:
        self._tune = settings.tune
        self._seed = settings.random_seed
        self._limits = settings.limits(problem.language)
        self._problem = problem
        self._team = team
        self._scorer = scorer
        self._fittings = [_fitting_of(problem) for _ in range(team.size)]

    def improve(
        self, children: Cohort, history: History, generation: int
    ) -> tuple[Cohort, History]:
        """The children with some replaced by their fitted selves, and the history after that."""
        fit_counts = history.improver_state.get(_FIT_COUNTS, np.empty(0, FIT_COUNT))
        fitness = children.scores.standardized
        census = take_census(history.table, children.labels, fitness, generation)
        candidates = self._choose(children, census, fit_counts)
        # Even those that are dropped as repeats count as fitted, so that they are not chosen again.
        fitted_labels = children.labels[candidates.slots]
        candidates = self._without_repeats(children, candidates, fit_counts)

        if len(candidates.slots) > 0:
            fitted = self._fit(children, candidates, generation)
            fitted_labels = np.concatenate([fitted_labels, fitted.labels])
            children = self._with_fitted(children, candidates.slots, fitted)

        counts = with_one_more_fit(fit_counts, fitted_labels, generation, self._tune.memory)
        return children, History(census.table, {_FIT_COUNTS: counts})

    def _choose(self, cohort: Cohort, census: Census, fit_counts: Array) -> _FitCandidates:
        """A few of the best structures that may be fitted again, and then new ones, best first."""
        tune = self._tune
        rows = np.argsort(census.table["best"], kind="stable")
        structures = census.table[rows]
        fits = fits_of(fit_counts, structures["label"])

        has_fits_left = (fits > 0) & (fits < tune.fits_per_structure)
        is_exact = structures["best"] == 0  # a fitness that may be negative has no tolerance
        is_unsolved = (structures["best"] > self._problem.tolerance()) & ~is_exact
        again = rows[has_fits_left & is_unsolved][: tune.refits]
        new = rows[fits == 0]
        chosen = np.concatenate([again, new])[: tune.structures]

        slots = _best_member_of_each(census, cohort.scores.standardized)[chosen]
        return _FitCandidates(slots, is_refit=np.arange(len(chosen)) < len(again))

    def _without_repeats(
        self, cohort: Cohort, candidates: _FitCandidates, fit_counts: Array
    ) -> _FitCandidates:
        """Drop those that are a known structure, or another candidate's, once simplified."""
        if len(candidates.slots) == 0:
            return candidates
        chosen = cohort.population.extract(candidates.slots)
        simplified = self._fittings[0].unknowns(chosen).population
        labels = self._scorer.label(simplified, cohort.labels[candidates.slots])

        distinct = first_occurrences(labels)
        most_fits = np.where(candidates.is_refit[distinct], self._tune.fits_per_structure, 1)
        has_fits_left = fits_of(fit_counts, labels[distinct]) < most_fits
        return candidates.take(distinct[has_fits_left])

    def _fit(self, cohort: Cohort, candidates: _FitCandidates, generation: int) -> Cohort:
        """The candidates' fitted selves, scored, in the candidates' order."""
        stream = Stream(self._seed, generation).for_purpose(Purpose.TUNE)
        work_order = np.argsort(np.arange(len(candidates.slots)) % _STRIDE, kind="stable")
        batches: list[_FittedBatch] = []

        def fit_portion(portion: Portion) -> None:
            fitting = self._fittings[portion.number]
            own = portion.block(work_order)
            batch_size = max(_BATCH_RESIDUALS // fitting.residuals, 1)
            for first in range(0, len(own), batch_size):
                positions = own[first : first + batch_size]
                batch = candidates.take(positions)
                unknowns = fitting.unknowns(cohort.population.extract(batch.slots))
                _set_starting_values(unknowns, batch.slots, batch.is_refit, stream, new_generator())
                evaluations = fit_each_data_set(fitting, unknowns, self._tune.evaluations)
                batches.append(_FittedBatch(positions, unknowns.population, evaluations))

        self._team.run("tune", fit_portion)

        order = np.argsort(np.concatenate([batch.positions for batch in batches]))
        population = Population.joined([batch.population for batch in batches]).extract(order)
        evaluations = np.concatenate([batch.evaluations for batch in batches])[order]
        self._scorer.count(candidates.slots, evaluations)
        return self._scorer.score(population, cohort.labels[candidates.slots], candidates.slots)

    def _with_fitted(self, cohort: Cohort, slots: Array, fitted: Cohort) -> Cohort:
        """A fitted individual takes its slot if it is within the limits, and no worse."""
        # An error within the tolerance counts as no worse, even if the old one was lower still.
        good_enough = np.maximum(cohort.scores.standardized[slots], self._problem.tolerance())
        is_no_worse = fitted.scores.standardized <= good_enough
        kept = np.flatnonzero(is_no_worse & self._limits.allow(fitted.population))
        fitted = fitted._replace(pedigree=cohort.pedigree[slots])
        return cohort.with_replaced(slots[kept], fitted.take(kept))


def _fitting_of(problem: Problem) -> Fitting:
    fitting = problem.fitting()
    assert fitting is not None, "`search_faults` refuses to tune a problem without residuals"
    return fitting


def _best_member_of_each(census: Census, fitness: Array) -> Array:
    """For each row of the structure table, the slot of its individual of least error."""
    best_first = np.argsort(fitness, kind="stable")
    _, first_of_each_row = np.unique(census.rows[best_first], return_index=True)
    return np.asarray(best_first[first_of_each_row])


@kernel
def _set_starting_values(
    unknowns: Unknowns, slots: Array, is_refit: Array, stream: Stream, rng: Array
) -> None:
    """Move each constant of a refit by up to 1, and bring all constants within their bounds."""
    constants = unknowns.population.genes.constants
    for fit, spans in enumerate(unknowns.population.spans):
        start_generator(rng, stream, slots[fit])
        scatter = 1.0 if is_refit[fit] else 0.0
        for span in spans:
            for index in range(span.first_constant, span.first_constant + span.constants):
                moved = constants[index] + scatter * (2 * uniform(rng) - 1)
                constants[index] = min(max(moved, unknowns.lower[index]), unknowns.upper[index])
