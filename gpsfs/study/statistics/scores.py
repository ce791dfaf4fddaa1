"""The numbers by which runs can be compared, and the names by which users ask for them.

A score is a number of a run's result, such as its fitness or its answer's size, or else a column of
its `stats.csv`.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import Fault, quoted
from gpsfs.gp.objectives import Objective
from gpsfs.jit.policy import Array
from gpsfs.problems import find_problem, is_built_in, summary_details
from gpsfs.runs.storage.folder import STATS_FILE
from gpsfs.runs.storage.result import Result
from gpsfs.runs.storage.stats_csv import read_stats
from gpsfs.study.groups import RunCollection

FITNESS = "fitness"
HYPERVOLUME = "hypervolume"
_SIZE = "size"  # stands for the problem's own measure of size

_LABELS = {"nodes": "tree size", "depth": "tree depth", "seconds": "run time (s)"}
_HIGHER_IS_BETTER = (HYPERVOLUME, "hits")
_NOT_SCORES = ("generation", "subpop")  # among the columns of stats.csv


class Score(NamedTuple):
    """One number that runs are compared by."""

    name: str  # by which it is asked for
    label: str  # for axes, headings and sentences
    maximize: bool | None  # None if it is not known whether lower or higher is better

    def ordered(self, values: Array) -> Array:
        """The values as keys to sort by: the best come first or, if none are best, the lowest."""
        return -values if self.maximize else values

    def with_invalid_last(self, values: Array) -> Array:
        """The values, with the infinity that sorts last in place of each NaN."""
        last = -np.inf if self.maximize else np.inf
        return np.where(np.isnan(values), last, values)


def score_named(name: str, results: list[Result]) -> Score:
    """The score of this name, with what the results know of its label and its direction."""
    if name == FITNESS:
        return fitness_score([result.objectives[0] for result in results])
    if name == "best_of_run":
        return Score(name, name, score_named(FITNESS, results).maximize)
    if name in _HIGHER_IS_BETTER:
        return Score(name, name, maximize=True)
    if name in _LABELS:
        return Score(name, _LABELS[name], maximize=None)

    for result in results:
        for objective in result.objectives:
            if objective.name == name:
                return Score(name, name, objective.maximize)
    labels = detail_labels(results)
    return Score(name, labels.get(name, name), maximize=None)


def fitness_score(objectives: list[Objective]) -> Score:
    """The fitness of runs whose first objectives these are."""
    names = {objective.name for objective in objectives}
    directions = {objective.maximize for objective in objectives}
    label = names.pop() if len(names) == 1 else FITNESS
    maximize = directions.pop() if len(directions) == 1 else None
    return Score(FITNESS, label, maximize)


def detail_labels(results: list[Result]) -> dict[str, str]:
    """The details that these runs' problems want in a summary, each with its label."""
    labels: dict[str, str] = {}
    for problem in sorted({result.problem for result in results}):
        labels |= summary_details(problem)
    return labels


def final_values(result: Result) -> dict[str, float]:
    """Every number of a run's result, by name, in the problem's own terms. NaN is not finite."""
    values = {}
    for name, detail in result.details.items():
        if detail is None:  # which is how JSON holds a number that is not finite
            values[name] = math.nan
        elif isinstance(detail, int | float):
            values[name] = float(detail)
    return values | further_scores(result) | _common_values(result)


def further_scores(result: Result) -> dict[str, float]:
    """A result's `scores`. One that has the name of another number gets `score_` before it."""
    taken = {*_common_values(result), HYPERVOLUME, _SIZE, "best", "generation"}
    scores = {}
    for name, value in result.scores.items():
        free_name = f"score_{name}" if name in taken else name
        scores[free_name] = value
    return scores


def _common_values(result: Result) -> dict[str, float]:
    values = {
        FITNESS: result.fitness,
        "nodes": result.best.nodes,
        "depth": result.best.depth,
        "hits": result.best.hits,
        "generations": result.generations,
        "evaluations": result.evaluations,
        "seconds": result.seconds,
    }
    if result.hypervolume is not None:
        values[HYPERVOLUME] = result.hypervolume
    return values


class ChosenScores(NamedTuple):
    """The scores that a report compares. Its finding is about the first."""

    names: list[str]
    directions: dict[str, bool]  # whether higher is better, for those where the user has said so
    faults: list[Fault]  # for those that were asked for, but that no finished run has


def choose_scores(collection: RunCollection) -> ChosenScores:
    """The scores that the collection asks for, or else those that are compared by default."""
    results = collection.results
    if not collection.scores or not results:
        return ChosenScores(_default_names(results), directions={}, faults=[])

    in_results = list(dict.fromkeys(name for each in results for name in final_values(each)))
    in_statistics = _statistics_columns(collection)
    names: list[str] = []
    directions: dict[str, bool] = {}
    faults = []
    for asked in collection.scores:
        name, _, direction = asked.partition(":")
        count_before = len(names)
        # The names of the columns of results.csv are understood too.
        short_name = FITNESS if name == "best" else name.removeprefix("best_")
        if name == _SIZE:
            names += _size_names(results)
        elif name in in_results:
            names.append(name)
        elif short_name in in_results:
            names.append(short_name)
        elif name in in_statistics:
            names.append(name)
        elif name in [result.objectives[0].name for result in results]:
            names.append(FITNESS)
        else:
            known = ", ".join(dict.fromkeys([_SIZE, *in_results, *in_statistics]))
            faults.append(Fault(f"no run has recorded {quoted(name)}; there are {known}", "scores"))

        if direction.lower() in ("min", "max"):
            directions |= dict.fromkeys(names[count_before:], direction.lower() == "max")
        elif direction:
            faults.append(
                Fault(f"expected {name}:min or {name}:max, not {quoted(asked)}", "scores")
            )
    return ChosenScores(list(dict.fromkeys(names)) or _default_names(results), directions, faults)


def _default_names(results: list[Result]) -> list[str]:
    names = [FITNESS]
    if results and all(_is_judged_by_its_front(result) for result in results):
        names.insert(0, HYPERVOLUME)
    if any(result.hypervolume is not None for result in results):
        names.append(HYPERVOLUME)
    for result in results:
        names += further_scores(result)
    names += detail_labels(results)
    names += _size_names(results)
    return list(dict.fromkeys(names))


def _is_judged_by_its_front(result: Result) -> bool:
    """Age is an objective only to keep the search going; nobody wants a front of ages."""
    names = [objective.name for objective in result.objectives]
    return result.hypervolume is not None and "age" not in names


def _size_names(results: list[Result]) -> list[str]:
    """The scores in which these runs' problems count size."""
    names = []
    for problem in sorted({result.problem for result in results}):
        names.append(size_name(problem))
    return names


def size_name(problem: str) -> str:
    """What a problem counts as size. A user's is not asked, since that would run its code."""
    if not is_built_in(problem):
        return "nodes"
    return getattr(find_problem(problem).kind, "size_name", "nodes")


def _statistics_columns(collection: RunCollection) -> list[str]:
    """The columns of `stats.csv`, as one finished run of each group has them."""
    columns: list[str] = []
    for group in collection.groups:
        for result in group.results[:1]:
            with suppress(OSError, ValueError):
                columns += read_stats(result.folder / STATS_FILE, subpops_too=False)
    return [column for column in dict.fromkeys(columns) if column not in _NOT_SCORES]
