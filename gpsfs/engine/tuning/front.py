"""The front of error against size: each entry is better than all smaller ones."""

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
    """By rising size. It ends with the first solution, as a larger one has nothing to add."""
    fitness = cohort.scores.standardized
    order = np.lexsort((fitness, sizes))
    leaders = order[np.unique(sizes[order], return_index=True)[1]].tolist()
    rivals: list[tuple[int, float, int, Entry | None]] = [
        (int(sizes[i]), fitness[i], i, None) for i in leaders
    ]
    rivals += [(entry.size, entry.champion.standardized, -1, entry) for entry in front]
    updated: list[Entry] = []
    for size, standardized, index, entry in sorted(rivals, key=lambda rival: rival[:3]):
        if not updated or standardized < updated[-1].champion.standardized:
            updated.append(entry or Entry(size, crown(cohort, index, generation, subpop_size)))
            if problem.solved(standardized, updated[-1].champion.hits):
                break
    return updated
