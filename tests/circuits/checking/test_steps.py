"""Final value, overshoot, rise time and settling time, against SciPy and closed forms."""

import math

import numpy as np
import pytest
from scipy import signal, special

from tests.circuits.checking.references import Step
from tests.circuits.designs import Design

LEAD = "V1 in 0 AC 1; R1 in out 9k; C1 in out 1u; R2 out 0 1k; C2 out 0 3u"
CIRCUITS = {
    "stiff": "V1 in 0 AC 1; R1 in a 1; C1 a 0 1p; R2 a out 1meg; C2 out 0 100u",
    "stiff and ringing": "V1 in 0 AC 1; R1 in a 5; L1 a b 1u; C1 b 0 1n; R2 b out 1k; C2 b out 1m; R3 out 0 3k",
    "starts above its final value": LEAD,
    "an undamped tank that nothing excites": "V1 in 0 AC 1; R1 in out 1k; C1 out 0 1u; L2 in a 1u; C2 in a 1n",
    "jumps halfway": "V1 in 0 AC 1; R1 in out 1k; R2 out a 1k; C1 a 0 1u",
    "inverting": "V1 in 0 AC 1; R1 in a 10k; C1 a 0 47n; R2 a out 22k; R3 a m 10k; C2 m out 2.2n; X1 0 m out opamp",
    "starts the wrong way": "V1 in 0 AC 1; R1 in m 10k; R2 m out 10k; R3 in p 1k; C1 p 0 1u; X1 p m out opamp",
    "beating": "V1 in 0 AC 1; R1 in a 2; L1 a b 10m; C1 b 0 1u; L2 b out 1 rser=100; C2 out 0 10n",
}  # fmt: skip


def second_order(damping):
    """Its natural frequency is 1000 rad/s."""
    return Design(f"V1 in 0 AC 1; R1 in a {2000 * damping}; L1 a out 1; C1 out 0 1u")


def assert_results(design, step):
    assert design.finding("measure: overshoot, max: 1%").highest == pytest.approx(
        step.overshoot(), abs=2e-6
    )
    assert design.finding("measure: rise, max: 1").highest == pytest.approx(step.rise(), rel=1e-6)
    settling = step.settling()
    for factor in (0.999, 1.001):
        found = design.finding(f"measure: settling, max: {factor * settling}")
        assert found.highest == pytest.approx(settling, rel=1e-6)
        assert found.is_met == (factor > 1)


@pytest.mark.parametrize("name", CIRCUITS)
def test_results_are_those_of_the_exact_residues(name):
    design = Design(CIRCUITS[name])
    assert_results(design, Step.of_simple_poles(design.exact))
    final = design.exact.sweep([0])[0][0].real
    assert design.finding("measure: final, max: 9").highest == pytest.approx(final, rel=1e-7)


@pytest.mark.parametrize("damping", [0.005, 0.1, 0.7, 0.999, 1.001, 30])
def test_second_order(damping):
    design = second_order(damping)
    assert_results(design, Step.of_simple_poles(design.exact))


@pytest.mark.parametrize("damping", [1e-3, 0.01, 0.5])
def test_overshoot_has_its_closed_form(damping):
    exact = math.exp(-math.pi * damping / math.sqrt(1 - damping**2))
    found = second_order(damping).finding("measure: overshoot, max: 1%")
    assert found.highest == pytest.approx(exact, rel=1e-6)


def test_what_rings_for_too_long_to_follow_is_not_underrated():
    design = second_order(1e-4)
    assert not design.finding("measure: overshoot, max: 99.96%").is_met
    settling = -math.log(0.02) / 0.1
    assert not design.finding(f"measure: settling, max: {0.999 * settling}").is_met
    assert design.finding(f"measure: settling, max: {1.2 * settling}").is_met


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_a_repeated_pole_gives_the_incomplete_gamma_function(order):
    stages = [f"R{k} n{k} a{k} 1k; C{k} a{k} 0 1u; E{k} n{k + 1} 0 a{k} 0 1" for k in range(order)]
    design = Design("; ".join(["V1 n0 0 AC 1", *stages]), f"V(n{order})")
    step = Step(lambda time: special.gammainc(order, 1000 * time), np.linspace(0, 0.04, 400))
    assert_results(design, step)


@pytest.mark.parametrize("name", ["inverting", "jumps halfway", "beating"])
def test_the_response_is_that_of_scipy(name):
    design = Design(CIRCUITS[name])
    times, exact = signal.step(design.exact.factored, T=np.linspace(0, 0.01, 200))
    assert design.plain.step_response(design.signal, times) == pytest.approx(exact, abs=1e-7)


def test_the_final_current_of_a_lossless_inductor():
    design = Design("V1 in 0 AC 1; L1 in out 13u; R1 out 0 820; R2 out a 33k; C1 a 0 47u", "I(L1)")
    assert design.finding("measure: final, max: 1").highest == pytest.approx(1 / 820, rel=1e-7)


def test_a_final_value_of_0_has_no_shares():
    design = Design("V1 in 0 AC 1; C1 in out 1u; R1 out 0 1k")
    assert design.finding("measure: final, target: 0, within: 1e-6").is_met
    for keys in ("overshoot, max: 50%", "rise, max: 1", "settling, max: 1"):
        assert not design.finding(f"measure: {keys}").is_met


@pytest.mark.parametrize("keys", ["final, min: -1e30", "settling, max: 1e3"])
@pytest.mark.parametrize(
    "design",
    [
        Design("I1 0 out AC 1; C1 out 0 1u"),
        Design("V1 in 0 AC 1; L1 in out 1; C1 out 0 1u"),
        Design(CIRCUITS["starts the wrong way"], "V(in)/V(out)"),
    ],
    ids=["ramp", "undamped", "ratio that grows"],
)
def test_a_response_that_never_settles_meets_nothing(design, keys):
    assert not design.finding(f"measure: {keys}").is_met


def test_an_impulse_is_no_small_overshoot():
    design = Design("V1 in 0 AC 1; R1 in 0 1k; C1 in 0 1u", "I(V1)")
    assert not design.finding("measure: overshoot, max: 5%").is_met


def test_a_spike_that_dies_away_is_no_rise():
    # The output jumps to its final value, collapses, and recovers with R C = 0.3 s.
    design = Design("V1 in 0 AC 1; R1 in out 600; R2 out 0 600; L1 out a 1u; C1 a 0 1m")
    found = design.finding("measure: rise, max: 1m")
    assert found.highest == pytest.approx(0.3 * np.log(10), rel=1e-4)
    assert not found.is_met
