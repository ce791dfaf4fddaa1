"""The worst gain, phase and delay in a band, and the rms, against sweeps and closed forms."""

import math
from pathlib import Path

import numpy as np
import pytest

from tests.circuits.checking.references import dense_omegas, rms_decibels, swept
from tests.circuits.designs import Design
from tests.circuits.specification.helpers import limits_at

LOWPASS = "V1 in 0 AC 1; R1 in out 1k; C1 out 0 1u"
RESONANCE = "V1 in 0 AC 1; R1 in a 1m; L1 a out 10m; C1 out 0 1u"  # its Q is 100,000
NOTCH = "V1 in 0 AC 1; R1 in out 0.1; L1 out a 10m rser=1m; C1 a 0 1u"
SERIES = "V1 in 0 AC 1; R1 in a 0.1; L1 a b 10m; C1 b 0 100u"
ELLIPTIC = (
    "V1 in 0 AC 1; Rs in a 50; C1 a 0 4.7u; L2 a b 8.9m rser=0.2; C2 a b 0.6u; C3 b 0 6u; "
    "L4 b out 6.8m rser=0.2; C4 b out 1.7u; C5 out 0 3.9u; RL out 0 50"
)
SALLEN_KEY = "V1 in 0 AC 1; R1 in a 10k; R2 a b 11k; C1 a out 100n; C2 b 0 2.2n; X1 b out out opamp"
ALLPASS = (
    "V1 in 0 AC 1; R1 in m 10k; R2 m out 10k; R3 in p 5; L1 p a 10m; C1 a 0 1u; X1 p m out opamp"
)
CAR = (
    "Xroad road; Kt road wheel 2e5; Mw wheel 40; Ks wheel body 2e4; Ds wheel body 1500; Mb body 250"
)

# The netlist, the signal, and the band in Hz.
BANDS = {
    "resonance": (RESONANCE, "V(out)", 10, 1e5),
    "peak just inside the start": (RESONANCE, "V(out)", 1591.54, 1e4),
    "peak just inside the end": (RESONANCE, "V(out)", 100, 1591.56),
    "peak just outside": (RESONANCE, "V(out)", 100, 1591.5),
    "notch": (NOTCH, "V(out)", 1, 1e6),
    "ripple from 0": (ELLIPTIC, "V(out)", 0, 1000),
    "stopband": (ELLIPTIC, "V(out)", 1400, 1e5),
    "reflection": (ELLIPTIC, "S11", 100, 1000),
    "impedance": (ELLIPTIC, "Zin(a)", 20, 2e4),
    "dip far below the end of the band": (SERIES, "Zin", 20, 1e6),
    "ratio": (ELLIPTIC, "V(out)/V(b)", 20, 2e4),
    "op-amp": (SALLEN_KEY, "V(out)", 0, 1e8),
    "all-pass": (ALLPASS, "V(out)", 100, 1e4),
}


def sweep_of(design, measure, start, end):
    omegas = dense_omegas(design.exact, math.tau * (start or 1e-6 * end), math.tau * end)
    return omegas, swept(design.exact, measure, omegas)


@pytest.mark.parametrize("measure", ["gain", "delay"])
@pytest.mark.parametrize("name", BANDS)
def test_the_extremes_are_those_of_a_dense_sweep(name, measure):
    text, signal, start, end = BANDS[name]
    design = Design(text, signal)
    _, results = sweep_of(design, measure, start or 1e-3, end)
    found = design.finding(f"measure: {measure}, from: {start}, to: {end}, max: 1")
    allowed = 1e-3 if measure == "gain" else 1e-4 * abs(results).max()
    assert found.highest == pytest.approx(results.max(), abs=allowed)
    assert found.lowest == pytest.approx(results.min(), abs=allowed)


@pytest.mark.parametrize(
    ("text", "start", "end", "middle"),
    [(NOTCH, 1, 1e6, 0), (RESONANCE, 0, 1591.6, -90), (ELLIPTIC, 500, 900, -180)],
)
def test_the_phase_is_counted_from_the_middle_of_its_limits(text, start, end, middle):
    design = Design(text)
    _, phases = sweep_of(design, "phase", start, end)
    furthest = abs((phases - middle + 180) % 360 - 180).max()
    found = design.finding(
        f"measure: phase, from: {start}, to: {end}, target: {middle}, within: 60"
    )
    assert found.margin == pytest.approx(60 - furthest, abs=1e-3)
    assert found.is_met == (furthest < 60)


@pytest.mark.parametrize("text", [RESONANCE, SALLEN_KEY, ELLIPTIC])
def test_an_aim_looks_at_all_frequencies(text):
    design = Design(text)
    _, gains = sweep_of(design, "gain", 1e-3, 1e10)
    assert design.finding("aim: lowest").highest == pytest.approx(gains.max(), abs=1e-3)


def test_a_dip_of_the_impedance_between_grid_points_breaks_a_floor():
    found = Design(SERIES, "Zin").finding("measure: impedance, from: 100, to: 1e6, min: 0.2")
    assert not found.is_met


@pytest.mark.parametrize(
    "keys",
    [
        "max_db: [10, -80]",
        "min_db: [-1, -90]",
        'target: "1 / (1 + s/5000)^2", within_db: 3',
    ],
)
def test_the_margin_to_a_sloped_limit(keys):
    design = Design(SALLEN_KEY)
    omegas, gains = sweep_of(design, "gain", 100, 1e5)
    found = design.finding(f"from: 100, to: 1e5, {keys}")
    floor, ceiling = limits_at(found.goal, omegas)
    assert found.margin == pytest.approx(
        min((gains - floor).min(), (ceiling - gains).min()), abs=1e-4
    )


@pytest.mark.parametrize("row", [1, 777, 1998])
@pytest.mark.parametrize("spike", [-1.5, 1.5])
def test_one_row_of_a_curve_breaks_it(row, spike):
    design = Design(LOWPASS)
    hertz = np.geomspace(10, 1e4, 2000)
    gains = swept(design.exact, "gain", math.tau * hertz)
    gains[row] += spike
    np.savetxt(Path("curve.csv"), np.c_[hertz, gains], delimiter=",", header="Hz,dB", comments="")
    found = design.finding("curve: curve.csv, within_db: 1")
    assert found.margin == pytest.approx(-0.5, abs=1e-6)


@pytest.mark.parametrize(("measure", "within"), [("gain", "within_db"), ("delay", "within")])
def test_a_free_level_lies_halfway_between_the_extremes(measure, within):
    design = Design(ELLIPTIC)
    _, results = sweep_of(design, measure, 10, 800)
    half = np.ptp(results) / 2
    keys = f"measure: {measure}, from: 10, to: 800, any_level: on, {within}: {1.01 * half}"
    assert design.finding(keys).margin == pytest.approx(0.01 * half, abs=1e-5 * half)


@pytest.mark.parametrize(
    "design",
    [
        Design(LOWPASS),
        Design(RESONANCE),
        Design(ELLIPTIC),
        Design(SALLEN_KEY),
        Design(CAR, "x(body)", "mechanical"),
        Design(CAR.replace("Xroad", "Vroad"), "a(body)", "mechanical"),
    ],
)
def test_the_rms_is_that_of_the_lyapunov_equation(design):
    found = design.finding("measure: rms, max: 1")
    assert found.highest == pytest.approx(rms_decibels(design.exact), abs=1e-6)


@pytest.mark.parametrize("henries", ["22u", "0.68m", "1m"])
def test_the_current_of_a_lossless_inductor_down_to_0_hz(henries):
    design = Design(f"V1 in 0 AC 1; L1 in a {henries}; R1 a 0 8; C1 a 0 4.7u", "I(L1)")
    _, gains = sweep_of(design, "gain", 0, 1000)
    found = design.finding("from: 0, to: 1k, max: 1")
    assert (found.lowest, found.highest) == pytest.approx((gains.min(), gains.max()), abs=1e-4)
    found = design.finding("measure: rms, max: 1")
    assert found.highest == pytest.approx(rms_decibels(design.exact), abs=1e-6)


def test_a_band_from_0_reaches_below_a_very_slow_pole():
    design = Design("V1 in 0 AC 1; R1 in out 10meg; C1 out 0 1m")
    assert design.finding("from: 0, to: 1e9, max: 1").highest == pytest.approx(0, abs=1e-6)


def test_the_rms_of_a_band():
    found = Design(LOWPASS).finding("measure: rms, from: 500 rad/s, to: 3000 rad/s, max: 1")
    integral = 1000 * (math.atan(3) - math.atan(0.5)) / math.tau
    assert found.highest == pytest.approx(10 * math.log10(integral), abs=1e-9)


@pytest.mark.parametrize(
    "design",
    [
        Design(LOWPASS, "V(in,out)"),
        Design(f"{LOWPASS} rser=0.1"),
        Design(SERIES, "Zin"),
        Design("I1 0 out AC 1; C1 out 0 1u"),
        Design("V1 in 0 AC 1; L1 in out 10m; C1 out 0 1u"),
    ],
    ids=["level at the top", "level far above the pole", "rising", "pole at 0", "undamped pole"],
)
def test_a_divergent_rms_is_invalid(design):
    found = design.finding("measure: rms, min: 1e-6")
    assert not found.is_met
    assert math.isnan(found.highest)
