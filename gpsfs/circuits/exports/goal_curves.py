"""The numbers that the plots of goals show, in the unit of each `Measure`."""

import math

import numpy as np

from gpsfs.circuits.design.analysis import DesignAnalysis
from gpsfs.circuits.goals.goal import Goal, Measure
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.jit.policy import Array

STEP_MEASURES = (Measure.FINAL, Measure.OVERSHOOT, Measure.RISE, Measure.SETTLING)

_POINTS = 500  # on a logarithmic axis, and as many on a linear one
# The points around a root, in units of its distance from the imaginary axis.
_AROUND_ROOT = np.sinh(np.linspace(-4, 4, 81))
_LEAST_DAMPING = 1e-4  # an undamped root is sampled as if it had this
_LEAST_GAIN = 1e-30
_NEARLY_DC = 1e-9  # of the slowest pole
_SETTLED = 0.002  # of the largest value, unless a goal's limits are closer
_TIME_CONSTANTS = 25  # after so many, nothing is left to settle
_UNDAMPED_PERIODS = 20  # for how many a ringing that never ends is followed
_TIME_TO_SPARE = 1.3


def frequencies(analysis: DesignAnalysis, signal: Signal, low: float, high: float) -> Array:
    """Frequencies in rad/s, crowded where the signal has peaks and notches, and at goals' knots."""
    roots = np.concatenate([_poles(analysis, signal), analysis.zeros(signal)])
    roots = roots[roots.imag > 0]
    widths = np.maximum(abs(roots.real), _LEAST_DAMPING * roots.imag)
    # A shift keeps the middle point off an undamped root, where there is no phase.
    near_roots = roots.imag[:, None] + np.outer(widths, _AROUND_ROOT + 1e-3)
    goals = [goal for goal in analysis.requirements.goals if goal.signal == signal]
    edges = [[goal.start, goal.end] for goal in goals]
    knots = [goal.knots["omega"] for goal in goals if len(goal.knots) > 1]
    even = [np.geomspace(low, high, _POINTS), np.linspace(low, high, _POINTS)]
    omegas = np.unique(np.concatenate([*even, *near_roots, *edges, *knots]))
    return np.asarray(omegas[(omegas >= low) & (omegas <= high)])


def measured(analysis: DesignAnalysis, goal: Goal, omegas: Array) -> Array:
    """What a goal measures at rising frequencies; for an rms, that is the gain."""
    response = analysis.response(goal.signal, omegas)
    if goal.measure == Measure.PHASE:
        return np.asarray(np.degrees(np.unwrap(np.angle(response.values))))
    if goal.measure == Measure.DELAY:
        return np.asarray(-response.by_frequency.imag / omegas)
    return np.asarray(20 * np.log10(np.clip(abs(response.values), _LEAST_GAIN, 1 / _LEAST_GAIN)))


def limits(goal: Goal, omegas: Array) -> Array:
    """The floor and the ceiling by [side, frequency], without one that is not set."""
    places = np.log(goal.knots["omega"])
    sides = [np.interp(np.log(omegas), places, goal.knots[side]) for side, _ in limit_sides(goal)]
    return np.reshape(sides, (len(sides), len(omegas)))


def limit_sides(goal: Goal) -> list[tuple[str, int]]:
    """Each side that has a limit, with the direction in which values are forbidden."""
    sides = [("floor", -1), ("ceiling", 1)]
    return [(side, sign) for side, sign in sides if math.isfinite(goal.knots[side][0])]


def free_shift(goal: Goal, values: Array, bounds: Array) -> float:
    """How far a goal's limits may move to meet the values: by its free level, or by whole turns."""
    if len(bounds) == 0 or not np.isfinite(values).all():
        return 0.0
    if goal.has_free_level:  # to where the worst violations of both limits are equal
        return float((values - bounds[1]).max() - (bounds[0] - values).max()) / 2
    if goal.measure == Measure.PHASE:
        return 360.0 * round(float(np.median(values - bounds.mean(axis=0))) / 360)
    return 0.0


def final_value(analysis: DesignAnalysis, signal: Signal) -> float:
    """The value on which a step response settles, if it does."""
    speeds = [abs(pole) for pole in _poles(analysis, signal) if pole != 0]
    omega = _NEARLY_DC * min(speeds, default=analysis.requirements.typical_omega)
    return float(analysis.response(signal, np.array([omega])).values[0].real)


def step_seconds(analysis: DesignAnalysis, signal: Signal) -> float:
    """A time in which a signal's step response settles, and which is past its goals' limits."""
    goals = [goal for goal in analysis.requirements.goals if goal.signal == signal]
    timed = [goal for goal in goals if goal.measure in (Measure.RISE, Measure.SETTLING)]
    seconds = [goal.knots[side][0] for goal in timed for side, _ in limit_sides(goal)]
    share = min([_SETTLED, *(goal.tolerance / 2 for goal in timed if goal.tolerance)])

    poles = [pole for pole in _poles(analysis, signal) if pole != 0]
    if poles:
        times = np.geomspace(0.1 / max(map(abs, poles)), max(map(_lifetime, poles)), 8 * _POINTS)
        values = analysis.step_response(signal, times)
        allowed = share * abs(values).max()
        final = final_value(analysis, signal)
        for goal in goals:
            if goal.measure == Measure.FINAL:
                allowed = min(allowed, goal.violation_unit / 2)
        seconds += times[abs(values - final) > allowed][-1:].tolist()
    return _TIME_TO_SPARE * float(
        max(seconds, default=math.tau / analysis.requirements.typical_omega)
    )


def _lifetime(pole: complex) -> float:
    if abs(pole.real) < _LEAST_DAMPING * abs(pole):
        return _UNDAMPED_PERIODS * math.tau / abs(pole)
    return _TIME_CONSTANTS / abs(pole.real)


def _poles(analysis: DesignAnalysis, signal: Signal) -> Array:
    """Those of a ratio, such as an impedance, are not the circuit's."""
    if not signal.denominator:
        return analysis.poles
    return analysis.zeros(Signal(signal.text, signal.denominator, signal.numerator))
