"""Spectra that impedance.py computes, and short ways to read and fit them."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from impedance.models.circuits import CustomCircuit

import gpsfs
from gpsfs.circuits.equivalent.measurements.sources import read_measurements
from tests.support import ROOT, write

IMPEDANCE, ZTH = (str(ROOT / "params" / f"{name}.yaml") for name in ("impedance", "zth"))
HERTZ = np.geomspace(1e5, 0.1, 49)
ONE_ARC = ("R0-p(R1,CPE1)", [20.0, 300.0, 2e-5, 0.85])
TWO_ARCS = ("R0-p(R1,CPE1)-p(R2,CPE2)", [10.0, 40.0, 2e-6, 0.9, 90.0, 5e-4, 0.8])
SHORT = {"popsize": 150, "elitism": 25, "max_generations": 25}


def spectrum(circuit, parameters, hertz=HERTZ):
    with warnings.catch_warnings(action="ignore"):
        model = CustomCircuit(circuit, initial_guess=list(parameters))
        return model.predict(hertz, use_initial=True)


def noisy(values, share=0.005, seed=0):
    noise = np.random.default_rng(seed).normal(size=(len(values), 2)) @ [1, 1j]
    return values * (1 + share / np.sqrt(2) * noise)


def table(header, *columns, separator=",", name="data.csv"):
    rows = [separator.join(map(repr, row)) for row in np.column_stack(columns).tolist()]
    return write(name, "\n".join([header, *rows] if header else rows) + "\n")


def spectrum_file(values, name="data.csv", hertz=HERTZ):
    return table("frequency,real,imaginary", hertz, values.real, values.imag, name=name)


def read(name, is_step=False):
    (measurement,) = read_measurements(Path(name).resolve(), is_step)
    return measurement


def read_error(name, is_step=False):
    with pytest.raises(gpsfs.InputError) as caught:
        read(name, is_step)
    return str(caught.value)


def answer(data, keys=None, params=IMPEDANCE):
    """The content of circuit.json."""
    result = gpsfs.run_in_memory(params, {"app.data": data}, keys or {}, workers=1)
    return json.loads(result.files["circuit.json"])


def given(circuit, values, **limits):
    keys = {f"app.values.{name}": limit for name, limit in limits.items()}
    return answer((HERTZ, values), {"app.circuit": circuit, **keys})
