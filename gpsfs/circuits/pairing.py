"""The one-to-one pairing of least total cost, by shortest augmenting paths."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import WIDTH, aligned, first, lane_numbers, least, load, padded, store, where
from gpsfs.jit.policy import Array, inlined

FREE = -1


class Pairing(NamedTuple):
    costs: Array  # [row, column]; there are no more rows than columns
    row_of: Array  # [column]: the result
    prices: Array  # [column]
    distances: Array
    previous: Array  # the column before it on its shortest path
    closed: Array  # 1 where the distance is final, and 2 for spare lanes

    @classmethod
    def empty(cls, rows: int, columns: int) -> "Pairing":
        width = padded(columns)
        return cls(aligned(rows, width), np.empty(columns, np.int64), *aligned(4, width))


@inlined
def pair(pairing: Pairing, rows: int, columns: int) -> None:
    for column in range(columns):
        pairing.row_of[column] = FREE
    for start in range(0, columns, WIDTH):
        store(pairing.prices, start, 0.0)
    for row in range(rows):
        column = _nearest_free_column(pairing, row, columns)
        while pairing.previous[column] != FREE:
            previous = int(pairing.previous[column])
            pairing.row_of[column], column = pairing.row_of[previous], previous
        pairing.row_of[column] = row


@inlined
def _nearest_free_column(pairing: Pairing, row: int, columns: int) -> int:
    """Dijkstra's search from a row over costs less prices, which it then brings up to date."""
    costs, row_of, prices, distances, previous, closed = pairing
    for start in range(0, columns, WIDTH):
        store(distances, start, np.inf)
        store(closed, start, where(lane_numbers() < columns - start, 0.0, 2.0))
    via, offset, reach = FREE, 0.0, 0.0
    while row != FREE:
        nearest, reach = 0, np.inf
        for start in range(0, columns, WIDTH):
            is_via = (lane_numbers() > via - start - 1) & (lane_numbers() < via - start + 1)
            state = where(is_via, 1.0, load(closed, start))
            offered = load(costs[row], start) - load(prices, start) + offset
            is_shorter = (state < 1) & (offered < load(distances, start))
            distance = where(is_shorter, offered, load(distances, start))
            store(closed, start, state)
            store(distances, start, distance)
            store(previous, start, where(is_shorter, via, load(previous, start)))
            candidates = where(state < 1, distance, np.inf)
            shortest = least(candidates)
            if shortest < reach:
                nearest, reach = start + first(~(candidates > shortest)), shortest
        via, row = nearest, row_of[nearest]
        if row != FREE:
            offset = reach - (costs[row, via] - prices[via])
    for start in range(0, columns, WIDTH):
        is_final = (load(closed, start) > 0) & (load(closed, start) < 2)
        store(
            prices,
            start,
            load(prices, start) + where(is_final, load(distances, start) - reach, 0.0),
        )
    return via
