"""A run's answer: the one individual that its summary, its files and every export stand for."""

import numpy as np

from gpsfs.engine.champions import Champion
from gpsfs.engine.evolution import Generation
from gpsfs.gp.problem import FrontEntry, Problem, Scores


def front_of(generation: Generation) -> list[FrontEntry]:
    return [
        FrontEntry(size, champion.standardized, champion.individual)
        for size, champion in generation.tuning.front
    ]


def answer_of(generation: Generation, problem: Problem) -> Champion:
    """The best of the run or, where there is a front, the problem's choice."""
    if not generation.tuning.front:
        return generation.best
    chosen = problem.choose_answer(front_of(generation))
    for _, champion in generation.tuning.front:
        if champion.individual is chosen:
            return champion
    scores = Scores.empty(1)
    problem.evaluator()(chosen, np.arange(1), scores)
    standardized, hits = float(scores.standardized[0]), int(scores.hits[0])
    return Champion(standardized, hits, generation=generation.number, subpop=1, individual=chosen)
