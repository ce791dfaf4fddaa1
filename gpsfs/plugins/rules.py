"""The plug-ins that work on a `Group`: all but operators."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real

import numpy as np

from gpsfs.config.errors import quoted
from gpsfs.engine.methods import Hook, HookOutcome, MigrationRule, Sharing, Survival
from gpsfs.gp.pedigree import NOBODY
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.gp.views.group import Group
from gpsfs.jit.policy import Array
from gpsfs.plugins.calling import PluginMethod

_COLUMN_NAME = re.compile(r"[^\W\d]\w{0,99}")
_MOST_COLUMNS = 1000


class _Chooser(PluginMethod):
    """A plug-in that chooses so many of a group."""

    def checked_choice(self, returned: object, group: Group, count: int) -> Array:
        members = self.checked_members(returned, len(group))
        if len(members) != count:
            raise self.mistake(f"must return count = {count} individuals, not {len(members)}")
        return members


class SelectionPlugin(_Chooser, Selection):
    """Is called once for each subpopulation that parents are wanted from."""

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        assert pool.everyone is not None
        chosen = np.empty_like(draws)
        bounds = draws.searchsorted(np.arange(pool.subpop_count() + 1)).tolist()
        with self.calling(stream) as function:
            for subpop in np.unique(draws).tolist():
                members = pool.members_of(subpop)
                group = pool.everyone.take(members)
                start = bounds[subpop]
                count = bounds[subpop + 1] - start
                choice = self.checked_choice(function(group, count), group, count)
                chosen[start : start + count] = members[choice]
        return chosen


class SurvivalPlugin(_Chooser, Survival):
    """Is called once for each subpopulation."""

    def survivors(self, candidates: list[Group], count: int, stream: Stream) -> list[Array]:
        chosen = []
        with self.calling(stream) as function:
            for group in candidates:
                chosen.append(self.checked_choice(function(group, count), group, count))
        return chosen


class SharingPlugin(PluginMethod, Sharing):
    """Is called with all subpopulations at once."""

    def shared(self, everyone: Group, stream: Stream) -> Array:
        is_invalid = everyone.cost == np.inf
        # The infinite cost of an invalid individual makes NaN in many a formula, and does no harm.
        with self.calling(stream) as function, np.errstate(all="ignore"):
            returned = function(everyone)
            costs = np.array(returned)
        if costs.shape != is_invalid.shape or costs.dtype.kind not in "iuf":
            wanted = f"a number for each of the {len(everyone)} individuals"
            raise self.mistake(f"must return {wanted}, not {quoted(returned)}")

        costs = np.where(is_invalid, np.inf, costs).astype(np.float64)
        unusable = np.flatnonzero(np.isnan(costs) | (costs == -np.inf))
        if len(unusable) > 0:
            member = unusable[0]
            raise self.mistake(f"returned {costs[member]} as the cost of individual {member}")
        return costs


class MigrationPlugin(PluginMethod, MigrationRule):
    """Is called with all subpopulations at once."""

    def arrangement(self, everyone: Group, stream: Stream) -> Array:
        size = len(everyone) // everyone.subpops
        arrangement = np.full((everyone.subpops, size), NOBODY)
        with self.calling(stream) as function:
            returned = function(everyone)
            lists = list(returned) if isinstance(returned, Iterable) else []
            if len(lists) != everyone.subpops:
                wanted = f"a list of members for each of the {everyone.subpops} subpopulation(s)"
                raise self.mistake(f"must return {wanted}, not {quoted(returned)}")

            for subpop, listed in enumerate(lists):
                members = self.checked_members(listed, len(everyone))
                if len(members) > size:
                    cause = f"gave subpopulation {subpop + 1} {len(members)} members"
                    raise self.mistake(f"{cause}, but it holds {size}")
                arrangement[subpop, : len(members)] = members
        return arrangement.ravel()


class HookPlugin(PluginMethod, Hook):
    """Is called with all subpopulations at once."""

    def observe(self, everyone: Group, stream: Stream) -> HookOutcome:
        stops = False

        def stop() -> None:
            nonlocal stops
            stops = True

        with self.calling(stream, stop=stop) as function:
            returned = function(everyone)
        return HookOutcome(self._checked_columns(returned), stops, self.place())

    def _checked_columns(self, returned: object) -> dict[str, float | None]:
        if returned is None:
            return {}
        if not isinstance(returned, Mapping) or len(returned) > _MOST_COLUMNS:
            wanted = f"None, or a dictionary of up to {_MOST_COLUMNS} numbers by name"
            raise self.mistake(f"must return {wanted}, not {quoted(returned)}; stop() ends a run")

        columns = {}
        for name, value in returned.items():
            if not isinstance(name, str) or not _COLUMN_NAME.fullmatch(name):
                cause = "a column's name is letters, digits and _, with no digit first"
                raise self.mistake(f"returned the column {quoted(name)}; {cause}")
            columns[name] = self._checked_number(name, value)
        return columns

    def _checked_number(self, name: str, value: object) -> float | None:
        if value is None:
            return None
        if isinstance(value, int | np.integer | np.bool_):
            return int(value)
        if isinstance(value, Real):
            return float(value)
        raise self.mistake(f"returned {quoted(value)} for the column {name}, which is no number")
