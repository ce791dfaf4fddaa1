"""Design goals for benchmarks: random targets, and masks about as hard as params/lowpass.yaml."""

from itertools import combinations

import numpy as np

PASS, STOP = {"min_db": -6.29, "max_db": -5.76}, {"max_db": -66}


def _mask(*bands):
    return [{"from": start, "to": end, **limits} for start, end, limits in bands]


MASKS = {
    "low-pass": _mask((1, 1e3, PASS), (2e3, 1e5, STOP)),
    "high-pass": _mask((10, 1e3, STOP), (2e3, 1e5, PASS)),
    "band-pass": _mask(
        (10, 500, {"max_db": -46}), (1.6e3, 2.5e3, PASS), (8e3, 1e5, {"max_db": -46})
    ),
    "notch": _mask((1, 500, PASS), (900, 1.1e3, {"max_db": -46}), (2e3, 1e5, PASS)),
}


def random_targets(order, seed):
    """Magnitudes over a decade and a half, anywhere from 0.01 to 1e4 rad/s; damping ratios from
    0.02 to 0.95; up to a third real; no two within 5% of each other."""
    rng = np.random.default_rng([order, seed])
    while True:
        reals = rng.choice(range(order % 2, max(order // 3, 1) + 1, 2))
        sizes = 10 ** (rng.uniform(-2, 2.5) + rng.uniform(0, 1.5, (order + reals) // 2))
        damping = rng.uniform(0.02, 0.95, len(sizes))
        damping[:reals] = 1
        upper = sizes * (-damping + 1j * np.sqrt(1 - damping**2))
        if all(abs(a - b) > 0.05 * max(abs(a), abs(b)) for a, b in combinations(upper, 2)):
            return ", ".join(str(target).strip("()").removesuffix("+0j") for target in upper)
