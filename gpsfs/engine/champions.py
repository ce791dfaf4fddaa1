"""The best individuals of the whole run."""

from typing import NamedTuple

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.gp.population import Population


class Champion(NamedTuple):
    standardized: float
    hits: int
    generation: int
    subpop: int  # counted from 1
    individual: Population

    def is_same(self, other: "Champion") -> bool:
        return _identity(self.individual) == _identity(other.individual)


def crown(cohort: Cohort, index: int, generation: int, subpop_size: int) -> Champion:
    scores = float(cohort.scores.standardized[index]), int(cohort.scores.hits[index])
    return Champion(
        *scores, generation, index // subpop_size + 1, cohort.population.extract(np.array([index]))
    )


def update_champions(
    champions: list[Champion], most: int, cohort: Cohort, generation: int, subpop_size: int
) -> list[Champion]:
    """The `most` best distinct individuals, the earlier first on a tie; or the same list."""
    fitness = cohort.scores.standardized
    is_full = len(champions) >= most
    rivals = (
        np.flatnonzero(fitness < champions[-1].standardized) if is_full else np.arange(len(fitness))
    )
    if not len(rivals):
        return champions
    known = {_identity(champion.individual) for champion in champions}
    added: list[Champion] = []
    for index in rivals[np.argsort(fitness[rivals], kind="stable")]:
        rival = crown(cohort, int(index), generation, subpop_size)
        if (identity := _identity(rival.individual)) not in known:
            known.add(identity)
            added.append(rival)
            if len(added) == most:
                break
    if not added:
        return champions
    return sorted(champions + added, key=lambda champion: champion.standardized)[:most]


def _identity(individual: Population) -> bytes:
    return b"".join(array.tobytes() for array in individual.genes)
