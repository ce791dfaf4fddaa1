"""The front of error against size: each entry is better than all smaller ones."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from gpsfs.engine.champions import Champion, crown
from gpsfs.engine.cohort import Cohort
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array


class Entry(NamedTuple):
    size: int
    champion: Champion


def update_front(
    front: list[Entry],
    problem: Problem,
    cohort: Cohort,
    sizes: Array,
    generation: int,
    subpop_size: int,
) -> list[Entry]:
    """With the cohort's best of each size, where that is better. The earlier wins a tie."""
    fitness = cohort.scores.standardized
    order = np.lexsort((fitness, sizes))
    leaders = order[np.unique(sizes[order], return_index=True)[1]].tolist()
    rivals = [
        Entry(int(sizes[index]), crown(cohort, index, generation, subpop_size))
        for index in leaders
        if not _is_dominated(front, sizes[index], fitness[index])
    ]
    return pruned(front + rivals, problem)


def _is_dominated(front: list[Entry], size: int, standardized: float) -> bool:
    place = bisect_right(front, size, key=lambda entry: entry.size)
    return place > 0 and front[place - 1].champion.standardized <= standardized


def pruned(entries: list[Entry], problem: Problem) -> list[Entry]:
    """By rising size. It ends with the first solution, as a larger one has nothing to add."""
    front: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: (entry.size, entry.champion.standardized)):
        if not front or entry.champion.standardized < front[-1].champion.standardized:
            front.append(entry)
            if problem.solved(entry.champion.standardized, entry.champion.hits):
                break
    return front
