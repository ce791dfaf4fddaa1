"""Simulated spectra of circuits with random values, computed by impedance.py."""

import re
import warnings
from typing import NamedTuple

import numpy as np
from impedance.models.circuits import CustomCircuit

HERTZ = np.geomspace(1e5, 1e-2, 71)
NOISE = 0.005  # of the modulus

# In each circuit, the elements other than resistors are written from the fastest to the slowest.
FAMILIES = {
    "Randles": "R0-p(CPE1,R1-W1)",
    "two arcs": "R0-p(R1,CPE1)-p(R2,CPE2)",
    "three ideal arcs": "R0-p(R1,C1)-p(R2,C2)-p(R3,C3)",
    "four arcs": "R0-p(R1,CPE1)-p(R2,CPE2)-p(R3,CPE3)-p(R4,CPE4)",
    "coating": "R0-p(CPE1,R1-p(C1,R2-W1))",
    "battery": "L0-R0-p(R1,CPE1)-p(CPE2,R2-Wo1)",
    "fuel cell": "L0-R0-p(R1,CPE1)-G1",
    "two diffusions": "R0-p(C1,R1-Ws1)-p(CPE1,R2-Wo1)",
    "inductive loop": "R0-p(CPE1,R1,R2-L1)",
    "arc and loop": "L0-R0-p(R1,CPE1)-p(R2,CPE2)-p(R3,L1)",
    "blocking electrode": "p(C1,R1-p(R2,CPE1)-CPE2)",
    "solid electrolyte": "p(R1,CPE1)-p(R2,CPE2)-CPE3",
    "supercapacitor": "L0-R0-p(R1,C1)-Wo1",
    "adsorption": "R0-p(C1,R1-p(R2,C2),R3-C3)",
}


class Spectrum(NamedTuple):
    """A circuit's true values, and its impedance at `HERTZ` without and with noise."""

    circuit: str
    parameters: list[float]
    clean: np.ndarray
    noisy: np.ndarray


def impedance_of(circuit: str, parameters: list[float], hertz: np.ndarray = HERTZ) -> np.ndarray:
    """As impedance.py computes it."""
    with warnings.catch_warnings(action="ignore"):
        return CustomCircuit(circuit, initial_guess=parameters).predict(hertz, use_initial=True)


def relative_error(values: np.ndarray, wanted: np.ndarray) -> float:
    """The root mean square of |Z - Z0| / |Z0|."""
    return float(np.sqrt(np.mean(np.abs(values / wanted - 1) ** 2)))


def random_spectrum(circuit: str, seed: int) -> Spectrum:
    """The scale is from milliohms to megohms, and each element shows in the spectrum."""
    rng = np.random.default_rng([seed, *circuit.encode()])
    scale = 10 ** rng.uniform(-3, 6)
    names = re.findall(r"[A-Z]\w+", circuit)
    timed = [name for name in names if name[0] != "R" and name != "L0"]
    edges = np.linspace(-5, 0.7, len(timed) + 1)
    log_times = edges[:-1] + np.diff(edges) * rng.uniform(0.25, 0.75, len(timed))
    times = dict(zip(timed, 10**log_times, strict=True))

    parameters = []
    for name in names:
        ohms = scale * 10 ** rng.uniform(-0.4, 0.4) / (3 if name in ("R0", "L0") else 1)
        time = times.get(name, 1 / (2 * np.pi * HERTZ[0]))
        parameters += _values(name.rstrip("0123456789"), ohms, time, rng.uniform(0.65, 0.95))

    clean = impedance_of(circuit, parameters)
    noise = NOISE / np.sqrt(2) * rng.normal(size=(2, len(HERTZ)))
    return Spectrum(circuit, parameters, clean, clean * (1 + noise[0] + 1j * noise[1]))


def _values(kind: str, ohms: float, time: float, exponent: float) -> list[float]:
    """Those of an element whose modulus is about so many ohms at ω = 1 / time."""
    by_kind = {
        "R": [ohms],
        "C": [time / ohms],
        "L": [ohms * time],
        "CPE": [time**exponent / ohms, exponent],
        "W": [ohms / np.sqrt(time)],
    }
    return [float(value) for value in by_kind.get(kind, [ohms, time])]
