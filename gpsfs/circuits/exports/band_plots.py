"""Gain, phase and delay against the frequency: like goals together, and one goal from close by."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.design.analysis import DesignAnalysis, Finding
from gpsfs.circuits.exports.goal_curves import (
    free_shift,
    frequencies,
    limit_sides,
    limits,
    measured,
)
from gpsfs.circuits.exports.plots import DESIGN_COLOUR, LIMIT_COLOUR, label_axis, padded
from gpsfs.circuits.goals.goal import Aim, Goal, Measure, Scale
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.jit.policy import Array

_COLOURS = (DESIGN_COLOUR, "#d9730d", "#2a8a4a", "#8a4aa8", "#7a5230", "#1b9aaa")
_BEYOND_BANDS = 1.5  # the factor by which an overview reaches further, so that their edges show
_DECIBELS_BELOW = 30  # how far an overview follows a gain beyond its goals
_DECIBELS_ABOVE = 120
_LEAST_VISIBLE = 0.04  # of an overview's height or width
_MARGINS_SHOWN = 10  # how far a close-up follows a curve away from its only limit
_NEAR_EXTREME = 6  # dB; where a band is open, a close-up shows what comes this near to its extreme
_OPEN_REACH = 1000  # how far beyond the overview an open band's extreme is looked for
_EDGE_ROOM = 0.02  # of a close-up's band, on either side
_NEARLY_DC = 1e-4  # of a band's end
_WIDEST_LINEAR = 10  # the ratio of the ends of a linear axis


class Trace(NamedTuple):
    """A goal's signal at some frequencies, and its limits at those that are in its band."""

    goal: Goal
    omegas: Array
    values: Array
    in_band: Array
    bounds: Array  # [side, frequency in the band]

    @classmethod
    def of(cls, analysis: DesignAnalysis, goal: Goal, low: float, high: float) -> "Trace":
        """A phase is turned to meet its limits, and limits at any level are moved to meet it."""
        omegas = frequencies(analysis, goal.signal, low, high)
        values = measured(analysis, goal, omegas)
        in_band = (omegas >= goal.start) & (omegas <= goal.end)
        bounds = limits(goal, omegas[in_band])
        if goal.measure == Measure.RMS:  # its limits are not on the gain
            bounds = bounds[:0]
        shift = free_shift(goal, values[in_band], bounds)
        if goal.measure == Measure.PHASE:
            return cls(goal, omegas, values - shift, in_band, bounds)
        return cls(goal, omegas, values, in_band, bounds + shift)

    def extreme(self) -> tuple[float, float]:
        """The frequency and the value of the peak; of the trough, if that is what is aimed at."""
        values = self.values[self.in_band]
        index = np.argmax(np.nan_to_num(values * (self.goal.aim or 1), nan=-np.inf))
        return self.omegas[self.in_band][index], values[index]

    def key_values(self) -> Array:
        """The limits and the values that break them; or else the extreme and a typical value."""
        values = self.values[self.in_band]
        if len(self.bounds) == 0:
            return np.array([self.extreme()[1], np.median(values)])
        sides = zip(limit_sides(self.goal), self.bounds, strict=True)
        broken = [values[sign * (values - bound) > 0] for (_, sign), bound in sides]
        return np.concatenate([*self.bounds, *broken])


class Overview:
    """Goals whose values share an axis, at all frequencies of interest."""

    def __init__(self, analysis: DesignAnalysis, goals: Sequence[Goal]) -> None:
        low, high = analysis.requirements.shown_span()
        self._span = (low / _BEYOND_BANDS, high * _BEYOND_BANDS)
        self._curves: dict[str, Trace] = {}  # by the signal's text
        self._traces = []
        for goal in goals:
            trace = Trace.of(analysis, goal, *self._span)
            curve = self._curves.setdefault(goal.signal.text, trace)
            turns = np.nan_to_num(curve.values[0] - trace.values[0])  # only phases differ
            self._traces.append(trace._replace(bounds=trace.bounds + turns))
        self._view = self._value_range()

    def shows_well(self, finding: Finding) -> bool:
        """Whether a goal's margin and its band are both large enough to see."""
        goal = finding.goal
        if goal.aim != Aim.WITHIN or goal.measure == Measure.RMS:
            return False
        width = math.log(goal.end / max(goal.start, self._span[0]))
        is_narrow = 0 < width < _LEAST_VISIBLE * math.log(self._span[1] / self._span[0])
        return not (is_narrow or abs(finding.margin) < _LEAST_VISIBLE * np.ptp(self._view))

    def draw(self, axes: Any) -> None:
        """With several signals, limits have their signal's colour and shade only a strip."""
        first = self._traces[0].goal
        axes.set_xscale("log")
        per_omega = _set_axes(axes, first, first.scale, self._span, self._view)
        is_shared = len(self._curves) > 1
        depth = np.ptp(self._view) * (_LEAST_VISIBLE if is_shared else 1)
        for index, (text, curve) in enumerate(self._curves.items()):
            colour = _COLOURS[index % len(_COLOURS)]
            label = text if index < len(_COLOURS) else None
            values = _own(first.scale, curve.values)
            axes.plot(curve.omegas * per_omega, values, color=colour, label=label)
            for trace in self._traces:
                if trace.goal.signal.text == text:
                    shade = colour if is_shared else LIMIT_COLOUR
                    _draw_limits(axes, trace, per_omega, first.scale, depth, shade)
        if is_shared:
            for text in axes.legend(fontsize="small").get_texts():
                text.set_parse_math(False)

    def _value_range(self) -> tuple[float, float]:
        """All key values, and the curves as far as they stay near to those."""
        named = _finite(np.concatenate([trace.key_values() for trace in self._traces]))
        values = _finite(np.concatenate([each.values for each in self._curves.values()]))
        below, above = {
            Measure.PHASE: (math.inf, math.inf),
            Measure.DELAY: (abs(named).max(), 3 * abs(named).max()),
        }.get(self._traces[0].goal.measure, (_DECIBELS_BELOW, _DECIBELS_ABOVE))
        shown = np.clip(values, named.min() - below, named.max() + above)
        return padded([*named, shown.min(), shown.max()], 0.08)


def plot_close_up(analysis: DesignAnalysis, finding: Finding, axes: Any) -> None:
    """One goal's band. Where limits are not level, the values are counted from them."""
    goal = finding.goal
    low, high = _close_span(analysis, goal)
    trace = Trace.of(analysis, goal, low or high * _NEARLY_DC, high)
    scale = goal.scale
    is_shaped = trace.bounds.size > 0 and np.ptp(trace.bounds, axis=1).max() > 0
    if is_shaped or goal.has_free_level:
        middle = trace.bounds.mean(axis=0)
        values = np.full(len(trace.omegas), np.nan)
        values[trace.in_band] = trace.values[trace.in_band] - middle
        trace = trace._replace(values=values, bounds=trace.bounds - middle)
        name = f"{scale.name} − {'target' if len(trace.bounds) == 2 else 'limit'}"
        scale = Scale(name, "dB" if goal.measure == Measure.GAIN else scale.unit, scale.factor)

    values = _finite(trace.values[trace.in_band])
    if len(trace.bounds) == 1:
        reach = max(goal.violation_unit, _MARGINS_SHOWN * abs(finding.margin))
        values = np.clip(values, trace.bounds.min() - reach, trace.bounds.max() + reach)
    elif len(trace.bounds) == 0 and goal.measure != Measure.DELAY:
        extreme = np.nan_to_num(trace.extreme()[1])
        values = np.clip(values, extreme - _DECIBELS_BELOW, extreme + _DECIBELS_BELOW)
    view = padded([*values, *trace.bounds.ravel()], 0.2 if trace.bounds.size else 0.05)

    if high > _WIDEST_LINEAR * low and (low > 0 or is_shaped):
        axes.set_xscale("log")
        low = trace.omegas[0]
    per_omega = _set_axes(axes, goal, scale, (low, high), view)
    axes.plot(trace.omegas * per_omega, _own(scale, trace.values), color=DESIGN_COLOUR)
    _draw_limits(axes, trace, per_omega, scale, np.ptp(view), LIMIT_COLOUR)
    if goal.measure == Measure.RMS:
        axes.fill_between(
            trace.omegas * per_omega, _own(scale, trace.values), _own(scale, view[0]), alpha=0.15
        )
    elif goal.aim != Aim.WITHIN:
        omega, value = trace.extreme()
        place = (omega * per_omega, scale.own(value))
        result = finding.highest if goal.aim == Aim.LOWEST else finding.lowest
        label = show_quantity(scale.own(result), scale.unit)
        axes.plot(*place, "o", color=LIMIT_COLOUR, label=label, clip_on=False)
        axes.axhline(place[1], color=LIMIT_COLOUR, linewidth=0.8, linestyle="--")
        axes.legend(fontsize="small")


def _close_span(analysis: DesignAnalysis, goal: Goal) -> tuple[float, float]:
    if goal.start == goal.end:
        return goal.start * 0.95, goal.end * 1.05
    if goal.end < math.inf:  # the worst place is often at an edge, which the frame would hide
        room = (goal.end / goal.start) ** _EDGE_ROOM if goal.start else 1 + _EDGE_ROOM
        return goal.start / room, goal.end * room
    low, high = analysis.requirements.shown_span()
    trace = Trace.of(analysis, goal, low / _OPEN_REACH, high * _OPEN_REACH)
    reach = _DECIBELS_BELOW if goal.measure == Measure.RMS else _NEAR_EXTREME
    distances = abs(trace.values - trace.extreme()[1])
    is_far = distances > (abs(trace.extreme()[1]) / 2 if goal.measure == Measure.DELAY else reach)
    near = trace.omegas[trace.in_band & ~is_far]
    low = 0.0 if near[0] == trace.omegas[0] else near[0] / _BEYOND_BANDS
    return max(low, goal.start), near[-1] * _BEYOND_BANDS


def _draw_limits(
    axes: Any, trace: Trace, per_omega: float, scale: Scale, depth: float, colour: str
) -> None:
    """Shade so deep beyond each limit. One at a single frequency is a triangle pointing inward."""
    places = trace.omegas[trace.in_band] * per_omega
    for (side, sign), bound in zip(limit_sides(trace.goal), trace.bounds, strict=False):
        marker = ("v" if sign * scale.factor > 0 else "^") if len(places) == 1 else ""
        edge = _own(scale, bound)
        layer = 3 if marker else 1  # a line must not hide the curve
        axes.plot(places, edge, color=colour, lw=0.8, marker=marker, zorder=layer, label=f"_{side}")
        far = _own(scale, bound + sign * depth)
        axes.fill_between(places, edge, far, color=colour, alpha=0.2, linewidth=0)


def _set_axes(
    axes: Any, goal: Goal, scale: Scale, span: tuple[float, float], view: tuple[float, float]
) -> float:
    """Returns what 1 rad/s is on the horizontal axis, which has the unit of the goal's band."""
    unit, per_omega = ("rad/s", 1.0) if "rad/s" in goal.subject else ("Hz", 1 / math.tau)
    bottom, top = sorted(map(scale.own, view))
    is_magnitude = scale.decibels_per_decade and (scale.unit or goal.aim == Aim.WITHIN)
    if is_magnitude and top > _WIDEST_LINEAR**2 * bottom:
        axes.set_yscale("log")
    axes.set(xlim=(span[0] * per_omega, span[1] * per_omega), ylim=(bottom, top))
    label_axis(axes.xaxis, "frequency", unit)
    label_axis(axes.yaxis, "gain" if goal.measure == Measure.RMS else scale.name, scale.unit)
    return per_omega


def _own(scale: Scale, values: Array | float) -> Array:
    return np.array([scale.own(value) for value in np.ravel(values).tolist()])


def _finite(values: Array) -> Array:
    """The known values, or a 0 in their place."""
    is_known = np.isfinite(values)
    return np.asarray(values[is_known]) if is_known.any() else np.zeros(1)
