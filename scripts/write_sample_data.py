"""Write params/data/pendulum.csv: simulated timings of pendulums, with 0.1% noise.

The period is 2 pi sqrt(length / gravity), times a factor that grows with the amplitude. The mass
has no effect.
"""

from pathlib import Path

import numpy as np
from scipy.special import ellipk

rng = np.random.default_rng(0)
ranges = {"length": (0.2, 2), "gravity": (1.6, 25), "amplitude": (0.05, 1), "mass": (0.1, 5)}
table = {name: rng.uniform(*ends, 200).round(3) for name, ends in ranges.items()}
exact = (
    4 * np.sqrt(table["length"] / table["gravity"]) * ellipk(np.sin(table["amplitude"] / 2) ** 2)
)
table["period"] = exact * rng.normal(1, 0.001, 200)
path = Path(__file__).resolve().parents[1] / "params" / "data" / "pendulum.csv"
np.savetxt(path, np.array([*table.values()]).T, "%.5g", ",", header=",".join(table), comments="")
