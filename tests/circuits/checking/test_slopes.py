"""The slopes of each kind of goal's rows, against central differences."""

import numpy as np
import pytest

from gpsfs.circuits.checking.checker import Points
from gpsfs.circuits.nodal.parts import Circuits
from tests.circuits.designs import Design, checker_of

STEP = 1e-5  # in decades
DESIGNS = {
    "active": Design(
        "V1 in 0 AC 1; R1 in a 600; L1 a b 0.1 rser=20; C1 b out 1.5u; R2 b c 1k; C2 c 0 0.4u rser=30; "
        "R3 in c 20k; X1 c out out opamp gbw=100k"
    ),
    "mechanical": Design(
        "Xroad road; K1 road a 2e6; D1 road a 300; M1 a 0.4; K2 a out 5e5; D2 a out 400; "
        "B1 a out 0.1; M2 out 1",
        "x(out)",
        "mechanical",
    ),
}  # fmt: skip
BAND = "from: 20, to: 400"
GOALS = [
    f"{BAND}, within_db: 1",
    f"{BAND}, aim: highest",
    f"{BAND}, measure: phase, target: -90, within: 30",
    f"{BAND}, measure: delay, max: 1ms",
    f"{BAND}, measure: rms, min: 1",
    "measure: rms, max: 1",
    "measure: final, max: 2",
    "measure: overshoot, max: 1%",
    "measure: rise, max: 1ms",
    "measure: settling, max: 3ms",
    "measure: settling, aim: lowest",
    "poles: [-200±700j], other_poles: on",
    "zeros: [-2000±3000j]",
]


def rows_and_slopes(checker, parts, points):
    violations = np.empty((1, checker.row_count))
    slopes = np.empty((1, checker.row_count, parts["column"].max() + 2))
    checker.fill(Circuits.repeated(parts), np.arange(1), points, violations, slopes)
    return violations[0], slopes[0]


def moved(parts, column, step):
    copy = parts.copy()
    copy["value"] *= 10 ** np.where(parts["column"] == column, parts["exponent"] * step, 0)
    return Circuits.repeated(copy)


def assert_slopes(analysis, points, later_points):
    checker = checker_of(analysis)
    rows, slopes = rows_and_slopes(checker, analysis.parts, points)
    assert not np.isnan(rows).any()
    used = np.isfinite(rows)
    for column in range(slopes.shape[1] - 1):
        above, below = (
            checker.violations(moved(analysis.parts, column, step), later_points)[0, used]
            for step in (STEP, -STEP)
        )
        allowed = 1e-5 * max(abs(slopes).max(), 1)
        assert slopes[used, column] == pytest.approx((above - below) / (2 * STEP), abs=allowed)


@pytest.mark.parametrize("keys", GOALS)
@pytest.mark.parametrize("name", DESIGNS)
def test_slopes_at_the_peaks(name, keys):
    assert_slopes(DESIGNS[name].analysis(keys), Points.PEAKS, Points.LAST)


@pytest.mark.parametrize("keys", ["within_db: 1", "measure: delay, within: 0.1ms"])
def test_slopes_on_the_grid_allow_for_a_free_level(keys):
    analysis = DESIGNS["active"].analysis(f"{BAND}, {keys}, any_level: on")
    assert_slopes(analysis, Points.GRID, Points.GRID)


def test_the_slope_of_a_final_value_that_the_parts_set():
    design = Design("V1 in 0 AC 1; R1 in out 1k; R2 out 0 3k; C1 out 0 1u")
    assert_slopes(design.analysis("measure: final, min: 0.5"), Points.PEAKS, Points.LAST)
