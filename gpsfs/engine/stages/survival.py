"""The stage that decides who makes up the next population."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.engine.methods import Survival
from gpsfs.engine.stages.ranking import FitnessRule, Ranking
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.views.group import Group, RunTerms
from gpsfs.jit.policy import Array

# Gives the costs of parents and children together, after sharing.
CandidateSharing: TypeAlias = Callable[[Group, Stream], Array]


def generational(parents: Ranking, children: Cohort, generation: int) -> Cohort:
    """The children replace their parents. Under `elitism`, some are copies of the best parents."""
    return children


class Competition(NamedTuple):
    """Parents and children are ranked together, and a rule chooses among them."""

    rule: Survival
    fitness_rule: FitnessRule
    share: CandidateSharing
    terms: RunTerms
    seed: int

    def survivors(self, parents: Ranking, children: Cohort, generation: int) -> Cohort:
        """Those that the rule chooses in each subpopulation."""
        stream = Stream(self.seed, generation).for_purpose(Purpose.SURVIVE)
        candidates = _side_by_side(children, parents.generation.cohort, self.terms.subpops)
        unshared = self.fitness_rule(parents.generation._replace(cohort=candidates))
        cost = self.share(Group(self.terms, candidates, generation, unshared), stream.fork(0))

        slots_by_subpop = np.arange(len(cost)).reshape(self.terms.subpops, -1)
        everyone = Group(self.terms, candidates, generation, cost)
        groups = [everyone.take(slots) for slots in slots_by_subpop]
        count = len(children.labels) // self.terms.subpops
        chosen = self.rule.survivors(groups, count, stream.fork(1))
        slots = np.take_along_axis(slots_by_subpop, np.array(chosen), axis=1)
        return candidates.sharing_genes(slots.ravel())


def unshared_cost(candidates: Group, stream: Stream) -> Array:
    """The `CandidateSharing` of a run without sharing."""
    return candidates.cost


def _side_by_side(children: Cohort, parents: Cohort, subpops: int) -> Cohort:
    """A cohort in which each subpopulation has its children, and then its parents."""
    both = Cohort.joined([children.packed(), parents.packed()])
    rows = np.arange(len(both.labels)).reshape(2, subpops, -1)  # [side, subpopulation, member]
    return both.sharing_genes(rows.swapaxes(0, 1).ravel())
