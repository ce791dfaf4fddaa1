"""The key `app.data`: a file, a folder or a list of files, or arrays from Python."""

import functools
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from gpsfs.circuits.equivalent.measurements.instruments import read_instrument_file
from gpsfs.circuits.equivalent.measurements.interpretation import cartesian_readings, interpreted
from gpsfs.circuits.equivalent.measurements.measurement import (
    Measurement,
    checked,
    sweeps_of,
)
from gpsfs.circuits.equivalent.measurements.spectrum_table import read_spectrum_table
from gpsfs.circuits.equivalent.measurements.step_table import read_step_table
from gpsfs.config.errors import Fault, InputError, quoted, raise_faults
from gpsfs.config.sources import file_version
from gpsfs.config.values import TypeName, existing_file, locate_file

MAX_MEASUREMENTS = 2000
MAX_POINTS_OF_ARRAYS = 5000  # they are saved in params.yaml, which can have 1 MB
# Of the files in a folder that are read. Instruments leave others beside them.
_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".dta", ".mpt", ".z", ".par", ".s1p")
_ARRAYS_NAME = "app.data"


class Arrays(NamedTuple):
    """The frequencies or times, the values, and perhaps their errors."""

    columns: tuple[tuple[complex, ...], ...]


# Several files are numbered from 1, so that each is an input of the run under a key of its own.
Source: TypeAlias = Path | dict[int, Path] | Arrays


def _parse_source(value: object) -> Source:
    if isinstance(value, list) and any(isinstance(item, list) for item in value):
        return _parse_arrays(value)
    if isinstance(value, list):
        return _numbered([existing_file(item) for item in value])
    path = locate_file(value)
    return _numbered(_files_in(path)) if os.path.isdir(path) else existing_file(value)  # noqa: PTH112


def _parse_arrays(columns: list[Any]) -> Arrays:
    if len(columns) not in (2, 3) or not all(isinstance(column, list) for column in columns):
        raise ValueError("expected two or three arrays: frequencies or times, values, and errors")
    if len({len(column) for column in columns}) > 1:
        lengths = " and ".join(str(len(column)) for column in columns)
        raise ValueError(f"the arrays must be equally long, not {lengths}")
    if len(columns[0]) > MAX_POINTS_OF_ARRAYS:
        raise ValueError(
            f"arrays can have {MAX_POINTS_OF_ARRAYS:,} points; save more as a CSV file"
        )
    return Arrays(tuple(tuple(map(_parse_number, column)) for column in columns))


def _parse_number(value: object) -> complex:
    try:
        return complex(str(value))
    except ValueError:
        raise ValueError(
            f"expected a number in each place of an array, not {quoted(value)}"
        ) from None


def _files_in(folder: Path) -> list[Path]:
    """The files in the order of their names, in which 9 comes before 10."""

    def natural_order(path: Path) -> list[str]:
        return [part.zfill(20) for part in re.split(r"(\d+)", path.name.lower())]

    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES]
    except OSError as error:
        raise ValueError(f"can't read {folder}: {error.strerror}") from None
    files = [path for path in paths if path.is_file() and not path.name.startswith((".", "~$"))]
    if not files:
        raise ValueError(f"the folder {folder} has no file that ends in {', '.join(_SUFFIXES)}")
    return sorted(sorted(files), key=natural_order)


def _numbered(paths: list[Path]) -> dict[int, Path]:
    if len(paths) > MAX_MEASUREMENTS:
        raise ValueError(f"there can be at most {MAX_MEASUREMENTS:,} files, not {len(paths):,}")
    return dict(enumerate(paths, start=1))


def _serialize(source: Source) -> object:
    if isinstance(source, Arrays):
        return [[repr(x) if x.imag else repr(x.real) for x in column] for column in source.columns]
    if isinstance(source, dict):
        return [str(path) for path in source.values()]
    return str(source)


DataSource = Annotated[
    Any,
    PlainValidator(_parse_source),
    PlainSerializer(_serialize),
    TypeName("file, folder, list of files, or arrays"),
]


def read_measurements(source: Source, is_step: bool) -> list[Measurement]:
    """All the sweeps of a source, with short names. One `InputError` has every file's fault."""
    if isinstance(source, Arrays):
        return _checked_sweeps(_from_arrays(source, is_step))

    paths = list(source.values()) if isinstance(source, dict) else [source]
    measurements: list[Measurement] = []
    faults: list[Fault] = []
    for path in paths:
        try:
            measurements += _read_file(path, is_step, file_version(path))
        except InputError as error:
            faults += error.faults
        if len(measurements) > MAX_MEASUREMENTS:
            raise measurements[-1].error(f"there can be at most {MAX_MEASUREMENTS:,} sweeps in all")
    raise_faults(faults)

    folder = os.path.commonpath([path.parent for path in paths])
    return [replace(each, name=os.path.relpath(each.name, folder)) for each in measurements]


@functools.lru_cache(maxsize=MAX_MEASUREMENTS)
def _read_file(path: Path, is_step: bool, version: object) -> list[Measurement]:
    """A command sets its problem up more than once. `version` is only a part of the cache's key."""
    if is_step:
        return _checked_sweeps(read_step_table(path))
    return _checked_sweeps(read_instrument_file(path) or read_spectrum_table(path))


def _checked_sweeps(measurement: Measurement) -> list[Measurement]:
    sweeps = sweeps_of(checked(measurement))
    for sweep in sweeps:
        if sweep.is_step:
            _check_rise(sweep)
    return sweeps


def _check_rise(measurement: Measurement) -> None:
    latest_first = measurement.by_rising_omega().values.real
    quarter = max(len(latest_first) // 4, 1)
    late = np.median(latest_first[:quarter])
    if late <= max(np.median(latest_first[-quarter:]), 0):
        remedy = "of a cooling curve, give (T(0) − T(t)) / P"
        raise measurement.error(f"expected a response that rises from 0; {remedy}")


def _from_arrays(arrays: Arrays, is_step: bool) -> Measurement:
    abscissas, values, *given_errors = (np.array(column, complex) for column in arrays.columns)
    errors = None
    if given_errors:  # a real error is that of both parts
        (errors,) = given_errors
        errors = errors if errors.imag.any() else errors * (1 + 1j)

    places = np.arange(1, len(values) + 1)
    measurement = Measurement(
        _ARRAYS_NAME, abscissas.real, values, errors, places, "point", is_step
    )
    measurement.refuse(abscissas.imag != 0, "the first array must be real")
    if is_step:
        measurement.refuse(values.imag != 0, "a step response must be real")
        return measurement
    if values.any() and not values.imag.any():
        raise measurement.error("the impedances must be complex: give real + 1j * imaginary")
    return interpreted(measurement, cartesian_readings(values.real, values.imag))
