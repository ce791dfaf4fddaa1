"""When an eigenvalue meets a target. Each target is judged by itself:

    miss = max(|Re(eigenvalue - target)| / |Re target|, |Im(eigenvalue - target)| / |Im target|)

and it is met if that is at most the tolerance. A part that is 0 is measured against |target|.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.aberth import Roots
from gpsfs.circuits.pairing import FREE, Pairing, pair
from gpsfs.jit.policy import Array, inlined, kernel

MOST_FOR_ROUNDING = 0.05  # of a part's size; a design beyond it is wrong, whatever the cause
_ROUNDING = 1e-13  # what a fit in floats leaves of a simple eigenvalue's magnitude, with a margin
_CLUSTER = 1e-3  # targets that are relatively closer than this act as one repeated target
# Eigenvalues at 0 come from the structure and are exact, so nothing else meets a target of 0.
_SIZE_OF_ZERO = 1e-100
# The slack is what rounding adds to the distance that the tolerance allows.
_PART = np.dtype([("wanted", "f8"), ("size", "f8"), ("slack", "f8")])


class Goal(NamedTuple):
    real: Array  # [target]
    imaginary: Array
    tolerance: float
    radius: float  # no eigenvalue meets a target from further away

    @classmethod
    def of(cls, targets: tuple[complex, ...], tolerance: float) -> "Goal":
        real = np.zeros(len(targets), _PART)
        imaginary = np.zeros(len(targets), _PART)
        for index, target in enumerate(targets):
            blur = resolution(target, targets)
            for parts, wanted in ((real, target.real), (imaginary, target.imag)):
                size = abs(wanted) or abs(target) or _SIZE_OF_ZERO
                # A frequency that is negligible beside the decay rate can't make a design wrong.
                unresolved = min(blur, MOST_FOR_ROUNDING * max(size, abs(target.real)))
                parts[index] = (wanted, size, max(unresolved - tolerance * size, 0))
        allowed = [tolerance * parts["size"] + parts["slack"] for parts in (real, imaginary)]
        return cls(real, imaginary, tolerance, 2 * float(np.max(allowed)))


def resolution(target: complex, targets: tuple[complex, ...]) -> float:
    """How far rounding can move the eigenvalue at a target: a k-fold one by its k-th root.

    Relative to the target, that is the r at which max(r, gap), multiplied over the gaps to all
    targets of its cluster, comes to the rounding error.
    """
    if not target:
        return 0.0
    gaps = sorted(abs(other - target) / abs(target) for other in targets)
    cluster = [gap for gap in gaps if gap < _CLUSTER]
    radii = []
    for fold in range(1, len(cluster) + 1):
        if others := math.prod(cluster[fold:]):
            radii.append((_ROUNDING / others) ** (1 / fold))
    return abs(target) * float(min(radii))


@inlined
def _miss_of_part(part: Any, found: float) -> float:
    return float(max(abs(found - part.wanted) - part.slack, 0.0) / part.size)


@inlined
def _miss(goal: Goal, target: int, roots: Roots, root: int) -> float:
    return max(
        _miss_of_part(goal.real[target], roots.real[root]),
        _miss_of_part(goal.imaginary[target], roots.imaginary[root]),
    )


@inlined
def _bounded(miss: float) -> float:
    """Below 1, and about the miss itself where that is small."""
    return miss / (1 + miss)


@inlined
def match(goal: Goal, roots: Roots, order: int, pairing: Pairing, partners: Array) -> None:
    """Fill in each target's eigenvalue, or FREE: as many as possible are met, and then closely."""
    wanted = len(goal.real)
    rows = min(wanted, order)
    columns = max(wanted, order)
    for target in range(wanted):
        partners[target] = FREE
        for root in range(order):
            miss = _miss(goal, target, roots, root)
            # All the misses together weigh less than one target that is not met.
            cost = _bounded(miss) / (2 * wanted) + (0.0 if miss <= goal.tolerance else 1.0)
            if wanted <= order:
                pairing.costs[target, root] = cost
            else:
                pairing.costs[root, target] = cost
    pair(pairing, rows, columns)
    for column, row in enumerate(pairing.row_of[:columns]):
        if row == FREE:
            continue
        if wanted <= order:
            partners[row] = column
        else:
            partners[column] = row


@inlined
def relative_error(goal: Goal, roots: Roots, order: int, partners: Array) -> tuple[float, int]:
    """The error, which is at most the tolerance exactly if the design is solved, and the hits.

    A solved design's is its worst miss. Any other's is the tolerance, plus 1 for each missing or
    extra eigenvalue, plus up to half of that for each miss beyond the tolerance.
    """
    wanted = len(goal.real)
    hits = 0
    worst = 0.0
    excess = float(abs(order - wanted))
    for target, root in enumerate(partners):
        if root == FREE:
            continue
        miss = _miss(goal, target, roots, root)
        worst = max(worst, miss)
        if miss <= goal.tolerance:
            hits += 1
        else:
            excess += _bounded(miss - goal.tolerance) / 2
    if hits == wanted == order:
        return worst, hits
    return max(goal.tolerance + excess, np.nextafter(goal.tolerance, np.inf)), hits


class Outcome(NamedTuple):
    """How one target fares."""

    partner: int  # the index of its eigenvalue, or FREE
    miss: float  # with nothing taken off for rounding
    is_met: bool


def outcomes(goal: Goal, values: Array) -> list[Outcome]:
    wanted = len(goal.real)
    partners = np.empty(wanted, np.int64)
    is_met = np.zeros(wanted, np.bool_)
    pairing = Pairing.empty(wanted, max(wanted, len(values)))
    _judge_each(goal, Roots.of(values), len(values), pairing, partners, is_met)
    found = []
    for target, root in enumerate(partners.tolist()):
        miss = math.inf
        if root != FREE:
            real = goal.real[target]
            imaginary = goal.imaginary[target]
            gap = values[root] - complex(real["wanted"], imaginary["wanted"])
            miss = max(abs(gap.real) / real["size"], abs(gap.imag) / imaginary["size"])
            if gap and real["size"] == _SIZE_OF_ZERO:
                miss = math.inf
        found.append(Outcome(root, float(miss), bool(is_met[target])))
    return found


@kernel
def _judge_each(
    goal: Goal, roots: Roots, order: int, pairing: Pairing, partners: Array, is_met: Array
) -> None:
    match(goal, roots, order, pairing, partners)
    for target, root in enumerate(partners):
        is_met[target] = root != FREE and _miss(goal, target, roots, root) <= goal.tolerance
