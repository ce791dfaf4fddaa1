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


@needs_ngspice
@pytest.mark.parametrize("network", ["foster", "cauer"])
def test_the_subcircuit_heats_up_as_measured(network):
    keys = {"app.data": table("t (s),Zth (K/W)", SECONDS, zth(SECONDS)), "app.network": network}
    gpsfs.run(ZTH, keys, out="run")
    assert len(json.loads(gpsfs.export("run", "json"))["parameters"]) == 8
    assert "<svg" in gpsfs.export("run", "schematic")
    assert "<svg" in gpsfs.export("run", "plot")

    probes = np.array([1e-3, 0.03, 1.0])
    cards = ["heating", gpsfs.export("run", "spice"), "X1 j 0 FIT", "I1 0 j PWL(0 0 1n 1)"]
    cards += [
        ".tran 20u 1.1",
        *(f".meas tran rise{n} find v(j) at={t}" for n, t in enumerate(probes)),
    ]
    command = ["ngspice", "-b", write("heating.cir", "\n".join([*cards, ".end\n"]))]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rises = [float(number) for number in re.findall(r"rise\d += +(\S+)", output)]
    assert rises == pytest.approx(zth(probes), rel=1e-3)
