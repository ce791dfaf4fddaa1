"""Quartiles of values that may be infinite, as the fitness of an invalid individual is."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array

# Interpolating with infinity gives NaN, so this stands in for it.
_NEARLY_INFINITE = 1e307
# A quartile beyond this has been interpolated with the stand-in.
_LARGEST_FINITE = 1e300


class Quartiles(NamedTuple):
    """Each is one number for a list of values, and an array with one for each column of a table."""

    first: Array
    median: Array
    third: Array


def quartiles(values: Array) -> Quartiles:
    """The quartiles along the first axis, with linear interpolation. NaNs are left out.

    One that is interpolated with an infinite value is infinite.
    """
    limited = np.clip(values, -_NEARLY_INFINITE, _NEARLY_INFINITE)
    quantile = np.nanquantile if np.isnan(limited).any() else np.quantile  # the first is slow
    found = quantile(limited, [0.25, 0.5, 0.75], axis=0)
    first, median, third = np.where(abs(found) > _LARGEST_FINITE, np.copysign(np.inf, found), found)
    return Quartiles(first, median, third)


def median_of(values: list[float]) -> float:
    """The median of some numbers, as `quartiles` gives it."""
    return float(quartiles(np.array(values)).median)
