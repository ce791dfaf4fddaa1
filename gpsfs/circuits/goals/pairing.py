"""The one-to-one pairing of rows with columns that has the least total cost.

This is the Hungarian method by shortest augmenting paths. The rows are paired one after another.
A new row may take a column that is in use, whose row then takes another, and so on until a free
column is reached. Dijkstra's search finds the cheapest such path. Each column has a price, which is
taken off its costs so that no step of a path is negative.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import (
    WIDTH,
    aligned_zeros,
    first_lane,
    lane_numbers,
    load,
    min_of_lanes,
    padded_length,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined

FREE = -1  # in place of a partner

# A column's state in the search. Lanes compare only by < and >, so the order matters.
_OPEN = 0.0
_FINAL = 1.0  # its distance is known
_SPARE = 2.0  # a lane beyond the last column


class Pairing(NamedTuple):
    """The costs, which the caller fills in, the result, and working memory."""

    costs: Array  # [row, column]; there are no more rows than columns
    row_of: Array  # [column]: its partner, or FREE; this is the result
    prices: Array  # [column]
    distances: Array  # [column]: the cost of the cheapest path to it so far
    previous: Array  # [column]: the column before it on that path, or FREE; as a float
    states: Array  # [column]

    @classmethod
    def empty(cls, rows: int, columns: int) -> "Pairing":
        """Room for up to so many rows and columns."""
        width = padded_length(columns)
        prices, distances, previous, states = aligned_zeros(4, width)
        return cls(
            costs=aligned_zeros(rows, width),
            row_of=np.empty(columns, np.int64),
            prices=prices,
            distances=distances,
            previous=previous,
            states=states,
        )


@inlined
def pair(pairing: Pairing, rows: int, columns: int) -> None:
    """Fill `row_of` with the cheapest pairing for the first so many rows and columns of `costs`."""
    for column in range(columns):
        pairing.row_of[column] = FREE
    for start in range(0, columns, WIDTH):
        store(pairing.prices, start, 0.0)

    for row in range(rows):
        column, distance = _nearest_free_column(pairing, row, columns)
        _update_prices(pairing, columns, distance)

        # Each row on the path moves on by one column, which leaves the first for the new row.
        while pairing.previous[column] != FREE:
            previous = int(pairing.previous[column])
            pairing.row_of[column] = pairing.row_of[previous]
            column = previous
        pairing.row_of[column] = row


@inlined
def _nearest_free_column(pairing: Pairing, row: int, columns: int) -> tuple[int, float]:
    """Dijkstra's search from a row. Returns the free column that it ends at, and its distance."""
    for start in range(0, columns, WIDTH):
        store(pairing.distances, start, np.inf)
        store(pairing.states, start, where(lane_numbers() < columns - start, _OPEN, _SPARE))

    column = FREE
    row_distance = 0.0
    while True:
        column, distance = _step_from(pairing, column, row, row_distance, columns)
        row = pairing.row_of[column]
        if row == FREE:
            return column, distance
        row_distance = distance - (pairing.costs[row, column] - pairing.prices[column])


@inlined
def _step_from(
    pairing: Pairing, via: int, row: int, row_distance: float, columns: int
) -> tuple[int, float]:
    """Make the column `via` final, and offer each open column the path through it and its row.

    Returns the open column that is then the nearest, and its distance.
    """
    costs, _, prices, distances, previous, states = pairing
    nearest = 0
    nearest_distance = np.inf
    for start in range(0, columns, WIDTH):
        via_lane = via - start  # lanes have no ==, so two comparisons find it
        is_via = (lane_numbers() > via_lane - 1) & (lane_numbers() < via_lane + 1)
        state = where(is_via, _FINAL, load(states, start))
        is_open = state < _FINAL

        offered = load(costs[row], start) - load(prices, start) + row_distance
        is_shorter = is_open & (offered < load(distances, start))
        distance = where(is_shorter, offered, load(distances, start))
        store(states, start, state)
        store(distances, start, distance)
        store(previous, start, where(is_shorter, via, load(previous, start)))

        open_distances = where(is_open, distance, np.inf)
        shortest = min_of_lanes(open_distances)
        if shortest < nearest_distance:
            nearest = start + first_lane(~(open_distances > shortest))
            nearest_distance = shortest
    return nearest, nearest_distance


@inlined
def _update_prices(pairing: Pairing, columns: int, path_distance: float) -> None:
    """Lower the price of each final column by how much nearer it was than the path's end."""
    for start in range(0, columns, WIDTH):
        state = load(pairing.states, start)
        is_final = (state > _OPEN) & (state < _SPARE)
        change = where(is_final, load(pairing.distances, start) - path_distance, 0.0)
        store(pairing.prices, start, load(pairing.prices, start) + change)
