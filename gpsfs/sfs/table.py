"""The structure table: each living label's count, best fitness and age."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.hashing import find_slot, hash_table
from gpsfs.jit.policy import Array, kernel

STRUCTURE = np.dtype([("label", "i8"), ("count", "i8"), ("best", "f8"), ("born", "i8")])


class Census(NamedTuple):
    table: Array
    rows: Array  # [individual]: its structure's row


def take_census(known: Array, labels: Array, fitness: Array, generation: int) -> Census:
    """Count the labels. Those in the `known` table keep their history; empty ones go."""
    census = Census(np.empty(len(labels), STRUCTURE), np.empty(len(labels), np.int64))
    count = _count(known, labels, fitness, generation, hash_table(len(labels)), census)
    return Census(census.table[:count], census.rows)


@kernel
def _count(
    known: Array, labels: Array, fitness: Array, generation: int, index: Array, census: Census
) -> int:
    count = 0
    for individual, label in enumerate(labels):
        entry = index[find_slot(index, label)]
        if entry.value < 0:
            entry.key, entry.value = label, count
            row = census.table[count]
            row.label, row.count, row.best, row.born = label, 0, np.inf, generation
            count += 1
        row = census.table[entry.value]
        row.count += 1
        row.best = min(row.best, fitness[individual])
        census.rows[individual] = entry.value
    for old in known:
        entry = index[find_slot(index, old.label)]
        if entry.value >= 0:
            row = census.table[entry.value]
            row.best, row.born = min(row.best, old.best), old.born
    return count


def purge(census: Census, table_size: int, subpops: int) -> tuple[Array, Array | None]:
    """The table cut to size, and who can still be a parent (None: everyone).

    The structures with the worst best fitness go, the older first on a tie. A subpopulation that
    would have no parent left keeps them all.
    """
    table = census.table
    if len(table) <= table_size:
        return table, None
    kept = np.zeros(len(table), bool)
    kept[np.lexsort((-table["born"], table["best"]))[:table_size]] = True
    eligible = kept[census.rows].reshape(subpops, -1)
    eligible[~eligible.any(axis=1)] = True
    return table[kept], eligible.ravel()
