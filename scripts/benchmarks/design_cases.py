"""Design goals for benchmarks: random targets, and masks about as hard as params/lowpass.yaml."""

from itertools import combinations

import numpy as np

# Limits on the gain. A source and a load of equal resistance lose 6 dB at best.
PASS = {"min_db": -6.29, "max_db": -5.76}
DOWN_60_DB = {"max_db": -66}
DOWN_40_DB = {"max_db": -46}


def band(start: float, end: float, limits: dict[str, float]) -> dict[str, float]:
    """One item of `app.bands`, between two frequencies."""
    return {"from": start, "to": end, **limits}


MASKS = {
    "low-pass": [band(1, 1e3, PASS), band(2e3, 1e5, DOWN_60_DB)],
    "high-pass": [band(10, 1e3, DOWN_60_DB), band(2e3, 1e5, PASS)],
    "band-pass": [band(10, 500, DOWN_40_DB), band(1.6e3, 2.5e3, PASS), band(8e3, 1e5, DOWN_40_DB)],
    "notch": [band(1, 500, PASS), band(900, 1.1e3, DOWN_40_DB), band(2e3, 1e5, PASS)],
}


def random_targets(order: int, seed: int) -> str:
    """A value for `app.targets` with so many eigenvalues, no two within 5% of each other."""
    rng = np.random.default_rng([order, seed])
    targets = _draw_targets(order, rng)
    while not _are_apart(targets):
        targets = _draw_targets(order, rng)
    return ", ".join(str(target).strip("()").removesuffix("+0j") for target in targets)


def _draw_targets(order: int, rng: np.random.Generator) -> np.ndarray:
    """The real eigenvalues, which are up to a third of all, and then one of each conjugate pair.

    Their magnitudes spread over a decade and a half, which lies anywhere from 0.01 to 1e4 rad/s.
    The pairs have damping ratios from 0.02 to 0.95.
    """
    most_real = max(order // 3, 1)
    real_count = rng.choice(range(order % 2, most_real + 1, 2))  # the others must make pairs
    pair_count = (order - real_count) // 2
    count = real_count + pair_count

    lowest_decade = rng.uniform(-2, 2.5)
    magnitudes = 10 ** (lowest_decade + rng.uniform(0, 1.5, count))
    damping = rng.uniform(0.02, 0.95, count)
    damping[:real_count] = 1
    return magnitudes * (-damping + 1j * np.sqrt(1 - damping**2))


def _are_apart(targets: np.ndarray) -> bool:
    return all(abs(a - b) > 0.05 * max(abs(a), abs(b)) for a, b in combinations(targets, 2))
