"""The structure table: each living label's count, best fitness and age."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.hashing import find_entry, hash_table
from gpsfs.jit.policy import Array, kernel

STRUCTURE = np.dtype(
    [
        ("label", "i8"),
        ("count", "i8"),  # its individuals in this generation
        ("best", "f8"),  # the least standardized fitness that it has ever had
        ("born", "i8"),  # the generation in which it appeared
    ]
)


class Census(NamedTuple):
    """The structures of one generation, and which individual has which."""

    table: Array  # a `STRUCTURE` for each label, in the order of their first individuals
    rows: Array  # [individual]: its structure's row in the table


def take_census(known: Array, labels: Array, fitness: Array, generation: int) -> Census:
    """The census of individuals with these labels and this standardized fitness.

    A structure that is in the `known` table keeps its history. One with no individual is dropped.
    """
    individuals = len(labels)
    census = Census(np.empty(individuals, STRUCTURE), np.empty(individuals, np.int64))
    structures = _fill_census(known, labels, fitness, generation, hash_table(individuals), census)
    return Census(census.table[:structures], census.rows)


@kernel
def _fill_census(
    known: Array, labels: Array, fitness: Array, generation: int, row_of: Array, census: Census
) -> int:
    """Fill `census`, and return how many rows of its table are used.

    `row_of` is an empty hash table, for finding a label's row.
    """
    structures = 0
    for individual, label in enumerate(labels):
        entry = row_of[find_entry(row_of, label)]
        if entry.value < 0:  # the first individual with this label
            entry.key = label
            entry.value = structures
            structures += 1
            structure = census.table[entry.value]
            structure.label = label
            structure.count = 0
            structure.best = np.inf
            structure.born = generation
        structure = census.table[entry.value]
        structure.count += 1
        structure.best = min(structure.best, fitness[individual])
        census.rows[individual] = entry.value

    for earlier in known:
        entry = row_of[find_entry(row_of, earlier.label)]
        if entry.value >= 0:
            structure = census.table[entry.value]
            structure.best = min(structure.best, earlier.best)
            structure.born = earlier.born
    return structures


def purge(
    census: Census, bests: Array, table_size: int, subpops: int
) -> tuple[Array, Array | None]:
    """The table cut to size, and whether each individual can still be a parent (None: all can).

    `bests` has a fitness for each structure. Those with the worst go, the older first on a tie. A
    subpopulation that would have no parent left keeps them all.
    """
    table = census.table
    if len(table) <= table_size:
        return table, None
    best_then_youngest = np.lexsort((-table["born"], bests))
    is_kept = np.zeros(len(table), bool)
    is_kept[best_then_youngest[:table_size]] = True

    is_eligible = is_kept[census.rows].reshape(subpops, -1)
    has_parents = is_eligible.any(axis=1)
    is_eligible[~has_parents] = True
    return table[is_kept], is_eligible.ravel()
