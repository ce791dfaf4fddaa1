"""Which groups of runs are compared with each other. A figure draws them in one panel."""

from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.study.combinations import Levels, level_label, other_levels
from gpsfs.study.groups import RunCollection, RunGroup
from gpsfs.study.statistics.history import RunHistory, read_histories


class LevelRuns(NamedTuple):
    """The runs at one level of the compared factor."""

    group: RunGroup
    histories: list[RunHistory]  # of the finished runs or, while there are none, of the unfinished

    @property
    def finished(self) -> list[RunHistory]:
        """The histories that count in a test."""
        return [history for history in self.histories if history.record.result]


class Panel(NamedTuple):
    """Groups that differ only in one factor."""

    factor: str
    fixed_levels: Levels  # those of the other factors
    runs_by_level: dict[str, LevelRuns]

    @property
    def title(self) -> str:
        """The levels of the other factors, as in "eig6, max_nodes = 300"."""
        labels = [level_label(factor, level) for factor, level in self.fixed_levels.items()]
        return ", ".join(labels)

    @property
    def histories(self) -> list[RunHistory]:
        """Those of all its levels."""
        return [history for runs in self.runs_by_level.values() for history in runs.histories]

    def label(self, level: str) -> str:
        """One of its levels as sentences and legends name it."""
        return level_label(self.factor, level)


def split_into_panels(collection: RunCollection, columns: Sequence[str]) -> list[Panel]:
    """For each combination of the other factors, the compared factor's levels and their runs.

    Where no factor is compared the figures still need lines, and get the last factor's levels.
    With no factors at all there is a single level, whose name is empty. The histories have these
    `columns` of `stats.csv` beside the usual ones.
    """
    if collection.compare:
        factor = collection.compare
    elif collection.factors:
        factor = collection.factors[-1]
    else:
        factor = ""

    found: dict[object, Panel] = {}
    for group in collection.groups:
        fixed_levels = other_levels(group.levels, factor)
        panel = found.setdefault(fixed_levels, Panel(factor, dict(fixed_levels), {}))
        level = group.levels.get(factor, "")
        panel.runs_by_level[level] = LevelRuns(group, read_histories(group, columns))
    return list(found.values())
