"""Fitness shared among the individuals of one structure.

Where a structure has N individuals, their adjusted fitness 1 / (1 + f) is divided by

    penalty = max(1, (N / n_sp) ** alpha)

So a structure may have `n_sp` individuals before it is penalised. Selection works on standardized
fitness f, which then becomes f * penalty + (penalty - 1).
"""

import sys

import numpy as np

from gpsfs.gp.cohort import ranks_among_equals
from gpsfs.gp.problem import adjusted
from gpsfs.jit.policy import Array, inlined, kernel
from gpsfs.sfs.table import Census

_LARGEST = sys.float_info.max  # infinity is kept for the invalid


def share(standardized: Array, census: Census, n_sp: float, alpha: float) -> Array:
    """Each individual's shared fitness. With no penalty it is the unshared one to the last bit."""
    counts = np.ascontiguousarray(census.table["count"])
    return _shared(standardized, counts, census.rows, n_sp, alpha)


def share_in_turn(standardized: Array, labels: Array, n_sp: float, alpha: float) -> Array:
    """The same for a choice of survivors, where the Nth best of a structure is penalised for N.

    If all had one penalty, a crowded structure would lose its best along with the rest.
    """
    counts = np.arange(1, len(labels) + 1)
    return _shared(standardized, counts, ranks_among_equals(labels, standardized), n_sp, alpha)


def _shared(standardized: Array, counts: Array, rows: Array, n_sp: float, alpha: float) -> Array:
    """The shared fitness of individuals whose values of N are `counts[rows]`."""
    shared = standardized.copy()
    _share(counts, rows, n_sp, alpha, np.empty(len(counts)), shared)
    return shared


@kernel
def _share(
    counts: Array, rows: Array, n_sp: float, alpha: float, penalties: Array, fitness: Array
) -> None:
    """Fill in the penalty for each count, and apply it to each individual's `fitness`."""
    for row, count in enumerate(counts):
        crowding = count / n_sp
        penalties[row] = min(crowding**alpha, _LARGEST) if crowding > 1 else 1.0
    for individual, row in enumerate(rows):
        is_valid = fitness[individual] < np.inf  # the invalid stay infinite, and last
        if is_valid and penalties[row] > 1:
            fitness[individual] = min(_penalised(fitness[individual], penalties[row]), _LARGEST)


@inlined
def _penalised(fitness: float, penalty: float) -> float:
    """The standardized fitness whose adjusted form is that of `fitness` over the penalty."""
    if fitness >= 0:
        return fitness * penalty + (penalty - 1)
    shared_adjusted: float = adjusted(fitness) / penalty
    if shared_adjusted >= 1:
        return 1 - shared_adjusted
    return 1 / shared_adjusted - 1
