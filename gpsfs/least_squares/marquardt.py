"""Levenberg-Marquardt within bounds, for many fits at once.

With residuals r and their Jacobian J at the best point so far, the next point to try is one step

    (J'J + damping * D) step = -J'r

away, where D is diagonal. A step that lowers the cost r'r is kept, and lowers the damping. One that
does not is dropped, and raises it.

A fit is told the residuals at the constants that it asked for, and asks for the next ones. The
problem's kernel and this one therefore never call each other, and both stay cacheable.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.fitting import Trial, Unknowns
from gpsfs.jit.lanes import WIDTH, aligned_zeros, broadcast, load, store
from gpsfs.jit.policy import Array, inlined, kernel

_NEXT_STAGE_COST = 1e-9  # below this, a fit goes on to its next set of residuals
_EXACT_COST = 1e-27  # below this, only rounding errors are left
_LEAST_PROGRESS = 0.03  # the share by which the cost must fall within a fit's patience
_FIRST_DAMPING = 1e-3
_LEAST_DAMPING = 1e-15
_DAMPING_RISE = 4
_DAMPING_FALL = 5
_LEAST_UNSCALED_PIVOT = 1e-300  # only keeps its inverse finite

_STATE = np.dtype(
    [
        ("cost", "f8"),  # at the best point
        ("damping", "f8"),
        ("milestone", "f8"),  # the cost at the last real progress
        ("rounds_left", "i8"),
        ("idle_rounds", "i8"),  # since that progress
        ("is_feasible", "i8"),  # whether any point has had a finite cost
    ]
)


class StepRules(NamedTuple):
    """Copies of the problem's `Fitting.stages` and so on, in a form that kernels can read."""

    stages: int
    longest_step: float
    is_unscaled: bool
    patience: int


class Fits(NamedTuple):
    """Each fit's best point so far, with the normal equations there."""

    states: Array  # [fit]
    points: Array  # [fit, unknown]
    gradients: Array  # [fit, unknown]: J'r
    normals: Array  # [fit, unknown, unknown]: the upper triangle of J'J
    matrix: Array  # [unknown, unknown]: working memory for one fit's damped equations
    step: Array  # [unknown]: working memory for their solution

    @classmethod
    def empty(cls, fits: int, width: int) -> "Fits":
        """Room for so many fits, each of up to `width` unknowns, a multiple of `WIDTH`."""
        return cls(
            states=np.zeros(fits, _STATE),
            points=aligned_zeros(fits, width),
            gradients=aligned_zeros(fits, width),
            normals=aligned_zeros(fits, width, width),
            matrix=aligned_zeros(width, width),
            step=aligned_zeros(width),
        )

    def restart(self, which: Array, rounds: Array | int) -> None:
        """Have some fits take their next point as their best, with so many rounds to go."""
        self.states["cost"][which] = np.inf
        self.states["milestone"][which] = np.inf
        self.states["damping"][which] = _FIRST_DAMPING
        self.states["rounds_left"][which] = rounds


@kernel
def advance(fits: Fits, trial: Trial, unknowns: Unknowns, rules: StepRules) -> int:
    """Take in a round of residuals, and set the constants that the next round is to evaluate.

    The fits that go on are moved to the front of `trial.active`, and their number is returned. The
    others' constants are left at their best point.
    """
    going_on = 0
    for fit in trial.active:
        first = trial.population.spans[fit, 0].first_constant
        end = first
        for span in trial.population.spans[fit]:
            end += span.constants
        constants = trial.population.genes.constants[first:end]
        bounds = (unknowns.lower[first:end], unknowns.upper[first:end])

        _take_in_residuals(fits, trial, fit, constants)
        if _prepare_next_round(fits, trial, fit, bounds, rules, constants):
            trial.active[going_on] = fit
            going_on += 1
        elif fits.states[fit].is_feasible:
            for index in range(len(constants)):
                constants[index] = fits.points[fit, index]
    return going_on


@inlined
def _take_in_residuals(fits: Fits, trial: Trial, fit: int, constants: Array) -> None:
    """Count a round, and keep `constants` as the fit's best point if their cost is lower."""
    state = fits.states[fit]
    state.rounds_left -= 1
    cost = 0.0
    for residual in trial.residuals[fit]:
        cost += residual * residual
    if not cost < state.cost:  # also if it is NaN
        state.damping *= _DAMPING_RISE
        return

    state.cost = cost
    state.damping = max(state.damping / _DAMPING_FALL, _LEAST_DAMPING)
    state.is_feasible = True
    for index in range(len(constants)):
        fits.points[fit, index] = constants[index]
    _form_normal_equations(fits, fit, trial.residuals[fit], trial.jacobian[fit], len(constants))


@inlined
def _form_normal_equations(
    fits: Fits, fit: int, residuals: Array, jacobian: Array, unknown_count: int
) -> None:
    """Fill a fit's J'r and the upper triangle of its J'J, `WIDTH` columns at a time."""
    for start in range(0, unknown_count, WIDTH):
        gradient = broadcast(0.0)
        for row in range(len(residuals)):
            gradient = gradient + load(jacobian[row], start) * residuals[row]
        store(fits.gradients[fit], start, gradient)

        for unknown in range(min(start + WIDTH, unknown_count)):
            products = broadcast(0.0)
            for row in range(len(residuals)):
                products = products + load(jacobian[row], start) * jacobian[row, unknown]
            store(fits.normals[fit, unknown], start, products)


@inlined
def _prepare_next_round(
    fits: Fits,
    trial: Trial,
    fit: int,
    bounds: tuple[Array, Array],
    rules: StepRules,
    constants: Array,
) -> bool:
    """Move a fit to its next set of residuals, or to its next point. False if it has ended."""
    state = fits.states[fit]
    if state.rounds_left <= 0 or state.cost == np.inf:
        return False
    if state.cost < _NEXT_STAGE_COST and trial.stages[fit] + 1 < rules.stages:
        trial.stages[fit] += 1
        state.cost = np.inf
        state.milestone = np.inf
        return True
    if state.cost <= _EXACT_COST:
        return False
    _note_progress(state)
    if state.idle_rounds >= rules.patience:
        return False
    _solve_for_step(fits, fit, bounds, rules.is_unscaled, len(constants))
    return _take_step(fits.points[fit], fits.step, bounds, rules.longest_step, constants)


@inlined
def _note_progress(state: Any) -> None:
    """Count one more idle round, unless the cost has fallen enough since the milestone."""
    if state.cost < state.milestone * (1 - _LEAST_PROGRESS):
        state.milestone = state.cost
        state.idle_rounds = 0
    else:
        state.idle_rounds += 1


@inlined
def _solve_for_step(
    fits: Fits, fit: int, bounds: tuple[Array, Array], is_unscaled: bool, unknown_count: int
) -> None:
    """Fill `fits.step` with the solution of a fit's damped normal equations.

    D is the diagonal of J'J if the unknowns differ in scale, and else its largest entry.
    """
    lower, upper = bounds
    normal = fits.normals[fit]
    gradient = fits.gradients[fit]
    largest_diagonal = 0.0
    for index in range(unknown_count):
        largest_diagonal = max(largest_diagonal, normal[index, index])

    for index in range(unknown_count):
        for start in range(_block_start(index), unknown_count, WIDTH):
            store(fits.matrix[index], start, load(normal[index], start))
        downhill_bound = lower[index] if gradient[index] > 0 else upper[index]
        if fits.points[fit, index] == downhill_bound:
            fits.matrix[index, index] += np.inf  # which holds the unknown at its bound
        else:
            weight = normal[index, index] if is_unscaled else largest_diagonal
            fits.matrix[index, index] += fits.states[fit].damping * weight
        fits.step[index] = -gradient[index]

    least_pivot = _LEAST_UNSCALED_PIVOT if is_unscaled else _LEAST_DAMPING * largest_diagonal
    _solve(fits.matrix, fits.step, unknown_count, least_pivot)


@inlined
def _take_step(
    point: Array, step: Array, bounds: tuple[Array, Array], longest_step: float, constants: Array
) -> bool:
    """Set `constants` to point + step, cut to length and to the bounds. False if it is no move."""
    lower, upper = bounds
    length = 0.0
    for index in range(len(constants)):
        if not math.isfinite(step[index]):
            return False
        length = max(length, abs(step[index]))

    shortening = min(1.0, longest_step / length)
    has_moved = False
    for index in range(len(constants)):
        moved = point[index] + shortening * step[index]
        constants[index] = min(max(moved, lower[index]), upper[index])
        if constants[index] != point[index]:
            has_moved = True
    return has_moved


@inlined
def _solve(matrix: Array, vector: Array, size: int, least_pivot: float) -> None:
    """Turn `vector` into the x of matrix x = vector, by Gaussian elimination.

    The matrix is positive definite, and given by its upper triangle. It is used up: its diagonal
    is left holding the inverses of the pivots.
    """
    for pivot in range(size):
        inverse = 1 / max(matrix[pivot, pivot], least_pivot)
        matrix[pivot, pivot] = inverse
        for row in range(pivot + 1, size):
            ratio = matrix[pivot, row] * inverse
            vector[row] -= ratio * vector[pivot]
            for start in range(_block_start(row), size, WIDTH):
                reduced = load(matrix[row], start) - load(matrix[pivot], start) * ratio
                store(matrix[row], start, reduced)

    for row in range(size - 1, -1, -1):
        rest = vector[row]
        for column in range(row + 1, size):
            rest -= matrix[row, column] * vector[column]
        vector[row] = rest * matrix[row, row]


@inlined
def _block_start(column: int) -> int:
    """The first column of the block of lanes that holds this one."""
    return column - column % WIDTH
