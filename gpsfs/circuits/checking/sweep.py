"""Going through a whole band, and not just through a grid of frequencies.

A response is smooth at a frequency on the scale of the distance to its nearest pole. So a band is
cut into *panels* of about that width, each sampled at one block of Gauss-Lobatto nodes. No peak or
notch can hide between those, however sharp it is, and they give an integral to 12 digits.
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from gpsfs.circuits.analysis.aberth import Roots
from gpsfs.circuits.checking.band_rows import (
    DECIBELS_PER_NEPER,
    knot_before,
    measure_block,
    on_axis,
)
from gpsfs.circuits.checking.buffers import CheckingBuffers, Rows, find_poles, find_zeros, outgrows
from gpsfs.circuits.checking.limits import FLOOR
from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.nodal.elimination import read_signal, solve
from gpsfs.circuits.nodal.slopes import differentiate
from gpsfs.circuits.nodal.system import get
from gpsfs.jit.lanes import (
    WIDTH,
    all_lanes,
    broadcast,
    lane_numbers,
    load,
    squared_magnitude,
    store,
    sum_of_lanes,
    where,
)
from gpsfs.jit.policy import Array, helper, inlined

# A panel's width, as a share of the distance from its start to a pole that lies ahead or behind.
_TOWARD_POLE = 0.7
_AWAY_FROM_POLE = 2.0
_LEAST_WIDTH = 1e-10  # of the frequency, so that the sweep gets past an undamped pole
_KNOTS_PER_PANEL = 128  # so that it slows down where the limit itself has a sharp feature
_BEYOND_POLES = 1e3  # where a band that is open at its top ends
_BELOW_ROOTS = 1e-6  # where one from 0 starts at the latest
_MOST_TAIL = 0.01  # an integral diverges if what lies beyond that has more than this share of it

_LEVEL_ENOUGH = 2e-3  # a parabola finds a peak well from samples that are no further below it
_MOST_ZOOMS = 8


def _lobatto_rule() -> tuple[Array, Array]:
    """The nodes and the weights for the range from 0 to 1."""
    polynomial = legendre.Legendre.basis(WIDTH - 1)
    nodes = np.concatenate([[-1.0], polynomial.deriv().roots(), [1.0]])
    weights = 1 / (WIDTH * (WIDTH - 1) * polynomial(nodes) ** 2)
    return (nodes + 1) / 2, weights


_NODES, _WEIGHTS = _lobatto_rule()


@helper
def move_points_to_peaks(buffers: CheckingBuffers, limit: Any, knots: Array) -> bool:
    """Put one of a limit's points on each peak of its violation. False if poles are not found."""
    if limit.start == limit.end:
        return True
    end = _prepare(buffers, limit)
    if math.isnan(end):
        return False

    band = buffers.band
    omegas = band.sample_omegas
    violations = band.sample_violations
    omega = _start_of(buffers, limit)
    band.points[limit.first_row] = omega
    omegas[0] = omega
    violations[0] = -math.inf  # so that a peak next to the band's edge is found too
    while omega < end:
        width = _panel_width(buffers, knots, omega, end)
        measure_block(buffers, limit, knots, load(_NODES, 0) * width + omega)
        store(omegas, 1, load(band.omegas, 0))
        store(violations, 1, load(band.violations, 0))
        omega = omega + width if width < end - omega else end
        omegas[WIDTH + 1] = end
        violations[WIDTH + 1] = -math.inf

        # A panel's last sample is the first of the next one, which has its neighbour.
        for sample in range(1, WIDTH + 1 if omega == end else WIDTH):
            if violations[sample - 1] < violations[sample] >= violations[sample + 1]:
                _zoom_in(buffers, limit, knots, sample)
        omegas[0] = omegas[WIDTH - 1]
        violations[0] = violations[WIDTH - 1]

    if limit.has_measured_knots:
        _check_knots(buffers, limit, knots)
    return True


@helper
def _prepare(buffers: CheckingBuffers, limit: Any) -> float:
    """Find the roots that a sweep must mind, and return where it ends, or NaN."""
    known = buffers.known[0]
    known.zeros = 0
    known.has_pole_at_origin = False
    if not find_poles(buffers, limit.pole_sum):
        return math.nan
    # The gain is smooth at a zero, but the phase is not.
    minds_zeros = limit.measure == Measure.PHASE or limit.measure == Measure.DELAY
    if minds_zeros and not find_zeros(buffers, limit.numerator):
        return math.nan
    # Yet a notch far from any pole can hide from a floor.
    is_gain_floor = limit.measure == Measure.GAIN and limit.sign == FLOOR
    if is_gain_floor and not find_zeros(buffers, limit.numerator):
        known.zeros = 0
    if limit.end < math.inf:
        return float(limit.end)

    fastest = limit.start
    for pole in range(known.poles):
        size = abs(buffers.poles.roots.real[pole]) + abs(buffers.poles.roots.imaginary[pole])
        fastest = max(fastest, size)
    return float(_BEYOND_POLES * fastest)


@helper
def _start_of(buffers: CheckingBuffers, limit: Any) -> float:
    """Where a sweep starts, after `_prepare`."""
    start = float(limit.start)
    if limit.is_from_dc and limit.measure != Measure.DELAY:
        known = buffers.known[0]
        for roots, count in (
            (buffers.poles.roots, known.poles),
            (buffers.zeros.roots, known.zeros),
        ):
            for root in range(count):
                start = min(
                    start, _BELOW_ROOTS * math.hypot(roots.real[root], roots.imaginary[root])
                )
    return start


@helper
def _panel_width(buffers: CheckingBuffers, knots: Array, omega: float, end: float) -> float:
    known = buffers.known[0]
    width = min(
        _width_beside(buffers.poles.roots, known.poles, omega),
        _width_beside(buffers.zeros.roots, known.zeros, omega),
    )
    # A sloped limit changes as fast as a pole at 0 does.
    if len(knots) > 1 or known.has_pole_at_origin:
        width = min(width, _AWAY_FROM_POLE * omega)
    last_knot = knot_before(knots, omega) + _KNOTS_PER_PANEL
    if last_knot < len(knots):
        width = min(width, knots[last_knot].omega - omega)
    return min(max(width, _LEAST_WIDTH * omega), end - omega)


@inlined
def _width_beside(roots: Roots, count: int, omega: float) -> float:
    squared_width = math.inf
    for root in range(count):
        ahead = abs(roots.imaginary[root]) - omega
        share = _TOWARD_POLE if ahead > 0 else _AWAY_FROM_POLE
        squared_distance = ahead**2 + roots.real[root] ** 2
        squared_width = min(squared_width, share**2 * squared_distance)
    return math.sqrt(squared_width)


@helper
def _zoom_in(buffers: CheckingBuffers, limit: Any, knots: Array, sample: int) -> None:
    """Find the peak next to a sample that is higher than its neighbours, and give it a point."""
    band = buffers.band
    omegas = band.sample_omegas[sample - 1 : sample + 2]
    violations = band.sample_violations[sample - 1 : sample + 2]
    for _zoom in range(_MOST_ZOOMS):
        if violations[1] - min(violations[0], violations[2]) < _LEVEL_ENOUGH:
            break
        spacing = (omegas[2] - omegas[0]) / (WIDTH - 1)
        measure_block(buffers, limit, knots, lane_numbers() * spacing + omegas[0])
        highest = _highest_lane(band.violations)
        if highest == 0 or highest == WIDTH - 1:  # it is the band's edge
            _claim_point(buffers, limit, band.omegas[highest], band.violations[highest])
            return
        omegas = band.omegas[highest - 1 : highest + 2]
        violations = band.violations[highest - 1 : highest + 2]
    _claim_point(buffers, limit, _vertex(omegas, violations), violations[1])


@inlined
def _highest_lane(values: Array) -> int:
    highest = 0
    for lane in range(WIDTH):
        if values[lane] > values[highest]:
            highest = lane
    return highest


@inlined
def _vertex(x: Array, y: Array) -> float:
    """Where the parabola through three points is highest. The middle one is the highest of them."""
    rise = (y[1] - y[0]) / (x[1] - x[0])
    fall = (y[1] - y[2]) / (x[2] - x[1])
    vertex = (x[0] + x[1] + (x[2] - x[0]) * rise / (rise + fall)) / 2
    return float(vertex if x[0] <= vertex <= x[2] else x[1])


@helper
def _claim_point(buffers: CheckingBuffers, limit: Any, omega: float, violation: float) -> None:
    """Move the nearest of the limit's points to a peak, unless that is on a higher one."""
    band = buffers.band
    first = limit.first_row
    last = first + limit.rows - 1
    if omega <= band.points[first] or omega >= limit.end:  # the edges have their own points
        return
    nearest = first + 1
    for row in range(first + 2, last):
        if omega * omega > band.points[row - 1] * band.points[row]:
            nearest = row
    if violation > band.peaks[nearest]:
        band.peaks[nearest] = violation
        band.points[nearest] = omega


@helper
def _check_knots(buffers: CheckingBuffers, limit: Any, knots: Array) -> None:
    """A measured curve has a corner at each knot, which may be a peak of the violation."""
    band = buffers.band
    for start in range(0, len(knots), WIDTH):
        for lane in range(WIDTH):
            omega = knots[min(start + lane, len(knots) - 1)].omega
            band.omegas[lane] = min(max(omega, limit.start), limit.end)
        measure_block(buffers, limit, knots, load(band.omegas, 0))
        for lane in range(WIDTH):
            _claim_point(buffers, limit, band.omegas[lane], band.violations[lane])


@helper
def fill_rms_row(buffers: CheckingBuffers, limit: Any, knots: Array, rows: Rows) -> bool:
    """Fill the row of a limit on the root of the integral of |signal|². False if there is none."""
    end = _prepare(buffers, limit)
    if math.isnan(end):
        return False

    if limit.end == math.inf and outgrows(buffers, limit, -0.5):
        return False

    system = buffers.system
    omega = _start_of(buffers, limit)
    solve(system, on_axis(broadcast(omega)))
    at_start = differentiate(system, limit.numerator, limit.denominator)
    buffers.known[0].has_pole_at_origin = all_lanes(at_start.re < -0.5)
    if limit.is_from_dc and buffers.known[0].has_pole_at_origin:
        return False

    columns = system.equations.counts[0].columns if len(rows.slopes) > 0 else 0
    integral = 0.0
    tail = 0.0
    while omega < end:
        width = _panel_width(buffers, knots, omega, end)
        solve(system, on_axis(load(_NODES, 0) * width + omega))
        squared = squared_magnitude(read_signal(system, limit.numerator, limit.denominator))
        weights = load(_WEIGHTS, 0) * width
        omega = omega + width if width < end - omega else end
        if omega == end and limit.end == math.inf:
            # The integral from there on, where the signal falls as 1 / ω.
            tail_weights = where(lane_numbers() > WIDTH - 2, end, 0.0)
            tail += sum_of_lanes(squared * tail_weights)
            weights = weights + tail_weights

        shares = squared * weights
        integral += sum_of_lanes(shares)
        if width < 2 * _LEAST_WIDTH * omega:  # it diverges at an undamped pole too
            tail += sum_of_lanes(shares)
        if columns > 0:
            differentiate(system, limit.numerator, limit.denominator)
        for column in range(columns):
            slope = get(system.solution.column_slopes, column).re
            rows.slopes[limit.first_row, column] += sum_of_lanes(shares * slope)

    scale = limit.sign / limit.unit
    level = DECIBELS_PER_NEPER / 2 * math.log(integral / math.tau)
    rows.violations[limit.first_row] = (level - knots[0].bound) * scale
    for column in range(columns):
        rows.slopes[limit.first_row, column] *= scale * DECIBELS_PER_NEPER / integral
    return tail < _MOST_TAIL * integral
