"""Sequential quadratic programming on a minimax cost, for many fits at once.

From its base, a fit tries the step of `subproblem.py`, and shorter shares of it until one is good
enough to be the next base. That need only beat the worst of the last few bases: a good step along
a curved ridge, where several residuals are equal, often raises the cost until the next step has
levelled them again (the Maratos effect). The best point is kept apart. A step may move each
constant by a radius, which grows while steps keep their promise, and else shrinks to the last move.

Rounds go as in `marquardt.py`: a fit is told the residuals that it asked for, and asks for more.
"""

import math
from typing import Any

import numpy as np

from gpsfs.gp.fitting import Trial, Unknowns
from gpsfs.jit.policy import Array, helper, inlined, kernel
from gpsfs.least_squares.minimax.cost import cost_of, peaks_of
from gpsfs.least_squares.minimax.fits import RECENT_BASES, MinimaxFits, MinimaxRules
from gpsfs.least_squares.minimax.grid_moves import keep_linear_model
from gpsfs.least_squares.minimax.metric import (
    hold_unknown,
    reset_metric,
    update_metric,
)
from gpsfs.least_squares.minimax.subproblem import Model, Subproblem, solve_subproblem
from gpsfs.least_squares.minimax.vectors import clear

# The first metric would give a step of this length if only the greatest residual counted. It is far
# too long on purpose: the radius holds the step back, and BFGS is slow to widen a narrow metric.
_FIRST_STEP = 100.0
_LEAST_STEEPNESS = 1e-3
_GOOD_FALL = 0.25  # the share of its promise that a step has to keep for the radius to grow
_RADIUS_GROWTH = 2.0
_SUFFICIENT_FALL = 0.01  # the share of its promise that a step has to keep to be taken
_LEAST_SHORTENING = 0.1
_MOST_SHORTENING = 0.5
_CONVERGED = 1e-8  # a fit ends when its step promises less than this share of the cost
_NEGLIGIBLE_COST = 1e-2  # a cost nearer to 0 counts as this large where shares of it are taken
# The shares by which the cost must fall within a fit's patience.
_LEAST_PROGRESS = 1e-4
_LEAST_HOPELESS_PROGRESS = 0.03
_HOPELESS_PATIENCE = 2  # most fits of a search are hopeless, and would take half of its time


@kernel
def advance_minimax(
    fits: MinimaxFits,
    work: Subproblem,
    trial: Trial,
    unknowns: Unknowns,
    counts: Array,
    rules: MinimaxRules,
) -> int:
    """Take in a round of residuals, and set the constants that the next round is to evaluate.

    The fits that go on are moved to the front of `trial.active`, and their number is returned. The
    others' constants are left at their best point. `counts` has each fit's number of constants.
    """
    going_on = 0
    for fit in trial.active:
        first = trial.population.spans[fit, 0].first_constant
        end = first + counts[fit]
        constants = trial.population.genes.constants[first:end]
        peaks = peaks_of(trial.residuals[fit], rules.constraints)
        model = Model(
            trial.residuals[fit],
            trial.jacobian[fit],
            peaks,
            rules.constraints,
            counts[fit] + rules.levels,
            fits.metrics[fit],
            constants,
            unknowns.lower[first:end],
            unknowns.upper[first:end],
            _radius_at(fits, fit, constants, cost_of(peaks), rules.longest_step),
        )
        _take_in_residuals(fits, work, fit, model, rules)
        if _goes_on(fits.states[fit], rules) and _take_step(fits, fit, model):
            trial.active[going_on] = fit
            going_on += 1
        elif fits.states[fit].cost < np.inf:
            _copy(model.point, fits.points[fit], counts[fit])
    return going_on


@inlined
def _radius_at(
    fits: MinimaxFits, fit: int, constants: Array, cost: float, longest_step: float
) -> float:
    """The radius for a step from the point that was just tried, should it become the base."""
    state = fits.states[fit]
    if state.base_cost == np.inf:
        return float(state.radius)
    move = 0.0
    for constant in range(len(constants)):
        move = max(move, abs(constants[constant] - fits.bases[fit, constant]))

    if state.base_cost - cost < _GOOD_FALL * state.share * state.promise:
        return move
    radius = _RADIUS_GROWTH * move
    if state.share == 1:
        radius = max(radius, state.radius)
    return min(radius, longest_step)


@inlined
def _take_in_residuals(
    fits: MinimaxFits, work: Subproblem, fit: int, model: Model, rules: MinimaxRules
) -> None:
    """Count a round, and either plan a step from its point or shorten the step that led there."""
    state = fits.states[fit]
    state.rounds_left -= 1
    cost = cost_of(model.peaks)
    is_best = cost < state.cost

    if state.base_cost == np.inf:
        if not is_best:
            return
        _start(fits, fit, model, cost)
    elif is_best or cost < _cost_to_beat(fits, fit):
        _learn_curvature(fits, fit, model)
    else:
        _shorten_step(state, cost)
        return
    _plan_step(fits, work, fit, model)

    if is_best:
        state.cost = cost
        state.violation = model.peaks.constraint if rules.constraints else model.peaks.objective
        _copy(fits.points[fit], model.point, len(model.point))
        if rules.has_grids and state.violation <= rules.hopeless:
            keep_linear_model(fits, fit, model)


@inlined
def _start(fits: MinimaxFits, fit: int, model: Model, cost: float) -> None:
    """Prepare for a first step. A fit that starts again keeps the curvature that it has learnt."""
    if fits.states[fit].bases == 0:
        reset_metric(model.metric, model.size, _FIRST_STEP / _steepness(model))
    _hold_fixed_constants(model)
    for recent in range(RECENT_BASES):
        fits.recent_costs[fit, recent] = cost


@helper
def _hold_fixed_constants(model: Model) -> None:
    """Keep the constants whose bounds are closed out of all steps."""
    for constant in range(len(model.point)):
        if model.lower[constant] == model.upper[constant]:
            hold_unknown(model.metric, model.size, constant)


@inlined
def _steepness(model: Model) -> float:
    """The length of the greatest residual's gradient."""
    highest = 0
    for row in range(len(model.residuals)):
        if model.residuals[row] > model.residuals[highest]:
            highest = row
    squares = 0.0
    for unknown in range(model.size):
        squares += model.jacobian[highest, unknown] ** 2
    return max(math.sqrt(squares), _LEAST_STEEPNESS)


@inlined
def _cost_to_beat(fits: MinimaxFits, fit: int) -> float:
    """The cost below which the point that was tried becomes the base."""
    state = fits.states[fit]
    worst = -np.inf
    for cost in fits.recent_costs[fit]:
        worst = max(worst, cost)
    return float(worst - _SUFFICIENT_FALL * state.share * state.promise)


@inlined
def _shorten_step(state: Any, cost: float) -> None:
    """Go to the lowest point of the parabola that has the promised slope and meets this cost."""
    promised = state.share * state.promise
    shortening = promised / (2 * (cost - state.base_cost + promised))
    state.share *= min(max(shortening, _LEAST_SHORTENING), _MOST_SHORTENING)


@inlined
def _learn_curvature(fits: MinimaxFits, fit: int, model: Model) -> None:
    """Update the metric by the move from the base to the model's point."""
    share = fits.states[fit].share
    move = fits.vectors[0]
    change = fits.vectors[1]
    foreseen = fits.vectors[2]
    clear(move)
    if not _lagrangian_gradient(change, fits, fit, model):
        return
    for unknown in range(model.size):
        move[unknown] = share * fits.steps[fit, unknown]
        change[unknown] -= fits.gradients[fit, unknown]
        foreseen[unknown] = -share * fits.forces[fit, unknown]
    update_metric(model.metric, model.size, move, change, foreseen, fits.vectors[3])


@helper
def _lagrangian_gradient(gradient: Array, fits: MinimaxFits, fit: int, model: Model) -> bool:
    """Sum the working set's residuals' gradients by their multipliers. False if one has gone."""
    clear(gradient)
    for member in fits.members[fit, : fits.states[fit].members]:
        if member.row >= len(model.residuals):
            continue
        if model.residuals[member.row] == -np.inf:
            return False
        for unknown in range(model.size):
            gradient[unknown] += member.multiplier * model.jacobian[member.row, unknown]
    return True


@inlined
def _plan_step(fits: MinimaxFits, work: Subproblem, fit: int, model: Model) -> None:
    """Make the model's point the base, and find the step from there."""
    state = fits.states[fit]
    state.base_cost = cost_of(model.peaks)
    fits.recent_costs[fit, state.bases % RECENT_BASES] = state.base_cost
    state.bases += 1
    _copy(fits.bases[fit], model.point, len(model.point))

    state.radius = model.radius
    state.share = 1.0
    _solve(state, work, model, fits.members[fit])
    # An exact solution never promises a rise, so the metric has become too ill-conditioned.
    if not state.promise > -_CONVERGED * _size_of(state.base_cost):
        reset_metric(model.metric, model.size, _FIRST_STEP / _steepness(model))
        _hold_fixed_constants(model)
        state.members = 0
        _solve(state, work, model, fits.members[fit])

    _copy(fits.steps[fit], work.step, model.size)
    _copy(fits.forces[fit], work.gradient, model.size)
    _lagrangian_gradient(fits.gradients[fit], fits, fit, model)


@inlined
def _solve(state: Any, work: Subproblem, model: Model, members: Array) -> None:
    """Solve for the step, and note what it promises."""
    state.members = solve_subproblem(work, model, members, state.members)
    state.promise = state.base_cost - cost_of(peaks_of(work.foreseen, model.constraints))


@inlined
def _size_of(cost: float) -> float:
    """What the tolerances are shares of."""
    return max(abs(cost), _NEGLIGIBLE_COST)


@inlined
def _goes_on(state: Any, rules: MinimaxRules) -> bool:
    """Note a fit's progress. False if it is out of rounds, has converged, or only crawls."""
    if state.rounds_left <= 0 or state.base_cost == np.inf:
        return False
    cost_size = _size_of(state.cost)
    is_hopeless = state.violation > rules.hopeless
    least_progress = _LEAST_HOPELESS_PROGRESS if is_hopeless else _LEAST_PROGRESS
    patience = _HOPELESS_PATIENCE if is_hopeless else rules.patience
    if state.cost < state.milestone - least_progress * cost_size:
        state.milestone = state.cost
        state.idle_rounds = 0
    else:
        state.idle_rounds += 1
    is_promising = state.share * state.promise > _CONVERGED * cost_size
    return bool(is_promising and state.idle_rounds < patience)


@inlined
def _take_step(fits: MinimaxFits, fit: int, model: Model) -> bool:
    """Set the constants to the base plus the share of the step. False if that is no move."""
    state = fits.states[fit]
    has_moved = False
    for constant in range(len(model.point)):
        base = fits.bases[fit, constant]
        moved = base + state.share * fits.steps[fit, constant]
        lowest = max(model.lower[constant], base - state.radius)
        highest = min(model.upper[constant], base + state.radius)
        model.point[constant] = min(max(moved, lowest), highest)
        if model.point[constant] != base:
            has_moved = True
    return has_moved


@inlined
def _copy(target: Array, source: Array, count: int) -> None:
    """Copy the first `count` entries."""
    for index in range(count):
        target[index] = source[index]
