"""How far a graph's eigenvalues are from the targets: by the paper's error, or the relative one."""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.aberth import Roots, block
from gpsfs.circuits.bondgraph.eigenvalues import Solver, solve
from gpsfs.circuits.bondgraph.fraction import digest, reduce
from gpsfs.circuits.misses import Goal, match, relative_error
from gpsfs.circuits.pairing import FREE, Pairing, pair
from gpsfs.jit.lanes import WIDTH, Complex, least, norm, root, spread, store, where
from gpsfs.jit.policy import Array, helper, inlined, kernel

ORDER_FACTOR = 3  # no eigenvalues are computed above this many for each target
_VERDICT = np.dtype([("digest", "i8"), ("error", "f8"), ("hits", "i8")])


class Judge(NamedTuple):
    targets: Roots
    wanted: int
    penalty: float  # in the paper's error: for a value left over, and the cap on a distance
    goal: Goal
    is_relative: bool
    solver: Solver
    pairing: Pairing
    partners: Array  # [target]
    memory: Array  # recent verdicts, since many trees grow into one fraction

    @classmethod
    def of(cls, goal: Goal, is_relative: bool, graph_size: int, remembers: int = 1) -> "Judge":
        """`remembers` is a power of two."""
        targets = goal.real["wanted"] + 1j * goal.imaginary["wanted"]
        most = ORDER_FACTOR * len(targets)
        return cls(
            Roots.of(targets),
            len(targets),
            penalty(tuple(targets.tolist())),
            goal,
            is_relative,
            Solver.empty(graph_size, most),
            Pairing.empty(len(targets), most),
            np.empty(len(targets), np.int64),
            np.zeros(remembers, _VERDICT),
        )


def penalty(targets: tuple[complex, ...]) -> float:
    return 2 * max(map(abs, targets))


@inlined
def error_and_hits(network: Array, judge: Judge) -> tuple[float, int]:
    shape, wanted = reduce(network, judge.solver.fraction), judge.wanted
    if shape.order > ORDER_FACTOR * wanted:
        if judge.is_relative:
            return judge.goal.tolerance + shape.order, 0
        return judge.penalty * shape.order / wanted, 0
    key = digest(judge.solver.fraction.terms, shape)
    verdict = judge.memory[key & (len(judge.memory) - 1)]
    if verdict.digest != key:
        verdict.digest, verdict.error, verdict.hits = key, np.nan, 0
        if solve(shape, judge.solver):
            verdict.error, verdict.hits = _compare(judge, shape.order)
    return verdict.error, verdict.hits


@inlined
def _compare(judge: Judge, order: int) -> tuple[float, int]:
    if judge.is_relative:
        return _relative_error(judge, order)
    error, closest = _papers_error(judge, order)
    if closest > judge.goal.radius:  # as nearly always, which saves a second pairing
        return error, 0
    return error, _relative_error(judge, order)[1]


@helper
def _relative_error(judge: Judge, order: int) -> tuple[float, int]:
    match(judge.goal, judge.solver.roots, order, judge.pairing, judge.partners)
    return relative_error(judge.goal, judge.solver.roots, order, judge.partners)


@inlined
def _papers_error(judge: Judge, order: int) -> tuple[float, float]:
    """The error, and a distance that no eigenvalue is closer than to any target."""
    wanted, costs, found = judge.wanted, judge.pairing.costs, judge.solver.roots
    few, many = (judge.targets, found) if wanted <= order else (found, judge.targets)
    rows, columns = min(wanted, order), max(wanted, order)
    closest = spread(np.inf)
    for row in range(rows):
        for start in range(0, columns, WIDTH):
            gap = block(many, start) - Complex(spread(few.real[row]), spread(few.imaginary[row]))
            distance = root(norm(gap))
            closest = where(distance < closest, distance, closest)
            store(costs[row], start, where(distance < judge.penalty, distance, judge.penalty))
    pair(judge.pairing, rows, columns)
    total = judge.penalty * (columns - rows)
    for column, row in enumerate(judge.pairing.row_of[:columns]):
        if row != FREE:
            total += costs[row, column]
    return total / wanted, least(closest)


@kernel
def score_network(network: Array, judge: Judge) -> tuple[float, int]:
    return error_and_hits(network, judge)
