"""Roots in the complex plane, and the colours and axes that all plots of a design share.

Matplotlib is slow to import, so that is done only within the functions.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpsfs.jit.policy import Array

DESIGN_COLOUR = "#1f4e8c"
LIMIT_COLOUR = "#c0392b"
FORBIDDEN = {"color": LIMIT_COLOUR, "alpha": 0.2, "linewidth": 0}

_WIDEST_LINEAR_AXIS = 30  # the ratio of its largest coordinate to its smallest
_ROUNDING = 1e-9  # a smaller share of a value counts as 0
_MOST_TICKS = 5
_FEW_DECADES = 300  # a logarithmic axis with a smaller ratio has numbers within its decades too
_UNITS_WITH_PREFIXES = ("Hz", "s", "Ω")


def label_axis(axis: Any, name: str, unit: str) -> None:
    """Name an axis whose scale and range are set. Its numbers take prefixes if the unit does."""
    from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

    axis.set_label_text(f"{name} ({unit})" if unit else name, parse_math=False)
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.get_major_formatter().set_useOffset(False)
    else:
        low, high = axis.get_view_interval()
        axis.set_minor_formatter(NullFormatter())
        if high < _FEW_DECADES * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if unit in _UNITS_WITH_PREFIXES:
        axis.set_major_formatter(EngFormatter(sep=""))


def padded(values: Sequence[float], share: float) -> tuple[float, float]:
    """The range of some values, with a share of it added at each end. It is never empty."""
    low = min(values)
    high = max(values)
    size = max(abs(low), abs(high))
    room = share * (high - low if high - low > _ROUNDING * size else size or 1.0)
    return low - room, high + room


def plot_eigenvalues(figure: Any, values: Array, targets: Array) -> None:
    """Draw eigenvalues and their targets on a figure of their own."""
    axes = figure.add_subplot(title="Eigenvalues")
    plot_roots(axes, values, targets, "eigenvalue")


def plot_roots(axes: Any, roots: Array, targets: Array, noun: str) -> None:
    """Draw roots and any targets, on axes that are logarithmic where they are decades apart."""
    points = np.concatenate([roots, targets])
    axes.set_xscale(**_scale(points.real, points))
    axes.set_yscale(**_scale(points.imag, points))
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "symlog":
            axis.get_major_locator().set_params(numticks=_MOST_TICKS)

    # These lines keep the origin in view, so that tiny errors look tiny.
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.axvline(0, color="grey", linewidth=0.8)
    if len(targets) > 0:
        ring = {"color": LIMIT_COLOUR, "fillstyle": "none", "markersize": 11}
        axes.plot(targets.real, targets.imag, "o", label="target", **ring)
    axes.plot(roots.real, roots.imag, "x", color=DESIGN_COLOUR, label=noun)
    axes.update_datalim([(0, 0)])
    axes.margins(0.08)
    axes.set(xlabel="real part (rad/s)", ylabel="imaginary part (rad/s)")
    axes.legend(fontsize="small")


def _scale(coordinates: Array, points: Array) -> dict[str, Any]:
    sizes = abs(coordinates)[abs(coordinates) > _ROUNDING * abs(points)]
    if len(sizes) == 0 or sizes.max() <= _WIDEST_LINEAR_AXIS * sizes.min():
        return {"value": "linear"}
    # The linear stretch around 0 grows with the decades, to keep the labels beside it apart.
    decades = math.log10(sizes.max() / sizes.min())
    smallest_decade = 10.0 ** math.floor(math.log10(sizes.min()))
    return {"value": "symlog", "linthresh": smallest_decade, "linscale": max(1, decades / 5)}
