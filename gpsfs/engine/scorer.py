"""Evaluation on all threads, with its count."""

import math

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.team import Share, Team
from gpsfs.gp.problem import Problem
from gpsfs.jit.hashing import absorb
from gpsfs.jit.policy import Array, kernel

_INDEX_BITS, _LABEL_BITS = 24, 24
_NO_BORDERS = np.empty(0, np.int64)


class Scorer:
    def __init__(self, problem: Problem, team: Team, subpops: int) -> None:
        self._team = team
        self._evaluators = [problem.evaluator() for _ in range(team.size)]
        self._count = np.zeros(subpops, np.int64)

    def score(self, cohort: Cohort, wanted: Array, borders: Array = _NO_BORDERS) -> None:
        """Score those for whom `wanted` is not 0. The invalid get infinity, and so rank last.

        Those of one structure go together, so that an evaluator can reuse what they share. A
        thread mostly gets those that it has bred, between the `borders`, and has in its cache.
        """
        queue = np.empty(len(wanted), np.int64)
        queue = queue[: _enqueue(cohort, wanted, borders, queue)]
        queue.sort()
        queue &= (1 << _INDEX_BITS) - 1

        def score_share(share: Share) -> None:
            if len(own := share.block(queue)):
                self._evaluators[share.number](cohort.population, own, cohort.scores)

        self._team.run("evaluate", score_share)
        _settle(cohort.scores.standardized, queue, self._count)

    def take_count(self) -> Array:
        """Each subpopulation's evaluations since the last call."""
        count, self._count = self._count, np.zeros(len(self._count), np.int64)
        return count


@kernel
def _enqueue(cohort: Cohort, wanted: Array, borders: Array, queue: Array) -> int:
    length = 0
    for individual, label in enumerate(cohort.labels):
        owner = 0
        for border in borders:
            owner += cohort.population.spans[individual, 0].start >= border
        group = owner << _LABEL_BITS | absorb(0, label) & (1 << _LABEL_BITS) - 1
        queue[length] = group << _INDEX_BITS | individual
        length += wanted[individual] != 0
    return length


@kernel
def _settle(standardized: Array, individuals: Array, count: Array) -> None:
    size = len(standardized) // len(count)
    for individual in individuals:
        count[individual // size] += 1
        if not math.isfinite(standardized[individual]):
            standardized[individual] = np.inf
