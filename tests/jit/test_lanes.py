"""Lanes against NumPy."""

import numba
import numpy as np
import pytest

from gpsfs.jit.lanes import (
    WIDTH,
    aligned_zeros,
    all_lanes,
    first_lane,
    load,
    min_of_lanes,
    padded_length,
    store,
    sum_of_lanes,
    where,
)


def test_masks_and_reductions():
    @numba.njit
    def apply(row):
        values = load(row, 0)
        store(row, 0, where(values < 0.0, 0.0, 2.0 * values))
        is_small = (values > -1.0) & ~(values > 1.0)
        is_huge = (values < -99.0) | (values > 99.0)
        return (
            sum_of_lanes(values),
            min_of_lanes(values),
            first_lane(is_small),
            first_lane(is_huge),
            all_lanes(~is_huge),
        )

    values = np.arange(WIDTH) - 5.0
    row = values.copy()
    assert apply(row) == (values.sum(), -5, 5, WIDTH, True)
    assert row.tolist() == np.where(values < 0, 0, 2 * values).tolist()


def test_bounds_checking_sees_both_ends_of_the_lanes():
    @numba.njit(boundscheck=True)
    def sum_from(row, start):
        return sum_of_lanes(load(row, start))

    row = np.ones(WIDTH + 1)
    assert sum_from(row, 1) == WIDTH
    for start in (-1, 2):
        with pytest.raises(IndexError):
            sum_from(row, start)


def test_rows_have_room_and_start_on_a_cache_line():
    for count in range(3 * WIDTH):
        row = aligned_zeros(padded_length(count))
        assert len(row) >= count + WIDTH
        assert row.ctypes.data % 64 == 0
