"""Statistics of a generation, and of the run so far. Parsimony and SFS's sharing don't enter."""

from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.cohort import Cohort
from gpsfs.gp.problem import adjusted
from gpsfs.jit.policy import Array, inlined, kernel
from gpsfs.sfs.table import Census

# What is known of a set of individuals. Checkpoints hold arrays of it.
SUMMARY = np.dtype(
    [
        ("total_adjusted", "f8"),
        ("best", "f8"),  # standardized fitness
        ("worst", "f8"),
        ("count", "i8"),
        ("invalid", "i8"),
        ("total_nodes", "i8"),
        ("total_depth", "i8"),
        ("total_hits", "i8"),
        ("best_hits", "i8"),  # the hits of the best individual, and so on
        ("best_nodes", "i8"),
        ("best_depth", "i8"),
        ("worst_hits", "i8"),
        ("worst_nodes", "i8"),
        ("worst_depth", "i8"),
        ("structures", "i8"),  # this and the next are counted only within a generation
        ("largest_structure", "i8"),  # the individuals that the commonest structure has
    ]
)


class Statistics(NamedTuple):
    """In each array, row 0 is the whole population, and the subpopulations follow from row 1."""

    now: Array  # a `SUMMARY` of this generation
    run: Array  # a `SUMMARY` of all generations so far
    evaluations: Array  # in the run so far

    @classmethod
    def empty(cls, subpops: int) -> "Statistics":
        """The statistics of a run that has not begun."""
        rows = subpops + 1
        return cls(np.zeros(rows, SUMMARY), np.zeros(rows, SUMMARY), np.zeros(rows, np.int64))

    @property
    def total_evaluations(self) -> int:
        """The evaluations of the run so far, in all subpopulations."""
        return int(self.evaluations[0])

    @property
    def least_error(self) -> float:
        """The best standardized fitness in this generation."""
        return float(self.now["best"][0])


def updated_statistics(
    before: Statistics, cohort: Cohort, census: Census, evaluations: Array
) -> Statistics:
    """The statistics after a generation that took `evaluations` in each of its subpopulations."""
    statistics = Statistics.empty(subpops=len(evaluations))
    statistics.evaluations[0] = before.total_evaluations + evaluations.sum()
    statistics.evaluations[1:] = before.evaluations[1:] + evaluations

    single = np.zeros(1, SUMMARY)
    members = np.zeros(len(census.table), np.int64)
    _summarise(cohort, census, before.run, statistics, single, members)
    return statistics


@kernel
def _summarise(
    cohort: Cohort,
    census: Census,
    run_before: Array,
    statistics: Statistics,
    single: Array,
    members: Array,
) -> None:
    """Fill the zeroed `statistics.now` and `statistics.run`.

    The last two arguments are working memory: one `SUMMARY`, and a zero for each structure.
    """
    now = statistics.now
    subpops = len(now) - 1
    subpop_size = len(cohort.labels) // subpops
    for subpop in range(1, subpops + 1):
        start = (subpop - 1) * subpop_size
        end = start + subpop_size
        for slot in range(start, end):
            _summarise_individual(cohort, slot, single[0])
            _add_summary(now[subpop], single[0])
        _count_structures(census.rows[start:end], members, now[subpop])
        _add_summary(now[0], now[subpop])
    _count_structures(census.rows, members, now[0])

    for row in range(len(now)):
        _add_summary(statistics.run[row], run_before[row])
        _add_summary(statistics.run[row], now[row])


@inlined
def _summarise_individual(cohort: Cohort, slot: int, summary: Any) -> None:
    """Fill `summary` as that of a set which holds only the individual in `slot`."""
    nodes = 0
    depth = 0
    for span in cohort.population.spans[slot]:
        nodes += span.size
        depth = max(depth, span.depth)
    fitness = cohort.scores.standardized[slot]
    hits = cohort.scores.hits[slot]

    summary.count = 1
    summary.invalid = 1 if fitness == np.inf else 0
    summary.total_adjusted = adjusted(fitness)
    summary.total_hits = hits
    summary.total_nodes = nodes
    summary.total_depth = depth

    summary.best = fitness
    summary.best_hits = hits
    summary.best_nodes = nodes
    summary.best_depth = depth

    summary.worst = fitness
    summary.worst_hits = hits
    summary.worst_nodes = nodes
    summary.worst_depth = depth


@inlined
def _add_summary(whole: Any, part: Any) -> None:
    """Make the summary `whole` cover the individuals of `part` too. The earlier wins a tie."""
    if whole.count == 0 or part.best < whole.best:
        whole.best = part.best
        whole.best_hits = part.best_hits
        whole.best_nodes = part.best_nodes
        whole.best_depth = part.best_depth
    if whole.count == 0 or part.worst > whole.worst:
        whole.worst = part.worst
        whole.worst_hits = part.worst_hits
        whole.worst_nodes = part.worst_nodes
        whole.worst_depth = part.worst_depth
    whole.count += part.count
    whole.invalid += part.invalid
    whole.total_adjusted += part.total_adjusted
    whole.total_nodes += part.total_nodes
    whole.total_depth += part.total_depth
    whole.total_hits += part.total_hits


@inlined
def _count_structures(rows: Array, members: Array, summary: Any) -> None:
    """Fill a summary's counts of structures from its individuals' `rows` of the structure table.

    `members` has a zero for each row of the table, and is left that way.
    """
    for row in rows:
        if members[row] == 0:
            summary.structures += 1
        members[row] += 1
        summary.largest_structure = max(summary.largest_structure, members[row])
    for row in rows:
        members[row] = 0
