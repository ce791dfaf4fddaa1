"""When an eigenvalue meets a target. Each target is judged by itself:

    miss = max(|Re(eigenvalue - target)| / |Re target|, |Im(eigenvalue - target)| / |Im target|)

and it is met if that is at most the tolerance. A real or imaginary part that is 0 is measured
against |target|. No tolerance is held tighter than rounding allows, but rounding excuses at most
`MOST_FOR_ROUNDING`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.analysis.aberth import Roots
from gpsfs.circuits.goals.pairing import FREE, Pairing, pair
from gpsfs.jit.policy import Array, inlined, kernel

MOST_FOR_ROUNDING = 0.05  # the largest miss that is ever put down to rounding
_ROUNDING = 1e-13  # what a fit in floats leaves of a simple eigenvalue's magnitude, with a margin
_CLUSTER = 1e-3  # targets that are relatively closer than this act as one repeated target
# Eigenvalues at 0 come from the structure and are exact, so nothing else meets a target of 0.
_SIZE_OF_ZERO = 1e-100

# A target's real or imaginary part. A miss is relative to its size. The slack is what rounding adds
# to the distance that the tolerance allows.
_COMPONENT = np.dtype([("wanted", "f8"), ("size", "f8"), ("slack", "f8")])


class EigenvalueGoal(NamedTuple):
    """The targets, and how closely each must be met."""

    real: Array  # [target] of _COMPONENT
    imaginary: Array  # [target] of _COMPONENT
    tolerance: float
    radius: float  # no eigenvalue meets a target from further away

    @classmethod
    def of(cls, targets: tuple[complex, ...], tolerance: float) -> "EigenvalueGoal":
        """The goal of meeting these targets within a relative tolerance."""
        real = np.zeros(len(targets), _COMPONENT)
        imaginary = np.zeros(len(targets), _COMPONENT)
        for index, target in enumerate(targets):
            rounding = resolution(target, targets)
            real[index] = _component(target.real, target, rounding, tolerance)
            imaginary[index] = _component(target.imag, target, rounding, tolerance)

        components = np.concatenate([real, imaginary])
        widest = np.max(tolerance * components["size"] + components["slack"])
        return cls(real, imaginary, tolerance, radius=2 * float(widest))  # both may be that far off


def _component(
    wanted: float, target: complex, rounding: float, tolerance: float
) -> tuple[float, float, float]:
    """The `_COMPONENT` for `wanted`, which is the real or the imaginary part of `target`."""
    if wanted != 0:
        size = abs(wanted)
    elif target != 0:
        size = abs(target)
    else:
        size = _SIZE_OF_ZERO

    # The cap goes by the real part where that is the larger, since a frequency that is negligible
    # beside the decay rate can't make a design wrong.
    excused = min(rounding, MOST_FOR_ROUNDING * max(size, abs(target.real)))
    slack = max(excused - tolerance * size, 0)
    return wanted, size, slack


def resolution(target: complex, targets: tuple[complex, ...]) -> float:
    """How far rounding can move the eigenvalue at a target.

    A k-fold eigenvalue moves by the k-th root of the rounding error, and close ones act much the
    same. At a relative distance r from the target, each target of its cluster gives the polynomial
    a factor of about max(r, gap). The result is where their product comes to the rounding error.
    """
    if target == 0:
        return 0.0
    gaps = sorted(abs(other - target) / abs(target) for other in targets)
    cluster = [gap for gap in gaps if gap < _CLUSTER]

    radii = []
    for within in range(1, len(cluster) + 1):  # how many of the gaps are less than r
        wider_gaps = math.prod(cluster[within:])
        if wider_gaps > 0:
            radii.append((_ROUNDING / wider_gaps) ** (1 / within))
    # The true product is the largest of the candidates', so it is reached at the least radius.
    return abs(target) * float(min(radii))


@inlined
def _component_miss(component: Any, found: float) -> float:
    """The relative distance of a real or imaginary part from the wanted one, less the slack."""
    distance = abs(found - component.wanted)
    return float(max(distance - component.slack, 0.0) / component.size)


@inlined
def _miss(goal: EigenvalueGoal, target: int, roots: Roots, root: int) -> float:
    """By how much the root at one index misses the target at another."""
    return max(
        _component_miss(goal.real[target], roots.real[root]),
        _component_miss(goal.imaginary[target], roots.imaginary[root]),
    )


@inlined
def _bounded(miss: float) -> float:
    """A measure that stays below 1, and is about the miss itself where that is small."""
    return miss / (1 + miss)


@inlined
def match_targets(
    goal: EigenvalueGoal, roots: Roots, order: int, pairing: Pairing, partners: Array
) -> None:
    """Fill `partners` with the index of each target's root, or FREE. There are `order` roots.

    As many targets as possible are met, and then as closely as possible.
    """
    target_count = len(goal.real)
    rows_are_targets = target_count <= order  # a pairing has no more rows than columns
    for target in range(target_count):
        for root in range(order):
            miss = _miss(goal, target, roots, root)
            # All the misses together weigh less than one target that is not met.
            unmet_cost = 0.0 if miss <= goal.tolerance else 1.0
            cost = _bounded(miss) / (2 * target_count) + unmet_cost
            if rows_are_targets:
                pairing.costs[target, root] = cost
            else:
                pairing.costs[root, target] = cost

    rows = min(target_count, order)
    columns = max(target_count, order)
    pair(pairing, rows, columns)

    for column, row in enumerate(pairing.row_of[:columns]):
        if not rows_are_targets:
            partners[column] = row
        elif row != FREE:
            partners[row] = column


@inlined
def relative_error(
    goal: EigenvalueGoal, roots: Roots, order: int, partners: Array
) -> tuple[float, int]:
    """The error, which is at most the tolerance exactly if the design is solved, and the hits.

    A solved design's error is its worst miss. Any other's is the tolerance, plus 1 for each missing
    or extra eigenvalue, plus up to 0.5 for each miss beyond the tolerance.
    """
    target_count = len(goal.real)
    hits = 0
    worst = 0.0
    excess = float(abs(order - target_count))
    for target, root in enumerate(partners):
        if root == FREE:
            continue
        miss = _miss(goal, target, roots, root)
        worst = max(worst, miss)
        if miss <= goal.tolerance:
            hits += 1
        else:
            excess += _bounded(miss - goal.tolerance) / 2

    if hits == target_count and order == target_count:
        return worst, hits
    just_unsolved = np.nextafter(goal.tolerance, np.inf)  # a tiny excess is lost in the sum
    return max(goal.tolerance + excess, just_unsolved), hits


class TargetOutcome(NamedTuple):
    """How one target fares in a design."""

    partner: int  # the index of its eigenvalue, or FREE
    miss: float  # with nothing taken off for rounding
    is_met: bool


def target_outcomes(goal: EigenvalueGoal, values: Array) -> list[TargetOutcome]:
    """Each target's outcome in a design that has these complex eigenvalues."""
    target_count = len(goal.real)
    partners = np.empty(target_count, np.int64)
    is_met = np.zeros(target_count, np.bool_)
    pairing = Pairing.empty(target_count, max(target_count, len(values)))
    _match_and_check(goal, Roots.of(values), len(values), pairing, partners, is_met)

    outcomes = []
    for target, root in enumerate(partners.tolist()):
        miss = math.inf if root == FREE else _miss_without_slack(goal, target, values[root])
        outcomes.append(TargetOutcome(root, miss, bool(is_met[target])))
    return outcomes


def _miss_without_slack(goal: EigenvalueGoal, target: int, value: complex) -> float:
    real = goal.real[target]
    imaginary = goal.imaginary[target]
    gap = value - complex(real["wanted"], imaginary["wanted"])
    if gap != 0 and real["size"] == _SIZE_OF_ZERO:
        return math.inf
    return float(max(abs(gap.real) / real["size"], abs(gap.imag) / imaginary["size"]))


@kernel
def _match_and_check(
    goal: EigenvalueGoal, roots: Roots, order: int, pairing: Pairing, partners: Array, is_met: Array
) -> None:
    """Fill in each target's partner among the roots, and whether that meets it."""
    match_targets(goal, roots, order, pairing, partners)
    for target, root in enumerate(partners):
        is_met[target] = root != FREE and _miss(goal, target, roots, root) <= goal.tolerance
