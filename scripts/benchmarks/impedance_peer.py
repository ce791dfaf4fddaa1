"""A fit by impedance.py alone. As a program, it takes a CSV file and a circuit."""

import re
import sys
import warnings

import numpy as np
from impedance.models.circuits import CustomCircuit


def fit_globally(circuit: str, hertz: np.ndarray, impedance: np.ndarray) -> list[float]:
    """`global_opt` needs starting values too, so it gets some of the data's scale."""
    ohms = float(np.median(np.abs(impedance)))
    time = float(1 / (2 * np.pi * np.median(hertz)))
    guesses = {
        "R": [ohms],
        "C": [time / ohms],
        "L": [ohms / (2 * np.pi * hertz.max())],
        "CPE": [time**0.8 / ohms, 0.8],
        "W": [ohms / np.sqrt(time)],
    }
    guess = []
    for kind in re.findall(r"[A-Z][A-Za-z]*", circuit):
        guess += guesses.get(kind, [ohms, time])
    with warnings.catch_warnings(action="ignore"):
        model = CustomCircuit(circuit, initial_guess=guess).fit(hertz, impedance, global_opt=True)
    return model.parameters_.tolist()


if __name__ == "__main__":
    frequencies, real, imaginary = np.loadtxt(sys.argv[1], delimiter=",").T
    fit_globally(sys.argv[2], frequencies, real + 1j * imaginary)
