"""The step d that lowers the linear model of a minimax cost most, for its length in a metric H.

Each *row* says that a linear function of d stays below the rise of its group's peak:

    offset + normal'd  <=  rise[group]

The groups are the objective's residuals; the constraints' residuals, with a *floor* row that keeps
their excess from falling below 0; and the bounds, whose rise is 0, and which also keep each
constant's move within a radius. The step minimises

    d' inverse(H) d / 2  +  the sum over the groups of  (weight rise + rise^2 / (2 give))

The weights are 1 and the penalty. The squares are slight, and vanish as a fit converges, but they
make the dual a plain problem in multipliers m >= 0. With it,

    d = -H (the sum of m normal)        rise = give (the sum of the group's m  -  weight)

and the rows with m > 0, the *working set*, are met exactly: K m = offset + give weight, where
K[i, j] is normal[i]' H normal[j], plus the give if both rows are of one group. Lawson and Hanson's
method finds that set. It adds the most violated row, and drops those whose multipliers reach 0.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import aligned_zeros
from gpsfs.jit.policy import Array, helper, inlined
from gpsfs.least_squares.minimax.cost import MARGIN, PENALTY, Peaks, excess_of
from gpsfs.least_squares.minimax.vectors import clear, combine, dot

_OBJECTIVE = 0
_CONSTRAINT = 1
_BOUND = 2
_GROUPS = 3
_NONE = -1

_GIVE = 100.0  # the objective's, as a multiple of the size of the cost
_RIDGE = 1e-14  # the share added to K's diagonal, so that dependent rows can be solved for
_TOLERANCE = 1e-10  # a violation below this share of the size of the cost is none
_SLACK = 0.02  # nor is one below this share of the fall in cost that the step promises
_ADDITIONS_PER_UNKNOWN = 6  # ends the cycles that rounding errors can cause

# A row in the working set. The rows are numbered: the residuals, the floor, and then each
# constant's lower and upper bound.
MEMBER = np.dtype([("row", "i8"), ("multiplier", "f8")])


class Model(NamedTuple):
    """A fit's residuals and their slopes at one point, with all else that decides its step."""

    residuals: Array
    jacobian: Array  # [residual, unknown]
    peaks: Peaks
    constraints: int  # the last so many residuals
    size: int  # the number of unknowns: the constants, and then the levels
    metric: Array  # [unknown, unknown]
    point: Array  # [constant]
    lower: Array  # [constant]
    upper: Array  # [constant]
    radius: float


class Subproblem(NamedTuple):
    """Working memory, and the solution."""

    step: Array  # [unknown]: d
    gradient: Array  # [unknown]: the sum of m normal
    foreseen: Array  # [residual]: the linear model's residuals after the step
    rises: Array  # [group]
    weights: Array  # [group]
    gives: Array  # [group]
    groups: Array  # [member]
    targets: Array  # [member]: offset + give weight
    normals: Array  # [member, unknown]
    image: Array  # [unknown]: H normal
    products: Array  # [member, member]: the lower triangle of K
    factor: Array  # [member, member]: the unit lower triangle L of K = L D L'
    inverse_pivots: Array  # [member]: 1 / D
    solution: Array  # [member]: the m that solve the working set's equations, whatever their signs

    @classmethod
    def empty(cls, residuals: int, width: int) -> "Subproblem":
        """Room for so many residuals, and up to `width` unknowns."""
        members = most_members(width)
        return cls(
            step=aligned_zeros(width),
            gradient=aligned_zeros(width),
            foreseen=np.zeros(residuals),
            rises=np.zeros(_GROUPS),
            weights=np.array([1.0, PENALTY, 0.0]),
            gives=np.zeros(_GROUPS),
            groups=np.zeros(members, np.int64),
            targets=np.zeros(members),
            normals=aligned_zeros(members, width),
            image=aligned_zeros(width),
            products=np.zeros((members, members)),
            factor=np.zeros((members, members)),
            inverse_pivots=np.zeros(members),
            solution=np.zeros(members),
        )


def most_members(unknowns: int) -> int:
    """A row for each unknown and each of the two rises, and one that is about to replace one."""
    return unknowns + 3


@helper
def solve_subproblem(work: Subproblem, model: Model, members: Array, last_count: int) -> int:
    """Solve from the last working set, the first `last_count` members. Returns the new count."""
    cost_size = 1 + abs(model.peaks.objective) + PENALTY * excess_of(model.peaks)
    work.gives[_OBJECTIVE] = _GIVE * cost_size
    work.gives[_CONSTRAINT] = _GIVE * cost_size / PENALTY**2

    count = 0
    for last in range(last_count):
        if _exists(model, members[last].row):
            _add(work, model, members, count, members[last].row, members[last].multiplier)
            count += 1

    additions_left = _ADDITIONS_PER_UNKNOWN * (model.size + 2)
    while True:
        count = _settle_multipliers(work, members, count)
        _form_step(work, model, members, count)
        row = _most_violated(work, model, _TOLERANCE * cost_size)
        is_stuck = additions_left == 0 or count == len(members) or _has(members, count, row)
        if row == _NONE or is_stuck:
            return count
        _add(work, model, members, count, row, 0.0)
        count += 1
        additions_left -= 1


@inlined
def _exists(model: Model, row: int) -> bool:
    """Whether a row of an earlier round still counts."""
    floor = len(model.residuals)
    if row < floor:
        return bool(model.residuals[row] > -np.inf)
    if row == floor:
        return True
    constant = (row - floor - 1) // 2
    return bool(model.lower[constant] < model.upper[constant])


@inlined
def _has(members: Array, count: int, row: int) -> bool:
    """Whether a row is in the working set."""
    member = 0
    while member < count and members[member].row != row:
        member += 1
    return member < count


@helper
def _add(
    work: Subproblem, model: Model, members: Array, new: int, row: int, multiplier: float
) -> None:
    """Make a row the last member of the working set, at the place `new`."""
    normal = work.normals[new]
    group, offset = _read_row(model, row, normal)
    members[new].row = row
    members[new].multiplier = multiplier
    work.groups[new] = group
    work.targets[new] = offset + work.gives[group] * work.weights[group]

    combine(work.image, normal, model.metric, model.size)
    for member in range(new + 1):
        give = work.gives[group] if work.groups[member] == group else 0.0
        work.products[new, member] = dot(work.normals[member], work.image) + give
    _factor_row(work, new)


@inlined
def _read_row(model: Model, row: int, normal: Array) -> tuple[int, float]:
    """Fill in a row's normal, and return its group and offset."""
    floor = len(model.residuals)
    clear(normal)
    if row < floor:
        for unknown in range(model.size):
            normal[unknown] = model.jacobian[row, unknown]
        if row < floor - model.constraints:
            return _OBJECTIVE, model.residuals[row] - model.peaks.objective
        return _CONSTRAINT, model.residuals[row] + MARGIN - excess_of(model.peaks)
    if row == floor:
        return _CONSTRAINT, -excess_of(model.peaks)

    constant, is_upper = divmod(row - floor - 1, 2)
    normal[constant] = 1.0 if is_upper else -1.0
    return _BOUND, -_room(model, constant, is_upper == 1)


@inlined
def _room(model: Model, constant: int, is_upward: bool) -> float:
    """How far a step may move a constant up, or down."""
    if is_upward:
        return float(min(model.radius, model.upper[constant] - model.point[constant]))
    return float(min(model.radius, model.point[constant] - model.lower[constant]))


@helper
def _factor_row(work: Subproblem, row: int) -> None:
    """Fill in a row of L and its pivot, given the rows above."""
    factor = work.factor
    scaled = work.solution  # the row of L D
    for column in range(row):
        rest = work.products[row, column]
        for earlier in range(column):
            rest -= scaled[earlier] * factor[column, earlier]
        scaled[column] = rest

    pivot = work.products[row, row]
    ridge = _RIDGE * pivot
    for column in range(row):
        factor[row, column] = scaled[column] * work.inverse_pivots[column]
        pivot -= scaled[column] * factor[row, column]
    work.inverse_pivots[row] = 1 / (max(pivot, 0.0) + ridge)


@inlined
def _settle_multipliers(work: Subproblem, members: Array, count: int) -> int:
    """Move the multipliers to the working set's solution, dropping each that reaches 0."""
    while True:
        _solve_equations(work, count)
        share = 1.0
        blocking = _NONE
        for member in range(count):
            multiplier = members[member].multiplier
            if work.solution[member] < 0:
                reach = multiplier / (multiplier - work.solution[member])
                if reach <= share:
                    share = reach
                    blocking = member

        for member in range(count):
            moved = (1 - share) * members[member].multiplier + share * work.solution[member]
            members[member].multiplier = max(moved, 0.0)
        if blocking == _NONE:
            return count
        count -= 1
        _drop(work, members, count, blocking)


@inlined
def _solve_equations(work: Subproblem, count: int) -> None:
    """Solve L D L' solution = targets."""
    solution = work.solution
    for row in range(count):
        rest = work.targets[row]
        for column in range(row):
            rest -= work.factor[row, column] * solution[column]
        solution[row] = rest

    for row in range(count - 1, -1, -1):
        rest = solution[row] * work.inverse_pivots[row]
        for later in range(count - 1, row, -1):
            rest -= work.factor[later, row] * solution[later]
        solution[row] = rest


@inlined
def _drop(work: Subproblem, members: Array, count: int, dropped: int) -> None:
    """Move the members after `dropped` up by one place, which leaves `count`."""
    for member in range(dropped, count):
        source = member + 1
        members[member].row = members[source].row
        members[member].multiplier = members[source].multiplier
        work.groups[member] = work.groups[source]
        work.targets[member] = work.targets[source]
        for unknown in range(len(work.step)):
            work.normals[member, unknown] = work.normals[source, unknown]
        for column in range(member + 1):
            source_column = column if column < dropped else column + 1
            work.products[member, column] = work.products[source, source_column]
        _factor_row(work, member)


@inlined
def _form_step(work: Subproblem, model: Model, members: Array, count: int) -> None:
    """Find the step and the rises from the multipliers."""
    for group in range(_GROUPS):
        work.rises[group] = -work.gives[group] * work.weights[group]
    for member in range(count):
        group = work.groups[member]
        work.solution[member] = members[member].multiplier
        work.rises[group] += work.gives[group] * members[member].multiplier

    combine(work.gradient, work.solution, work.normals, count)
    combine(work.step, work.gradient, model.metric, model.size)
    for unknown in range(model.size):
        work.step[unknown] = -work.step[unknown]


@inlined
def _most_violated(work: Subproblem, model: Model, tolerance: float) -> int:
    """The row to add, or `_NONE`. What adds most to the cost comes first, and then bounds."""
    floor = len(model.residuals)
    objectives = floor - model.constraints
    objective_row, objective = _highest_after_step(work, model, 0, objectives)
    constraint_row, constraint = _highest_after_step(work, model, objectives, floor)
    excess = constraint + MARGIN
    if model.constraints > 0 and excess < 0:
        constraint_row = floor
        excess = 0.0

    objective_miss = objective - model.peaks.objective - work.rises[_OBJECTIVE]
    constraint_miss = PENALTY * (excess - excess_of(model.peaks) - work.rises[_CONSTRAINT])
    fall = model.peaks.objective - objective + PENALTY * (excess_of(model.peaks) - max(excess, 0.0))
    if objective_row != _NONE:
        tolerance = max(tolerance, _SLACK * fall)
    if max(objective_miss, constraint_miss) > tolerance:
        return objective_row if objective_miss > constraint_miss else constraint_row
    return _most_violated_bound(work, model)


@helper
def _highest_after_step(work: Subproblem, model: Model, first: int, end: int) -> tuple[int, float]:
    """Foresee the residuals from `first` to `end`, and return the highest one's row and value."""
    highest_row = _NONE
    highest = -np.inf
    for row in range(first, end):
        foreseen = model.residuals[row]
        if foreseen > -np.inf:
            foreseen += dot(work.step, model.jacobian[row])
        work.foreseen[row] = foreseen
        if foreseen > highest:
            highest_row = row
            highest = foreseen
    return highest_row, highest


@inlined
def _most_violated_bound(work: Subproblem, model: Model) -> int:
    """The row of the bound that the step passes by most, or `_NONE`."""
    first_bound = len(model.residuals) + 1
    chosen = _NONE
    greatest = _TOLERANCE
    for constant in range(len(model.point)):
        is_upper = work.step[constant] > 0
        miss = abs(work.step[constant]) - _room(model, constant, is_upper)
        if miss > greatest and model.lower[constant] < model.upper[constant]:
            chosen = first_bound + 2 * constant + is_upper
            greatest = miss
    return chosen
