"""The one-to-one pairing of least total cost, by shortest augmenting paths."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array, helper, inlined

FREE = -1


class Pairing(NamedTuple):
    costs: Array  # [row, column]; there are no more rows than columns
    row_of: Array  # [column]: the result
    prices: Array  # [column]
    distances: Array
    previous: Array
    unreached: Array

    @classmethod
    def empty(cls, rows: int, columns: int) -> "Pairing":
        row_of, previous, unreached = np.empty((3, columns), np.int64)
        return cls(np.empty((rows, columns)), row_of, *np.empty((2, columns)), previous, unreached)


@inlined
def pair(pairing: Pairing, rows: int, columns: int) -> None:
    for column in range(columns):
        pairing.row_of[column], pairing.prices[column] = FREE, 0.0
    for row in range(rows):
        column = _nearest_free_column(pairing, row, columns)
        while pairing.previous[column] != FREE:
            pairing.row_of[column] = pairing.row_of[pairing.previous[column]]
            column = pairing.previous[column]
        pairing.row_of[column] = row


@inlined
def _nearest_free_column(pairing: Pairing, row: int, columns: int) -> int:
    """Dijkstra's search from a row over costs less prices, which it then brings up to date."""
    costs, row_of, prices, distances, previous, unreached = pairing
    for column in range(columns):
        distances[column], unreached[column] = np.inf, column
    left, via, offset = columns, FREE, 0.0
    while True:
        nearest, least = 0, np.inf
        for position in range(left):
            column = unreached[position]
            distance = offset + costs[row, column] - prices[column]
            if distance < distances[column]:
                distances[column], previous[column] = distance, via
            if distances[column] < least:
                nearest, least = position, distances[column]
        left -= 1
        via = unreached[nearest]
        unreached[nearest], unreached[left] = unreached[left], via
        row = row_of[via]
        if row == FREE:
            break
        offset = least - (costs[row, via] - prices[via])
    for column in unreached[left:columns]:
        prices[column] += distances[column] - least
    return via
