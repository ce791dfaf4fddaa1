"""What a run reads besides its parameters, with the hashes by which an edit is noticed.

Each input has a key, and they come in this order:

    app.data, ...      each file that one of the problem's keys names, also a nested one
    problem            the user's .py file, or the problem that was passed from Python
    plugins[1], ...    each file of plug-ins, or plug-in that was passed from Python
    problem/1, ...     each of the user's modules that the problem's file imports
    plugins[1]/1, ...  the same for a file of plug-ins
    plugins[1]/data    the data that this file has read by itself
    problem/data       the data that the user's problem has read by itself

The first three kinds are *named* inputs: their keys are parameters, with which the user can say
where a file has moved. The others are *indirect*. Checkpoints hold these keys, and params.yaml
holds the hashes in this order, so neither may change.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gpsfs.config.settings import Settings
from gpsfs.config.sources import file_hash

PROBLEM_KEY = "problem"
PLUGINS_KEY = "plugins"
_INDIRECT = "/"  # no parameter has a slash in its name
_DATA_SUFFIX = f"{_INDIRECT}data"
PROBLEM_DATA_KEY = PROBLEM_KEY + _DATA_SUFFIX


class HashedInput(NamedTuple):
    """One thing that a run reads."""

    name: str  # a file's path, or else words for the user
    digest: str  # its SHA-256


Inputs: TypeAlias = dict[str, HashedInput]  # by key


def named_inputs(inputs: Inputs) -> Inputs:
    """Return those inputs that a parameter names, in their order."""
    return {key: each for key, each in inputs.items() if _INDIRECT not in key}


def indirect_inputs(inputs: Inputs) -> Inputs:
    """Return the modules and data that a user's code reads by itself, in their order."""
    return {key: each for key, each in inputs.items() if _INDIRECT in key}


def parameter_of(key: str) -> str:
    """Return the parameter that an input is named by, or comes from indirectly."""
    return key.partition(_INDIRECT)[0]


def plugin_key(number: int, module: int = 0) -> str:
    """Return the key of an entry under `plugins`, counted from 1, or of one of its modules."""
    return _source_key(f"{PLUGINS_KEY}[{number}]", module)


def data_key(parameter: str) -> str:
    """Return the key of the data that the file which a parameter names has read by itself."""
    return parameter + _DATA_SUFFIX


def is_data(key: str) -> bool:
    """Tell whether an input is such data, and so no file."""
    return key.endswith(_DATA_SUFFIX)


def _source_key(parameter: str, module: int) -> str:
    return parameter if module == 0 else f"{parameter}{_INDIRECT}{module}"


def hash_input_files(app: Settings, problem_sources: Sequence[Path]) -> Inputs:
    """Hash the files that the `app.*` keys name, then the problem's own file and its modules."""
    paths = dict(_files_under("app", app))
    for number, path in enumerate(problem_sources):
        paths[_source_key(PROBLEM_KEY, number)] = path
    return {key: HashedInput(str(path), file_hash(path)) for key, path in paths.items()}


def _files_under(key: str, value: object) -> Iterator[tuple[str, Path]]:
    """Yield each file at or under a key, with its full key, such as `app.goals[2].curve`."""
    if isinstance(value, Path):
        yield key, value
    elif isinstance(value, Settings):
        for name, inner in value:
            written_name = type(value).model_fields[name].alias or name
            yield from _files_under(f"{key}.{written_name}", inner)
    elif isinstance(value, dict) and all(isinstance(number, int) for number in value):
        for number in sorted(value):  # params.yaml may list them in another order than the user
            yield from _files_under(f"{key}[{number}]", value[number])
