"""The Pareto front of a whole run, in the objectives of its problem."""

from collections.abc import Sequence

import numpy as np

from gpsfs.engine.pareto.objectives import objective_values
from gpsfs.engine.pareto.sorting import crowding_distances, non_dominated
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.objectives import Objective
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array

MAX_ENTRIES = 1000


def updated_pareto_front(
    front: Cohort | None, objectives: Sequence[Objective], problem: Problem, cohort: Cohort
) -> Cohort | None:
    """The valid individuals of a front and a cohort that none dominates, the best fitness first.

    Of equals, the one that was found first stays. If the cohort adds none, this is the very `front`
    that was given, and that is None until there has been a valid individual.
    """
    earlier = [] if front is None else [front]
    earlier_count = 0 if front is None else len(front.labels)
    valid = np.flatnonzero(np.isfinite(cohort.scores.standardized))
    earlier_values = [objective_values(objectives, problem, each) for each in earlier]
    values = np.concatenate([*earlier_values, objective_values(objectives, problem, cohort)[valid]])

    rows = _least_crowded(values, non_dominated(values))
    is_new = rows >= earlier_count
    if not is_new.any():
        return front

    added = cohort.take(valid[rows[is_new] - earlier_count])
    no_case_errors = np.zeros((len(added.labels), 0))  # as in a checkpoint
    added = added._replace(scores=added.scores._replace(errors=no_case_errors))
    rows[is_new] = earlier_count + np.arange(len(added.labels))
    return Cohort.joined([*earlier, added]).take(rows)


def _least_crowded(values: Array, rows: Array) -> Array:
    """Up to `MAX_ENTRIES` of the rows, in their order."""
    if len(rows) <= MAX_ENTRIES:
        return rows
    distances = crowding_distances(values[rows], np.zeros(len(rows), np.int64))
    kept = np.argsort(-distances, kind="stable")[:MAX_ENTRIES]
    return np.asarray(rows[np.sort(kept)])
