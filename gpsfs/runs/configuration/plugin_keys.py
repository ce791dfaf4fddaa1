"""The key `plugins`, and the methods and inputs that it adds to a run.

`plugins/` loads them. It is slow to import, so that happens only for a run that has some.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gpsfs.config.entries import LocatedText
from gpsfs.config.methods import OwnMethods
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_values
from gpsfs.problems import is_built_in
from gpsfs.runs.configuration.inputs import PLUGINS_KEY, HashedInput, Inputs, data_key, plugin_key

# All under which a plug-in can be named, and those that need them.
_KEYS_WITH_METHODS = [
    PLUGINS_KEY,
    "hook",
    "survival",
    "sharing",
    "migration",
    "exch",
    "multiple.exchanges",
    "breed",
    "breed_phases",
    "subpop",
]


class RunPlugins(NamedTuple):
    """The plug-ins that a run's parameters make available."""

    names: list[str]  # the value of the key `plugins`, in a form that holds from any folder
    values: list[Any]  # the same, but with the objects that were passed from Python
    methods: OwnMethods
    inputs: Inputs


def load_plugins(given: Parameters) -> RunPlugins:
    """Load what the parameters name. Raises ValueError, with a message for the user."""
    keys = dict(given.get())
    keys.pop("problem", None)
    keys.pop("app", None)
    objects = list(_python_objects(keys))
    listed = keys.get(PLUGINS_KEY, [])
    if isinstance(listed, str):
        listed = [listed]
    if not isinstance(listed, list) or not all(isinstance(entry, str) for entry in listed):
        raise ValueError("expected a .py file, or a list of them")
    if not listed and not objects:
        return RunPlugins(names=[], values=[], methods={}, inputs={})

    from gpsfs.plugins.finding import PluginObject, find_plugins, own_methods

    origins = find_plugins(listed, objects)
    values: list[Any] = []
    inputs = {}
    for number, origin in enumerate(origins, start=1):
        if isinstance(origin, PluginObject):
            values.append(origin.plugin)
            inputs[plugin_key(number)] = HashedInput(origin.name, origin.digest())
            continue
        values.append(origin.name)
        for module, (path, digest) in enumerate(zip(origin.sources, origin.digests, strict=True)):
            inputs[plugin_key(number, module)] = HashedInput(str(path), digest)
        data = HashedInput(f"the data of {origin.name}", origin.data_digest())
        inputs[data_key(plugin_key(number))] = data
    return RunPlugins([origin.name for origin in origins], values, own_methods(origins), inputs)


def _python_objects(value: object) -> Iterator[object]:
    if isinstance(value, LocatedText) and value.python_object is not None:
        yield value.python_object
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _python_objects(inner)


def names_users_code(parameters: Parameters) -> bool:
    """Whether to set up a run with these parameters would run any code but gpsfs's own."""
    return parameters.get(PLUGINS_KEY) is not None or not is_built_in(parameters.get("problem"))


def drop_plugins(parameters: Parameters) -> None:
    """Unset all that would load a plug-in, for a reader who needs only a run's problem."""
    if parameters.get(PLUGINS_KEY) is not None:
        add_values(parameters, dict.fromkeys(_KEYS_WITH_METHODS), "the reader")
