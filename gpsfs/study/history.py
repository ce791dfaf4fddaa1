"""A run's statistics by generation, and the quartiles of a group of such runs."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array
from gpsfs.runs.storage.folder import STATS
from gpsfs.runs.storage.result import StopReason
from gpsfs.runs.storage.stats_csv import read_stats
from gpsfs.study.collection import Group
from gpsfs.study.records import Record, Status

COLUMNS = (
    "generation",
    "evaluations",
    "best_of_run",
    "structures",
    "largest_structure",
    "mean_nodes",
)
_POINTS = 250
_HUGE = 1e300


class History(NamedTuple):
    record: Record
    columns: dict[str, Array]

    def reach(self, clock: str) -> float:
        """How far the run's state is known; one that stopped at a solution stays as it is."""
        is_over = self.record.result and self.record.result.stop_reason == StopReason.SOLVED
        return np.inf if is_over else float(self.columns[clock][-1])

    def at(self, column: str, clock: str, times: Array) -> Array:
        """The values after the last generation that had ended by each time; infinite before any."""
        rows = self.columns[clock].searchsorted(times, "right") - 1
        return np.where(rows < 0, np.inf, self.columns[column][rows])


def read_history(record: Record) -> History | None:
    with suppress(OSError, ValueError, KeyError):
        columns = read_stats(record.folder / STATS, subpops_too=False)
        if len(columns["generation"]):
            return History(record, {name: columns[name].copy() for name in COLUMNS})
    return None


def histories_of(group: Group) -> list[History]:
    """Those of the finished runs or, while there are none, of the runs under way."""
    for status in (Status.FINISHED, Status.UNFINISHED):
        records = (record for record in group.records if record.status is status)
        if found := list(filter(None, map(read_history, records))):
            return found
    return []


def common_reach(histories: list[History], clock: str) -> int:
    """The last time at which the state of every run is known, and that any run came to."""
    farthest = max(history.columns[clock][-1] for history in histories)
    return int(min(farthest, *(history.reach(clock) for history in histories)))


def quartiles(values: Array) -> Array:
    """Along the first axis. One that touches an invalid value is infinite."""
    found = np.quantile(np.minimum(values, _HUGE * 1e8), [0.25, 0.5, 0.75], axis=0)
    return np.where(found > _HUGE, np.inf, found)


def band(histories: list[History], column: str, clock: str) -> tuple[Array, Array]:
    """Times, and the three quartiles of a column at each."""
    first = max(history.columns[clock][0] for history in histories)
    times = np.unique(
        np.linspace(first, max(common_reach(histories, clock), first), _POINTS).round()
    )
    return times, quartiles(np.array([history.at(column, clock, times) for history in histories]))
