"""All rows of some circuits, with their slopes."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from gpsfs.circuits.checking.band_rows import fill_band_rows
from gpsfs.circuits.checking.buffers import CheckingBuffers, Rows
from gpsfs.circuits.checking.limits import CEILING, LimitTable
from gpsfs.circuits.checking.root_rows import fill_root_rows
from gpsfs.circuits.checking.stability import has_headroom, is_stable
from gpsfs.circuits.checking.step_rows import fill_step_rows
from gpsfs.circuits.checking.sweep import fill_rms_row, move_points_to_peaks
from gpsfs.circuits.goals.goal import Goal, Measure, is_of_step
from gpsfs.circuits.nodal.equations import set_up
from gpsfs.circuits.nodal.parts import NONE, Circuits, Meters
from gpsfs.jit.policy import Array, helper, inlined, kernel


class Points(IntEnum):
    """At which frequencies a band is judged."""

    GRID = 0  # at fixed ones. That is quick and smooth, for the start of a fit; it skips any aim
    PEAKS = 1  # at the peaks of the violation too, so that the highest row is the worst anywhere
    LAST = 2  # at those of the circuit before, which suits a copy of it with slightly other values


class GoalChecker:
    """Holds circuits against goals. One thread at a time may use it."""

    def __init__(
        self,
        goals: Sequence[Goal],
        meters: Meters,
        span: tuple[float, float],
        needs_stability: bool = True,
        opamp_factor: float = 1.0,
    ) -> None:
        table = LimitTable.of(goals, meters, span)
        self.table = table._replace(needs_stability=needs_stability, opamp_factor=opamp_factor)
        self.row_count = self.table.row_count()
        self._room = (0, 0)
        self.buffers = CheckingBuffers.empty(self.table, *self._room)

    def fill(
        self, circuits: Circuits, which: Array, points: Points, violations: Array, slopes: Array
    ) -> None:
        """Fill the listed circuits' `violations[circuit, row]` and `slopes[circuit, row, column]`.

        `slopes` has no rows if they are not wanted. After a circuit's own columns, it has one for
        each free level. A circuit that is invalid or unstable gets a first violation of NaN.
        """
        extents = circuits.extents
        # A bond graph's two-ports have columns, but leave no parts.
        parts = np.maximum(extents["end"] - extents["start"], extents["columns"])
        needed = (int(extents["nodes"].max()), int(parts.max()))
        if needed[0] > self._room[0] or needed[1] > self._room[1]:
            self._room = (max(self._room[0], needed[0]), max(self._room[1], needed[1]))
            self.buffers = CheckingBuffers.empty(self.table, *self._room)
        spare = Rows(np.empty(violations.shape[1:]), np.empty(slopes.shape[1:]))
        _fill_all(self.buffers, self.table, circuits, which, int(points), violations, slopes, spare)

    def violations(self, circuits: Circuits, points: Points = Points.PEAKS) -> Array:
        """The rows of all the circuits, without slopes."""
        count = len(circuits.extents)
        violations = np.empty((count, self.row_count))
        self.fill(circuits, np.arange(count), points, violations, np.empty((count, 0, 0)))
        return violations

    def worst_of_goals(self, violations: Array) -> Array:
        """The highest row of each goal, by [circuit, goal]; infinite for an invalid circuit."""
        limits = self.table.limits
        of_limits = np.maximum.reduceat(violations, limits["first_row"], axis=1)
        of_goals = np.full((len(violations), limits["goal"].max() + 1), -np.inf)
        for column, goal in enumerate(limits["goal"].tolist()):
            of_goals[:, goal] = np.maximum(of_goals[:, goal], of_limits[:, column])
        of_goals[np.isnan(of_goals).any(axis=1)] = np.inf
        return of_goals


@kernel
def _fill_all(
    buffers: CheckingBuffers,
    table: LimitTable,
    circuits: Circuits,
    which: Array,
    points: int,
    violations: Array,
    slopes: Array,
    spare: Rows,
) -> None:
    """A circuit with added op-amps is judged with better ones too, and the worse rows count."""
    for circuit in which:
        extent = circuits.extents[circuit]
        parts = circuits.parts[extent.start : extent.end]
        rows = Rows(violations[circuit], slopes[circuit])
        _fill_rows(buffers, table, parts, extent, points, 1.0, rows)

        has_added_opamps = False
        for part in parts:
            has_added_opamps |= part.is_added_opamp
        if has_added_opamps and table.opamp_factor > 1 and not math.isnan(rows.violations[0]):
            _fill_rows(buffers, table, parts, extent, points, table.opamp_factor, spare)
            _keep_worse(rows, spare)


@helper
def _fill_rows(
    buffers: CheckingBuffers,
    table: LimitTable,
    parts: Array,
    extent: Any,
    points: int,
    opamp_factor: float,
    rows: Rows,
) -> None:
    _clear(buffers, rows)
    is_valid = set_up(buffers.system.equations, parts, extent.nodes, table.terms, opamp_factor)
    if is_valid and table.needs_stability:
        is_valid = is_stable(buffers) and has_headroom(buffers, parts)
    for limit in table.limits:
        if is_valid and not (limit.is_aim and points == Points.GRID):
            is_valid = _fill_limit(buffers, table, limit, points, rows)
    if is_valid:
        _set_levels(table.limits, extent.columns, points, rows)
    for violation in rows.violations:
        if not is_valid or math.isnan(violation):
            rows.violations[0] = math.nan


@inlined
def _keep_worse(rows: Rows, others: Rows) -> None:
    for row, violation in enumerate(others.violations):
        if violation <= rows.violations[row]:  # and a NaN is worse
            continue
        rows.violations[row] = violation
        for column in range(rows.slopes.shape[1]):
            rows.slopes[row, column] = others.slopes[row, column]


@inlined
def _clear(buffers: CheckingBuffers, rows: Rows) -> None:
    known = buffers.known[0]
    known.pole_sum = NONE
    known.step_numerator = NONE
    known.candidates = 0
    for row in range(len(rows.violations)):
        rows.violations[row] = -math.inf
    for row in range(rows.slopes.shape[0]):
        for column in range(rows.slopes.shape[1]):
            rows.slopes[row, column] = 0.0


@inlined
def _fill_limit(
    buffers: CheckingBuffers, table: LimitTable, limit: Any, points: int, rows: Rows
) -> bool:
    """False if the circuit has no such result."""
    knots = table.knots[limit.first_knot : limit.first_knot + limit.knots]
    if limit.targets > 0:
        return fill_root_rows(buffers, table, limit, rows)
    if is_of_step(limit.measure):
        return fill_step_rows(buffers, limit, knots[0].bound, rows)
    if limit.measure == Measure.RMS:
        return fill_rms_row(buffers, limit, knots, rows)

    if points != Points.LAST:
        for row in range(limit.first_row, limit.first_row + limit.rows):
            buffers.band.points[row] = table.grid[row]
            buffers.band.peaks[row] = -math.inf
    if points == Points.PEAKS and not move_points_to_peaks(buffers, limit, knots):
        return False
    fill_band_rows(buffers, limit, knots, rows)
    return True


@helper
def _set_levels(limits: Array, columns: int, points: int, rows: Rows) -> None:
    """Move the ceiling and the floor of each goal with a free level to where they suit best.

    That is where their worst violations are equal. On the grid it is where the mean ones are, since
    that changes smoothly with the values.
    """
    for limit in limits:
        if limit.level == NONE or limit.sign != CEILING:
            continue
        middle = limit.first_row + limit.rows  # the floor's rows follow the ceiling's
        above = rows.violations[limit.first_row : middle]
        below = rows.violations[middle : middle + limit.rows]
        _shift(above, below, points == Points.GRID)
        if len(rows.slopes) == 0:
            continue

        slopes_above = rows.slopes[limit.first_row : middle]
        slopes_below = rows.slopes[middle : middle + limit.rows]
        if points == Points.GRID:
            for column in range(columns):
                _shift(slopes_above[:, column], slopes_below[:, column], True)
        else:
            for row in range(limit.rows):
                slopes_above[row, columns + limit.level] = -1 / limit.unit
                slopes_below[row, columns + limit.level] = 1 / limit.unit


@helper
def _shift(above: Array, below: Array, is_by_mean: bool) -> None:
    """Take one amount off `above` and add it to `below`, to give them one mean or one maximum."""
    mean_difference = 0.0
    highest_above = -math.inf
    highest_below = -math.inf
    for row in range(len(above)):
        mean_difference += (above[row] - below[row]) / len(above)
        highest_above = max(highest_above, above[row])
        highest_below = max(highest_below, below[row])
    difference = mean_difference if is_by_mean else highest_above - highest_below
    for row in range(len(above)):
        above[row] -= difference / 2
        below[row] += difference / 2
