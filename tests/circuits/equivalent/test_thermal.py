"""Foster and Cauer networks from step responses, against closed forms and ngspice."""

import json
import re
import subprocess

import numpy as np
import pytest

import gpsfs
from tests.circuits.equivalent.helpers import ZTH, answer, spectrum, table
from tests.circuits.helpers import needs_ngspice
from tests.support import write

SECONDS = np.geomspace(1e-5, 10, 60)
RESISTANCES = np.array([0.02, 0.08, 0.15, 0.3])
TAUS = np.array([1e-4, 2e-3, 0.04, 0.7])


def zth(seconds):
    return (1 - np.exp(-seconds[:, np.newaxis] / TAUS)) @ RESISTANCES


def values_of(found, prefix):
    return [each["value"] for name, each in found["values"].items() if name.startswith(prefix)]


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-5), (0.005, 0.05)])
def test_the_terms_are_found(noise, tolerance):
    values = zth(SECONDS) * np.random.default_rng(0).normal(1, noise, len(SECONDS))
    found = answer((SECONDS, values), params=ZTH)
    assert values_of(found, "R") == pytest.approx(RESISTANCES, rel=tolerance)
    assert values_of(found, "tau") == pytest.approx(TAUS, rel=tolerance)
    assert values_of(found, "C") == pytest.approx(TAUS / RESISTANCES, rel=tolerance)


def test_a_corrupt_early_point_bends_nothing():
    values = zth(SECONDS) * np.random.default_rng(0).normal(1, 0.003, len(SECONDS))
    values[4] += 0.2
    found = answer((SECONDS, values), params=ZTH)
    assert found["corrupt"] == [5]
    assert values_of(found, "R") == pytest.approx(RESISTANCES, rel=0.05)


def test_the_misfit_of_a_sparse_curve_is_relative_at_every_point():
    seconds = SECONDS[::6]
    found = answer((seconds, zth(seconds)), {"app.max_terms": 3}, ZTH)
    fitted = -np.expm1(-seconds[:, np.newaxis] / values_of(found, "tau")) @ values_of(found, "R")
    assert found["misfit"] == pytest.approx(np.sqrt(np.mean((fitted / zth(seconds) - 1) ** 2)))


def test_the_total_is_in_doubt_unless_the_curve_has_settled():
    whole = answer((SECONDS, zth(SECONDS)), params=ZTH)
    assert (values_of(whole, "total"), whole["doubts"]) == ([pytest.approx(0.55)], [])
    assert "still rises" in answer((SECONDS[:40], zth(SECONDS[:40])), params=ZTH)["doubts"][0]


def test_the_limit_on_terms():
    found = answer((SECONDS, zth(SECONDS)), {"app.max_terms": 2}, ZTH)
    assert found["circuit"] == "p(R1,C1)-p(R2,C2)"


def test_a_cauer_ladder_has_the_terms_impedance():
    found = answer((SECONDS, zth(SECONDS)), {"app.network": "Cauer"}, ZTH)
    assert found["circuit"] == "p(C1,R1-p(C2,R2-p(C3,R3-p(C4,R4))))"
    hertz = 1 / SECONDS
    wanted = 1 / (1 + 2j * np.pi * hertz[:, np.newaxis] * TAUS) @ RESISTANCES
    ladder = spectrum(found["circuit"], found["parameters"], hertz)
    np.testing.assert_allclose(ladder, wanted, rtol=1e-5)


def simulated_rises(subcircuit, cards, seconds):
    cards = ["heating", subcircuit, *cards, "I1 0 j PWL(0 0 1n 1)", ".tran 1m 20"]
    cards += [f".meas tran rise{number} find v(j) at={at}" for number, at in enumerate(seconds)]
    command = ["ngspice", "-b", write("heating.cir", "\n".join([*cards, ".end\n"]))]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [float(number) for number in re.findall(r"rise\d += +(\S+)", output)]


@needs_ngspice
@pytest.mark.parametrize(("network", "pins"), [("foster", "j 0"), ("cauer", "j 0 0")])
def test_the_subcircuit_heats_up_as_measured(network, pins):
    keys = {"app.data": table("t (s),Zth (K/W)", SECONDS, zth(SECONDS)), "app.network": network}
    gpsfs.run(ZTH, keys, out="run")
    assert len(json.loads(gpsfs.export("run", "json"))["parameters"]) == 8
    assert "<svg" in gpsfs.export("run", "schematic")
    assert "<svg" in gpsfs.export("run", "plot")

    seconds = np.array([0.01, 0.1, 1.0])
    rises = simulated_rises(gpsfs.export("run", "spice"), [f"X1 {pins} FIT"], seconds)
    assert rises == pytest.approx(zth(seconds), rel=5e-3)


@needs_ngspice
def test_a_heat_sink_on_a_cauer_ladder_acts_only_late():
    gpsfs.run(ZTH, {"app.data": (SECONDS, zth(SECONDS)), "app.network": "cauer"}, out="run")
    cards = ["X1 j sink 0 FIT", "Rsink sink 0 0.2"]
    rises = simulated_rises(gpsfs.export("run", "spice"), cards, [0.01, 19])
    assert rises == pytest.approx([*zth(np.array([0.01])), 0.75], rel=5e-3)
