"""Evaluation on all threads, with its count."""

import math

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.team import Share, Team
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.jit.hashing import absorb
from gpsfs.jit.policy import Array, kernel

_INDEX_BITS, _LABEL_BITS = 24, 24


class Scorer:
    def __init__(self, problem: Problem, team: Team, subpops: int, subpop_size: int) -> None:
        self._team, self._subpop_size = team, subpop_size
        self._evaluators = [problem.evaluator() for _ in range(team.size)]
        self._count = np.zeros(subpops, np.int64)

    def score(self, cohort: Cohort, wanted: Array) -> None:
        """Score those for whom `wanted` is not 0. The invalid get infinity, and so rank last.

        Those of one structure go together, so that an evaluator can reuse what they share.
        """
        _charge(self._score(cohort, wanted), self._subpop_size, self._count)

    def score_apart(self, cohort: Cohort, slots: Array, spent: Array) -> None:
        """Score candidates for some slots, on which so many evaluations have been spent already."""
        self._score(cohort, np.ones(len(slots), np.uint8))
        np.add.at(self._count, slots // self._subpop_size, spent + 1)

    def with_errors(self, cohort: Cohort, cases: int) -> Cohort:
        """A checkpoint leaves out the errors by case. Finding them again is not counted."""
        if cohort.scores.errors.shape[1] == cases:
            return cohort
        errors = self.uncounted(cohort.population, cases).errors
        return cohort._replace(scores=cohort.scores._replace(errors=errors))

    def uncounted(self, population: Population, cases: int = 0) -> Scores:
        count = len(population.spans)
        cohort = Cohort(population, Scores.empty(count, cases), np.zeros(count, np.int64))
        self._score(cohort, np.ones(count, np.uint8))
        return cohort.scores

    def _score(self, cohort: Cohort, wanted: Array) -> Array:
        queue = np.empty(len(wanted), np.int64)
        queue = queue[: _enqueue(cohort.labels, wanted, queue)]
        queue.sort()
        queue &= (1 << _INDEX_BITS) - 1

        def score_share(share: Share) -> None:
            if len(own := share.block(queue)):
                self._evaluators[share.number](cohort.population, own, cohort.scores)

        self._team.run("evaluate", score_share)
        _mark_invalid(cohort.scores.standardized)
        return queue

    def take_count(self) -> Array:
        """Each subpopulation's evaluations since the last call."""
        count, self._count = self._count, np.zeros(len(self._count), np.int64)
        return count


@kernel
def _enqueue(labels: Array, wanted: Array, queue: Array) -> int:
    length = 0
    for individual, label in enumerate(labels):
        group = absorb(0, label) & (1 << _LABEL_BITS) - 1
        queue[length] = group << _INDEX_BITS | individual
        length += wanted[individual] != 0
    return length


@kernel
def _charge(individuals: Array, subpop_size: int, count: Array) -> None:
    for individual in individuals:
        count[individual // subpop_size] += 1


@kernel
def _mark_invalid(standardized: Array) -> None:
    for individual, fitness in enumerate(standardized):
        if not math.isfinite(fitness):
            standardized[individual] = np.inf
