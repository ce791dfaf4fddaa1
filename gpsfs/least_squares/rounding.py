"""Moving fitted constants to allowed values, such as those of a standard series of resistors.

The moves are chosen with no evaluation, on the normal equations of `marquardt.py`. With g = J'r and
N = J'J, moving unknown i by a, and unknown j by b, changes the cost by about

    a (2 g[i] + a N[i, i])  +  b (2 (g[j] + a N[i, j]) + b N[j, j])

Both kernels take each fit's number of unknowns in `counts`, and the allowed values in `grids`. They
move the fits that had a move to the front of `active`, and return how many those are.
"""

import numpy as np

from gpsfs.gp.fitting import CONTINUOUS, Unknowns, nearest
from gpsfs.jit.policy import Array, inlined, kernel
from gpsfs.least_squares.marquardt import Fits

NO_MOVE = -1
_NONE = -1


@kernel
def round_one_each(
    sensitivities: Array, unknowns: Unknowns, counts: Array, grids: Array, active: Array
) -> int:
    """Fix each active fit's most sensitive free constant at its nearest allowed value."""
    constants = unknowns.population.genes.constants
    moved = 0
    for fit in active:
        first = unknowns.population.spans[fit, 0].first_constant
        index = _most_sensitive(unknowns, sensitivities[fit], first, counts[fit])
        if index != _NONE:
            grid = grids[unknowns.grids[index]]
            _fix(unknowns, index, grid[nearest(grid, constants[index])])
            active[moved] = fit
            moved += 1
    return moved


@inlined
def _most_sensitive(unknowns: Unknowns, sensitivities: Array, first: int, count: int) -> int:
    """Of `count` constants from `first` on, the unrounded one that moves the residuals most."""
    chosen = _NONE
    greatest = -1.0
    for unknown in range(count):
        index = first + unknown
        has_grid = unknowns.grids[index] != CONTINUOUS
        is_free = unknowns.lower[index] < unknowns.upper[index]
        if has_grid and is_free and sensitivities[unknown] > greatest:
            chosen = index
            greatest = sensitivities[unknown]
    return chosen


@kernel
def step_to_neighbours(
    fits: Fits, unknowns: Unknowns, counts: Array, grids: Array, active: Array, steps: Array
) -> int:
    """Move the one or two constants of each active fit whose next allowed values promise most.

    `steps` is working memory, with two entries for each unknown.
    """
    moved = 0
    for fit in active:
        own_steps = steps[: 2 * counts[fit]]
        list_moves(unknowns, grids, fit, own_steps)
        moves = _best_moves(fits.gradients[fit], fits.normals[fit], own_steps)
        if moves[0] != NO_MOVE:
            make_moves(unknowns, fit, fits.points[fit], own_steps, moves)
            active[moved] = fit
            moved += 1
    return moved


@inlined
def list_moves(unknowns: Unknowns, grids: Array, fit: int, steps: Array) -> None:
    """Fill in the step of each move. Move 2 i takes unknown i down, and move 2 i + 1 up."""
    constants = unknowns.population.genes.constants
    first = unknowns.population.spans[fit, 0].first_constant
    for unknown in range(len(steps) // 2):
        index = first + unknown
        steps[2 * unknown] = _neighbour(unknowns, grids, index, -1) - constants[index]
        steps[2 * unknown + 1] = _neighbour(unknowns, grids, index, 1) - constants[index]


@inlined
def make_moves(
    unknowns: Unknowns, fit: int, point: Array, steps: Array, moves: tuple[int, int]
) -> None:
    """Fix the constants of two moves, which may be the same, at their steps from `point`."""
    first = unknowns.population.spans[fit, 0].first_constant
    one, other = moves
    # `point` may be the constants themselves, so both values are found before either is set.
    value = point[one // 2] + steps[one]
    other_value = point[other // 2] + steps[other]
    _fix(unknowns, first + one // 2, value)
    _fix(unknowns, first + other // 2, other_value)


@inlined
def _best_moves(gradient: Array, normal: Array, steps: Array) -> tuple[int, int]:
    """The two moves that lower the cost most. One alone is given twice, and none as `NO_MOVE`."""
    best = (NO_MOVE, NO_MOVE)
    least_change = 0.0
    for first_move in range(len(steps)):
        i = first_move // 2
        a = steps[first_move]
        alone = a * (2 * gradient[i] + a * normal[i, i])
        if alone < least_change:
            least_change = alone
            best = (first_move, first_move)

        for second_move in range(2 * (i + 1), len(steps)):
            j = second_move // 2
            b = steps[second_move]
            slope = 2 * (gradient[j] + a * normal[i, j])
            together = alone + b * (slope + b * normal[j, j])
            if together < least_change:
                least_change = together
                best = (first_move, second_move)
    return best


@inlined
def _neighbour(unknowns: Unknowns, grids: Array, index: int, direction: int) -> float:
    """A constant's next allowed value down (-1) or up (1), or the constant if there is none."""
    value = float(unknowns.population.genes.constants[index])
    if unknowns.grids[index] == CONTINUOUS:
        return value
    grid = grids[unknowns.grids[index]]
    place = nearest(grid, value) + direction
    if place < 0 or place >= len(grid) or grid[place] == np.inf:
        return value
    return float(grid[place])


@inlined
def _fix(unknowns: Unknowns, index: int, value: float) -> None:
    """Set a constant to a value, and close its bounds around that."""
    unknowns.population.genes.constants[index] = value
    unknowns.lower[index] = value
    unknowns.upper[index] = value
