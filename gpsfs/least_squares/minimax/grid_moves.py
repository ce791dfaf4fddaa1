"""Choosing moves among allowed values, on the linear model of the residuals at a fit's best point.

Moving constant i by a, and constant j by b, gives about the residuals

    r + a slopes[i] + b slopes[j]

The problem sets the levels anew at each point, so the slopes include how they follow. With the
multipliers m of the rows that decide the cost, a level with the slopes l is taken to move by the
least-squares amount, -sum(m l slopes[i]) / sum(m l l), for each unit of constant i.
"""

import numpy as np

from gpsfs.gp.fitting import Unknowns
from gpsfs.jit.policy import Array, helper, inlined, kernel
from gpsfs.least_squares.minimax.cost import cost_of, peaks_of
from gpsfs.least_squares.minimax.fits import MinimaxFits
from gpsfs.least_squares.minimax.subproblem import Model
from gpsfs.least_squares.rounding import NO_MOVE, list_moves, make_moves


@helper
def keep_linear_model(fits: MinimaxFits, fit: int, model: Model) -> None:
    """Keep the residuals, slopes and sensitivities of a new best point, whose step is planned."""
    fits.states[fit].tried_cost = -np.inf
    members = fits.members[fit, : fits.states[fit].members]
    slopes = fits.slopes[fit]
    for row, residual in enumerate(model.residuals):
        fits.residuals[fit, row] = residual
        for unknown in range(model.size):
            slopes[unknown, row] = model.jacobian[row, unknown] if residual > -np.inf else 0.0

    for level in range(model.size - 1, len(model.point) - 1, -1):
        squares = _weighted_product(members, slopes[level], slopes[level])
        if squares == 0:
            continue
        for unknown in range(level):
            following = -_weighted_product(members, slopes[level], slopes[unknown]) / squares
            for row in range(len(model.residuals)):
                slopes[unknown, row] += following * slopes[level, row]

    for constant in range(len(model.point)):
        own = slopes[constant]
        fits.sensitivities[fit, constant] = _weighted_product(members, own, own)


@helper
def _weighted_product(members: Array, a: Array, b: Array) -> float:
    """The sum of m a b over the residuals of a working set."""
    total = 0.0
    for member in members:
        if member.row < len(a):
            total += member.multiplier * a[member.row] * b[member.row]
    return total


@kernel
def step_to_minimax_neighbours(
    fits: MinimaxFits,
    unknowns: Unknowns,
    counts: Array,
    grids: Array,
    active: Array,
    constraints: int,
    steps: Array,
    foreseen: Array,
) -> int:
    """Make each active fit's most promising move that has not been tried from its best point.

    This is otherwise as `step_to_neighbours`. `foreseen` is working memory for the residuals.
    """
    moved = 0
    for fit in active:
        own_steps = steps[: 2 * counts[fit]]
        list_moves(unknowns, grids, fit, own_steps)
        moves = _next_best_moves(fits, fit, constraints, own_steps, foreseen)
        if moves[0] != NO_MOVE:
            first = unknowns.population.spans[fit, 0].first_constant
            make_moves(unknowns, fit, unknowns.population.genes.constants[first:], own_steps, moves)
            active[moved] = fit
            moved += 1
    return moved


@inlined
def _next_best_moves(
    fits: MinimaxFits, fit: int, constraints: int, steps: Array, foreseen: Array
) -> tuple[int, int]:
    """The two moves of the least foreseen cost above the one last tried, which it then becomes."""
    state = fits.states[fit]
    residuals = fits.residuals[fit]
    best = (NO_MOVE, NO_MOVE)
    least_cost = np.inf
    for first_move in range(len(steps)):
        for second_move in range(first_move, len(steps)):
            is_alone = second_move == first_move
            is_opposite = not is_alone and second_move // 2 == first_move // 2
            if is_opposite or steps[first_move] == 0 or steps[second_move] == 0:
                continue
            a = steps[first_move]
            b = 0.0 if is_alone else steps[second_move]
            first_slopes = fits.slopes[fit, first_move // 2]
            second_slopes = fits.slopes[fit, second_move // 2]
            for row in range(len(residuals)):
                foreseen[row] = residuals[row] + a * first_slopes[row] + b * second_slopes[row]

            cost = cost_of(peaks_of(foreseen, constraints))
            if state.tried_cost < cost < least_cost:
                least_cost = cost
                best = (first_move, second_move)
    state.tried_cost = least_cost
    return best
