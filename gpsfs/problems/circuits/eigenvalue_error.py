"""How far a graph's eigenvalues are from the targets."""

from typing import NamedTuple

import numpy as np

from gpsfs.bondgraph.aberth import Roots, block
from gpsfs.bondgraph.eigenvalues import Solver, solve
from gpsfs.bondgraph.fraction import digest, reduce
from gpsfs.jit.lanes import WIDTH, Complex, norm, root, spread, store, where
from gpsfs.jit.policy import Array, inlined, kernel
from gpsfs.problems.circuits.pairing import FREE, Pairing, pair

HIT_RADIUS = 0.01  # of the largest target's magnitude
ORDER_FACTOR = 3  # no eigenvalues are computed above this many for each target
_VERDICT = np.dtype([("digest", "i8"), ("error", "f8"), ("hits", "i8")])


class Judge(NamedTuple):
    targets: Roots
    wanted: int
    penalty: float  # for a value left over, and the cap on a distance
    solver: Solver
    pairing: Pairing
    memory: Array  # recent verdicts, since many trees grow into one fraction

    @classmethod
    def of(cls, targets: tuple[complex, ...], graph_size: int, remembers: int = 1) -> "Judge":
        """`remembers` is a power of two."""
        most = ORDER_FACTOR * len(targets)
        solver, pairing = Solver.empty(graph_size, most), Pairing.empty(len(targets), most)
        return cls(
            Roots.of(np.array(targets)),
            len(targets),
            2 * max(map(abs, targets)),
            solver,
            pairing,
            np.zeros(remembers, _VERDICT),
        )


@inlined
def error_and_hits(network: Array, judge: Judge) -> tuple[float, int]:
    shape, wanted = reduce(network, judge.solver.fraction), judge.wanted
    if shape.order > ORDER_FACTOR * wanted:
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
    wanted, costs, found = judge.wanted, judge.pairing.costs, judge.solver.roots
    few, many = (judge.targets, found) if wanted <= order else (found, judge.targets)
    rows, columns = min(wanted, order), max(wanted, order)
    for row in range(rows):
        for start in range(0, columns, WIDTH):
            gap = block(many, start) - Complex(spread(few.real[row]), spread(few.imaginary[row]))
            distance = root(norm(gap))
            store(costs[row], start, where(distance < judge.penalty, distance, judge.penalty))
    pair(judge.pairing, rows, columns)
    total, hits = judge.penalty * (columns - rows), 0
    for column, row in enumerate(judge.pairing.row_of[:columns]):
        if row != FREE:
            total += costs[row, column]
            hits += costs[row, column] <= HIT_RADIUS * judge.penalty / 2
    return total / wanted, hits


@kernel
def score_network(network: Array, judge: Judge) -> tuple[float, int]:
    return error_and_hits(network, judge)


def partners(targets: tuple[complex, ...], values: Array) -> list[int]:
    """For each target the index of the eigenvalue that it is paired with, or FREE."""
    judge = Judge.of(targets, 0)
    solver = judge.solver._replace(roots=Roots.of(values))
    pairing = Pairing.empty(len(targets), max(len(values), len(targets)))
    _pair_values(judge._replace(solver=solver, pairing=pairing), len(values))
    row_of = pairing.row_of.tolist()
    return (
        row_of if len(values) < len(targets) else [row_of.index(row) for row in range(len(targets))]
    )


@kernel
def _pair_values(judge: Judge, order: int) -> None:
    _compare(judge, order)
