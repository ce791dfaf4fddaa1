"""NSGA-II's order of individuals (Deb et al., 2002), as one number that selection can go by:

    cost = rank + 1 / (2 * (1 + crowding))

Rank 0 is for those that no other dominates, rank 1 for those that only rank 0 dominates, and so
on. The crowding distance is the room around an individual within its rank.

Unlike in Deb's form, of two with equal values the earlier counts as dominating the later. GP breeds
many equals, and copies of the smallest trees would otherwise fill rank 0, and then the population.
"""

import numpy as np

from gpsfs.jit.policy import Array, inlined, kernel

_NONE = -1


def pareto_cost(values: Array, subpops: int) -> Array:
    """The cost by the formula above, within each subpopulation, of values[individual, objective].

    An individual with an infinite value is invalid, and gets an infinite cost.
    """
    cost = np.full(len(values), np.inf)
    valid = np.flatnonzero(np.isfinite(values).all(axis=1))
    valid_values = values[valid]
    subpop_of = valid // (len(values) // subpops)

    ranks = pareto_ranks(valid_values, subpop_of)
    fronts = subpop_of * len(values) + ranks  # a number for each rank of each subpopulation
    cost[valid] = ranks + 0.5 / (1 + crowding_distances(valid_values, fronts))
    return cost


def pareto_ranks(values: Array, groups: Array) -> Array:
    """Each individual's rank among those that have the same number in `groups`."""
    order = np.lexsort((*values.T[::-1], groups))  # by the last key first
    sorted_ranks = np.empty(len(values), np.int64)
    last_of_rank = np.empty(len(values), np.int64)
    before_in_rank = np.empty(len(values), np.int64)
    _rank_in_order(values[order], groups[order], last_of_rank, before_in_rank, sorted_ranks)

    ranks = np.empty_like(sorted_ranks)
    ranks[order] = sorted_ranks
    return ranks


def non_dominated(values: Array) -> Array:
    """The rows that no other dominates, by rising values. Of equal rows it has the first."""
    rows = np.flatnonzero(pareto_ranks(values, np.zeros(len(values), np.int64)) == 0)
    return np.asarray(rows[np.lexsort(values[rows].T[::-1])])


def crowding_distances(values: Array, fronts: Array) -> Array:
    """Each individual's distance among those that have the same number in `fronts`.

    It is the mean, over the objectives, of the gap between its two neighbours as a share of the
    front's range. It is infinite at either end of a range.
    """
    distances = np.zeros(len(values))
    for column in values.T:
        order = np.lexsort((column, fronts))
        halves = column[order] / 2  # so that no difference overflows
        _add_gaps(halves, fronts[order], order, distances)
    return np.asarray(distances / values.shape[1])


@kernel
def _rank_in_order(
    values: Array, groups: Array, last_of_rank: Array, before_in_rank: Array, ranks: Array
) -> None:
    """Fill `ranks` for rows that are sorted by their group, and then by their values.

    Only an earlier row can dominate a row. If some member of a rank does, so does one of each lower
    rank, so the row's own rank is found by bisection. Each rank is kept as a chain of its rows,
    from `last_of_rank` back through `before_in_rank`.
    """
    rank_count = 0
    for row in range(len(values)):
        if row > 0 and groups[row] != groups[row - 1]:
            rank_count = 0

        low = 0
        high = rank_count
        while low < high:
            middle = (low + high) // 2
            if _is_dominated_in_chain(values, row, last_of_rank[middle], before_in_rank):
                low = middle + 1
            else:
                high = middle

        if low == rank_count:
            last_of_rank[low] = _NONE
            rank_count += 1
        before_in_rank[row] = last_of_rank[low]
        last_of_rank[low] = row
        _shorten_chain(values, row, before_in_rank)
        ranks[row] = low


@inlined
def _is_dominated_in_chain(values: Array, row: int, last: int, before_in_rank: Array) -> bool:
    """Whether any row of the chain that ends in `last` dominates `row`."""
    other = last
    while other != _NONE:
        if _is_nowhere_worse(values, other, row):
            return True
        other = before_in_rank[other]
    return False


@inlined
def _shorten_chain(values: Array, last: int, before_in_rank: Array) -> None:
    """Unlink each row for which the last can stand in, as it dominates all later rows that it does.

    With two objectives, that leaves only the last.
    """
    kept = last
    while before_in_rank[kept] != _NONE:
        other = before_in_rank[kept]
        if _is_nowhere_worse(values, last, other):
            before_in_rank[kept] = before_in_rank[other]
        else:
            kept = other


@inlined
def _is_nowhere_worse(values: Array, row: int, other: int) -> bool:
    """Compares all objectives but the first, which the order of the rows sees to."""
    for objective in range(1, values.shape[1]):
        if values[row, objective] > values[other, objective]:
            return False
    return True


@kernel
def _add_gaps(column: Array, fronts: Array, rows: Array, distances: Array) -> None:
    """Add one objective's gaps to `distances[rows]`. It is sorted by front, and then by value."""
    first = 0
    while first < len(column):
        last = first
        while last + 1 < len(column) and fronts[last + 1] == fronts[first]:
            last += 1

        extent = column[last] - column[first]
        if extent > 0 or first == last:
            distances[rows[first]] = np.inf
            distances[rows[last]] = np.inf
            for inner in range(first + 1, last):
                distances[rows[inner]] += (column[inner + 1] - column[inner - 1]) / extent
        first = last + 1
