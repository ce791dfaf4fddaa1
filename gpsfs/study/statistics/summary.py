"""The summary of a group of runs: how good they are, how often solved, and at what cost."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import stats

from gpsfs.runs.storage.result import Result
from gpsfs.study.groups import RunGroup
from gpsfs.study.statistics.effort import computational_effort
from gpsfs.study.statistics.quartiles import median_of, quartiles
from gpsfs.study.statistics.scores import FITNESS, detail_labels, final_values, score_named

# A row of a table, by the names of its columns. It need not have all of them.
TableRow: TypeAlias = dict[str, Any]


def summarise(group: RunGroup, score_names: Sequence[str] = ()) -> TableRow:
    """A group's row in the summary: its levels, and numbers on its finished runs if it has any.

    Among them are the medians of the problem's own details, and of those scores that results have.
    """
    results = group.results
    row: TableRow = {**group.levels, "runs": len(results)}
    if results:
        row |= _fitness_columns(results)
        row |= _success_columns(results)
        row |= _cost_columns(results)
        row |= _score_columns(results, [*detail_labels(results), *score_names])
    return row


def median_column(score_name: str) -> str:
    """The summary's column for a score."""
    return f"{score_name}_median"


def _fitness_columns(results: list[Result]) -> TableRow:
    fitness = quartiles(np.array([result.fitness for result in results]))
    return {
        "best_median": float(fitness.median),
        "best_q1": float(fitness.first),
        "best_q3": float(fitness.third),
    }


def _success_columns(results: list[Result]) -> TableRow:
    """The share of solved runs, and Wilson's 95% interval for it."""
    solved = len([result for result in results if result.solved])
    interval = stats.binomtest(solved, len(results)).proportion_ci(method="wilson")
    return {
        "success_rate": solved / len(results),
        "success_low": float(interval.low),
        "success_high": float(interval.high),
    }


def _cost_columns(results: list[Result]) -> TableRow:
    solved_in = [result.solved_generation for result in results]
    return {
        "effort": computational_effort(solved_in, population_size=results[0].individuals),
        "evaluations_median": int(np.median([result.evaluations for result in results])),
        "seconds_median": float(np.median([result.seconds for result in results])),
    }


def _score_columns(results: list[Result], names: list[str]) -> TableRow:
    values_by_run = [final_values(result) for result in results]
    row = {}
    for name in names:
        has_other_column = name in (FITNESS, "evaluations", "seconds")
        if name in values_by_run[0] and not has_other_column:
            values = np.array([each.get(name, np.nan) for each in values_by_run], float)
            ranked_values = score_named(name, results).with_invalid_last(values)
            row[median_column(name)] = median_of(list(ranked_values))
    return row
