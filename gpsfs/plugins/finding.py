"""The plug-ins of a run: those in the files under `plugins`, and those passed from Python."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.user_code.fingerprint import fingerprint, numbers_fingerprint
from gpsfs.compiler.user_code.imported_modules import ImportHook
from gpsfs.compiler.user_code.user_file import UserFile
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
            method_class(plugin, partial(_class_at, self, position), self.import_hook)
            for position, plugin in enumerate(dict.fromkeys(found))
        ]

    def data_digest(self) -> str:
        """The SHA-256 of the numbers that its plug-ins use, which it may have read from a file."""
        return numbers_fingerprint(cls.plugin.function for cls in self.classes)

    def __reduce__(self) -> tuple[Any, ...]:
        """Have another process load the file, since what a module holds can't always be pickled."""
        return PluginFile, (self.sources[0], self.digests)


class PluginObject:
    """One plug-in that was passed from Python. It has no file, so its code is fingerprinted."""

    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.name = OBJECT_PREFIX + plugin.__name__
        self.classes = [method_class(plugin, partial(_class_at, self, 0), ImportHook())]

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
            is_imported_twice = other_place == place and other not in origin.classes
            if other is not cls and not is_imported_twice:
                raise ValueError(f"{place}{cls.name} is also defined at {other_place.rstrip(': ')}")
    return methods
