"""Fitness shared among the individuals of one structure, and the parents that follow from it."""

import sys

import numpy as np

from gpsfs.gp.selection.base import Pool
from gpsfs.jit.policy import Array, kernel
from gpsfs.sfs.settings import SfsSettings
from gpsfs.sfs.table import Census, purge

_LARGEST = sys.float_info.max


def share(standardized: Array, census: Census, n_sp: float, alpha: float) -> Array:
    """The standardized fitness whose adjusted fitness is k = min(1, (N / n_sp) ** -alpha) times
    the unshared one. Where k is 1 it is the unshared value to the last bit."""
    shared = standardized.copy()
    _share(census, n_sp, alpha, np.empty(len(census.table)), shared)
    return shared


@kernel
def _share(census: Census, n_sp: float, alpha: float, penalties: Array, fitness: Array) -> None:
    for row, structure in enumerate(census.table):
        crowding = structure.count / n_sp
        penalties[row] = min(crowding**alpha, _LARGEST) if crowding > 1 else 1.0
    for individual, row in enumerate(census.rows):
        if fitness[individual] < np.inf:  # the invalid stay infinite, and last
            shared = fitness[individual] * penalties[row] + (penalties[row] - 1)
            fitness[individual] = min(shared, _LARGEST)


def parent_pool(
    sfs: SfsSettings, standardized: Array, census: Census, subpops: int
) -> tuple[Pool, Array]:
    """Who can be a parent and on what fitness, and the table that the next generation inherits."""
    if not sfs.enabled:
        return Pool.of(standardized, subpops), census.table
    table, eligible = purge(census, sfs.table_size, subpops)
    n_sp = sfs.n_sp or len(standardized) / sfs.n_s
    fitness = share(standardized, census, n_sp, sfs.alpha) if sfs.sharing else standardized
    return Pool.of(fitness, subpops, eligible), table
