"""Evaluation on all threads, with its count."""

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.team import Share, Team
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array


class Scorer:
    def __init__(self, problem: Problem, team: Team, subpops: int) -> None:
        self._team = team
        self._evaluators = [problem.evaluator() for _ in range(team.size)]
        self._count = np.zeros(subpops, np.int64)

    def score(self, cohort: Cohort, individuals: Array) -> None:
        """Score some individuals. An invalid one gets infinity, so that it ranks last."""
        population, scores, labels = cohort
        # Those of one structure go together, so that an evaluator can reuse what they share.
        individuals = individuals[np.argsort(labels[individuals])]

        def score_share(share: Share) -> None:
            if len(own := share.of(individuals)):
                self._evaluators[share.number](population, own, scores)

        self._team.run("evaluate", score_share)
        scores.standardized[~np.isfinite(scores.standardized)] = np.inf
        size = len(population.spans) // len(self._count)
        self._count += np.bincount(individuals // size, minlength=len(self._count))

    def take_count(self) -> Array:
        """Each subpopulation's evaluations since the last call."""
        count, self._count = self._count, np.zeros_like(self._count)
        return count
