"""Tests between the levels of one factor, with the other factors held fixed.

For two levels, all their runs are put in one order as they stood at one time. Solved runs come
first, the sooner the better, and the others follow by their least error to date. If the first level
has m runs and the second has n, there are m n pairs with one run of each, and

    U = the number of pairs in which the second level's run is the better, with a tie as half
    A12 = 1 - U / (m n)

So A12, Vargha and Delaney's effect size, is the chance that a run of the first level is the better.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from gpsfs.jit.policy import Array
from gpsfs.study.combinations import Levels, other_levels
from gpsfs.study.groups import RunCollection, RunGroup
from gpsfs.study.statistics.history import RunHistory, last_common_time, read_histories
from gpsfs.study.statistics.quartiles import median_of
from gpsfs.study.statistics.significance import holm_corrected, mann_whitney_p
from gpsfs.study.statistics.summary import TableRow

# With more levels than this, each is tested against the first alone.
_MOST_LEVELS_FOR_ALL_PAIRS = 12


class LevelRuns(NamedTuple):
    """The runs at one level of the compared factor."""

    group: RunGroup
    histories: list[RunHistory]  # of the finished runs or, while there are none, of the unfinished


class ComparedLevels(NamedTuple):
    """Groups that differ only in the compared factor.

    They are tested against each other, and a figure draws them in one panel.
    """

    fixed_levels: Levels  # those of the other factors
    runs_by_level: dict[str, LevelRuns]


def split_for_comparison(collection: RunCollection) -> list[ComparedLevels]:
    """For each combination of the other factors, the compared factor's levels and their runs.

    Where no factor is compared the figures still need lines, and get the last factor's levels.
    With no factors at all there is a single level, whose name is empty.
    """
    if collection.compare:
        factor = collection.compare
    elif collection.factors:
        factor = collection.factors[-1]
    else:
        factor = ""

    found: dict[object, ComparedLevels] = {}
    for group in collection.groups:
        fixed_levels = other_levels(group.levels, factor)
        compared = found.setdefault(fixed_levels, ComparedLevels(dict(fixed_levels), {}))
        level = group.levels.get(factor, "")
        compared.runs_by_level[level] = LevelRuns(group, read_histories(group))
    return list(found.values())


def compare_levels(
    compared: ComparedLevels, time_unit: str, asked_time: int | None
) -> list[TableRow]:
    """A row of a comparison table for each pair of levels that both have finished runs.

    The runs are taken as they stood after `asked_time` generations or evaluations, as `time_unit`
    says. By default, and at the latest, that is the last time at which all of them are known.
    """
    levels = {}
    for name, runs in compared.runs_by_level.items():
        # A level whose finished runs have all lost their stats.csv has only unfinished histories.
        if any(history.record.result for history in runs.histories):
            levels[name] = runs
    if len(levels) < 2:
        return []

    all_histories = [history for runs in levels.values() for history in runs.histories]
    time = last_common_time(all_histories, time_unit)
    if asked_time is not None:
        time = min(time, asked_time)

    states = {}
    median_errors = {}
    for name, runs in levels.items():
        states[name] = [_state_at(history, time_unit, time) for history in runs.histories]
        median_errors[name] = median_of([state.error for state in states[name]])

    rows: list[TableRow] = []
    for first, second in _pairs_to_test(list(levels)):
        by_error = _have_one_measure(levels[first].group, levels[second].group)
        first_ranks, second_ranks = _rank_together(states[first], states[second], by_error)
        row = {
            **compared.fixed_levels,
            time_unit: time,
            "first": first,
            "second": second,
            "first_median": median_errors[first],
            "second_median": median_errors[second],
        }
        rows.append(row | _mann_whitney_columns(first_ranks, second_ranks))

    corrected = holm_corrected([row["p"] for row in rows])
    for row, p_holm in zip(rows, corrected, strict=True):
        row["p_holm"] = p_holm
    return rows


def _pairs_to_test(levels: list[str]) -> list[tuple[str, str]]:
    if len(levels) <= _MOST_LEVELS_FOR_ALL_PAIRS:
        return list(combinations(levels, 2))
    return [(levels[0], other) for other in levels[1:]]


def _have_one_measure(first: RunGroup, second: RunGroup) -> bool:
    """Whether all these runs were judged in the same way, so that their errors can be compared."""
    measures = {result.measure for result in first.results + second.results}
    return len(measures) == 1


class _RunState(NamedTuple):
    """How a run stood at the time of the comparison."""

    error: float  # the least to date
    solved_at: int | None  # None if it was not solved by then


def _state_at(history: RunHistory, time_unit: str, time: int) -> _RunState:
    error = float(history.values_at("best_of_run", time_unit, np.array(time)))

    result = history.record.result
    assert result is not None
    solved_at = result.solved_generation if time_unit == "generation" else result.solved_evaluations
    if solved_at is not None and solved_at <= time:
        return _RunState(error, solved_at)
    return _RunState(error, solved_at=None)


def _rank_together(
    first: list[_RunState], second: list[_RunState], by_error: bool
) -> tuple[Array, Array]:
    """The ranks of two levels' runs among all of them, with 1 for the best.

    Runs that tie share the mean of their ranks. Without `by_error`, all unsolved runs tie.
    """
    sort_keys = np.array([_sort_key(state, by_error) for state in first + second])
    # SciPy ranks only single numbers, so each key becomes its place among the distinct keys.
    _, places = np.unique(sort_keys, axis=0, return_inverse=True)
    ranks = stats.rankdata(places.ravel())
    return ranks[: len(first)], ranks[len(first) :]


def _sort_key(state: _RunState, by_error: bool) -> tuple[float, float]:
    """0 for a solved run and 1 for an unsolved one, and then what decides among those."""
    if state.solved_at is not None:
        return 0, state.solved_at
    if by_error:
        return 1, state.error
    return 1, 0


def _mann_whitney_columns(first_ranks: Array, second_ranks: Array) -> TableRow:
    # If the first level's m runs were the best of all, their ranks would add up to 1 + ... + m.
    # Each pair that the second level wins adds one to that.
    least_rank_sum = math.comb(len(first_ranks) + 1, 2)
    u = float(first_ranks.sum()) - least_rank_sum
    pairs = len(first_ranks) * len(second_ranks)
    return {"a12": 1 - u / pairs, "u": u, "p": mann_whitney_p(first_ranks, second_ranks)}
