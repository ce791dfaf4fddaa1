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


def update_champions(
    champions: list[Champion], most: int, cohort: Cohort, generation: int, subpop_size: int
) -> list[Champion]:
    """The `most` best distinct individuals, the earlier first on a tie; or the same list."""
    fitness, hits = cohort.scores.standardized, cohort.scores.hits
    is_full = len(champions) >= most
    rivals = (
        np.flatnonzero(fitness < champions[-1].standardized) if is_full else np.arange(len(hits))
    )
    if not len(rivals):
        return champions
    known = {_identity(champion.individual) for champion in champions}
    added: list[Champion] = []
    for index in rivals[np.argsort(fitness[rivals], kind="stable")]:
        individual = cohort.population.extract(np.array([index]))
        if (identity := _identity(individual)) not in known:
            known.add(identity)
            facts = (
                float(fitness[index]),
                int(hits[index]),
                generation,
                int(index) // subpop_size + 1,
            )
            added.append(Champion(*facts, individual))
            if len(added) == most:
                break
    if not added:
        return champions
    return sorted(champions + added, key=lambda champion: champion.standardized)[:most]


def _identity(individual: Population) -> bytes:
    return b"".join(array.tobytes() for array in individual.genes)
