"""The rows of a limit on poles or zeros: by how much each target is missed, as in `misses.py`.

Their derivatives come from those of the polynomial P. At a point z next to a simple root r,

    dr/dx = -(z - r) d(log P(z))/dx
"""

from typing import Any

from gpsfs.circuits.analysis.aberth import Roots, load_roots
from gpsfs.circuits.checking.buffers import CheckingBuffers, Rows, find_poles, find_zeros
from gpsfs.circuits.checking.limits import ROWS_PER_TARGET, LimitTable
from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.goals.misses import EigenvalueGoal, match_targets
from gpsfs.circuits.goals.pairing import FREE
from gpsfs.circuits.nodal.elimination import solve
from gpsfs.circuits.nodal.parts import CONSTANT_SUM
from gpsfs.circuits.nodal.slopes import TIMES_POLYNOMIAL, differentiate
from gpsfs.circuits.nodal.system import in_lane
from gpsfs.jit.lanes import WIDTH, scaled
from gpsfs.jit.policy import Array, helper, inlined

_OFFSET = 1e-7  # of z from r, relative to r
_CANCELLED = 1e-6  # a zero that is relatively so near to a pole is none of the signal's
_MISS_OF_NO_ROOT = 2.0  # what each missing or extra root adds to every miss
_MOST_MISS = 1e6  # that of a target at 0 would be infinite


@helper
def fill_root_rows(buffers: CheckingBuffers, table: LimitTable, limit: Any, rows: Rows) -> bool:
    """False if the roots are not found."""
    is_of_poles = limit.measure == Measure.POLES
    if not find_poles(buffers, CONSTANT_SUM if is_of_poles else limit.denominator):
        return False
    if not is_of_poles and not find_zeros(buffers, limit.numerator):
        return False
    count = _list_candidates(buffers, is_of_poles)
    buffers.known[0].candidates = count

    first = limit.first_target
    end = first + limit.targets
    goal = EigenvalueGoal(table.real[first:end], table.imaginary[first:end], limit.tolerance, 0.0)
    candidates = buffers.roots.candidates
    partners = buffers.roots.partners[: limit.targets]
    match_targets(goal, candidates, count, buffers.roots.pairing, partners)

    wrong_roots = max(limit.targets - count, 0)
    if not limit.allows_others:  # but each op-amp brings a pole of its own
        wrong_roots += max(count - limit.targets - buffers.system.equations.counts[0].opamps, 0)
    penalty = _MISS_OF_NO_ROOT * wrong_roots
    for target, root in enumerate(partners):
        row = limit.first_row + ROWS_PER_TARGET * target
        if root == FREE:
            rows.violations[row] = penalty / limit.unit
            continue
        _fill_pair(limit, goal.real[target], candidates.real[root], penalty, row, rows)
        found = candidates.imaginary[root]
        _fill_pair(limit, goal.imaginary[target], found, penalty, row + 2, rows)

    if len(rows.slopes) > 0:
        _fill_slopes(buffers, limit, goal, partners, count, rows)
    return True


@helper
def _list_candidates(buffers: CheckingBuffers, is_of_poles: bool) -> int:
    """Fill `candidates` with the poles or the signal's zeros, those at 0 too. Returns how many."""
    known = buffers.known[0]
    candidates = buffers.roots.candidates
    poles = buffers.poles.roots
    found = poles if is_of_poles else buffers.zeros.roots
    count = 0
    for root in range(known.poles if is_of_poles else known.zeros):
        value = complex(found.real[root], found.imaginary[root])
        # Each pole cancels only one of some equal zeros.
        if is_of_poles or _count_near(value, found, root + 1) > _count_near(
            value, poles, known.poles
        ):
            candidates.real[count] = value.real
            candidates.imaginary[count] = value.imag
            count += 1

    at_origin = known.poles_at_origin
    if not is_of_poles:
        at_origin = known.zeros_at_origin - known.poles_at_origin
    for _root in range(at_origin):
        candidates.real[count] = 0.0
        candidates.imaginary[count] = 0.0
        count += 1
    return count


@inlined
def _count_near(value: complex, roots: Roots, count: int) -> int:
    near = 0
    for root in range(count):
        if abs(complex(roots.real[root], roots.imaginary[root]) - value) < _CANCELLED * abs(value):
            near += 1
    return near


@inlined
def _fill_pair(
    limit: Any, component: Any, found: float, penalty: float, row: int, rows: Rows
) -> None:
    """The two rows of a real or an imaginary part: for being too high, and for being too low."""
    miss = min(max((found - component.wanted) / component.size, -_MOST_MISS), _MOST_MISS)
    allowed = limit.tolerance + component.slack / component.size
    rows.violations[row] = (penalty + miss - allowed) / limit.unit
    rows.violations[row + 1] = (penalty - miss - allowed) / limit.unit


@helper
def _fill_slopes(
    buffers: CheckingBuffers,
    limit: Any,
    goal: EigenvalueGoal,
    partners: Array,
    count: int,
    rows: Rows,
) -> None:
    system = buffers.system
    candidates = buffers.roots.candidates
    polynomial = CONSTANT_SUM if limit.measure == Measure.POLES else limit.numerator
    for start in range(0, count, WIDTH):
        solve(system, scaled(load_roots(candidates, start), 1 + _OFFSET))
        differentiate(system, polynomial, TIMES_POLYNOMIAL)
        for target, root in enumerate(partners):
            if not start <= root < start + WIDTH:
                continue
            value = complex(candidates.real[root], candidates.imaginary[root])
            if value == 0 or goal.real[target].wanted == goal.imaginary[target].wanted == 0:
                continue  # no change of values moves a root to 0, or away from it
            slopes = rows.slopes[limit.first_row + ROWS_PER_TARGET * target :]
            for column in range(system.equations.counts[0].columns):
                by_column = in_lane(system.solution.column_slopes, column, root - start)
                slope = -_OFFSET * value * by_column / limit.unit
                slopes[0, column] = slope.real / goal.real[target].size
                slopes[1, column] = -slopes[0, column]
                slopes[2, column] = slope.imag / goal.imaginary[target].size
                slopes[3, column] = -slopes[2, column]
