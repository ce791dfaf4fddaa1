"""Which structures get a search. The table of those that have had one spreads the effort.

Without the table, the best individual would be searched again and again. With it, an individual
waits behind all others if an earlier search *covers* it:

- its label is in the table; or
- its error is just above one in the table. It is then most likely that structure with a part that
  does nothing, whose search would end where the other's did.

Nothing covers an individual that is better than all in the table. An invalid one waits too, and so
does one that is no smaller than a solution.
"""

import numpy as np

from gpsfs.engine.stages.parsimony import relative_merit
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.objectives import improved
from gpsfs.gp.problem import Problem, Scores
from gpsfs.jit.policy import Array

# The table has a row for each search, the oldest first. Checkpoints hold it.
SEARCHED = np.dtype([("label", "i8"), ("error", "f8")])

_JUST_ABOVE = 1.05  # times an error in the table
_AS_GOOD = 0.999  # an error must be below this times another, to be better than it


def waiting_order(problem: Problem, cohort: Cohort, table: Array, size_price: float) -> Array:
    """All slots, in the order in which they deserve a search.

    Among those that are covered, and among the rest, it is that of the error plus a price for size.
    """
    errors = cohort.scores.standardized
    sizes = problem.sizes(cohort.population)
    must_wait = is_covered(table, cohort.labels, errors)
    must_wait |= _is_outdone(problem, cohort.scores, sizes)
    must_wait |= np.isinf(errors)
    return np.lexsort((relative_merit(errors) + size_price * sizes, must_wait))


def is_covered(table: Array, labels: Array, errors: Array) -> Array:
    """For individuals with these labels and errors, whether a search in the table covers each."""
    if len(table) == 0:
        return np.zeros(len(labels), bool)
    known = np.sort(table["error"])
    # So many known errors are at least as good as each individual's.
    as_good_count = improved(known, _AS_GOOD).searchsorted(errors, side="right")
    is_better_than_all = as_good_count == 0
    nearest_known = known[np.maximum(as_good_count - 1, 0)]
    is_alike = improved(errors, _JUST_ABOVE) <= nearest_known
    return np.asarray((np.isin(labels, table["label"]) | is_alike) & ~is_better_than_all)


def _is_outdone(problem: Problem, scores: Scores, sizes: Array) -> Array:
    """Whether a solution among the individuals is no larger than each."""
    errors = scores.standardized.tolist()
    hits = scores.hits.tolist()
    best = int(scores.standardized.argmin())
    if not problem.solved(errors[best], hits[best]):  # as nearly always, which spares the rest
        return np.zeros(len(sizes), bool)
    is_solved = [problem.solved(*pair) for pair in zip(errors, hits, strict=True)]
    return np.asarray(sizes >= sizes[is_solved].min())


def newest(table: Array, most: int) -> Array:
    """The last `most` rows of a table, which may be none."""
    return table[max(len(table) - most, 0) :]
