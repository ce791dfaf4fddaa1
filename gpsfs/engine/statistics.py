"""Statistics of a generation, and of the run so far, on unshared fitness."""

from typing import Any, NamedTuple

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.gp.problem import adjusted
from gpsfs.jit.policy import Array, inlined, kernel
from gpsfs.sfs.table import Census

SUMMARY = np.dtype(
    [(name, "f8") for name in ("total_adjusted", "best", "worst")]
    + [(name, "i8") for name in ("count", "invalid", "total_nodes", "total_depth", "total_hits")]
    + [(f"{end}_{name}", "i8") for end in ("best", "worst") for name in ("hits", "nodes", "depth")]
    + [(name, "i8") for name in ("structures", "largest_structure")]
)


class Statistics(NamedTuple):
    """Row 0 is the whole population; row s is subpopulation s, counted from 1."""

    now: Array
    run: Array
    evaluations: Array  # in the run so far

    @classmethod
    def empty(cls, subpops: int) -> "Statistics":
        return cls(*(np.zeros(subpops + 1, kind) for kind in (SUMMARY, SUMMARY, np.int64)))


def gather(cohort: Cohort, census: Census, before: Statistics, evaluations: Array) -> Statistics:
    """`evaluations` are this generation's, by subpopulation."""
    statistics, counts = Statistics.empty(len(evaluations)), evaluations.tolist()
    np.add(before.evaluations, [sum(counts), *counts], out=statistics.evaluations)
    scratch, members = np.zeros(1, SUMMARY), np.zeros(len(census.table), np.int64)
    _gather(cohort, census, before.run, statistics, scratch, members)
    return statistics


@kernel
def _gather(
    cohort: Cohort,
    census: Census,
    before: Array,
    statistics: Statistics,
    scratch: Array,
    members: Array,
) -> None:
    now, whole = statistics.now, statistics.now[0]
    size = len(cohort.labels) // (len(now) - 1)
    for subpop in range(1, len(now)):
        for individual in range((subpop - 1) * size, subpop * size):
            _summarise_one(cohort, individual, scratch[0])
            _absorb(now[subpop], scratch[0])
        _count_structures(census.rows[(subpop - 1) * size : subpop * size], members, now[subpop])
        _absorb(whole, now[subpop])
    _count_structures(census.rows, members, whole)
    for row in range(len(now)):
        _absorb(statistics.run[row], before[row])
        _absorb(statistics.run[row], now[row])


@inlined
def _summarise_one(cohort: Cohort, individual: int, one: Any) -> None:
    nodes = depth = 0
    for span in cohort.population.spans[individual]:
        nodes, depth = nodes + span.size, max(depth, span.depth)
    fitness = cohort.scores.standardized[individual]
    one.count, one.invalid, one.total_adjusted = 1, fitness == np.inf, adjusted(fitness)
    one.best = one.worst = fitness
    one.total_hits = one.best_hits = one.worst_hits = cohort.scores.hits[individual]
    one.total_nodes = one.best_nodes = one.worst_nodes = nodes
    one.total_depth = one.best_depth = one.worst_depth = depth


@inlined
def _absorb(whole: Any, part: Any) -> None:
    if whole.count == 0 or part.best < whole.best:
        whole.best, whole.best_hits = part.best, part.best_hits
        whole.best_nodes, whole.best_depth = part.best_nodes, part.best_depth
    if whole.count == 0 or part.worst > whole.worst:
        whole.worst, whole.worst_hits = part.worst, part.worst_hits
        whole.worst_nodes, whole.worst_depth = part.worst_nodes, part.worst_depth
    whole.count += part.count
    whole.invalid += part.invalid
    whole.total_adjusted += part.total_adjusted
    whole.total_nodes += part.total_nodes
    whole.total_depth += part.total_depth
    whole.total_hits += part.total_hits


@inlined
def _count_structures(rows: Array, members: Array, summary: Any) -> None:
    for row in rows:
        members[row] += 1
    for row in rows:
        summary.structures += members[row] > 0
        summary.largest_structure = max(summary.largest_structure, members[row])
        members[row] = 0
