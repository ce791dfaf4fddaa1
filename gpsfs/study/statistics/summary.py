"""The summary of a group of runs: how good they are, how often solved, and at what cost."""

import math
from typing import Any, TypeAlias

import numpy as np
from scipy import stats

from gpsfs.problems import summary_details
from gpsfs.runs.storage.result import Result
from gpsfs.study.groups import RunGroup
from gpsfs.study.statistics.effort import computational_effort
from gpsfs.study.statistics.quartiles import median_of, quartiles

# A row of a table, by the names of its columns. It need not have all of them.
TableRow: TypeAlias = dict[str, Any]


def summarise(group: RunGroup) -> TableRow:
    """A group's row in the summary: its levels, and numbers on its finished runs if it has any."""
    results = group.results
    row: TableRow = {**group.levels, "runs": len(results)}
    if results:
        row |= _fitness_columns(results)
        row |= _success_columns(results)
        row |= _cost_columns(results)
        row |= _detail_columns(results)
    return row


def detail_headings(groups: list[RunGroup]) -> dict[str, str]:
    """The summary's columns for the problems' own numbers, each with its heading."""
    problems = {result.problem for group in groups for result in group.results}
    headings = {}
    for problem in sorted(problems):
        for name, heading in summary_details(problem).items():
            headings[_detail_column(name)] = heading
    return headings


def _fitness_columns(results: list[Result]) -> TableRow:
    fitness = quartiles(np.array([result.best.standardized for result in results]))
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


def _detail_columns(results: list[Result]) -> TableRow:
    """The medians of the problem's own numbers. A group's runs all have the same problem."""
    row = {}
    for name in summary_details(results[0].problem):
        if name in results[0].details:
            row[_detail_column(name)] = median_of([_detail(result, name) for result in results])
    return row


def _detail_column(name: str) -> str:
    return f"{name}_median"


def _detail(result: Result, name: str) -> float:
    value = result.details.get(name)
    if value is None:  # which is how JSON holds a number that is not finite
        return math.inf
    return float(value)
