"""Parameters from files and dictionaries, as all the functions take them."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.runs.configuration.config import RunConfig, configure

FilePath: TypeAlias = str | os.PathLike[str]
ParameterSource: TypeAlias = FilePath | Mapping[str, object] | RunConfig


def load(*sources: ParameterSource) -> RunConfig:
    """Merge and check parameters, and return the configuration of a run.

    Each source is the path of a parameter file, a dictionary of keys such as
    `{"sfs.enabled": True}`, or what `load` has returned before. Where two set the same key, the
    later one wins. One `InputError` names all the faults, and a key that has no effect gives a
    warning.
    """
    if len(sources) == 1:
        (source,) = sources
        # What was passed as an object may have been edited since it was loaded.
        if isinstance(source, RunConfig) and not source.has_python_objects:
            return source

    parameters = Parameters()
    apply_sources(sources, parameters)
    config = configure(parameters)
    for warning in config.warnings:
        warnings.warn(warning, stacklevel=2)
    return config


def with_seed(sources: Sequence[ParameterSource], seed: int | None) -> Sequence[ParameterSource]:
    if seed is None:
        return sources
    return [*sources, {"random_seed": seed}]


def apply_sources(sources: Iterable[ParameterSource], parameters: Parameters) -> None:
    """Lay each source over `parameters`, in their order."""
    for source in sources:
        if isinstance(source, RunConfig):
            parameters.files |= source.parameters.files
            add_values(parameters, source.as_values(), source="Python")
        elif isinstance(source, Mapping):
            add_values(parameters, source, source="Python")
        else:
            add_file(parameters, Path(source))


def optional_path(path: FilePath | None) -> Path | None:
    return None if path is None else Path(path)
