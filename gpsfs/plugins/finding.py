"""The plug-ins of a run: those in the files under `plugins`, and those passed from Python."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.compiler.user_code.fingerprint import fingerprint
from gpsfs.compiler.user_code.user_file import UserFile
from gpsfs.compiler.user_code.writes import find_writes
from gpsfs.config.entries import OBJECT_PREFIX
from gpsfs.config.methods import OwnMethods
from gpsfs.config.values import existing_file
from gpsfs.plugins.calling import PluginMethod
from gpsfs.plugins.classes import FORMS, method_class
from gpsfs.plugins.declaration import Plugin, PluginKind

_MODULE_NAME = "gpsfs_user_plugins"  # the `__name__` under which every such file runs
_DECORATORS = ", ".join(f"@gpsfs.{kind.value}" for kind in PluginKind)


class PluginFile(UserFile):
    """A file of plug-ins. Raises ValueError if it can't be loaded, or has none."""

    def __init__(self, path: Path, expected_digests: list[str] | None = None) -> None:
        super().__init__(path, _MODULE_NAME, expected_digests)
        self.name = str(path)
        found = [value for value in vars(self.module).values() if isinstance(value, Plugin)]
        if not found:
            raise ValueError(f"{path} has no function that is marked with one of {_DECORATORS}")
        self.classes = [
            method_class(plugin, partial(_class_at, self, position))
            for position, plugin in enumerate(dict.fromkeys(found))
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        """Have another process load the file, since what a module holds can't always be pickled."""
        return PluginFile, (self.sources[0], self.digests)


class PluginObject:
    """One plug-in that was passed from Python. It has no file, so its code is fingerprinted."""

    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.name = OBJECT_PREFIX + plugin.__name__
        self.classes = [method_class(plugin, partial(_class_at, self, 0))]

    def digest(self) -> str:
        """The SHA-256 of all the code and values that it reaches."""
        return fingerprint(self.plugin.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return PluginObject, (self.plugin,)


def _class_at(origin: PluginFile | PluginObject, position: int) -> type[PluginMethod]:
    return origin.classes[position]


def find_plugins(listed: Iterable[str], objects: Iterable[Any]) -> list[PluginFile | PluginObject]:
    """What the key `plugins` lists, and then the other `objects` that any key was given.

    Raises ValueError, with a message for the user, if one can't be had.
    """
    plugins: dict[str, Plugin] = {}
    for value in objects:
        if not isinstance(value, Plugin):
            name = getattr(value, "__name__", value)
            raise ValueError(f"{location_prefix(value)}mark {name} with one of {_DECORATORS}")
        if plugins.setdefault(OBJECT_PREFIX + value.__name__, value) is not value:
            raise ValueError(f"two different plug-ins are both named {value.__name__}")

    found: dict[str, PluginFile | PluginObject] = {}
    for entry in [*listed, *plugins]:
        if entry in plugins:
            found[str(entry)] = PluginObject(plugins[entry])
        elif str(entry).startswith(OBJECT_PREFIX):
            name = entry.removeprefix(OBJECT_PREFIX)
            advice = f"call gpsfs.resume(folder, {{'plugins': [{name}]}})"
            raise ValueError(f"{name} was passed from Python; {advice}")
        else:
            path = existing_file(entry)
            if str(path) not in found:
                found[str(path)] = PluginFile(path)
    return list(found.values())


def own_methods(origins: Iterable[PluginFile | PluginObject]) -> OwnMethods:
    """The classes by their kind and name. Raises ValueError if two have the same."""
    methods: OwnMethods = {}
    for origin in origins:
        for cls in origin.classes:
            of_kind = methods.setdefault(FORMS[cls.plugin.kind].table.kind, {})
            other: Any = of_kind.setdefault(cls.name, cls)
            place = location_prefix(cls.plugin.function)
            other_place = location_prefix(other.plugin.function)
            if other_place != place:  # one that two files import is no other
                raise ValueError(f"{place}{cls.name} is also defined at {other_place.rstrip(': ')}")
    return methods


def check_repeatable(origins: Iterable[PluginFile | PluginObject]) -> list[str]:
    """Warn of each plug-in that may remember something, since no checkpoint would hold that.

    One that is sure to, since it has a generator of its own, raises ValueError.
    """
    warnings = []
    for plugin in (cls.plugin for origin in origins for cls in origin.classes):
        if plugin.kind is PluginKind.HOOK:
            continue  # it can't change the search, and may well keep a list of what it has seen
        subject = location_prefix(plugin.function) + plugin.__name__
        dependencies = Dependencies([plugin.function])
        if dependencies.names_own_generator:
            cause = "uses a random generator that outlives a call, so runs would not repeat"
            raise ValueError(f"{subject} {cause}; draw from its argument rng")
        writes = find_writes(dependencies.objects)
        if writes.assigned or writes.mutated:
            risk = "if its choices depend on that, a resumed run or a batch will not repeat"
            warnings.append(f"{subject} changes something that outlives a call; {risk}")
    return warnings
