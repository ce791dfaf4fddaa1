"""A run's answer: the one individual that its summary, its files and every export stand for."""

from gpsfs.engine.archive import Champion
from gpsfs.engine.generation import Generation
from gpsfs.gp.problem import FrontEntry, Problem
from gpsfs.gp.single_scores import score_one


def front_of(generation: Generation) -> list[FrontEntry]:
    """The run's front by rising size, in the form that problems are shown it."""
    return [
        FrontEntry(size, champion.standardized, champion.individual)
        for size, champion in generation.archive.front.items()
    ]


def answer_of(generation: Generation, problem: Problem) -> Champion:
    """The best of the run or, where there is only a front by size, the problem's choice."""
    archive = generation.archive
    if not archive.front or archive.pareto_front is not None:
        return archive.best
    chosen = problem.choose_answer(front_of(generation))
    for champion in archive.front.values():
        if champion.individual is chosen:
            return champion

    # The problem has made an individual of its own, which has no scores yet.
    standardized, hits = score_one(problem, chosen)
    return Champion(standardized, hits, generation=generation.number, subpop=1, individual=chosen)
