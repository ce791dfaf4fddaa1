"""The vertical axis of a plot of errors, which may span many decades and may reach 0."""

import math
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator

from gpsfs.jit.policy import Array

_LARGEST_PLOTTED = 1e150  # Matplotlib's arithmetic on the limits of an axis overflows beyond it

# Each of these is a ratio of the largest error to the smallest that is above 0.
_LINEAR_UP_TO = 10
_TICKS_WITHIN_DECADES_BELOW = 300  # where the powers of ten alone would be too few ticks

# On an axis that has 0, errors below this share of the largest are drawn next to it.
_NEGLIGIBLE_SHARE = 1e-12


def plottable(values: Array) -> Array:
    """The values with NaN, which leaves a gap, in place of those that are huge or infinite."""
    return np.where(abs(values) < _LARGEST_PLOTTED, values, np.nan)


def scale_error_axis(axes: Any, errors: Array) -> None:
    """Make the y axis logarithmic if the errors that it shows span more than a decade."""
    positive = errors[errors > 0]
    if len(positive) == 0:
        return
    smallest = positive.min()
    largest = positive.max()
    if largest <= _LINEAR_UP_TO * smallest:
        return

    if np.nanmin(errors) > 0:
        axes.set_yscale("log")
        axes.minorticks_off()
        if largest < _TICKS_WITHIN_DECADES_BELOW * smallest:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:g}")
    else:
        # A logarithmic axis has no place for 0, so it is linear up to a power of ten.
        smallest_told_from_zero = max(smallest, largest * _NEGLIGIBLE_SHARE)
        linear_up_to = 10.0 ** math.floor(math.log10(smallest_told_from_zero))
        axes.set_yscale("symlog", linthresh=linear_up_to)
        axes.set_ylim(bottom=np.nanmin(errors))
