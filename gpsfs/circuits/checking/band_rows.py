"""The rows of a limit on gain, phase or group delay: one for each of its frequencies."""

import math
from typing import Any

from gpsfs.circuits.checking.buffers import CheckingBuffers, Rows
from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.nodal.elimination import read_signal, real_lanes, solve
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.nodal.slopes import differentiate
from gpsfs.circuits.nodal.system import get
from gpsfs.jit.elementary import logarithm
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    Lanes,
    broadcast,
    load,
    squared_magnitude,
    store,
    where,
)
from gpsfs.jit.policy import Array, helper, inlined

DECIBELS_PER_NEPER = 20 / math.log(10)  # a neper is one unit of the gain's natural logarithm
_DEGREES_PER_RADIAN = 180 / math.pi
_MOST_SQUARED_GAIN = 1e60  # gains are held within 600 dB either way
_LEAST_SQUARED_GAIN = 1 / _MOST_SQUARED_GAIN
_DELAY_STEP = 1e-5  # a delay's slopes are differences of the phase's, so far to either side


@helper
def fill_band_rows(buffers: CheckingBuffers, limit: Any, knots: Array, rows: Rows) -> None:
    """Fill a limit's rows at their `points`."""
    end = limit.first_row + limit.rows
    for start in range(limit.first_row, end, WIDTH):
        omega = load(buffers.band.points, start)
        measure_block(buffers, limit, knots, omega)
        count = min(WIDTH, end - start)
        for lane in range(count):
            rows.violations[start + lane] = buffers.band.violations[lane]
        if len(rows.slopes) > 0:
            _fill_slopes(buffers, limit, omega, rows.slopes[start : start + count])


@helper
def measure_block(buffers: CheckingBuffers, limit: Any, knots: Array, omega: Lanes) -> None:
    """Fill `band.omegas` with some frequencies, and `band.violations` with the limit's there."""
    band = buffers.band
    solve(buffers.system, on_axis(omega))
    signal = read_signal(buffers.system, limit.numerator, limit.denominator)
    if limit.measure == Measure.DELAY:
        by_log_s = differentiate(buffers.system, limit.numerator, limit.denominator)
        results = (0.0 - by_log_s.im) / omega
    else:
        results = decibels(signal) if limit.measure == Measure.GAIN else signal.re
    # A signal of 0, as at an output that is cut off, has no phase, no delay and no shape.
    if limit.measure != Measure.GAIN or limit.level != NONE:
        results = where(squared_magnitude(signal) > 0.0, results, math.nan)
    store(band.omegas, 0, omega)
    store(band.violations, 0, results)
    store(band.imaginary, 0, signal.im)

    for lane in range(WIDTH):
        result = band.violations[lane]
        bound, middle = _limit_at(knots, band.omegas[lane])
        if limit.measure == Measure.PHASE:
            phase = _DEGREES_PER_RADIAN * math.atan2(band.imaginary[lane], result)
            result = middle + (phase - middle + 180) % 360 - 180
        band.violations[lane] = (result - bound) * (limit.sign / limit.unit)


@inlined
def on_axis(omega: Lanes) -> ComplexLanes:
    """The complex frequencies s = jω."""
    return ComplexLanes(broadcast(0.0), omega)


@inlined
def decibels(signal: ComplexLanes) -> Lanes:
    """The gain of a signal. A NaN, which comes from a denominator of 0, counts as the highest."""
    squared = squared_magnitude(signal)
    capped = where(squared < _MOST_SQUARED_GAIN, squared, _MOST_SQUARED_GAIN)
    bounded = where(capped > _LEAST_SQUARED_GAIN, capped, _LEAST_SQUARED_GAIN)
    return logarithm(bounded) * (DECIBELS_PER_NEPER / 2)


@inlined
def knot_before(knots: Array, omega: float) -> int:
    """The index of the last knot at or below a frequency, or 0, by bisection."""
    low = 0
    high = len(knots)
    while high - low > 1:
        middle = (low + high) // 2
        if knots[middle].omega <= omega:
            low = middle
        else:
            high = middle
    return low


@inlined
def _limit_at(knots: Array, omega: float) -> tuple[float, float]:
    """The bound and the middle at a frequency."""
    index = knot_before(knots, omega)
    before = knots[index]
    if index == len(knots) - 1 or omega <= before.omega:
        return before.bound, before.middle
    after = knots[index + 1]
    share = (math.log(omega) - before.log_omega) / (after.log_omega - before.log_omega)
    bound = before.bound + share * (after.bound - before.bound)
    middle = before.middle + share * (after.middle - before.middle)
    return bound, middle


@helper
def _fill_slopes(buffers: CheckingBuffers, limit: Any, omega: Lanes, slopes: Array) -> None:
    """Fill the slopes of the block that was measured last."""
    scale = limit.sign / limit.unit
    if limit.measure == Measure.GAIN:
        _add_slopes(buffers, limit, real_lanes(scale * DECIBELS_PER_NEPER), slopes)
    elif limit.measure == Measure.PHASE:
        _add_slopes(buffers, limit, on_axis(broadcast(-scale * _DEGREES_PER_RADIAN)), slopes)
    else:
        for step in (-_DELAY_STEP, _DELAY_STEP):
            solve(buffers.system, on_axis(omega * (1 + step)))
            _add_slopes(buffers, limit, on_axis(scale / (2 * step * omega)), slopes)


@helper
def _add_slopes(buffers: CheckingBuffers, limit: Any, weight: ComplexLanes, slopes: Array) -> None:
    """Add the real part of weight * d(log signal) / dx to each lane's row, for each column's x."""
    system = buffers.system
    differentiate(system, limit.numerator, limit.denominator)
    by_lane = buffers.band.imaginary
    for column in range(system.equations.counts[0].columns):
        store(by_lane, 0, (weight * get(system.solution.column_slopes, column)).re)
        for lane in range(len(slopes)):
            slopes[lane, column] += by_lane[lane]
