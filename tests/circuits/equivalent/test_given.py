"""A given circuit: its values, its limits, and its errors against SciPy's."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from tests.circuits.equivalent.helpers import (
    HERTZ,
    IMPEDANCE,
    ONE_ARC,
    TWO_ARCS,
    given,
    noisy,
    spectrum,
)
from tests.support import refusal


@pytest.mark.parametrize(
    ("circuit", "parameters"),
    [
        TWO_ARCS,
        ("L0-R0-p(R1,CPE1)-p(R2-Wo1,C1)", [1e-8, 2e-3, 3e-3, 0.2, 0.8, 5e-3, 9e-3, 4.0, 2.0]),
        ("R0-p(C1,R1-p(C2,R2))", [1e5, 1e-11, 3e7, 1e-10, 2e9]),
        ("R0-G1-p(R1,C1)", [1.0, 4.0, 0.05, 2.0, 1e-5]),
        ("R0-p(C1,R1-Ws1)", [30.0, 1e-6, 200.0, 500.0, 0.3]),
    ],
)
def test_exact_data_gives_the_true_values(circuit, parameters):
    found = given(circuit, spectrum(circuit, parameters))
    assert found["circuit"] == circuit
    assert found["parameters"] == pytest.approx(parameters, rel=1e-5)


def test_values_and_errors_are_scipys():
    circuit, parameters = TWO_ARCS
    values = noisy(spectrum(*TWO_ARCS))

    def parts(_, *trial):
        return spectrum(circuit, trial).view(float)

    sigma = abs(values).repeat(2)
    best, covariance = curve_fit(parts, HERTZ, values.view(float), parameters, sigma)
    found = given(circuit, values)
    assert found["parameters"] == pytest.approx(best, rel=1e-4)
    errors = [each["error"] for each in found["values"].values()]
    assert errors == pytest.approx(np.sqrt(np.diag(covariance)), rel=0.01)


@pytest.mark.parametrize("is_relative", [True, False])
def test_the_intervals_hold_the_true_values(is_relative):
    circuit, parameters = ONE_ARC
    clean = spectrum(*ONE_ARC)
    share = 0.01 if is_relative else 0.4 / abs(clean)
    holds = []
    for seed in range(100):
        estimates = given(circuit, noisy(clean, share, seed))["values"].values()
        low, high = np.array([each["interval"] for each in estimates]).T
        holds.append((low <= parameters) & (parameters <= high))
    assert 0.9 <= np.mean(holds) <= 0.98
    assert np.mean(holds, axis=0).min() > 0.85


def test_fixed_and_bounded_values():
    found = given(ONE_ARC[0], spectrum(*ONE_ARC), r0="19.9", CPE1_1=[0.9, 1], R1=[0, "inf"])
    statuses = [each["status"] for each in found["values"].values()]
    assert statuses == ["fixed", "fitted", "fitted", "at a bound"]
    assert (found["parameters"][0], found["parameters"][3]) == (19.9, 0.9)


def test_a_bound_that_spoils_the_fit_is_named():
    found = given(ONE_ARC[0], spectrum(*ONE_ARC), R1=[1, 100])
    assert found["values"]["R1"]["status"] == "at a bound"


def test_a_bound_says_which_arc_is_which():
    found = given(TWO_ARCS[0], spectrum(*TWO_ARCS), R1=[60, 200])
    assert [found["values"][name]["value"] for name in ("R1", "R2")] == pytest.approx([90, 40])


def test_values_that_the_data_cannot_fix_are_marked():
    found = given("R0-R2-p(R1,CPE1)", noisy(spectrum(*ONE_ARC)))["values"]
    assert [found[name]["status"] for name in ("R0", "R2")] == ["undetermined"] * 2
    assert (found["R0"]["error"], found["R0"]["interval"]) == (None, [None, None])
    assert found["R1"]["status"] == "fitted"


def test_an_interval_covers_a_second_solution_or_is_withheld():
    """This circuit has the same impedance with its two branches' time constants swapped."""
    circuit = "p(R1-p(R2,C1),R3-C2)"
    parameters = [100.0, 300.0, 1e-6, 200.0, 1e-4]
    estimates = given(circuit, noisy(spectrum(circuit, parameters), 0.001))["values"].values()
    for estimate, true in zip(estimates, parameters, strict=True):
        low, high = estimate["interval"]
        assert estimate["status"] == "undetermined" or 0.99 * low <= true <= 1.01 * high
    assert any(each["error"] is None or each["error"] > 0.05 * each["value"] for each in estimates)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"app.circuit": "R0-Zarc1"}, "no element 'Zarc'"),
        ({"app.values.R0": 1}, "needs app.circuit"),
        ({"app.circuit": "R0-C1", "app.values.R1": 1}, "it has R0, C1"),
        ({"app.circuit": "R0-C1", "app.values.R0": [2, 1]}, "[least, greatest]"),
        ({"app.circuit": "R0-C1", "app.values.R0": -1}, "must be from"),
        ({"app.circuit": "CPE1", "app.values.CPE1_1": 1.2}, "at most 1"),
        ({"app.circuit": "CPE1-CPE2-CPE3", "app.data": ([1, 2, 3], [1j, 2j, 3j])}, "3 points"),
        ({"app.min_frequency": "1GHz"}, "at least 3 frequencies from app.min_frequency"),
        ({"app.data": ([1, 2, 3], [1j, 2j])}, "equally long"),
        ({"app.data": ([1, 2, 3], [1, 2, 3])}, "must be complex"),
        ({"app.data": ([1, 2, 3], [1j, np.nan, 3j])}, "point 2"),
        ({"app.data": ([1, 2, 3], np.ma.masked_array([1j, 2j, 3j], [0, 1, 0]))}, "a number"),
        ({"app.data": ([1, 2, 3], [1j, 2j, 3j], 0.1)}, "two or three arrays"),
        ({"app.data": (range(5001), range(5001))}, "save more as a CSV file"),
    ],
)
def test_bad_keys(keys, cause):
    assert cause in refusal(IMPEDANCE, keys)
