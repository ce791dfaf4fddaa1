"""Residuals for the end of a fit: by how much the eigenvalues miss their targets.

Each real target and each pair has two: the relative misses of its real and its imaginary part.
Their derivatives come from those of the characteristic polynomial p. At a point z next to a simple
root x, and for any value v,

    dx/dv = -(z - x) d(log p(z))/dv
"""

import math

import numpy as np

from gpsfs.circuits.analysis.aberth import Roots, load_roots
from gpsfs.circuits.analysis.eigenvalues import EigenvalueSolver, find_eigenvalues
from gpsfs.circuits.analysis.fraction import FractionShape, reduce_to_fraction
from gpsfs.circuits.analysis.sensitivity import differentiate, slope_in_lane
from gpsfs.circuits.analysis.term_values import evaluate_terms
from gpsfs.circuits.fitting.base import LOG_OF_TEN, CircuitBuffers
from gpsfs.circuits.goals.eigenvalue_error import EigenvalueScorer
from gpsfs.circuits.goals.misses import match_targets
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.tables import NONE
from gpsfs.gp.fitting import Trial
from gpsfs.jit.lanes import WIDTH, broadcast, scaled
from gpsfs.jit.policy import Array, inlined, kernel

_OFFSET = 1e-7  # of z from x, relative to x
_KNEE = 0.9  # the share of the tolerance from which a miss weighs more; see `_steepen`
_STEEPNESS = 3.0  # how much more a miss weighs beyond the knee


@kernel
def fill_miss_residuals(
    scorer: EigenvalueScorer, root_slopes: Array, trial: Trial, buffers: CircuitBuffers
) -> None:
    """Fill the residuals and Jacobians of the active fits. `root_slopes` is working memory.

    A graph that has too many or too few eigenvalues is declined, by a first residual of NaN.
    """
    solver = scorer.solver
    graph = buffers.graph
    for fit in trial.active:
        size = develop(buffers.tables, trial.population, fit, graph, rounds_to_series=False)
        network = graph.network[:size]
        shape = reduce_to_fraction(network, solver.fraction)
        residuals = trial.residuals[fit]
        if shape.order != scorer.target_count or not find_eigenvalues(shape, solver):
            residuals[0] = np.nan
            continue

        match_targets(scorer.goal, solver.roots, shape.order, scorer.pairing, scorer.partners)
        _find_root_slopes(solver, network, shape, buffers, root_slopes)
        unknown_count = trial.population.spans[fit, 0].constants
        jacobian = trial.jacobian[fit, :, :unknown_count]
        _fill_rows(scorer, root_slopes, residuals, jacobian)
        _steepen(_KNEE * scorer.goal.tolerance, residuals, jacobian)


@inlined
def _find_root_slopes(
    solver: EigenvalueSolver,
    network: Array,
    shape: FractionShape,
    buffers: CircuitBuffers,
    root_slopes: Array,
) -> None:
    """Fill `root_slopes[root, constant]` with the derivative of each root by each constant."""
    fraction = solver.fraction
    for start in range(0, shape.order, WIDTH):
        z = scaled(load_roots(solver.roots, start), broadcast(1 + _OFFSET))
        evaluate_terms(fraction.terms, shape, buffers.term_values, z)
        differentiate(network, fraction, shape, buffers.term_values, z, buffers.sensitivities)

        for root in range(start, min(start + WIDTH, shape.order)):
            factor = -_OFFSET * LOG_OF_TEN * _root_at(solver.roots, root)
            stays_at_zero = factor == 0  # no value moves a root at 0, whose slopes are not finite
            # `number_of` says which constant, and so which column, has a node's value.
            for node, column in enumerate(buffers.graph.number_of[: len(network)]):
                if column != NONE:
                    slope = slope_in_lane(buffers.sensitivities, node, root - start)
                    root_slopes[root, column] = 0j if stays_at_zero else factor * slope


@inlined
def _root_at(roots: Roots, index: int) -> complex:
    """One of the roots, as a complex number."""
    return complex(roots.real[index], roots.imaginary[index])


@inlined
def _fill_rows(
    scorer: EigenvalueScorer, root_slopes: Array, residuals: Array, jacobian: Array
) -> None:
    """Fill two residuals and their rows for each real target and each pair, and zero the rest.

    A pair has the roots x and y; for a real target both are its one root. The miss of the imaginary
    part, or height, changes by the real part of `by_x` * dx + `by_y` * dy.
    """
    row = 0
    for target in range(scorer.target_count):
        real = scorer.goal.real[target]
        height = scorer.goal.imaginary[target].wanted
        is_conjugate = height < 0  # it follows its target, and is dealt with there
        is_zero = height == 0 and real.wanted == 0
        if is_conjugate or is_zero:
            continue

        is_pair = height > 0
        first = scorer.partners[target]
        second = scorer.partners[target + 1] if is_pair else first
        x = _root_at(scorer.solver.roots, first)
        y = _root_at(scorer.solver.roots, second)
        residuals[row] = ((x + y).real / 2 - real.wanted) / real.size
        if is_pair:
            residuals[row + 1], by_x = _height_miss(x - y, height)
            by_y = -by_x
        else:
            residuals[row + 1] = abs(x.imag) / real.size
            by_x = -1j / math.copysign(real.size, x.imag)
            by_y = 0j

        for column in range(jacobian.shape[1]):
            dx = root_slopes[first, column]
            dy = root_slopes[second, column]
            jacobian[row, column] = (dx + dy).real / (2 * real.size)
            jacobian[row + 1, column] = (by_x * dx + by_y * dy).real
        row += 2

    for spare in range(row, len(residuals)):
        residuals[spare] = 0
        for column in range(jacobian.shape[1]):
            jacobian[spare, column] = 0


@inlined
def _height_miss(gap: complex, height: float) -> tuple[float, complex]:
    """The miss of a pair's imaginary part by two roots `gap` apart, and its derivative by the gap.

    It comes from the square of their relative height, which passes smoothly through 0 where the
    pair splits into two real roots. The miss is sqrt(square) - 1. Below a square of 1/4, that gives
    way to its tangent, square - 3/4.
    """
    square = -(gap * gap).real / (4 * height**2)
    derivative = -gap / (2 * height**2)
    if square < 0.25:
        return square - 0.75, derivative
    return math.sqrt(square) - 1, derivative * (0.5 / math.sqrt(square))


@inlined
def _steepen(knee: float, residuals: Array, jacobian: Array) -> None:
    """Make each residual grow faster beyond the knee, and scale its row of the Jacobian to match.

    Least squares would otherwise trade one miss beyond the tolerance for gains on those within it.
    """
    for row in range(len(residuals)):
        beyond = abs(residuals[row]) - knee
        if beyond > 0:
            residuals[row] += math.copysign(beyond * (_STEEPNESS - 1), residuals[row])
            for column in range(jacobian.shape[1]):
                jacobian[row, column] *= _STEEPNESS
