"""The values of one score in the finished runs of one level, as they stood at one moment."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array
from gpsfs.runs.storage.result import Result
from gpsfs.study.statistics.history import RunHistory, last_common_time
from gpsfs.study.statistics.panels import LevelRuns, Panel
from gpsfs.study.statistics.quartiles import Quartiles, median_of, quartiles
from gpsfs.study.statistics.scores import FITNESS, HYPERVOLUME, Score, final_values


class Moment(NamedTuple):
    """How far into their runs levels are compared."""

    unit: str  # "generation" or "evaluations"
    time: int | None = None  # None for the end of each run

    @property
    def units(self) -> str:
        """The unit in the plural."""
        return "generations" if self.unit == "generation" else self.unit

    def describe(self) -> str:
        """The moment as a part of a sentence."""
        if self.time is None:
            return "at the end of the runs"
        if self.unit == "generation":
            return f"after generation {self.time:,}"
        return f"after {self.time:,} evaluations"


class Sample(NamedTuple):
    """One level's runs, with a number for each in both arrays."""

    values: Array  # in the problem's own terms; one that is invalid is infinite
    solved_at: Array  # in the moment's unit; infinite for a run that was not solved by then
    # What another sample must share for their values to be compared; None if its own runs don't.
    basis: object

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def solved(self) -> int:
        """How many of the runs were solved."""
        return int(np.isfinite(self.solved_at).sum())

    @property
    def quartiles(self) -> Quartiles:
        return quartiles(self.values)

    @property
    def median(self) -> float:
        return float(self.quartiles.median)

    @property
    def median_solved_at(self) -> float:
        """Infinite unless over half of the runs were solved."""
        return median_of(list(self.solved_at))

    def is_comparable_with(self, other: "Sample") -> bool:
        """Whether the values of both mean the same."""
        return self.basis is not None and self.basis == other.basis


def common_moment(panel: Panel, unit: str, asked_time: int | None) -> Moment:
    """The moment that was asked for or, by default and at the latest, the last that all runs saw.

    A panel with fewer than two levels to compare has its runs taken at their ends.
    """
    levels = [runs.finished for runs in panel.runs_by_level.values() if runs.finished]
    if len(levels) < 2:
        return Moment(unit)
    time = last_common_time([history for finished in levels for history in finished], unit)
    if asked_time is not None:
        time = min(time, asked_time)
    return Moment(unit, time)


def column_of(score_name: str) -> str:
    """The column of `stats.csv` that follows a score through the generations, if there is one."""
    return "best_of_run" if score_name == FITNESS else score_name


def sample_of(runs: LevelRuns, score: Score, moment: Moment) -> Sample | None:
    """A level's sample, or None if none of its finished runs has recorded the score."""
    values = []
    solved_at = []
    bases = []
    is_recorded = False
    for history in runs.finished:
        result = history.record.result
        assert result is not None
        value = _value_at(history, result, score.name, moment)
        is_recorded = is_recorded or value is not None
        values.append(math.nan if value is None else value)
        solved_at.append(_solved_at(result, moment))
        bases.append(_basis(result, score.name))
    if not is_recorded:
        return None

    has_one_basis = all(basis == bases[0] for basis in bases)
    basis = bases[0] if has_one_basis else None
    return Sample(
        score.with_invalid_last(np.array(values, float)), np.array(solved_at, float), basis
    )


def _value_at(history: RunHistory, result: Result, name: str, moment: Moment) -> float | None:
    if moment.time is None:
        final = final_values(result)
        if name in final:
            return final[name]

    column = column_of(name)
    counted = history.where_counted(column)
    if counted is None:
        return None
    time = history.last(moment.unit) if moment.time is None else moment.time
    return float(counted.values_at(column, moment.unit, np.array(time)))


def _solved_at(result: Result, moment: Moment) -> float:
    is_in_generations = moment.unit == "generation"
    solved_at = result.solved_generation if is_in_generations else result.solved_evaluations
    if solved_at is None:
        return math.inf
    if moment.time is not None and solved_at > moment.time:
        return math.inf
    return solved_at


def _basis(result: Result, name: str) -> object:
    if name in (FITNESS, "best_of_run"):
        return (result.measure, result.objectives[0])
    if name == HYPERVOLUME:
        return (result.measure, result.objectives, result.reference_point)
    return name
