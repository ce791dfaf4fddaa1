"""Whether enough of the circuits that are built from inexact parts meet the limits.

Each value that the search has chosen is uniform within the tolerance, and independent of the rest.
Its loss stays as it is.
"""

import math

import numpy as np

from gpsfs.circuits.checking.checker import GoalChecker, Points
from gpsfs.circuits.nodal.parts import NONE, Circuits
from gpsfs.jit.policy import Array

# A yield counts as reached only if its estimate is above it by so many standard deviations. A
# search tries thousands of designs, and would otherwise end on a lucky one.
_CONFIDENCE = 3.0
_FIRST_COPIES = 50
_MOST_FAILURES = 200  # no more copies are tried than would have so many, at the wanted yield
_SEED = 0  # every design meets the same luck, so that its score depends on it alone


def inexact_copies(
    parts: Array, tolerance: float, count: int, rng: np.random.Generator
) -> Circuits:
    """So many copies of a circuit, each with its own errors."""
    copies = Circuits.repeated(parts, count)
    records = copies.parts.reshape(count, len(parts))
    # The errors are dealt out by kind and value, so that the order of the parts plays no role.
    inexact = np.flatnonzero((parts["column"] != NONE) & ~parts["is_meter"])
    inexact = inexact[np.lexsort((parts["value"][inexact], parts["law"][inexact]))]
    factors = rng.uniform(1 - tolerance, 1 + tolerance, (count, len(inexact)))
    for part, own_factors in zip(inexact, factors.T, strict=True):
        same_value = np.flatnonzero(parts["column"] == parts["column"][part])  # with its meter
        records["value"][:, same_value] *= own_factors[:, np.newaxis] ** parts["exponent"][part]
    return copies


def failure_bound(checker: GoalChecker, parts: Array, tolerance: float, allowed: float) -> float:
    """A cautious estimate of the share of copies that break a limit.

    More copies are tried until it is clear on which side of the `allowed` share that lies.
    """
    checker.violations(Circuits.repeated(parts))  # which finds the peaks for the copies
    first_row = checker.table.aim_rows()
    rng = np.random.default_rng(_SEED)
    tried = 0
    failures = 0
    while True:
        count = max(_FIRST_COPIES, tried // 2)
        rows = checker.violations(inexact_copies(parts, tolerance, count, rng), Points.LAST)
        is_valid = ~np.isnan(rows[:, 0])
        are_good = is_valid & (rows[:, first_row:] <= 0).all(axis=1)
        failures += count - int(are_good.sum())
        tried += count

        expected = allowed * tried
        deviation = math.sqrt(expected)
        if failures + _CONFIDENCE * deviation <= expected:
            return (failures + _CONFIDENCE * deviation) / tried
        if failures > expected + deviation or expected > _MOST_FAILURES:
            return float(max(failures / tried, np.nextafter(allowed, 1)))
