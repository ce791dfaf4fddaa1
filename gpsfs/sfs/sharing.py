"""Fitness shared among the individuals of one structure, and the parents that follow from it."""

import sys

import numpy as np

from gpsfs.gp.selection.base import Pool
from gpsfs.jit.policy import Array
from gpsfs.sfs.settings import SfsSettings
from gpsfs.sfs.table import Census, purge


def share(standardized: Array, census: Census, n_sp: float, alpha: float) -> Array:
    """The standardized fitness whose adjusted fitness is k = min(1, (N / n_sp) ** -alpha) times
    the unshared one. Where k is 1 it is the unshared value to the last bit."""
    with np.errstate(over="ignore"):
        penalty = (np.maximum(census.table["count"] / n_sp, 1.0) ** alpha)[census.rows]
        penalty = np.minimum(penalty, sys.float_info.max)
        shared = np.minimum(standardized * penalty + (penalty - 1), sys.float_info.max)
    return np.asarray(np.maximum(shared, standardized))  # the invalid stay infinite, and last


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
