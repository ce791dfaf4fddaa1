"""A goal's band, and its limits as knots in the unit of its `Measure`."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.goals.goal import KNOT, Measure
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.circuits.specification.amounts import Amount
from gpsfs.circuits.specification.curve_file import Curve, read_curve
from gpsfs.circuits.specification.measures import Quantity
from gpsfs.circuits.specification.sampling import sample_limits
from gpsfs.circuits.specification.settings import GoalSettings, refusal
from gpsfs.circuits.specification.transfer_function import TransferFunction
from gpsfs.circuits.specification.wanted_values import (
    check_unit,
    in_measure_unit,
    parse_target,
    tolerance_of,
)
from gpsfs.jit.policy import Array

_ROUNDING = 1e-9  # frequencies that are relatively closer than this are the same
_DC_ROW_AT = 0.1  # of the next row's frequency: a logarithmic axis has no place for 0


class Band(NamedTuple):
    """A range of frequencies in rad/s."""

    start: float
    end: float


class Limits(NamedTuple):
    """Where a goal holds, and its limits there."""

    band: Band
    knots: Array  # of KNOT


def limits_of(goal: GoalSettings, signal: Signal) -> Limits:
    """The limits of a goal whose keys go together."""
    if goal.curve is not None:
        try:
            curve = read_curve(goal.curve, goal.quantity)
        except ValueError as error:
            raise refusal(str(error), "curve") from None
        band = _band_of_curve(goal, curve)
        return Limits(band, _around_curve(goal, signal, curve, band))

    band = _band(goal, Band(0.0, math.inf))
    if goal.quantity.measure in (Measure.POLES, Measure.ZEROS):  # their result is the worst miss
        return Limits(band, np.array([(1.0, -math.inf, tolerance_of(goal))], KNOT))
    has_deviation = goal.within is not None or goal.within_db is not None
    if has_deviation and goal.quantity.measure != Measure.SETTLING:
        return Limits(band, _around_target(goal, signal, band))
    return Limits(band, _between_limits(goal, signal, band))


def _open_knots(omegas: Array) -> Array:
    """Knots at these frequencies, with no limits."""
    knots = np.zeros(len(omegas), KNOT)
    knots["omega"] = omegas
    knots["floor"] = -math.inf
    knots["ceiling"] = math.inf
    return knots


def hertz(omega: float) -> str:
    """A frequency as messages give it."""
    return f"{omega / math.tau:g} Hz"


# Bands


def _band(goal: GoalSettings, default: Band) -> Band:
    needs_band = goal.quantity.is_swept and goal.aim is None and goal.curve is None
    if needs_band and goal.at is None and (goal.start is None or goal.end is None):
        raise refusal("it needs from and to, or at")

    first = goal.at or goal.start
    last = goal.at or goal.end
    start = default.start if first is None else first.omega
    end = default.end if last is None else last.omega
    if end == 0:
        cause = "must be above 0; the gain at 0 Hz is the measure final"
        raise refusal(cause, "at" if goal.at else "to")
    if start > end:
        raise refusal(f"it starts at {hertz(start)}, above its end at {hertz(end)}")
    if start == end and (goal.any_level or goal.quantity.measure == Measure.RMS):
        raise refusal("it needs a band, and not a single frequency")
    return Band(start, end)


def _band_of_curve(goal: GoalSettings, curve: Curve) -> Band:
    covered = Band(float(curve.omegas[0]), float(curve.omegas[-1]))
    lowest = covered.start * (1 - _ROUNDING)
    highest = covered.end * (1 + _ROUNDING)
    for key, frequency in (("from", goal.start), ("to", goal.end), ("at", goal.at)):
        if frequency is not None and not lowest <= frequency.omega <= highest:
            extent = f"{hertz(covered.start)} to {hertz(covered.end)}"
            raise refusal(f"is outside the curve, which goes from {extent}", key)
    return _band(goal, covered)


def _ends(goal: GoalSettings, band: Band) -> Array:
    """Where the knots of straight limits are. Level ones need only one, at any frequency."""
    omegas = sorted({omega for omega in band if 0 < omega < math.inf}) or [1.0]
    return np.array(omegas if goal.quantity.is_swept else omegas[-1:])


# Limits that are stated as such


def _between_limits(goal: GoalSettings, signal: Signal, band: Band) -> Array:
    knots = _open_knots(_ends(goal, band))
    lower, upper = ("floor", "ceiling") if goal.quantity.sign > 0 else ("ceiling", "floor")
    stated = {
        "min": (goal.min, lower),
        "min_db": (goal.min_db, lower),
        "max": (goal.max, upper),
        "max_db": (goal.max_db, upper),
    }
    for key, (amounts, side) in stated.items():
        if amounts is None:
            continue
        if len(amounts) > len(knots):
            cause = "a pair is a slope on a logarithmic axis, and needs a band that starts above 0"
            raise refusal(cause if goal.quantity.is_swept else "expected one number", key)
        knots[side] = [in_measure_unit(each, key, goal.quantity, signal) for each in amounts]

    if (knots["floor"] >= knots["ceiling"]).any():
        least, greatest = (key for key, (amounts, _) in stated.items() if amounts)
        raise refusal(f"{least} must be below {greatest}")
    return knots


# Limits around a target


def _around_target(goal: GoalSettings, signal: Signal, band: Band) -> Array:
    target = None if goal.target is None else parse_target(goal.target, goal.quantity)
    if isinstance(target, TransferFunction):
        return _around_function(goal, signal, target, band)

    level = 0.0
    if target is not None:
        if goal.any_level:
            raise refusal("a constant has no meaning at any level; leave it out", "target")
        level = in_measure_unit(target, "target", goal.quantity, signal)
    omegas = _ends(goal, band)
    return _around(goal, signal, omegas, np.full(len(omegas), level))


def _around_function(
    goal: GoalSettings, signal: Signal, function: TransferFunction, band: Band
) -> Array:
    for root in function.roots:
        is_on_axis = abs(root.real) <= _ROUNDING * abs(root)
        if is_on_axis and band.start * (1 - _ROUNDING) <= root.imag <= band.end * (1 + _ROUNDING):
            cause = f"it is 0 or infinite at {hertz(root.imag)}; keep the band clear of that"
            raise refusal(cause, "target")

    def knots_at(omegas: Array) -> Array:
        return _around(goal, signal, omegas, function.measured(goal.quantity.measure, omegas))

    try:
        return sample_limits(knots_at, band.start, band.end, function.roots)
    except ValueError as error:
        raise refusal(str(error), "target") from None


def _around_curve(goal: GoalSettings, signal: Signal, curve: Curve, band: Band) -> Array:
    rows = curve.omegas.copy()
    if rows[0] == 0:
        rows[0] = _DC_ROW_AT * rows[1]
    is_inside = (rows > band.start * (1 + _ROUNDING)) & (rows < band.end * (1 - _ROUNDING))
    omegas = np.union1d(rows[is_inside], _ends(goal, band))
    return _around(goal, signal, omegas, np.interp(np.log(omegas), np.log(rows), curve.values))


def _around(goal: GoalSettings, signal: Signal, omegas: Array, wanted: Array) -> Array:
    """Knots at the goal's distance from the wanted values, which are in the measure's unit."""
    quantity = goal.quantity
    key = "within" if goal.within else "within_db"
    within = goal.within or goal.within_db
    assert within is not None
    if within.unit != "%" or key == "within_db":
        check_unit(within, key, quantity, signal)
    if within.value <= 0:
        raise refusal("must be above 0", key)

    knots = _open_knots(omegas)
    if quantity.decibels_per_decade and key == "within" and within.unit != "dB":
        if goal.any_level and within.unit != "%":
            raise refusal("at any level, it must be in % or in dB", key)
        below, above = _decibels_within(within, quantity, omegas, wanted)
    else:
        above = within.value * (np.abs(wanted) if within.unit == "%" else np.ones(len(wanted)))
        below = -above
    knots["floor"] = wanted + below
    knots["ceiling"] = wanted + above

    if (knots["floor"] >= knots["ceiling"]).any():
        if within.unit == "%":
            raise refusal("a % of a target of 0 leaves no room; give it in the target's unit", key)
        raise refusal("is so small that it is lost in rounding", key)
    return knots


def _decibels_within(
    within: Amount, quantity: Quantity, omegas: Array, wanted: Array
) -> tuple[Array, Array]:
    """How many dB below and above the wanted ones a distance in magnitude or power reaches."""
    per_decade = quantity.decibels_per_decade
    shares = np.full(len(wanted), within.value)
    if within.unit != "%":
        with np.errstate(over="ignore"):
            shares *= 10 ** (-wanted / per_decade)
    if (shares >= 1).any():
        place = f" at {hertz(omegas[shares.argmax()])}" if np.ptp(shares) > 0 else ""
        raise refusal(f"must be less than the wanted {quantity.name}{place}", "within")
    return per_decade * np.log10(1 - shares), per_decade * np.log10(1 + shares)
