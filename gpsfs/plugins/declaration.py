"""The decorators that mark a user's function as a method. These are all public."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from types import FunctionType
from typing import Any


class PluginKind(Enum):
    """What a plug-in can be. Each value is the name of its decorator."""

    SELECTION = "selection"
    OPERATOR = "operator"
    SHARING = "sharing"
    SURVIVAL = "survival"
    MIGRATION = "migration"
    HOOK = "hook"


@dataclass(frozen=True, eq=False)
class Plugin:
    """A marked function. It can still be called as before, as a test of it would."""

    kind: PluginKind
    function: Callable[..., Any]
    needs_cases: bool = False
    children: int | None = None  # of an operator; None is one for each parent

    @property
    def __name__(self) -> str:
        """What parameter files call it, which like all their words is in lower case."""
        return self.function.__name__.lower()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def _marking(kind: PluginKind, function: Callable[..., Any] | None, **details: Any) -> Any:
    """The plug-in of a bare decorator, or the decorator proper of one that has arguments."""
    if function is None:
        return lambda later: _marking(kind, later, **details)
    if not isinstance(function, FunctionType):
        cause = f"@gpsfs.{kind.value} marks a function that is written with def, not {function!r}"
        raise TypeError(f"{cause}; its options are that function's parameters")
    return Plugin(kind, function, **details)


def selection(function: Callable[..., Any] | None = None, *, cases: bool = False) -> Any:
    """Mark `function(group, count, rng)`, which returns the numbers of `count` parents.

    With `cases`, here and in the other decorators, `group.errors` has the errors by fitness case.
    """
    return _marking(PluginKind.SELECTION, function, needs_cases=cases)


def operator(function: Callable[..., Any] | None = None, *, children: int | None = None) -> Any:
    """Mark `function(tree, rng)` or `function(mother, father, rng)`, which returns new trees.

    It returns one for each parent, unless it says `children=1`.
    """
    return _marking(PluginKind.OPERATOR, function, children=children)


def sharing(function: Callable[..., Any] | None = None, *, cases: bool = False) -> Any:
    """Mark `function(group, rng)`, which returns a new cost for each individual."""
    return _marking(PluginKind.SHARING, function, needs_cases=cases)


def survival(function: Callable[..., Any] | None = None, *, cases: bool = False) -> Any:
    """Mark `function(group, count, rng)`, which returns the numbers of `count` survivors.

    The group has `count` children, and then as many parents.
    """
    return _marking(PluginKind.SURVIVAL, function, needs_cases=cases)


def migration(function: Callable[..., Any] | None = None, *, cases: bool = False) -> Any:
    """Mark `function(group, rng)`, which returns each subpopulation's new members.

    A subpopulation that gets too few is filled up with random individuals.
    """
    return _marking(PluginKind.MIGRATION, function, needs_cases=cases)


def hook(function: Callable[..., Any] | None = None, *, cases: bool = False) -> Any:
    """Mark `function(group, stop)`, which may return columns for `stats.csv`, and call `stop()`."""
    return _marking(PluginKind.HOOK, function, needs_cases=cases)
