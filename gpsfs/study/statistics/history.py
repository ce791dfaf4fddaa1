"""A run's statistics by generation, and their quartiles over a group of runs.

How far a run has come is its time, which is counted either in generations or in evaluations. The
functions here take the `time_unit` to use, "generation" or "evaluations", and both are columns of
`stats.csv`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.gp.objectives import ERROR, Objective
from gpsfs.jit.policy import Array
from gpsfs.runs.storage.folder import STATS_FILE
from gpsfs.runs.storage.result import StopReason
from gpsfs.runs.storage.stats_csv import COLUMNS, read_stats
from gpsfs.study.groups import RunGroup
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.statistics.quartiles import Quartiles, quartiles

# The columns of `stats.csv` that the tables and the figures use.
_KEPT_COLUMNS = (
    "generation",
    "evaluations",
    "best_of_run",
    "structures",
    "largest_structure",
    "mean_nodes",
)
# These are NaN in generations that were not counted, and a run of an older version lacks them.
_SPARSE_COLUMNS = ("true_structures", "largest_true_structure")
_MOST_CURVE_POINTS = 250


class RunHistory(NamedTuple):
    """A run, and some columns of its `stats.csv`."""

    record: RunRecord
    columns: dict[str, Array]  # each has a value for every generation, and at least one
    # After `where_counted`: whether the run went on beyond its last count.
    ends_uncounted: bool = False

    @property
    def further_columns(self) -> list[str]:
        """Those of the hypervolume, of further scores and of a hook."""
        return [name for name in self.columns if name not in COLUMNS]

    @property
    def objective(self) -> Objective:
        """What `best_of_run` is. A run without a result shows by that column which way it goes."""
        if self.record.result:
            return self.record.result.objectives[0]
        has_risen = self.last("best_of_run") > self.columns["best_of_run"][0]
        return Objective("fitness", maximize=True) if has_risen else ERROR

    def last(self, column: str) -> float:
        """A column's value in the last generation."""
        return float(self.columns[column][-1])

    def where_counted(self, column: str) -> "RunHistory | None":
        """The history of the generations in which a column has a value, if there are any."""
        if column not in self.columns:
            return None
        has_value = ~np.isnan(self.columns[column])
        if has_value.all():
            return self
        if not has_value.any():
            return None
        columns = {name: values[has_value] for name, values in self.columns.items()}
        return RunHistory(self.record, columns, ends_uncounted=not has_value[-1])

    def known_until(self, time_unit: str) -> float:
        """The last time at which the run's state is known.

        That is infinite for a run that a solution or its hook has stopped, since it stays as it is.
        """
        result = self.record.result
        if result and result.stop_reason in (StopReason.SOLVED, StopReason.HOOK):
            return np.inf
        return self.last(time_unit)

    def values_at(self, column: str, time_unit: str, times: Array) -> Array:
        """For each time, a column's value in the last generation that had ended by then.

        Before the first generation has ended, the value is NaN.
        """
        generations_ended = self.columns[time_unit].searchsorted(times, side="right")
        last_values = self.columns[column][generations_ended - 1]
        return np.where(generations_ended == 0, np.nan, last_values)


def read_history(record: RunRecord, also: Sequence[str] = ()) -> RunHistory | None:
    """A run's history, or None if its `stats.csv` is missing, damaged or still empty.

    It has the columns that every report uses, and those of `also` that the file has.
    """
    try:
        stats = read_stats(record.folder / STATS_FILE, subpops_too=False)
        # Copies, so that the other columns don't stay in memory for thousands of runs.
        columns = {name: stats[name].copy() for name in _KEPT_COLUMNS}
    except (OSError, ValueError, KeyError):
        return None
    if len(columns["generation"]) == 0:
        return None

    for name, values in stats.items():
        if name in also or name in _SPARSE_COLUMNS or name not in COLUMNS:
            columns[name] = values.copy()
    return RunHistory(record, columns)


def read_histories(group: RunGroup, also: Sequence[str]) -> list[RunHistory]:
    """The histories of a group's finished runs or, while there are none, of its unfinished ones."""
    if finished := _read_with_status(group, RunStatus.FINISHED, also):
        return finished
    return _read_with_status(group, RunStatus.UNFINISHED, also)


def _read_with_status(group: RunGroup, status: RunStatus, also: Sequence[str]) -> list[RunHistory]:
    records = [record for record in group.records if record.status is status]
    histories = [read_history(record, also) for record in records]
    return [history for history in histories if history is not None]


def last_common_time(histories: list[RunHistory], time_unit: str) -> int:
    """The last time at which the state of every run is known.

    If all of them stopped at a solution, it is the time at which the last one did.
    """
    all_known_until = min(history.known_until(time_unit) for history in histories)
    latest_end = max(history.last(time_unit) for history in histories)
    return int(min(all_known_until, latest_end))


def quartile_curves(
    histories: list[RunHistory], column: str, time_unit: str
) -> tuple[Array, Quartiles]:
    """Evenly spaced times at which all runs are known, and a column's quartiles at each.

    A run that ended between two counts of the column is left out after its last count, which no
    longer describes it. The curve ends where that leaves fewer than half of the runs.
    """
    start = max(history.columns[time_unit][0] for history in histories)
    end = max(last_common_time(histories, time_unit), start)
    times = np.linspace(start, end, _MOST_CURVE_POINTS).round()
    if time_unit == "generation":
        # A column that is counted only now and then would otherwise be drawn as steps.
        counted = max((history.columns[time_unit] for history in histories), key=len)
        times = np.maximum(counted[counted.searchsorted(times, side="right") - 1], start)
    times = np.unique(times)

    values_by_run = np.empty((len(histories), len(times)))
    for values, history in zip(values_by_run, histories, strict=True):
        values[:] = history.values_at(column, time_unit, times)
        if history.ends_uncounted:
            values[times > history.last(time_unit)] = np.nan

    known_runs = np.count_nonzero(~np.isnan(values_by_run), axis=0)
    is_shown = 2 * known_runs >= len(histories)
    if not is_shown.any():
        nothing = np.empty(0)
        return nothing, Quartiles(nothing, nothing, nothing)
    return times[is_shown], quartiles(values_by_run[:, is_shown])
