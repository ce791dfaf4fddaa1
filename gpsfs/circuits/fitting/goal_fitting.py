"""The residuals by which any circuit is fitted to a list of goals, in two stages.

1. Least squares on a grid of frequencies. A residual is a row's violation, and 0 where that has
   some margin. This finds its way from afar.
2. Minimax on all rows, with the true peaks among them. This goes on past 0, to the widest margin.

With inexact parts, each limit's row also gets an *allowance* for how far they can move it. So the
fit aims at the yield, and keeps the most margin where the response is most sensitive.
"""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.checking.checker import GoalChecker, Points
from gpsfs.circuits.checking.limits import LimitTable
from gpsfs.circuits.nodal.parts import Circuits
from gpsfs.gp.fitting import Fitting, Minimax, Trial, Unknowns
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array, kernel

_FIRST_STAGE_MARGIN = 0.2  # in the goals' units
_HOPELESS = 3.0  # a fit that leaves such a violation is rounded to a series without care
_LIKELY_FAULTS = 3  # about how many rows share the copies that may fail


class CircuitGrowth(NamedTuple):
    """How a problem's trees become circuits."""

    reduced: Callable[[Population], Unknowns]  # with one constant for each value
    # The circuits of some reduced individuals, with or without rounding to their series.
    circuits: Callable[[Population, Array, bool], Circuits]
    grids: Array  # as in `Fitting`
    has_all_columns: bool  # whether each constant is the value of a part with a column


class Allowance(NamedTuple):
    """How far the values of parts are off, and which rows that bears on."""

    most: float  # in decades
    likely: float  # their standard deviation, times as many as the yield asks for
    first_row: int  # those before it are an aim's
    nepers: Array  # [row]: as in `LimitTable.nepers_of_ceilings`

    @classmethod
    def of(cls, table: LimitTable, tolerance: float, min_yield: float) -> "Allowance":
        """For values that are uniform within a tolerance."""
        most = tolerance / math.log(10)
        deviations = NormalDist().inv_cdf(1 - (1 - min_yield) / _LIKELY_FAULTS)
        likely = deviations * most / math.sqrt(3)
        return cls(most, likely, table.aim_rows(), table.nepers_of_ceilings())


class GoalFitting(Fitting):
    """Fits a circuit's values to the limits of a checker."""

    final_stage = 1
    longest_step = 1.0  # a decade

    def __init__(self, growth: CircuitGrowth, checker: GoalChecker, allowance: Allowance) -> None:
        self._growth = growth
        self._checker = checker
        self._allowance = allowance
        self._aim_rows = checker.table.aim_rows()
        self.residuals = checker.row_count
        self.has_jacobian = growth.has_all_columns
        if growth.grids.size > 0:
            self.grids = growth.grids
        constraints = self.residuals - self._aim_rows if self._aim_rows else 0
        hopeless = math.inf if self._aim_rows == self.residuals else _HOPELESS
        self.minimax = Minimax(constraints, checker.table.level_count(), hopeless)

    def unknowns(self, population: Population) -> Unknowns:
        return self._growth.reduced(population)

    def evaluate(self, trial: Trial) -> None:
        circuits = self._growth.circuits(trial.population, trial.active, False)
        is_final = trial.stages[trial.active[0]] == self.final_stage  # as all of them then are
        points = Points.PEAKS if is_final else Points.GRID
        rows = trial.residuals
        # Without all columns, the fitter fills the Jacobian by differences, and those take in how
        # a free level follows the values.
        slopes = trial.jacobian if self.has_jacobian else np.empty_like(trial.jacobian)
        self._checker.fill(circuits, trial.active, points, rows, slopes)

        if self._allowance.most > 0:
            add_allowances(self._allowance, circuits, trial.active, rows, slopes)
        if not is_final:
            _keep_only_violations(trial.active, rows, slopes)


@kernel
def add_allowances(
    allowance: Allowance, circuits: Circuits, which: Array, rows: Array, slopes: Array
) -> None:
    """Raise the rows of the limits by what inexact parts are likely to add, to first order."""
    for circuit in which:
        columns = circuits.extents[circuit].columns
        for row in range(allowance.first_row, rows.shape[1]):
            total = 0.0
            squares = 0.0
            for slope in slopes[circuit, row, :columns]:
                total += abs(slope)
                squares += slope * slope
            rise = min(allowance.most * total, allowance.likely * math.sqrt(squares))

            # Near a notch, the gain in dB has huge slopes, while the magnitude is about linear.
            nepers = allowance.nepers[row]
            if nepers > 0:
                growth = 1 + rise * nepers
                rise = math.log(growth) / nepers
                for column in range(columns):
                    slopes[circuit, row, column] /= growth
            rows[circuit, row] += rise


@kernel
def _keep_only_violations(which: Array, rows: Array, slopes: Array) -> None:
    for circuit in which:
        for row in range(rows.shape[1]):
            rows[circuit, row] += _FIRST_STAGE_MARGIN
            if rows[circuit, row] < 0:
                rows[circuit, row] = 0.0
                for column in range(slopes.shape[2]):
                    slopes[circuit, row, column] = 0.0
