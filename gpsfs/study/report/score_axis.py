"""The axis of a plot of errors or other scores, which may span many decades and may reach 0."""

import math
from typing import Any

import numpy as np
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator

from gpsfs.jit.policy import Array

_LARGEST_PLOTTED = 1e150  # Matplotlib's arithmetic on the limits of an axis overflows beyond it

# Each of these is a ratio of the largest value to the smallest that is above 0.
_LINEAR_UP_TO = 20
_COUNTS_LINEAR_UP_TO = 500
_TICKS_WITHIN_DECADES_BELOW = 100  # where the powers of ten alone would be too few ticks

# Values below this, and below this share of the largest, are rounding errors and are drawn at 0.
_NEGLIGIBLE = 1e-12
# The room that a tick's label needs along each axis, in inches.
_ROOM_FOR_TICK = {"x": 0.42, "y": 0.25}
_MOST_TICKS = 6


def plottable(values: Array) -> Array:
    """The values with NaN, which leaves a gap, in place of those that are huge or infinite."""
    return np.where(abs(values) < _LARGEST_PLOTTED, values, np.nan)


def scale_score_axis(axes: Any, name: str, values: Array, maximize: bool | None) -> None:
    """Make the axis "x" or "y" logarithmic if the values that it shows span a wide range.

    That suits values which fall towards 0, so it is never done if they are raised or negative.
    """
    axis = getattr(axes, f"{name}axis")
    set_scale = getattr(axes, f"set_{name}scale")
    ticks = _room_for_ticks(axes, name)
    shown = values[~np.isnan(values)]
    largest = shown.max(initial=0.0)
    told_from_zero = shown[shown > min(largest, 1.0) * _NEGLIGIBLE]
    smallest = told_from_zero.min(initial=largest)
    linear_up_to = _COUNTS_LINEAR_UP_TO if _are_whole(shown) else _LINEAR_UP_TO

    if maximize or (shown < 0).any() or largest <= linear_up_to * smallest:
        scale_linearly(axes, name, shown)
    elif len(told_from_zero) == len(shown):
        set_scale("log")
        axis.set_minor_locator(NullLocator())
        if largest < _TICKS_WITHIN_DECADES_BELOW * smallest and ticks >= 5:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
        else:
            axis.set_major_locator(LogLocator(numticks=ticks + 1))
    else:
        # A logarithmic axis has no place for 0, so it is linear up to a power of ten.
        lowest = math.floor(math.log10(smallest))
        highest = math.ceil(math.log10(largest))
        stride = math.ceil((highest - lowest + 1) / ticks)
        set_scale("symlog", linthresh=10.0**lowest, linscale=0.8 * stride)
        powers = [10.0**exponent for exponent in range(lowest, highest + 1, stride)]
        axis.set_major_locator(FixedLocator([0.0, *powers]))
        axis.set_minor_locator(NullLocator())
        axes.autoscale(axis=name)


def scale_linearly(axes: Any, name: str, values: Array) -> None:
    """Give the axis "x" or "y" round ticks, which are whole numbers if its values are."""
    are_whole = _are_whole(values[~np.isnan(values)])
    locator = MaxNLocator(_room_for_ticks(axes, name), steps=[1, 2, 5, 10], integer=are_whole)
    getattr(axes, f"{name}axis").set_major_locator(locator)


def _are_whole(values: Array) -> bool:
    return bool((values == values.round()).all())


def _room_for_ticks(axes: Any, name: str) -> int:
    pixels = axes.bbox.width if name == "x" else axes.bbox.height
    inches = pixels / axes.figure.dpi
    return int(np.clip(inches / _ROOM_FOR_TICK[name], 2, _MOST_TICKS))
