"""Write params/data/pendulum.csv: simulated timings of pendulums, with 0.1% noise.

The period is 2 pi sqrt(length / gravity), times a factor that grows with the amplitude. Exactly,

    period = 4 sqrt(length / gravity) K(sin(amplitude / 2) ** 2)

where K is the complete elliptic integral of the first kind. The mass has no effect.
"""

from pathlib import Path

import numpy as np
from scipy.special import ellipk

PATH = Path(__file__).resolve().parents[1] / "params" / "data" / "pendulum.csv"
ROWS = 200
RELATIVE_NOISE = 0.001
INPUT_RANGES = {"length": (0.2, 2), "gravity": (1.6, 25), "amplitude": (0.05, 1), "mass": (0.1, 5)}


def exact_period(length, gravity, amplitude):
    """The period of a pendulum without friction. The amplitude is in radians."""
    return 4 * np.sqrt(length / gravity) * ellipk(np.sin(amplitude / 2) ** 2)


def main():
    """Write the table. The seed is fixed, so it is the same each time."""
    rng = np.random.default_rng(seed=0)
    columns = {}
    for name, (low, high) in INPUT_RANGES.items():
        columns[name] = rng.uniform(low, high, size=ROWS).round(decimals=3)

    period = exact_period(columns["length"], columns["gravity"], columns["amplitude"])
    columns["period"] = period * rng.normal(loc=1, scale=RELATIVE_NOISE, size=ROWS)

    rows = np.column_stack(list(columns.values()))
    np.savetxt(PATH, rows, fmt="%.5g", delimiter=",", header=",".join(columns), comments="")


if __name__ == "__main__":
    main()
