"""The response y(t) of a signal H to a unit step, at any time and with its derivatives.

    y(t) = H(0) + sum over the poles of the residues of H(s) e^(st) / s

A residue is the integral along a small circle around its pole, and the mean of one block of nodes
on that circle gives it. Close poles share a circle, so that a repeated pole is nothing special:

    y(t) = H(0) + sum over all nodes of weight * e^(node * t)
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.checking.buffers import CheckingBuffers, find_poles
from gpsfs.circuits.nodal.elimination import read_signal, solve
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.nodal.slopes import differentiate
from gpsfs.circuits.nodal.system import get, put
from gpsfs.jit.elementary import LARGEST_ANGLE, cosine, exponential, sine
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    all_lanes,
    broadcast,
    load,
    magnitude,
    min_of_lanes,
    reciprocal,
    scaled,
    squared_magnitude,
    sum_of_lanes,
    where,
)
from gpsfs.jit.policy import Array, helper, inlined

_ANGLES = np.arange(WIDTH) * math.tau / WIDTH
_COSINES = np.cos(_ANGLES)
_SINES = np.sin(_ANGLES)

_NEARLY_DC = 1e-6  # of the slowest pole; on the imaginary axis, the real part errs by its square
_UNDAMPED = 1e-9  # a pole that decays at less than this share of its magnitude
_LEAST_DECAY = 1e-6  # of a pole's magnitude; an undamped one counts as having this
_LEAST_GAP = 0.03  # between the poles of two circles, as a share of their decay rate
_GAP_PER_SPREAD = 4  # and as a multiple of a circle's own poles' distance from its centre
_DEAD = 60  # after so many time constants, nothing is left of a pole
_NEGLIGIBLE = 1e-6  # a circle's share of the final value, below which it sets no time step


class StepValue(NamedTuple):
    """The deviation y(t) - y(∞) at one time, with its derivatives by the time."""

    time: float
    deviation: float
    rate: float
    curvature: float
    bound: float  # no later deviation is larger
    speed: float  # the magnitude of the fastest pole that still matters


@helper
def prepare_step(buffers: CheckingBuffers, limit: Any, wants_slopes: bool) -> bool:
    """Find a signal's final value and its circles. False if it never settles."""
    known = buffers.known[0]
    if known.step_numerator == limit.numerator and known.step_denominator == limit.denominator:
        return True
    if not find_poles(buffers, limit.pole_sum):
        return False
    known.step_numerator = limit.numerator
    known.step_denominator = limit.denominator

    system = buffers.system
    step = buffers.step
    columns = system.equations.counts[0].columns
    slowest = 1.0
    for pole in range(known.poles):
        slowest = min(slowest, abs(_pole(buffers, pole))) if pole else abs(_pole(buffers, pole))
        step.circle_of[pole] = NONE
    solve(system, ComplexLanes(broadcast(0.0), broadcast(_NEARLY_DC * slowest)))
    signal = read_signal(system, limit.numerator, limit.denominator)
    known.final_value = min_of_lanes(signal.re)
    by_log_s = differentiate(system, limit.numerator, limit.denominator)
    for column in range(columns):
        slope = signal * get(system.solution.column_slopes, column)
        step.final_slopes[column] = min_of_lanes(slope.re)

    known.circles = 0
    for pole in range(known.poles):
        if step.circle_of[pole] == NONE and not _add_circle(buffers, limit, pole, wants_slopes):
            return False
    return not all_lanes(by_log_s.re < -0.5)


@inlined
def _pole(buffers: CheckingBuffers, index: int) -> complex:
    return complex(buffers.poles.roots.real[index], buffers.poles.roots.imaginary[index])


@helper
def _add_circle(buffers: CheckingBuffers, limit: Any, pole: int, wants_slopes: bool) -> bool:
    """False if its poles show in the signal and do not decay."""
    known = buffers.known[0]
    system = buffers.system
    step = buffers.step
    circle = known.circles
    centre, radius = _enclose(buffers, pole)
    step.circles[circle].speed = abs(centre)
    step.circles[circle].decay = -centre.real - radius

    offsets = scaled(ComplexLanes(load(_COSINES, 0), load(_SINES, 0)), radius)
    nodes = ComplexLanes(offsets.re + centre.real, offsets.im + centre.imag)
    solve(system, nodes)
    signal = read_signal(system, limit.numerator, limit.denominator)
    if centre.real >= -_UNDAMPED * abs(centre):  # the signal is level around a pole that it lacks
        squared_sum = sum_of_lanes(signal.re) ** 2 + sum_of_lanes(signal.im) ** 2
        return bool(squared_sum >= WIDTH / 2 * sum_of_lanes(squared_magnitude(signal)))

    known.circles += 1
    weights = scaled(signal * offsets * reciprocal(nodes), 1 / WIDTH)
    put(step.nodes, circle, nodes)
    put(step.weights, circle, weights)
    if wants_slopes:
        differentiate(system, limit.numerator, limit.denominator)
        columns = system.equations.counts[0].columns
        for column in range(columns):
            slope = weights * get(system.solution.column_slopes, column)
            put(step.weight_slopes, circle * columns + column, slope)
    return True


@helper
def _enclose(buffers: CheckingBuffers, first_pole: int) -> tuple[complex, float]:
    """Give a pole and any that are too close to it to a circle. Returns its centre and radius."""
    circle_of = buffers.step.circle_of
    count = buffers.known[0].poles
    total = 0j
    members = 0
    nearest = first_pole
    while True:
        circle_of[nearest] = first_pole
        total += _pole(buffers, nearest)
        members += 1
        buffers.step.circles[buffers.known[0].circles].poles = members
        centre = total / members
        decay = max(-centre.real, _LEAST_DECAY * abs(centre))

        spread = 0.0
        gap = decay  # the circle must keep off the imaginary axis too
        nearest = NONE
        for pole in range(count):
            distance = abs(_pole(buffers, pole) - centre)
            if circle_of[pole] == first_pole:
                spread = max(spread, distance)
            elif distance < gap:
                gap = distance
                nearest = pole
        is_apart = gap > max(_LEAST_GAP * decay, _GAP_PER_SPREAD * spread)
        if is_apart or nearest == NONE or circle_of[nearest] != NONE:
            # The mean errs by the 16th powers of spread / radius and of radius / gap.
            return centre, math.sqrt(max(spread, gap / 16) * gap)


@inlined
def _exponentials(nodes: ComplexLanes, time: float) -> ComplexLanes:
    """e^(node * time)"""
    angle = nodes.im * time
    angle = where(magnitude(angle) < LARGEST_ANGLE, angle, 0.0)
    return scaled(ComplexLanes(cosine(angle), sine(angle)), exponential(nodes.re * time))


@helper
def step_value(buffers: CheckingBuffers, time: float) -> StepValue:
    """The response at a time from 0 on, as a share of its final value."""
    step = buffers.step
    known = buffers.known[0]
    scale = 1 / known.final_value
    deviation = 0.0
    rate = 0.0
    curvature = 0.0
    bound = 0.0
    speed = 0.0
    for circle in range(known.circles):
        if step.circles[circle].decay * time > _DEAD:
            continue
        nodes = get(step.nodes, circle)
        terms = scaled(get(step.weights, circle) * _exponentials(nodes, time), scale)
        residue = complex(sum_of_lanes(terms.re), sum_of_lanes(terms.im))
        deviation += residue.real
        rate += sum_of_lanes((terms * nodes).re)
        curvature += sum_of_lanes((terms * nodes * nodes).re)
        size = abs(residue)  # which only falls, unless it is that of several poles
        if step.circles[circle].poles > 1:
            size = sum_of_lanes(magnitude(terms.re) + magnitude(terms.im))
        bound += size
        if size > _NEGLIGIBLE:
            speed = max(speed, step.circles[circle].speed)
    return StepValue(time, deviation, rate, curvature, bound, speed)


@helper
def add_step_slopes(
    buffers: CheckingBuffers, value: StepValue, factor: float, slopes: Array
) -> None:
    """Add to each column the slope of the relative deviation at one time, times a factor."""
    step = buffers.step
    known = buffers.known[0]
    columns = buffers.system.equations.counts[0].columns
    scale = factor / known.final_value
    for column in range(columns):
        slopes[column] -= scale * value.deviation * step.final_slopes[column]
    for circle in range(known.circles):
        exponentials = _exponentials(get(step.nodes, circle), value.time)
        for column in range(columns):
            terms = get(step.weight_slopes, circle * columns + column) * exponentials
            slopes[column] += scale * sum_of_lanes(terms.re)
