"""A design's behaviour against its goal, drawn on a Matplotlib figure that the caller makes."""

import math
from typing import Any

import numpy as np

from gpsfs.jit.policy import Array

_DESIGN_COLOUR = "#1f4e8c"
_TARGET_COLOUR = "#c0392b"
_FORBIDDEN_COLOUR = "#e9b8b3"

# Both are relative to the largest target's magnitude.
_FARTHEST_EIGENVALUE = 3  # that is still drawn
_LEAST_HALF_HEIGHT = 0.3  # of the plot, above and below the real axis

_ROOM_BELOW_MASK = 30  # dB
_ROOM_ABOVE_MASK = 8


def plot_eigenvalues(figure: Any, values: Array, targets: Array) -> None:
    """Draw eigenvalues and their targets in the complex plane."""
    largest_target = abs(targets).max()
    shown = values[abs(values) <= _FARTHEST_EIGENVALUE * largest_target]
    title = "Eigenvalues"
    if len(shown) < len(values):
        title += f"; {len(values) - len(shown)} more far outside"

    axes = figure.add_subplot()
    axes.plot(
        targets.real,
        targets.imag,
        "o",
        color=_TARGET_COLOUR,
        fillstyle="none",
        markersize=11,
        label="target",
    )
    axes.plot(shown.real, shown.imag, "x", color=_DESIGN_COLOUR, label="eigenvalue")
    axes.set(xlabel="real part (rad/s)", ylabel="imaginary part (rad/s)", title=title)

    # The origin stays in view, so that tiny errors look tiny.
    half_height = _LEAST_HALF_HEIGHT * largest_target
    axes.update_datalim([(0, -half_height), (0, half_height)])
    axes.autoscale_view()
    axes.legend()


def plot_response(figure: Any, hertz: Array, decibels: Array, bands: Array) -> None:
    """Draw a gain over the shaded areas that a mask forbids.

    `bands` are the mask's, from `mask_array` in `goals/mask.py`. Where bands have both a floor and
    a ceiling, a second, lower panel shows them from close by.
    """
    views = _gain_views(bands)
    height_ratios = [2, 1] if len(views) == 2 else [2]
    panels = figure.subplots(len(views), sharex=True, squeeze=False, height_ratios=height_ratios)

    for axes, (low, high) in zip(panels[:, 0], views, strict=True):
        for start, _shown_start, end, floor, ceiling in bands.tolist():
            edges = [start / math.tau, end / math.tau]  # from rad/s to Hz
            axes.fill_between(edges, low, max(floor, low), color=_FORBIDDEN_COLOUR, linewidth=0)
            axes.fill_between(edges, min(ceiling, high), high, color=_FORBIDDEN_COLOUR, linewidth=0)
        axes.semilogx(hertz, decibels, color=_DESIGN_COLOUR)
        axes.set(ylabel="gain (dB)", xlim=(hertz[0], hertz[-1]), ylim=(low, high))
    panels[0, 0].set_title("Response; the mask forbids the shaded areas")
    panels[-1, 0].set_xlabel("frequency (Hz)")


def _gain_views(bands: Array) -> list[tuple[float, float]]:
    """The lowest and the highest gain of each panel."""
    limits = np.array([bands["floor"], bands["ceiling"]])
    is_set = np.isfinite(limits)
    views = [(limits[is_set].min() - _ROOM_BELOW_MASK, limits[is_set].max() + _ROOM_ABOVE_MASK)]

    two_sided = limits[:, is_set.all(axis=0)]
    if two_sided.size > 0:
        room = np.ptp(two_sided) / 2
        views.append((two_sided.min() - room, two_sided.max() + room))
    return views
