"""Residuals that are the targets' own misses, for the end of a fit.

Each real target and each pair has two: the relative misses of its real and its imaginary part.
Their derivatives come from those of the characteristic polynomial p. At a point z next to a simple
root x, and for any value v,

    dx/dv = -(z - x) d(log p(z))/dv
"""

import math

import numpy as np

from gpsfs.circuits.bondgraph.aberth import block
from gpsfs.circuits.bondgraph.eigenvalues import solve
from gpsfs.circuits.bondgraph.folding import fraction_rate
from gpsfs.circuits.bondgraph.fraction import Shape, reduce
from gpsfs.circuits.bondgraph.sensitivity import differentiate
from gpsfs.circuits.development import NONE, develop
from gpsfs.circuits.eigenvalue_error import Judge
from gpsfs.circuits.fitting import Bench
from gpsfs.circuits.misses import match
from gpsfs.gp.fitting import Trial
from gpsfs.gp.population import genes_of
from gpsfs.jit.lanes import WIDTH, scaled, spread
from gpsfs.jit.policy import Array, inlined, kernel

_OFFSET = 1e-7  # of z from x, relative to x
_KNEE = 0.9  # of the tolerance
_STEEPNESS = 3.0  # how much more a miss weighs beyond the knee


@kernel
def fill_misses(judge: Judge, motions: Array, trial: Trial, bench: Bench) -> None:
    """Graphs of another order than the targets' are declined. `motions` is working memory."""
    for fit in trial.active:
        tree = genes_of(trial.population.genes, trial.population.spans[fit, 0])
        network = bench.womb.network[: develop(bench.blueprint, tree, bench.womb, False)]
        residuals = trial.residuals[fit]
        shape = reduce(network, judge.solver.fraction)
        if shape.order != judge.wanted or not solve(shape, judge.solver):
            residuals[0] = np.nan
            continue
        match(judge.goal, judge.solver.roots, shape.order, judge.pairing, judge.partners)
        _find_motions(judge, network, shape, bench, motions)
        jacobian = trial.jacobian[fit, :, : len(tree.constants)]
        _fill_rows(judge, motions, residuals, jacobian)
        _steepen(_KNEE * judge.goal.tolerance, residuals, jacobian)


@inlined
def _find_motions(judge: Judge, network: Array, shape: Shape, bench: Bench, motions: Array) -> None:
    """[root, constant]: how far the root moves for a decade of that value."""
    fraction, roots = judge.solver.fraction, judge.solver.roots
    for start in range(0, shape.order, WIDTH):
        z = scaled(block(roots, start), spread(1 + _OFFSET))
        fraction_rate(fraction.terms, shape, bench.folds, z)
        differentiate(network, fraction, shape, bench.folds, z, bench.slopes)
        for root in range(start, min(start + WIDTH, shape.order)):
            lane = root - start
            factor = -_OFFSET * math.log(10) * _root(judge, root)
            for node, column in enumerate(bench.womb.numbers[: len(network)]):
                if column != NONE:
                    slope = complex(bench.slopes[node, lane], bench.slopes[node, WIDTH + lane])
                    motions[root, column] = factor * slope if factor else 0j


@inlined
def _root(judge: Judge, root: int) -> complex:
    return complex(judge.solver.roots.real[root], judge.solver.roots.imaginary[root])


@inlined
def _fill_rows(judge: Judge, motions: Array, residuals: Array, jacobian: Array) -> None:
    row = 0
    for target in range(judge.wanted):
        real = judge.goal.real[target]
        height = judge.goal.imaginary[target].wanted
        if height < 0 or (height == 0 and real.wanted == 0):
            continue
        first = judge.partners[target]
        second = judge.partners[target + 1] if height else first  # a conjugate follows its target
        x = _root(judge, first)
        y = _root(judge, second)
        residuals[row] = ((x + y).real / 2 - real.wanted) / real.size
        if height:
            residuals[row + 1], rate = _height_miss(x - y, height)
            first_rate, second_rate = rate, -rate
        else:
            residuals[row + 1] = abs(x.imag) / real.size
            first_rate, second_rate = -1j / math.copysign(real.size, x.imag), 0j
        for column in range(jacobian.shape[1]):
            dx = motions[first, column]
            dy = motions[second, column]
            jacobian[row, column] = (dx + dy).real / (2 * real.size)
            jacobian[row + 1, column] = (first_rate * dx + second_rate * dy).real
        row += 2
    for spare in range(row, len(residuals)):
        residuals[spare] = 0
        for column in range(jacobian.shape[1]):
            jacobian[spare, column] = 0


@inlined
def _height_miss(gap: complex, height: float) -> tuple[float, complex]:
    """The miss of the imaginary part by two roots that are `gap` apart, and its rate of change.

    It comes from the square of their height, which passes smoothly through 0 where the pair splits
    into two real roots. Below half the wanted height, the square root gives way to its tangent.
    """
    square = -(gap * gap).real / (4 * height**2)
    rate = -gap / (2 * height**2)
    if square < 0.25:
        return square - 0.75, rate
    return math.sqrt(square) - 1, rate * (0.5 / math.sqrt(square))


@inlined
def _steepen(knee: float, residuals: Array, jacobian: Array) -> None:
    """Least squares would trade one miss beyond the tolerance for gains on those within it."""
    for row in range(len(residuals)):
        beyond = abs(residuals[row]) - knee
        if beyond > 0:
            residuals[row] += math.copysign(beyond * (_STEEPNESS - 1), residuals[row])
            for column in range(jacobian.shape[1]):
                jacobian[row, column] *= _STEEPNESS
