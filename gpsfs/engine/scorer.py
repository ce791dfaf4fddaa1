"""Evaluation on all threads, with its count."""

import numpy as np

from gpsfs.engine.team import Share, Team
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.jit.policy import Array


class Scorer:
    def __init__(self, problem: Problem, team: Team, subpops: int) -> None:
        self._team = team
        self._evaluators = [problem.evaluator() for _ in range(team.size)]
        self._count = np.zeros(subpops, np.int64)

    def score(self, population: Population, individuals: Array, scores: Scores) -> None:
        """Score some individuals. An invalid one gets infinity, so that it ranks last."""

        def score_share(share: Share) -> None:
            if len(own := individuals[share.items].copy()):
                self._evaluators[share.number](population, own, scores)

        self._team.run("evaluate", score_share)
        scores.standardized[~np.isfinite(scores.standardized)] = np.inf
        size = len(population.roots) // len(self._count)
        self._count += np.bincount(individuals // size, minlength=len(self._count))

    def take_count(self) -> Array:
        """Each subpopulation's evaluations since the last call."""
        count, self._count = self._count, np.zeros_like(self._count)
        return count
