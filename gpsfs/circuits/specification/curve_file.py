"""A wanted curve from a CSV file. Its header, if it has one, tells the columns and their units."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.specification.measures import Quantity
from gpsfs.config.errors import InputError, quoted
from gpsfs.config.values import parse_quantity
from gpsfs.jit.policy import Array
from gpsfs.tables.loose_columns import Heading, read_loose_columns

MAX_CURVE_ROWS = 20_000
_LARGEST = 1e20  # of a number in the file

# The words by which a header tells what a column holds. `_words` has parted them by spaces.
_FREQUENCY = r"(?i)freq|\b[kmg]?hz\b|\brad/s|\bomega\b|^[fω]$"
# A unit after a number, as in "gain re 1 kHz", is not that of a column.
_FREQUENCY_UNIT = r"(?i)(?<!\d )\b(?:([kmg])?hz|rad/s)\b"
_RADIANS = r"\brad(ians?)?\b(?!/)"
_HINTS = {
    Measure.PHASE: rf"(?i)phase|angle|\bdeg|°|{_RADIANS}|\barg\b",
    Measure.DELAY: r"(?i)delay|\b[mµμunp]?s(ec(onds?)?)?\b",
    Measure.GAIN: r"(?i)gain|\bmag|ampl|level|loss|imped|\bdb|ohm|Ω|\babs\b|\|",
}
_COMPLEX_PART = r"(?i)\b(re|real|im|imag|imaginary)\b"
_LINEAR = r"(?i)ratio|\blin(ear)?\b|\babs\b|\bv[\w()]* ?/ ?v|\b[km]?(ohms?|Ω)\b"
_MAYBE_LINEAR = r"(?i)\bmag|ampl|\|"


class Curve(NamedTuple):
    """The rows of a file, by rising frequency."""

    omegas: Array  # the first may be 0
    values: Array  # in the unit of the `Measure`


def read_curve(path: Path, quantity: Quantity) -> Curve:
    """Read a curve of this quantity. A fault raises a `ValueError` that names the file."""
    try:
        heading, columns = read_loose_columns(
            path, lambda heading: _choose_columns(heading, quantity), MAX_CURVE_ROWS
        )
        frequencies, values = columns.values
        rows = columns.rows
        _refuse_rows(frequencies < 0, rows, "a frequency can't be negative")
        _refuse_rows(np.abs(columns.values).max(axis=0) > _LARGEST, rows, "a number is too large")

        frequency_name, value_name = map(_words, columns.names)
        if re.search(_FREQUENCY_UNIT, _words(heading.title)):  # as in "Frequency kHz Delay ms"
            frequency_name = _words(heading.title)
            value_name = frequency_name
        omegas = frequencies * _omega_per_unit(frequency_name)
        order = np.argsort(omegas, kind="stable")
        values = _in_measure_unit(values[order], rows[order], value_name, quantity)
        return _without_repeats(Curve(omegas[order], values), rows[order])
    except InputError as error:
        raise ValueError(str(error)) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _words(name: str) -> str:
    """Before an s, a letter that is not UTF-8 is an old program's µ."""
    return name.replace("_", " ").replace("\ufffds", "µs")


def _choose_columns(heading: Heading, quantity: Quantity) -> list[int]:
    """The positions of the frequency and of the quantity."""
    names = [_words(name) for name in heading.names]
    frequencies = (at for at, name in enumerate(names) if re.search(_FREQUENCY, name))
    frequency = next(frequencies, heading.first_column)
    held = {at: _measure_in(name) for at, name in enumerate(names) if at != frequency}
    held = {at: measure for at, measure in held.items() if not re.search(_COMPLEX_PART, names[at])}

    named = [at for at, measure in held.items() if measure == quantity.measure]
    unclear = [at for at, measure in held.items() if measure is None and at > frequency]
    if named:
        return [frequency, named[0]]
    # Where there are several columns, it is the gain that usually comes first.
    if len(unclear) == 1 or (unclear and quantity.measure == Measure.GAIN):
        return [frequency, unclear[0]]

    cause = f"no column is named as the {quantity.name}"
    if any(names):
        raise ValueError(f"{cause}; there are {', '.join(map(quoted, heading.names[:10]))}")
    raise ValueError(f"{cause}; add a header, or keep only two columns")


def _measure_in(name: str) -> Measure | None:
    if re.search(r"(?i)\bdb", name):
        return Measure.GAIN
    if re.search(r"(?i)delay", name):  # even a phase delay is no phase
        return Measure.DELAY
    return next((measure for measure, hint in _HINTS.items() if re.search(hint, name)), None)


def _omega_per_unit(name: str) -> float:
    if re.search(r"(?i)\brad/s|\bomega\b|^ω$", name):
        return 1.0
    match = re.search(_FREQUENCY_UNIT, name)
    if match is None or match[1] is None:
        return math.tau
    prefix = match[1] if match[0] == "mHz" else match[1].upper()
    return math.tau * parse_quantity(f"1{prefix}")


def _prefix_before(unit: str, prefixes: str, name: str) -> float:
    match = re.search(rf"\b([{prefixes}])(?i:{unit})\b", name)
    return parse_quantity(f"1{match[1]}") if match else 1.0


def _in_measure_unit(values: Array, rows: Array, name: str, quantity: Quantity) -> Array:
    if quantity.measure == Measure.DELAY:
        return values * _prefix_before("s|sec", "mµμunp", name)
    if quantity.measure == Measure.PHASE:
        is_in_radians = re.search(_RADIANS, name, re.IGNORECASE) is not None
        return _unwrapped(np.degrees(values) if is_in_radians else values)
    if quantity.sign < 0:
        _refuse_rows(values < 0, rows, "a return loss is positive; for S11 in dB, measure its gain")
        return -values

    is_linear = quantity.unit == "Ω" or quantity.decibels_per_decade == 10
    if re.search(r"(?i)\bdb", name):
        return values
    if not is_linear and not re.search(_LINEAR, name):
        if re.search(_MAYBE_LINEAR, name) and (values > 0).all():
            raise ValueError(f"{quoted(name)} may be in dB or a ratio; add (dB) or (V/V) to it")
        return values
    _refuse_rows(values <= 0, rows, "a magnitude must be above 0, unless the header says dB")
    magnitudes = values * _prefix_before("ohms?|Ω", "mkKM", name)
    return np.asarray(quantity.decibels_per_decade * np.log10(magnitudes))


def _unwrapped(degrees: Array) -> Array:
    """A phase that spans more than a turn has been unwrapped already, and its steps are real."""
    return degrees if np.ptp(degrees) > 360 else np.unwrap(degrees, period=360)


def _without_repeats(curve: Curve, rows: Array) -> Curve:
    """Sweeps that were joined repeat a row. Two values at one frequency are refused."""
    is_repeat = np.diff(curve.omegas, prepend=-1) == 0
    has_changed = np.diff(curve.values, prepend=0) != 0
    _refuse_rows(is_repeat & has_changed, rows, "its frequency comes twice, with different values")
    if np.count_nonzero(~is_repeat) < 2:
        raise ValueError("a curve needs at least two frequencies")
    return Curve(curve.omegas[~is_repeat], curve.values[~is_repeat])


def _refuse_rows(is_bad: Array, rows: Array, cause: str) -> None:
    if is_bad.any():
        raise ValueError(f"row {rows[is_bad].min()}: {cause}")
