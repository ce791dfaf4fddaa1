"""Poles and zeros, as the roots of the polynomial P = N * p of `slopes.py`.

    s * P'(s) / P(s) = sum(s / (s - root))

comes to about the number of roots that are smaller than |s|. A scan of it along a ray therefore
tells how many roots lie at 0, how many others there are, and about how large each of those is.
Aberth's iteration then finds them.
"""

import math
from typing import NamedTuple

from gpsfs.circuits.analysis.aberth import Roots, aberth_step, load_roots
from gpsfs.circuits.nodal.elimination import solve
from gpsfs.circuits.nodal.slopes import TIMES_POLYNOMIAL, differentiate
from gpsfs.circuits.nodal.system import Equations, NodalSystem
from gpsfs.jit.elementary import exponential
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    aligned_zeros,
    all_lanes,
    lane_numbers,
    reciprocal,
    squared_magnitude,
    store,
)
from gpsfs.jit.policy import Array, helper, inlined

NOT_FOUND = -1  # in place of a number of roots

_SCAN_POINTS = 2 * WIDTH
_SCAN_ANGLE = 0.5  # off the real axis, on which an unstable circuit may have a root
_SCAN_MARGIN = 1e4  # beyond the corner frequencies of all pairs of parts
_MOST_MARGIN = 1e22  # with the gains, each of which can move a root by its factor
_WHOLE_ENOUGH = 0.05
_GOLDEN_SHARE = (math.sqrt(5) - 1) / 2  # its multiples spread the starting angles evenly

_TOLERANCE = 3e-5  # a simple root's error is about its cube; see `aberth_step`
_MOST_SWEEPS = 100  # repeated roots converge slowly, and then wander within the rounding errors
_REPEATED_ROOT_STEP = 0.01  # the most that Newton's step may then be, relative to the root


class RootFinder(NamedTuple):
    """Working memory, and the roots that were found last."""

    roots: Roots  # those that are not 0
    scan: Array

    @classmethod
    def empty(cls, most: int) -> "RootFinder":
        """Room for up to so many roots."""
        return cls(Roots.empty(most), aligned_zeros(_SCAN_POINTS))


@helper
def find_roots(system: NodalSystem, numerator: int, finder: RootFinder) -> tuple[int, int]:
    """Find the zeros of a sum times p. Returns how many are not 0, or NOT_FOUND, and how many are.

    For the constant sum, those are the poles.
    """
    log_lowest, log_highest = _log_range(system.equations)
    log_step = (log_highest - log_lowest) / (_SCAN_POINTS - 1)
    for start in range(0, _SCAN_POINTS, WIDTH):
        radius = exponential((lane_numbers() + start) * log_step + log_lowest)
        solve(system, ComplexLanes(radius * math.cos(_SCAN_ANGLE), radius * math.sin(_SCAN_ANGLE)))
        store(finder.scan, start, differentiate(system, numerator, TIMES_POLYNOMIAL).re)

    first = _first_level_point(finder.scan, 0, 1)
    last = _first_level_point(finder.scan, _SCAN_POINTS - 1, -1)
    if first == NOT_FOUND:
        return NOT_FOUND, 0
    at_origin = round(finder.scan[first])
    count = round(finder.scan[last]) - at_origin
    if not 0 <= count <= len(finder.roots.real) - WIDTH:
        return NOT_FOUND, 0

    point = first
    for root in range(count):
        level = at_origin + root + 0.5
        while not finder.scan[point + 1] > level:
            point += 1
        share = (level - finder.scan[point]) / (finder.scan[point + 1] - finder.scan[point])
        size = math.exp(log_lowest + log_step * (point + (share if 0 < share < 1 else 0.5)))
        angle = math.pi * (0.5 + (0.3 + _GOLDEN_SHARE * root) % 1)  # in the left half-plane
        finder.roots.real[root] = size * math.cos(angle)
        finder.roots.imaginary[root] = size * math.sin(angle)

    is_found = _converge(system, numerator, finder.roots, count, at_origin)
    return (count if is_found else NOT_FOUND), at_origin


@inlined
def _log_range(equations: Equations) -> tuple[float, float]:
    """The logarithms of two frequencies between which all roots lie that are not 0."""
    branches = equations.branches[: equations.counts[0].branches]
    least_resistance = 1.0
    most_resistance = 1.0
    for branch in branches:
        resistance = abs(branch.coefficient) if branch.power == 0 else branch.loss
        if resistance > 0:
            least_resistance = min(least_resistance, resistance)
            most_resistance = max(most_resistance, resistance)

    # The corner of an inductor and a capacitor lies between their corners with any resistance.
    lowest = math.inf
    highest = 0.0
    for branch in branches:
        if branch.power > 0:
            lowest = min(lowest, least_resistance / branch.coefficient)
            highest = max(highest, most_resistance / branch.coefficient)
        elif branch.power < 0:
            lowest = min(lowest, branch.coefficient / most_resistance)
            highest = max(highest, branch.coefficient / least_resistance)
    if highest == 0:
        return 0.0, 1.0
    margin = min(_SCAN_MARGIN * equations.counts[0].gain, _MOST_MARGIN)
    return math.log(lowest / margin), math.log(highest * margin)


@helper
def _first_level_point(scan: Array, start: int, direction: int) -> int:
    """The first point from one end at which the scan stays on a whole number, or NOT_FOUND.

    The outermost points can be spoilt by rounding, where a signal is a difference of like terms.
    """
    for step in range(_SCAN_POINTS - 1):
        point = start + direction * step
        if abs(scan[point]) < 1e9:  # and so it is no NaN
            whole = round(scan[point])
            distance = max(abs(scan[point] - whole), abs(scan[point + direction] - whole))
            if distance < _WHOLE_ENOUGH and math.isfinite(scan[point + direction]):
                return point
    return NOT_FOUND


@helper
def _converge(
    system: NodalSystem, numerator: int, roots: Roots, count: int, at_origin: int
) -> bool:
    """Move `count` approximations onto the roots that are not 0. False if that fails."""
    # The spare lanes of the last block would be slow on whatever was left in them.
    store(roots.real, count, 1.0)
    store(roots.imaginary, count, 1.0)
    are_near = True
    for _sweep in range(_MOST_SWEEPS):
        are_settled = True
        are_near = True
        for start in range(0, count, WIDTH):
            z = load_roots(roots, start)
            solve(system, z)
            by_log_s = differentiate(system, numerator, TIMES_POLYNOMIAL)
            by_log_s = ComplexLanes(by_log_s.re - at_origin, by_log_s.im)
            size = squared_magnitude(by_log_s)
            is_exact = ~(size < math.inf)
            is_spare = lane_numbers() > count - start - 1
            are_near &= all_lanes(is_spare | is_exact | (size > _REPEATED_ROOT_STEP**-2))

            log_derivative = by_log_s * reciprocal(z)
            is_settled, _ = aberth_step(roots, start, count, log_derivative, is_exact, _TOLERANCE)
            are_settled &= is_settled
        if are_settled:
            break

    for root in range(count):
        are_near &= math.isfinite(roots.real[root] + roots.imaginary[root])
    return are_near
