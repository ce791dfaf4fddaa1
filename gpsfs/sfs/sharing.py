"""Fitness shared among the individuals of one structure, and the parents that follow from it.

Where a structure has N individuals, their adjusted fitness 1 / (1 + f) is divided by

    penalty = max(1, (N / n_sp) ** alpha)

So a structure may have `n_sp` individuals before it is penalised. Selection works on standardized
fitness f, which then becomes f * penalty + (penalty - 1).
"""

import sys

import numpy as np

from gpsfs.gp.selection.base import SelectionPool
from gpsfs.jit.policy import Array, kernel
from gpsfs.sfs.settings import SfsSettings
from gpsfs.sfs.table import Census, purge

_LARGEST = sys.float_info.max  # infinity is kept for the invalid


def shared_pool(
    sfs: SfsSettings, fitness: Array, census: Census, subpops: int
) -> tuple[SelectionPool, Array]:
    """Who can be a parent and on what fitness, and the table that the next generation inherits."""
    table, eligible = purge(census, sfs.table_size, subpops)
    if sfs.sharing:
        n_sp = sfs.n_sp or (len(fitness) / sfs.n_s)
        fitness = share(fitness, census, n_sp, sfs.alpha)
    return SelectionPool.of(fitness, subpops, eligible), table


def unshared_pool(fitness: Array, census: Census, subpops: int) -> tuple[SelectionPool, Array]:
    """The same without SFS: everyone can be a parent, on the fitness as it is."""
    return SelectionPool.of(fitness, subpops), census.table


def share(standardized: Array, census: Census, n_sp: float, alpha: float) -> Array:
    """Each individual's shared fitness. With no penalty it is the unshared one to the last bit."""
    shared = standardized.copy()
    _share(census, n_sp, alpha, np.empty(len(census.table)), shared)
    return shared


@kernel
def _share(census: Census, n_sp: float, alpha: float, penalties: Array, fitness: Array) -> None:
    """Fill in each structure's penalty, and apply it to each individual's `fitness`."""
    for row, structure in enumerate(census.table):
        crowding = structure.count / n_sp
        penalties[row] = min(crowding**alpha, _LARGEST) if crowding > 1 else 1.0
    for individual, row in enumerate(census.rows):
        if fitness[individual] < np.inf:  # the invalid stay infinite, and last
            shared = fitness[individual] * penalties[row] + (penalties[row] - 1)
            fitness[individual] = min(shared, _LARGEST)
