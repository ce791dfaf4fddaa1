"""A fit by impedance.py alone. It takes a CSV file and a circuit, and prints JSON of the outcome.

`global_opt` takes steps of about 1, whatever a value's size, and often fails on ohms and farads.
So it gets the spectrum in units in which the median modulus and angular frequency are 1.
"""

import json
import re
import sys
import time
import warnings

import numpy as np
from impedance.models.circuits import CustomCircuit


def fit_globally(circuit: str, hertz: np.ndarray, impedance: np.ndarray) -> float:
    """Returns the root mean square of the relative error."""
    impedance = impedance / np.median(np.abs(impedance))
    hertz = hertz / (2 * np.pi * np.median(hertz))
    guesses = {"L": [1 / (2 * np.pi * hertz.max())], "CPE": [1, 0.8], "Wo": [1, 1]}
    guess = []
    for kind in re.findall(r"[A-Z][A-Za-z]*", circuit):
        guess += guesses.get(kind, [1])
    with warnings.catch_warnings(action="ignore"):
        model = CustomCircuit(circuit, initial_guess=guess).fit(hertz, impedance, global_opt=True)
        return float(np.sqrt(np.mean(np.abs(model.predict(hertz) / impedance - 1) ** 2)))


def main(file: str, circuit: str) -> None:
    frequencies, real, imaginary = np.loadtxt(file, delimiter=",").T
    started = time.perf_counter()
    misfit = fit_globally(circuit, frequencies, real + 1j * imaginary)
    print(json.dumps({"misfit": misfit, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
