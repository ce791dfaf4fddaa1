"""The scores of a single individual, outside any search."""

import math

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores


def score_one(problem: Problem, individual: Population) -> tuple[float, int]:
    """The standardized fitness and the hits of an individual."""
    scores = _scores_of_one(problem, individual)
    return float(scores.standardized[0]), int(scores.hits[0])


def other_objectives_of(
    problem: Problem, individual: Population, scores: Scores | None = None
) -> dict[str, float]:
    """An individual's objectives after the first, by name and in their own terms.

    They are taken from the first row of `scores`. Without those, it is evaluated.
    """
    others = problem.objectives[1:]
    if not others:
        return {}
    scores = scores or _scores_of_one(problem, individual)
    values = zip(others, scores.other_objectives[0].tolist(), strict=True)
    return {objective.name: objective.in_own_terms(value) for objective, value in values}


def further_scores_of(
    problem: Problem, individual: Population, standardized: float
) -> dict[str, float]:
    """An individual's further scores by name. An invalid one, which may never halt, has NaN."""
    if not math.isfinite(standardized):
        return dict.fromkeys(problem.score_names, math.nan)
    values = map(float, problem.further_scores(individual))
    return dict(zip(problem.score_names, values, strict=True))


def _scores_of_one(problem: Problem, individual: Population) -> Scores:
    scores = problem.empty_scores(1)
    evaluate = problem.evaluator()
    evaluate(individual, np.arange(1), scores)
    return scores
