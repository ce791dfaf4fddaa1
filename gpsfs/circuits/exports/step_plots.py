"""A step response with the limits of its goals: all of it, and one goal from close by."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpsfs.circuits.design.analysis import DesignAnalysis, Finding
from gpsfs.circuits.exports.goal_curves import final_value, limit_sides, step_seconds
from gpsfs.circuits.exports.plots import DESIGN_COLOUR, FORBIDDEN, LIMIT_COLOUR, label_axis, padded
from gpsfs.circuits.goals.goal import Measure
from gpsfs.jit.policy import Array

_POINTS = 2000
_EARLIEST = 1e-7  # of the time shown; crowded early points catch a rise that is quick beside it
_FINAL_STRETCH = 0.85  # of the time shown: where the limits of the final value start
_LEAST_OVERSHOOT_SHOWN = 0.001
_LIMIT_LINE = {"color": LIMIT_COLOUR, "linewidth": 0.8}


def plot_step(analysis: DesignAnalysis, findings: Sequence[Finding], axes: Any) -> None:
    """The whole response of one signal, with the limits of all these goals."""
    times, values, final = _response(analysis, findings[0])
    axes.plot(times, values, color=DESIGN_COLOUR)
    label_axis(axes.xaxis, "time", "s")
    label_axis(axes.yaxis, "step response", findings[0].goal.signal.unit)
    axes.set_xlim(0, times[-1])
    if not np.isfinite(values).all():
        axes.text(0.5, 0.5, "it does not settle", ha="center", transform=axes.transAxes)
        return

    levels = [level for each in findings for level, _ in _levels(each, final)]
    view = padded([0, final, values.min(), values.max(), *levels], 0.08)
    axes.set_ylim(view)
    axes.axhline(final, color="grey", linewidth=0.8, linestyle=":")
    for finding in findings:
        goal = finding.goal
        start = _FINAL_STRETCH * times[-1] if goal.measure == Measure.FINAL else 0.0
        if goal.measure == Measure.SETTLING:
            start = goal.knots["ceiling"][0] if limit_sides(goal) else finding.highest
            axes.axvline(finding.highest, color=DESIGN_COLOUR, linewidth=0.8, linestyle="--")
        for level, sign in _levels(finding, final):
            stretch = [start, times[-1]]
            axes.plot(stretch, [level, level], label="_limit", **_LIMIT_LINE)
            axes.fill_between(stretch, level, level + 2 * sign * np.ptp(view), **FORBIDDEN)
        if goal.measure == Measure.RISE and math.isfinite(finding.highest):
            _draw_rise(axes, finding, _rise_start(times, values, final), final)


def plot_step_close_up(analysis: DesignAnalysis, finding: Finding, axes: Any) -> None:
    """The rise, or else what is near to the final value."""
    plot_step(analysis, [finding], axes)
    times, values, final = _response(analysis, finding)
    goal = finding.goal
    if goal.measure == Measure.RISE:
        start = _rise_start(times, values, final)
        rises = [0, finding.highest, *(goal.knots[side][0] for side, _ in limit_sides(goal))]
        earliest, latest = padded([start + rise for rise in rises], 0.15)
        axes.set_xlim(max(earliest, 0), latest)
        return
    levels = [final, *(level for level, _ in _levels(finding, final))]
    if goal.measure == Measure.OVERSHOOT:
        levels.append(final * (1 + max(finding.highest, _LEAST_OVERSHOOT_SHOWN)))
    axes.set_ylim(padded(levels, 0.6))


def _response(analysis: DesignAnalysis, finding: Finding) -> tuple[Array, Array, float]:
    """The times, the values and the final value of a goal's signal."""
    signal = finding.goal.signal
    shares = np.union1d(np.linspace(0, 1, _POINTS), np.geomspace(_EARLIEST, 1, _POINTS))
    times = shares * step_seconds(analysis, signal)
    return times, analysis.step_response(signal, times), final_value(analysis, signal)


def _levels(finding: Finding, final: float) -> list[tuple[float, float]]:
    """Each value that a goal forbids the response to pass, and in which direction."""
    goal = finding.goal
    sides = [(goal.knots[side][0], sign) for side, sign in limit_sides(goal)]
    if goal.measure == Measure.SETTLING:
        return [(final + sign * goal.tolerance * abs(final), sign) for sign in (-1, 1)]
    if goal.measure == Measure.OVERSHOOT:
        return [(final * (1 + share), math.copysign(1, final)) for share, _ in sides]
    return [*sides] if goal.measure == Measure.FINAL else []


def _rise_start(times: Array, values: Array, final: float) -> float:
    """When the response first reaches 10% of its final value."""
    reached = values * math.copysign(1, final)
    after = int(np.argmax(reached >= 0.1 * abs(final)))
    around = slice(max(after - 1, 0), after + 1)
    return float(np.interp(0.1 * abs(final), reached[around], times[around]))


def _draw_rise(axes: Any, finding: Finding, start: float, final: float) -> None:
    """Dots at 10% and 90%, and for each limit a triangle that points to where the second may be."""
    ends = [start, start + finding.highest]
    axes.plot(ends, [0.1 * final, 0.9 * final], "o", color=DESIGN_COLOUR, label="10% and 90%")
    for side, sign in limit_sides(finding.goal):
        time = start + finding.goal.knots[side][0]
        name, marker = ("latest", "<") if sign > 0 else ("earliest", ">")
        axes.plot(time, 0.9 * final, marker, label=f"{name} 90%", **_LIMIT_LINE)
    axes.legend(fontsize="small", loc="lower right" if final > 0 else "upper right")
