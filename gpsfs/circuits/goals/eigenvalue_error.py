"""How far a graph's eigenvalues are from the targets: by the paper's error, or the relative one.

The paper is that of Hu et al. on SFS; see docs/paper.md. For its error, eigenvalues are paired with
targets so that their summed distance is least:

    error = (sum(min(distance, penalty)) + penalty * |order - targets|) / targets

The order is the number of eigenvalues, and the penalty is twice the largest target's magnitude.
`misses.py` has the relative error, and says what a hit is under both.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.aberth import Roots, load_roots
from gpsfs.circuits.analysis.eigenvalues import EigenvalueSolver, find_eigenvalues
from gpsfs.circuits.analysis.fraction import fraction_digest, reduce_to_fraction
from gpsfs.circuits.goals.misses import EigenvalueGoal, match_targets, relative_error
from gpsfs.circuits.goals.pairing import FREE, Pairing, pair
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    broadcast,
    min_of_lanes,
    square_root,
    squared_magnitude,
    store,
    where,
)
from gpsfs.jit.policy import Array, helper, inlined, kernel

_MOST_ORDER_PER_TARGET = 3  # a graph with more eigenvalues is scored by their number alone
_CACHED_SCORE = np.dtype([("digest", "i8"), ("error", "f8"), ("hits", "i8")])


class EigenvalueScorer(NamedTuple):
    """The goal, and the working memory in which one thread scores graphs against it."""

    goal: EigenvalueGoal
    targets: Roots
    target_count: int
    penalty: float
    is_relative: bool  # which of the two errors it gives
    solver: EigenvalueSolver
    pairing: Pairing
    partners: Array  # [target]: the index of its root, or FREE
    cache: Array  # recent scores by the fraction's digest, since many trees grow into one fraction

    @classmethod
    def of(
        cls, goal: EigenvalueGoal, is_relative: bool, graph_size: int, cache_size: int = 1
    ) -> "EigenvalueScorer":
        """A scorer for graphs of up to so many nodes. `cache_size` must be a power of two."""
        targets = goal.real["wanted"] + 1j * goal.imaginary["wanted"]
        max_order = _MOST_ORDER_PER_TARGET * len(targets)
        return cls(
            goal=goal,
            targets=Roots.of(targets),
            target_count=len(targets),
            penalty=penalty(tuple(targets.tolist())),
            is_relative=is_relative,
            solver=EigenvalueSolver.empty(graph_size, max_order),
            pairing=Pairing.empty(len(targets), max_order),
            partners=np.empty(len(targets), np.int64),
            cache=np.zeros(cache_size, _CACHED_SCORE),
        )


def penalty(targets: tuple[complex, ...]) -> float:
    """In the paper's error, the cost of a missing or extra eigenvalue, and the most for any."""
    return 2 * max(abs(target) for target in targets)


@kernel
def score_network(network: Array, scorer: EigenvalueScorer) -> tuple[float, int]:
    """A graph's error and hits, for callers in Python."""
    return error_and_hits(network, scorer)


@inlined
def error_and_hits(network: Array, scorer: EigenvalueScorer) -> tuple[float, int]:
    """A graph's error, and how many targets it meets. The error is NaN if the solver fails."""
    fraction = scorer.solver.fraction
    shape = reduce_to_fraction(network, fraction)
    if shape.order > _MOST_ORDER_PER_TARGET * scorer.target_count:
        if scorer.is_relative:
            return scorer.goal.tolerance + shape.order, 0
        return scorer.penalty * shape.order / scorer.target_count, 0

    digest = fraction_digest(fraction.terms, shape)
    cached = scorer.cache[digest & (len(scorer.cache) - 1)]  # the digest modulo a power of two
    if cached.digest != digest:
        cached.digest = digest
        if find_eigenvalues(shape, scorer.solver):
            cached.error, cached.hits = _score_roots(scorer, shape.order)
        else:
            cached.error = np.nan
            cached.hits = 0
    return cached.error, cached.hits


@inlined
def _score_roots(scorer: EigenvalueScorer, order: int) -> tuple[float, int]:
    """The error and the hits of the `order` roots that the solver holds."""
    if scorer.is_relative:
        return _relative_error_and_hits(scorer, order)

    error, closest = _papers_error(scorer, order)
    if closest > scorer.goal.radius:  # no hit, as nearly always, so no second pairing is needed
        return error, 0
    _, hits = _relative_error_and_hits(scorer, order)
    return error, hits


@helper
def _relative_error_and_hits(scorer: EigenvalueScorer, order: int) -> tuple[float, int]:
    """Match the solver's roots with the targets, and return their relative error and hits."""
    roots = scorer.solver.roots
    match_targets(scorer.goal, roots, order, scorer.pairing, scorer.partners)
    return relative_error(scorer.goal, roots, order, scorer.partners)


@inlined
def _papers_error(scorer: EigenvalueScorer, order: int) -> tuple[float, float]:
    """The error of the solver's roots, and a lower bound on any root's distance from a target."""
    if scorer.target_count <= order:  # a pairing has no more rows than columns
        row_values = scorer.targets
        column_values = scorer.solver.roots
    else:
        row_values = scorer.solver.roots
        column_values = scorer.targets
    rows = min(scorer.target_count, order)
    columns = max(scorer.target_count, order)

    costs = scorer.pairing.costs
    closest = broadcast(np.inf)
    for row in range(rows):
        for start in range(0, columns, WIDTH):
            row_value = ComplexLanes(
                broadcast(row_values.real[row]), broadcast(row_values.imaginary[row])
            )
            distance = square_root(squared_magnitude(load_roots(column_values, start) - row_value))
            closest = where(distance < closest, distance, closest)
            store(costs[row], start, where(distance < scorer.penalty, distance, scorer.penalty))
    pair(scorer.pairing, rows, columns)

    total = scorer.penalty * (columns - rows)
    for column, row in enumerate(scorer.pairing.row_of[:columns]):
        if row != FREE:
            total += costs[row, column]
    return total / scorer.target_count, min_of_lanes(closest)
