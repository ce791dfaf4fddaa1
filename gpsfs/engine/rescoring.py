"""A generation from a checkpoint, under a problem that may score it otherwise now."""

import numpy as np

from gpsfs.engine.champions import Champion, update_champions
from gpsfs.engine.evolution import Evolution, Generation, Moment
from gpsfs.engine.tuning.front import Entry, pruned, update_front
from gpsfs.engine.tuning.tuner import Tuning
from gpsfs.gp.problem import Problem
from gpsfs.sfs.table import take_census


def rescored(old: Generation, problem: Problem, evolution: Evolution) -> Generation:
    """With the population, the champions and the front scored again, which is not counted."""

    def again(champion: Champion) -> Champion:
        standardized, hits, _ = evolution.score_uncounted(champion.individual)
        return champion._replace(standardized=float(standardized[0]), hits=int(hits[0]))

    cohort = old.cohort._replace(scores=evolution.score_uncounted(old.cohort.population))
    subpop_size = len(cohort.labels) // (len(old.statistics.now) - 1)
    champions = sorted(map(again, old.champions), key=lambda champion: champion.standardized)
    champions = update_champions(champions, len(champions), cohort, old.number, subpop_size)
    front = [Entry(size, again(champion)) for size, champion in old.tuning.front]
    if front or problem.needs_front:
        front += [Entry(int(problem.sizes(each.individual)[0]), each) for each in champions]
        sizes = problem.sizes(cohort.population)
        front = update_front(
            pruned(front, problem), problem, cohort, sizes, old.number, subpop_size
        )
    new = old._replace(cohort=cohort, champions=champions, tuning=old.tuning._replace(front=front))
    if _fitnesses(new) != _fitnesses(old):
        new = _without_earlier_bests(new)
    if not problem.solved(new.best.standardized, new.best.hits):
        return new._replace(solved_at=None)
    now = Moment(new.number, int(new.statistics.evaluations[0]))
    return new._replace(solved_at=old.solved_at or now)


def _fitnesses(generation: Generation) -> list[float]:
    fitnesses: list[float] = generation.cohort.scores.standardized.tolist()
    return fitnesses + [champion.standardized for champion in generation.champions]


def _without_earlier_bests(generation: Generation) -> Generation:
    """Records on the old scale might never be beaten on the new one."""
    cohort, number, best = generation.cohort, generation.number, generation.champions[0]
    table = generation.census.table.copy()
    table["best"] = np.inf
    run = generation.statistics.run.copy()
    run["best"] = np.inf
    run["best"][0] = best.standardized
    run["best_hits"][0] = best.hits
    return generation._replace(
        census=take_census(table, cohort.labels, cohort.scores.standardized, number),
        statistics=generation.statistics._replace(run=run),
        tuning=Tuning(front=generation.tuning.front, gained_at=number),
    )
