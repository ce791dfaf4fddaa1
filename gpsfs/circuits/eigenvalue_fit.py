"""Residuals that lead a graph's eigenvalues to their targets.

The characteristic polynomial p is compared with the targets' own, q, as log(p / q) at a point for
each target. Unlike the eigenvalues, that is smooth where two real ones become a pair. In the first
stage the points are the targets' mirror images, from where all of them can be seen. In the last
they lie next to the targets, and the residuals are the eigenvalues' own errors. A graph of too low
an order is fitted to the slowest targets, which leads the search to the right order.

Where the tolerance leaves room, or a target is hardly damped, the fit ends on the misses
themselves; see `miss_fit.py`.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.folding import fraction_rate, value_of
from gpsfs.circuits.bondgraph.fraction import Shape, reduce
from gpsfs.circuits.bondgraph.sensitivity import differentiate
from gpsfs.circuits.development import NONE, Development, develop
from gpsfs.circuits.eigenvalue_error import Judge
from gpsfs.circuits.fitting import Bench, CircuitFitting
from gpsfs.circuits.miss_fit import fill_misses
from gpsfs.circuits.misses import Goal
from gpsfs.gp.fitting import Trial, Unknowns
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.elementary import logarithm
from gpsfs.jit.lanes import (
    WIDTH,
    Complex,
    aligned,
    load,
    norm,
    padded,
    root,
    scaled,
    spread,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined, kernel

_STAGES = 2
_NEARLY_EXACT = 1e-6  # a tolerance below this leaves no room to trade one miss for another
_TINY = 1e-4  # of a target's magnitude; the polynomial hardly shows a smaller real part
_RE, _IM, _LOG_SIZE, _PHASE = range(4)


class _Probes(NamedTuple):
    points: Array  # [order without zeros, stage, one of the four above, point]
    counts: Array  # [order without zeros]
    zeros: int
    products: Array  # working memory


class EigenvalueFitting(CircuitFitting):
    def __init__(self, development: Development, targets: tuple[complex, ...], goal: Goal) -> None:
        most = sum(target.imag >= 0 for target in targets if target) + 2
        super().__init__(development, 2 * most, _STAGES, _fill, _probes(targets, most))
        self.keeps_zeros = 0 in targets
        self._wanted = goal
        has_tiny_part = any(0 < -target.real < _TINY * abs(target) for target in targets)
        if goal.tolerance > _NEARLY_EXACT or has_tiny_part:
            self.final_stage = _STAGES

    def unknowns(self, population: Population) -> Unknowns:
        unknowns = super().unknowns(population)
        graph_size = len(self._bench.womb.network)
        self._judge = Judge.of(self._wanted, True, graph_size)
        self._motions = np.zeros((self._judge.wanted, graph_size), complex)
        return unknowns

    def evaluate(self, trial: Trial) -> None:
        if trial.stages[trial.active[0]] == self.final_stage:  # all fits enter it together
            fill_misses(self._judge, self._motions, trial, self._bench)
        else:
            super().evaluate(trial)


def _probes(targets: tuple[complex, ...], most: int) -> _Probes:
    moving = sorted(filter(None, targets), key=lambda target: abs(target))
    points = aligned(len(moving) + 1, _STAGES, 4, padded(most))
    points[:, :, _RE] = 1
    counts = np.zeros(len(points), np.int64)
    for order in range(1, len(points)):
        wanted = np.array(moving[:order])
        if wanted[-1].imag > 0:  # half a pair
            wanted[-1] = -abs(wanted[-1])
        for stage, z in enumerate(_stage_points(wanted)):
            log_q, counts[order] = np.log(z[:, None] - wanted).sum(axis=1), len(z)
            points[order, stage, :, : len(z)] = z.real, z.imag, log_q.real, log_q.imag
    return _Probes(points, counts, len(targets) - len(moving), aligned(4, WIDTH))


def _stage_points(wanted: Array) -> tuple[Array, Array]:
    """Both have one more point, since p's leading coefficient is not known."""
    upper = wanted[wanted.imag >= 0]
    repeats = np.tril(upper[:, None] == upper, -1).sum(axis=1)
    gaps = abs(upper[:, None] - wanted)
    gaps = np.minimum(np.where(gaps > 1e-6 * abs(wanted), gaps, np.inf).min(axis=1), abs(upper))
    mirrored = np.maximum(-upper.real, 0.05 * abs(upper)) + 1j * np.where(
        upper.imag, upper.imag, -upper.real
    )
    close = upper + 0.4 * gaps * np.exp(0.5j + 2.4j * repeats)
    far = [abs(wanted).max() * (2 + 2j)]
    return np.r_[mirrored * 1.2**repeats, far], np.r_[close, far]


@kernel
def _fill(probes: _Probes, trial: Trial, bench: Bench) -> None:
    for fit in trial.active:
        tree = genes_of(trial.population.genes, trial.population.spans[fit, 0])
        network = bench.womb.network[: develop(bench.blueprint, tree, bench.womb, False)]
        shape, residuals, jacobian = (
            reduce(network, bench.fraction),
            trial.residuals[fit],
            trial.jacobian[fit],
        )
        order = shape.order - shape.zeros
        if shape.zeros > probes.zeros or not 0 < order < len(probes.counts):
            residuals[0] = np.nan
            continue
        points, count = probes.points[order, trial.stages[fit]], probes.counts[order]
        for start in range(0, count, WIDTH):
            z = Complex(load(points[_RE], start), load(points[_IM], start))
            _multiply_terms(bench, shape, z, probes.products)
            differentiate(network, bench.fraction, shape, bench.folds, z, bench.slopes)
            for point in range(start, min(start + WIDTH, count)):
                lane = point - start
                residuals[2 * point] = probes.products[_LOG_SIZE, lane] - points[_LOG_SIZE, point]
                phase = (
                    math.atan2(probes.products[_IM, lane], probes.products[_RE, lane])
                    - points[_PHASE, point]
                )
                phase += (
                    shape.power * math.atan2(points[_IM, point], points[_RE, point])
                    if shape.power
                    else 0.0
                )
                turns = (
                    -math.floor(phase / math.tau + 0.5)
                    if trial.stages[fit]
                    else probes.products[_PHASE, lane]
                )
                residuals[2 * point + 1] = phase + math.tau * turns
            _copy_slopes(bench, len(network), jacobian[2 * start : 2 * count])
        _remove_common_factor(residuals, jacobian, count, len(tree.constants))


@inlined
def _multiply_terms(bench: Bench, shape: Shape, z: Complex, products: Array) -> None:
    """The product of the W as a direction, the logarithm of its size, and its whole turns.

    Right of the imaginary axis no W turns by more than a right angle, so turns can be counted.
    """
    fraction_rate(bench.fraction.terms, shape, bench.folds, z)
    direction, turns, size = Complex(spread(1.0), spread(0.0)), spread(0.0), spread(1.0)
    log_size = logarithm(norm(z)) * (shape.power / 2)
    for index in range(1, shape.terms):
        value = value_of(bench.folds, index)
        length = root(norm(value))
        turned = direction * scaled(value, 1.0 / length)
        crossing = where(turned.im < 0.0, 1.0, 0.0) - where(direction.im < 0.0, 1.0, 0.0)
        direction, turns = turned, turns + where(direction.re + turned.re < 0.0, crossing, 0.0)
        size = size * length
        if index % 4 == 0:  # before it can overflow
            log_size, size = log_size + logarithm(size), spread(1.0)
    for row, lanes in enumerate((direction.re, direction.im, log_size + logarithm(size), turns)):
        store(products[row], 0, lanes)


@inlined
def _copy_slopes(bench: Bench, size: int, rows: Array) -> None:
    for node, column in enumerate(bench.womb.numbers[:size]):
        if column != NONE:
            for lane in range(min(WIDTH, len(rows) // 2)):
                rows[2 * lane, column] = bench.slopes[node, lane] * math.log(10)
                rows[2 * lane + 1, column] = bench.slopes[node, WIDTH + lane] * math.log(10)


@inlined
def _remove_common_factor(residuals: Array, jacobian: Array, count: int, columns: int) -> None:
    mean = 0.0
    for point in range(count):
        mean += residuals[2 * point] / count
    for point in range(count):
        residuals[2 * point] -= mean
    for start in range(0, columns, WIDTH):
        means = spread(0.0)
        for point in range(count):
            means = means + load(jacobian[2 * point], start) * (1 / count)
        for point in range(count):
            store(jacobian[2 * point], start, load(jacobian[2 * point], start) - means)
