"""Rows of a table, laid out for compiled code.

Compiled code takes `WIDTH` rows at a time, one in each lane. Every column is therefore padded to a
multiple of `WIDTH`, and sums over rows leave the padding out.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import WIDTH, Mask, aligned_zeros, lane_numbers
from gpsfs.jit.policy import Array, inlined


class Cases(NamedTuple):
    """The fitness cases of a regression: the inputs of each row, and the value to predict."""

    inputs: Array  # [input, row], padded
    targets: Array  # [row], padded
    rows: int  # how many there are without the padding

    @classmethod
    def from_columns(cls, columns: Array) -> "Cases":
        """From values by [column, row], of which the first column is the target."""
        padded = pad_rows(columns)
        return cls(inputs=padded[1:], targets=padded[0], rows=columns.shape[1])

    def unpadded_inputs(self) -> Array:
        """The inputs of the real rows, by [input, row]."""
        return self.inputs[:, : self.rows]

    def unpadded_targets(self) -> Array:
        """The targets of the real rows."""
        return self.targets[: self.rows]

    def first_rows(self, most: int) -> "Cases":
        """The first rows, up to so many. Rows are in random order, so these are a fair sample."""
        if most >= self.rows:
            return self
        return Cases.from_columns(np.vstack([self.targets[:most], self.inputs[:, :most]]))


def pad_rows(columns: Array) -> Array:
    """A copy of values by [column, row], whose last row is repeated up to a multiple of `WIDTH`."""
    column_count, rows = columns.shape
    padding = -rows % WIDTH
    padded = aligned_zeros(column_count, rows + padding)
    padded[:, :rows] = columns
    padded[:, rows:] = columns[:, -1:]
    return padded


@inlined
def real_lanes(cases: Cases, row: int) -> Mask:
    """Which of the `WIDTH` rows from `row` on are real rows, and not padding."""
    return lane_numbers() < cases.rows - row
