"""Tuned runs of the eigenvalue problem, and what their designs are worth."""

import csv
import json
from itertools import product

import numpy as np
import pytest
from scipy import signal

import gpsfs
from gpsfs.circuits.growth.series import SERIES
from tests.circuits.helpers import (
    QUICK,
    SUSPENSION,
    TUNED,
    design_with,
    saved_design,
)
from tests.oracles.circuits import (
    characteristic,
    hits_and_solved,
    roots,
    worst_relative_gap,
)


@pytest.mark.parametrize(
    ("file", "keys", "tolerance", "matrix_tolerance"),
    [
        (TUNED, {}, 1e-9, 1e-8),
        (TUNED, {"app.targets": "-0.02+-0.1j, -0.05, -0.3"}, 1e-9, 1e-8),
        (TUNED, {"app.targets": "-100+-5000j, -900, 0", "app.elements": "R C GY"}, 1e-9, 1e-8),
        (TUNED, {"app.targets": "-2, -2, -2, -1+-1j"}, 1e-4, 1e-3),  # rounding splits a triple root
        (TUNED, {"app.targets": "0, 0, -1"}, 1e-9, 1e-8),
        (TUNED, {"app.targets": "-1e-3+-1e-2j, -1e8"}, 1e-9, 1e-8),
        (SUSPENSION, {}, 0.025, 1e-8),
    ],
)
def test_targets_are_met_and_the_exported_matrix_has_them(file, keys, tolerance, matrix_tolerance):
    result = gpsfs.run(file, QUICK, keys)
    targets = gpsfs.load(file, keys).app.targets
    design = saved_design(result)
    assert (result.best.hits, result.solved) == (len(targets), True)
    assert hits_and_solved(design, targets, tolerance) == (len(targets), True)

    matrices = json.loads(gpsfs.export(result.folder, "statespace"))
    exported = np.linalg.eigvals(signal.StateSpace(*matrices.values()).A)
    reported = np.array([complex(*pair) for pair in design["eigenvalues"]])
    # Both are shifted, since a relative gap means nothing at 0.
    assert worst_relative_gap(exported - 1, reported - 1) < matrix_tolerance


def test_values_come_from_their_series_and_ranges_and_the_error_is_theirs():
    app = {
        "targets": "-100+-900j, -300+-200j",
        "series": {"R": "e96", "C": "E12", "L": "E24"},
        "value_range.C": "1u, 1m",
    }
    result = gpsfs.run(TUNED, QUICK, {"app": app})
    design = saved_design(result)
    slow, fast = sorted((z for z in roots(characteristic(design)) if z.imag > 0), key=abs)
    ratios = np.array([slow.real / -300, slow.imag / 200, fast.real / -100, fast.imag / 900])
    assert result.solved
    assert result.best.standardized == pytest.approx(abs(ratios - 1).max())

    rows = csv.DictReader(gpsfs.export(result.folder, "bom").splitlines())
    added = [row for row in rows if row["origin"] == "added"]
    assert len(added) == design["parts"]
    series_and_unit = {"R": ("E96", "Ω"), "C": ("E12", "F"), "I": ("E24", "H")}
    for row in added:
        series, unit = series_and_unit[row["kind"]]
        value = float(row["value"])
        mantissa, _ = f"{value:e}".split("e")
        assert float(mantissa) in [digits / SERIES[series][0] for digits in SERIES[series]]
        assert row["unit"] == unit
        if row["kind"] == "C":
            assert 1e-6 <= value <= 1e-3


@pytest.mark.parametrize(
    ("keys", "tolerance"),
    [
        ({"app.targets": "-0.1+-1j, -50+-500j", "app.series": "E24"}, 0.01),
        ({"app.targets": "-2, -2, -1+-3j", "app.series": "E48"}, 0.01),
        ({"app.targets": "-1e-9+-1j"}, 1e-4),  # rounding leaves 1e-13 of the magnitude
        ({"app.series": "E24", "app.tolerance": "5%"}, 0.05),
    ],
)
def test_tuned_runs_meet_each_target_and_so_does_only_the_end_of_the_front(keys, tolerance):
    result = gpsfs.run(TUNED, QUICK, keys)
    targets = gpsfs.load(TUNED, keys).app.targets
    design = saved_design(result)
    assert (result.best.hits, design["hits"], result.solved) == (len(targets), len(targets), True)
    assert hits_and_solved(design, targets, tolerance) == (len(targets), True)
    sizes = np.loadtxt(result.folder / "front.csv", delimiter=",", skiprows=1, usecols=0)
    smaller = json.loads(gpsfs.export(result.folder, "design", size=int(sizes[-2])))
    assert not hits_and_solved(smaller, targets, tolerance)[1]


def test_the_yield_counts_copies_that_meet_the_slow_target_too():
    # Each eigenvalue is -R / I, and moves by at most 2%: only the fast one stays met.
    keys = {"app.targets": "-1.05, -1000", "app.tolerance": "2.5%"}
    scored = gpsfs.evaluate(
        TUNED, keys, design=design_with(-1, -1000), part_tolerance="1%", samples=50
    )
    assert scored["yield"] == 0


def test_no_passive_suspension_comes_within_one_and_a_half_percent():
    """With a strut of admittance N / D, the tyre's stiffness k and the masses 40 and 300,

        p(s) = 300 s (40 s^2 + k) D(s) + (340 s^2 + k) N(s).

    Where the second term vanishes, at s = jw, the imaginary part of p is a positive multiple of
    D(0), since D is at most linear for the order 4. That can't be negative in a passive strut.
    """
    omega = np.sqrt(1 / 5e-6 / 340)
    body, wheel = (target for target in gpsfs.load(SUSPENSION).app.targets if target.imag > 0)
    for a, b, c, d in product(np.linspace(0.985, 1.015, 5), repeat=4):
        upper = [complex(a * body.real, b * body.imag), complex(c * wheel.real, d * wheel.imag)]
        assert np.polyval(np.poly([*upper, *np.conj(upper)]), 1j * omega).imag < 0
