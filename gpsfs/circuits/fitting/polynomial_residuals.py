"""Residuals that lead a graph's eigenvalues to their targets, without finding any eigenvalue.

The graph's characteristic polynomial p is compared with the targets' own, q, at a point z for each
real target and each pair. The two residuals of a point are the real and the imaginary part of

    log(p(z) / q(z)) = log|p / q| + j * (phase of p - phase of q)

Unlike the eigenvalues, that is smooth where two real ones become a pair. In the first stage the
points are the targets' mirror images in the right half-plane, where no root can come close and
drown out the others. In the second they lie next to the targets, and the residuals are the
eigenvalues' own errors.

A graph of too low an order, that is with too few eigenvalues, is fitted to the slowest targets,
which leads the search to the right order. Roots at 0 come from the structure, and are left out of
both polynomials. p is computed as a product of the terms' W; see `analysis/fraction.py`.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.fraction import FractionShape, reduce_to_fraction
from gpsfs.circuits.analysis.sensitivity import differentiate, slope_in_lane
from gpsfs.circuits.analysis.term_values import evaluate_terms, value_of
from gpsfs.circuits.fitting.base import LOG_OF_TEN, CircuitBuffers
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.tables import NONE
from gpsfs.gp.fitting import Trial
from gpsfs.jit.elementary import logarithm
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    aligned_zeros,
    broadcast,
    load,
    padded_length,
    scaled,
    square_root,
    squared_magnitude,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined, kernel

POLYNOMIAL_STAGES = 2
_MIRRORED_STAGE = 0

# The rows of a stage's points: z itself, and log q(z).
_Z_REAL = 0
_Z_IMAGINARY = 1
_Q_LOG_SIZE = 2
_Q_PHASE = 3

_LEAST_MIRRORED_DECAY = 0.05  # of a target's magnitude, so that no point lies on the imaginary axis
_REPEAT_SCALE = 1.2  # each repeat of a target has its mirrored point this much further out
_CLOSE_DISTANCE = 0.4  # of the way to the next target, so that the point's own is the nearest
_CLOSE_ANGLE = 0.5  # in radians, off the real axis
_REPEAT_ANGLE = 2.4  # the golden angle, which spreads the points of repeats around their target
_SAME_TARGET = 1e-6  # a smaller relative gap makes no next target
_FAR_POINT = 2 + 2j  # times the largest target's magnitude

_FACTORS_PER_LOGARITHM = 4  # a product of more terms' sizes could overflow


class _PolarBlock(NamedTuple):
    """The value of p at a block of points, in a form that can't overflow. Arrays go by lane."""

    log_size: Array  # log|p|
    direction_real: Array  # the product of the W, scaled to a size of 1
    direction_imaginary: Array
    turns: Array  # how often that product has passed the negative real axis, anticlockwise


class ComparisonPoints(NamedTuple):
    """Where p and q are compared, for each order that a graph may have, not counting zeros."""

    points: Array  # [order, stage, _Z_REAL to _Q_PHASE, point]
    counts: Array  # [order]: how many points there are
    zeros: int  # how many targets are 0
    polar: _PolarBlock  # working memory

    @classmethod
    def of(cls, targets: tuple[complex, ...]) -> "ComparisonPoints":
        """The points for these targets, in which each complex one precedes its conjugate."""
        slowest_first = sorted((target for target in targets if target != 0), key=abs)
        orders = len(slowest_first) + 1
        points = aligned_zeros(orders, POLYNOMIAL_STAGES, 4, padded_length(most_points(targets)))
        points[:, :, _Z_REAL] = 1  # so that the spare lanes are not at z = 0
        counts = np.zeros(orders, np.int64)

        for order in range(1, orders):
            wanted = np.array(slowest_first[:order])
            if wanted[-1].imag > 0:  # a real root stands in for half a pair
                wanted[-1] = -abs(wanted[-1])
            for stage, z in enumerate(_points_by_stage(wanted)):
                log_q = np.log(z[:, np.newaxis] - wanted).sum(axis=1)
                points[order, stage, :, : len(z)] = [z.real, z.imag, log_q.real, log_q.imag]
                counts[order] = len(z)

        zeros = len(targets) - len(slowest_first)
        return cls(points, counts, zeros, _PolarBlock(*aligned_zeros(4, WIDTH)))


def most_points(targets: tuple[complex, ...]) -> int:
    """A bound on the number of points at any order."""
    reals_and_pairs = [target for target in targets if target != 0 and target.imag >= 0]
    return len(reals_and_pairs) + 2  # the far point, and one to spare


def _points_by_stage(wanted: Array) -> tuple[Array, Array]:
    """The mirrored and the close points for some roots of q.

    Both end with a point far from all roots, since p's leading coefficient is one more unknown.
    """
    upper = wanted[wanted.imag >= 0]
    is_same = upper[:, np.newaxis] == upper
    earlier_repeats = np.tril(is_same, -1).sum(axis=1)
    far = abs(wanted).max() * _FAR_POINT

    # The image of a real target is lifted off the real axis, where it would show no phase.
    decay = np.maximum(-upper.real, _LEAST_MIRRORED_DECAY * abs(upper))
    height = np.where(upper.imag != 0, upper.imag, -upper.real)
    mirrored = (decay + 1j * height) * _REPEAT_SCALE**earlier_repeats

    gaps = abs(upper[:, np.newaxis] - wanted)
    gaps_to_others = np.where(gaps > _SAME_TARGET * abs(wanted), gaps, np.inf)
    room = np.minimum(gaps_to_others.min(axis=1), abs(upper))
    angles = _CLOSE_ANGLE + _REPEAT_ANGLE * earlier_repeats
    close = upper + _CLOSE_DISTANCE * room * np.exp(1j * angles)
    return np.append(mirrored, far), np.append(close, far)


@kernel
def fill_polynomial_residuals(
    comparison: ComparisonPoints, trial: Trial, buffers: CircuitBuffers
) -> None:
    """Fill the residuals and Jacobians of the active fits, each for the stage that it is in.

    A graph is declined, by a first residual of NaN, if all its eigenvalues are 0, or if it has more
    of them than there are targets, either at 0 or elsewhere.
    """
    fraction = buffers.fraction
    graph = buffers.graph
    for fit in trial.active:
        size = develop(buffers.tables, trial.population, fit, graph, rounds_to_series=False)
        network = graph.network[:size]
        shape = reduce_to_fraction(network, fraction)
        residuals = trial.residuals[fit]
        jacobian = trial.jacobian[fit]
        order = shape.order - shape.zeros
        if shape.zeros > comparison.zeros or not 0 < order < len(comparison.counts):
            residuals[0] = np.nan
            continue

        stage = trial.stages[fit]
        points = comparison.points[order, stage]
        count = comparison.counts[order]
        for start in range(0, count, WIDTH):
            z = ComplexLanes(load(points[_Z_REAL], start), load(points[_Z_IMAGINARY], start))
            evaluate_terms(fraction.terms, shape, buffers.term_values, z)
            _multiply_terms(buffers.term_values, shape, z, comparison.polar)
            differentiate(network, fraction, shape, buffers.term_values, z, buffers.sensitivities)

            for point in range(start, min(start + WIDTH, count)):
                lane = point - start
                residuals[2 * point] = comparison.polar.log_size[lane] - points[_Q_LOG_SIZE, point]
                residuals[2 * point + 1] = _phase_difference(
                    comparison.polar, lane, shape.s_power, points[:, point], stage
                )
            _copy_slopes(buffers, size, jacobian[2 * start : 2 * count])

        unknown_count = trial.population.spans[fit, 0].constants
        _remove_common_factor(residuals, jacobian, count, unknown_count)


@inlined
def _multiply_terms(
    term_values: Array, shape: FractionShape, z: ComplexLanes, polar: _PolarBlock
) -> None:
    """Fill `polar` with the product of the terms' W, which `term_values` holds at z.

    Right of the imaginary axis no W turns by more than a right angle, so turns can be counted.
    """
    direction = ComplexLanes(broadcast(1.0), broadcast(0.0))
    turns = broadcast(0.0)
    size = broadcast(1.0)
    log_size = logarithm(squared_magnitude(z)) * (shape.s_power / 2)
    for index in range(1, shape.term_count):
        value = value_of(term_values, index)
        length = square_root(squared_magnitude(value))
        turned = direction * scaled(value, 1.0 / length)

        # 1 on passing from above the real axis to below it, and -1 on the way back.
        crossing = where(turned.im < 0.0, 1.0, 0.0) - where(direction.im < 0.0, 1.0, 0.0)
        is_on_negative_side = direction.re + turned.re < 0.0
        turns = turns + where(is_on_negative_side, crossing, 0.0)
        direction = turned

        size = size * length
        if index % _FACTORS_PER_LOGARITHM == 0:
            log_size = log_size + logarithm(size)
            size = broadcast(1.0)

    store(polar.log_size, 0, log_size + logarithm(size))
    store(polar.direction_real, 0, direction.re)
    store(polar.direction_imaginary, 0, direction.im)
    store(polar.turns, 0, turns)


@inlined
def _phase_difference(
    polar: _PolarBlock, lane: int, s_power: int, point: Array, stage: int
) -> float:
    """The phase of p, from a lane of `polar`, less that of q. `point` holds z and log q(z)."""
    phase = math.atan2(polar.direction_imaginary[lane], polar.direction_real[lane])
    difference = float(phase - point[_Q_PHASE])
    if s_power != 0:
        difference += s_power * math.atan2(point[_Z_IMAGINARY], point[_Z_REAL])

    # Turns can't be counted at the close points, but by then p is within half a turn of q.
    if stage == _MIRRORED_STAGE:
        turns = float(polar.turns[lane])
    else:
        turns = float(-math.floor(difference / math.tau + 0.5))
    return difference + math.tau * turns


@inlined
def _copy_slopes(buffers: CircuitBuffers, graph_size: int, rows: Array) -> None:
    """Copy the slopes at a block of points into the Jacobian's `rows`, two for each point."""
    # `number_of` says which constant, and so which column, has a node's value.
    for node, column in enumerate(buffers.graph.number_of[:graph_size]):
        if column == NONE:
            continue
        for lane in range(min(WIDTH, len(rows) // 2)):
            slope = slope_in_lane(buffers.sensitivities, node, lane)
            rows[2 * lane, column] = slope.real * LOG_OF_TEN
            rows[2 * lane + 1, column] = slope.imag * LOG_OF_TEN


@inlined
def _remove_common_factor(residuals: Array, jacobian: Array, count: int, columns: int) -> None:
    """Take the mean over the `count` points out of the log sizes, and out of their derivatives.

    A constant factor of p moves no root, and adds the same to every log size.
    """
    mean = 0.0
    for point in range(count):
        mean += residuals[2 * point] / count
    for point in range(count):
        residuals[2 * point] -= mean

    for start in range(0, columns, WIDTH):
        means = broadcast(0.0)
        for point in range(count):
            means = means + load(jacobian[2 * point], start) * (1 / count)
        for point in range(count):
            store(jacobian[2 * point], start, load(jacobian[2 * point], start) - means)
