"""Goals as arrays. A goal has a limit for its ceiling, one for its floor, or both.

An aim is a limit at 0, so that its violation is the result itself. Its rows come first.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.goals.goal import Aim, Goal, Measure, is_at_each_frequency
from gpsfs.circuits.goals.misses import EigenvalueGoal
from gpsfs.circuits.nodal.parts import CONSTANT_SUM, NONE, Meters
from gpsfs.jit.lanes import WIDTH
from gpsfs.jit.policy import Array

CEILING = 1.0  # the sign of a result in its violation
FLOOR = -1.0
TURNS = 4  # so many of a step response's furthest turning points have a row
ROWS_PER_TARGET = 4  # its real and its imaginary part may each be too high or too low

_POINTS_OF_ONE_SIDE = 3 * WIDTH
_POINTS_OF_TWO_SIDES = 2 * WIDTH  # for each
# Where a band from 0 starts, as a share of its end or of the span's start, whichever is lower.
# Below that, rounding hides the voltage across an inductor, and so its current.
_NEARLY_DC = 1e-9
_NEARLY_DC_FOR_DELAY = 1e-6  # of the band's end; below that, rounding hides the phase's slope
_GRID_FROM_DC = 1e-2  # of the band's end: its first point but one

LIMIT = np.dtype(
    [(name, "f8") for name in ("sign", "unit", "start", "end", "tolerance")]
    + [(name, "i8") for name in ("goal", "measure", "numerator", "denominator")]
    + [("pole_sum", "i8")]  # the sum whose zeros, with those of the circuit, are the signal's poles
    + [(name, "i8") for name in ("first_row", "rows", "first_knot", "knots")]
    + [(name, "i8") for name in ("first_target", "targets")]
    + [("level", "i8")]  # which of the free levels it moves with, or NONE
    + [(name, "?") for name in ("is_aim", "is_from_dc", "has_measured_knots", "allows_others")],
    align=True,
)
# A phase is counted within half a turn of the `middle`.
_KNOT = np.dtype([(name, "f8") for name in ("omega", "log_omega", "bound", "middle")])


class LimitTable(NamedTuple):
    """All limits of a design."""

    limits: Array  # of LIMIT
    knots: Array
    grid: Array  # [row]: its frequency in rad/s, if it has one; it is padded
    real: Array  # [target]: as in `EigenvalueGoal`
    imaginary: Array
    terms: Array  # of the signals
    needs_stability: bool = True  # whether an unstable circuit is invalid
    opamp_factor: float = 1.0  # added op-amps may have so many times their gain and bandwidth

    @classmethod
    def of(cls, goals: Sequence[Goal], meters: Meters, span: tuple[float, float]) -> "LimitTable":
        """`span` has the frequencies of interest in rad/s, for a band that is open at its top."""
        limits: list[Array] = []
        knots: list[Array] = []
        grids: list[Array] = []
        targets = [EigenvalueGoal.of((1j,), 1.0)]  # a spare one, so that the arrays have a type
        levels = 0
        for index, goal in sorted(enumerate(goals), key=lambda each: each[1].aim == Aim.WITHIN):
            signs = _signs(goal)
            for sign in signs:
                limit = _limit(goal, sign, meters, span)
                limit["goal"] = index
                limit["level"] = levels if goal.has_free_level else NONE
                limit["first_knot"] = sum(map(len, knots))
                limit["first_row"] = sum(map(len, grids))
                limit["first_target"] = sum(len(each.real) for each in targets)
                knots.append(_knots(goal, sign))
                grids.append(_grid(goal, limit, len(signs), span))
                limit["knots"] = len(knots[-1])
                limit["rows"] = len(grids[-1])
                limits.append(limit)
            if goal.has_free_level:
                levels += 1
            if goal.targets:
                targets.append(EigenvalueGoal.of(goal.targets, goal.tolerance))

        return cls(
            limits=np.array(limits, LIMIT),
            knots=np.concatenate(knots),
            grid=np.concatenate([*grids, np.ones(WIDTH)]),
            real=np.concatenate([each.real for each in targets]),
            imaginary=np.concatenate([each.imaginary for each in targets]),
            terms=meters.terms,
        )

    def row_count(self) -> int:
        """How many rows all limits have."""
        return int(self.limits["rows"].sum())

    def aim_rows(self) -> int:
        """How many of the first rows belong to an aim."""
        return int(self.limits["rows"][self.limits["is_aim"]].sum())

    def nepers_of_ceilings(self) -> Array:
        """For each row of a ceiling on a gain, how many nepers its unit is; for the others, 0."""
        limits = self.limits
        is_ceiling = (limits["measure"] == Measure.GAIN) & (limits["sign"] == CEILING)
        return np.repeat(
            np.where(is_ceiling, limits["unit"] * math.log(10) / 20, 0), limits["rows"]
        )

    def level_count(self) -> int:
        """How many goals have a free level."""
        return int(self.limits["level"].max()) + 1


def _signs(goal: Goal) -> list[float]:
    if goal.aim != Aim.WITHIN:
        return [float(goal.aim)]
    if goal.targets:
        return [CEILING]
    sides = ((CEILING, "ceiling"), (FLOOR, "floor"))
    return [sign for sign, side in sides if np.isfinite(goal.knots[side]).all()]


def _limit(goal: Goal, sign: float, meters: Meters, span: tuple[float, float]) -> Array:
    """A limit with all that does not depend on the other goals."""
    limit = np.zeros((), LIMIT)
    limit["sign"] = sign
    limit["unit"] = goal.violation_unit
    limit["measure"] = goal.measure
    limit["numerator"], limit["denominator"] = meters.sums_of(goal.signal)
    limit["pole_sum"] = limit["denominator"] if goal.signal.denominator else CONSTANT_SUM
    limit["tolerance"] = goal.tolerance
    limit["targets"] = len(goal.targets)
    limit["is_aim"] = goal.aim != Aim.WITHIN
    limit["is_from_dc"] = goal.start == 0
    limit["has_measured_knots"] = goal.has_measured_knots
    limit["allows_others"] = goal.allows_others

    nearly_dc = _NEARLY_DC * min(goal.end or math.inf, span[0])
    if goal.measure == Measure.DELAY:
        nearly_dc = _NEARLY_DC_FOR_DELAY * (goal.end if 0 < goal.end < math.inf else 1)
    limit["start"] = goal.start or nearly_dc
    limit["end"] = goal.end or nearly_dc
    return limit


def _knots(goal: Goal, sign: float) -> Array:
    if goal.aim != Aim.WITHIN or goal.targets:
        return np.zeros(1, _KNOT)
    knots = np.zeros(len(goal.knots), _KNOT)
    knots["omega"] = goal.knots["omega"]
    knots["log_omega"] = np.log(goal.knots["omega"])
    knots["bound"] = goal.knots["ceiling" if sign == CEILING else "floor"]
    middle = (goal.knots["floor"] + goal.knots["ceiling"]) / 2
    knots["middle"] = np.where(np.isfinite(middle), middle, knots["bound"])
    is_level = np.ptp(knots["bound"]) == 0 and np.ptp(knots["middle"]) == 0
    return knots[:1] if is_level else knots


def _grid(goal: Goal, limit: Array, sides: int, span: tuple[float, float]) -> Array:
    """The frequency of each of a limit's rows, or 1 where a row has none."""
    if not is_at_each_frequency(goal.measure):
        return np.ones(_row_count(goal))
    start = float(limit["start"])
    if goal.start == goal.end:
        return np.array([start])

    points = _POINTS_OF_TWO_SIDES if sides == 2 else _POINTS_OF_ONE_SIDE
    if goal.end == math.inf:
        lowest = goal.start or span[0]
        grid = np.geomspace(lowest, max(span[1], 10 * lowest), points)
    else:
        # Ripples crowd toward the edges of a band, and so do these places, which go from 0 to 1.
        places = (1 - np.cos(np.linspace(0, np.pi, points))) / 2
        lowest = goal.start or _GRID_FROM_DC * goal.end
        grid = lowest * (goal.end / lowest) ** places
        grid[-1] = goal.end
    grid[0] = start
    return grid


def _row_count(goal: Goal) -> int:
    """That of a goal which is not measured at each frequency."""
    if goal.targets:
        return ROWS_PER_TARGET * len(goal.targets)
    is_by_turns = goal.measure == Measure.SETTLING and goal.aim == Aim.WITHIN
    if goal.measure == Measure.OVERSHOOT or is_by_turns:
        return TURNS + 1
    return 1
