"""The files that instruments write, read by impedance.py and scikit-rf."""

import importlib
import re
import tempfile
import traceback
import warnings
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.measurement import Measurement
from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.config.sources import read_bytes
from gpsfs.jit.policy import Array

MAX_FILE_BYTES = 100_000_000
_HEAD_BYTES = 20_000


class Instrument(NamedTuple):
    """A format of file."""

    name: str
    reader: str  # the name by which `impedance.preprocessing.readFile` knows it
    signature: str  # a pattern that the top of such a file has
    separator: str  # between the cells of a row


_INSTRUMENTS = [
    Instrument("Gamry", "gamry", r"\A\W*EXPLAIN\s|^ZCURVE\t", "\t"),
    Instrument("BioLogic", "biologic", r"\A\W*(EC|BT)-Lab ASCII FILE\s*\nNb header", "\t"),
    Instrument("ZPlot", "zplot", r"\A\W*ZPLOT2 ASCII", "\t"),
    Instrument("ZPlot", "zplot", r"\A\W*ZPlotW Data File", ","),
    Instrument("Autolab", "autolab", r"\A\W*Z60W Data File", ","),
    Instrument("CH Instruments", "chinstruments", r"^Freq/Hz, Z'/ohm, Z\"/ohm.*\n\s*\n", ","),
    Instrument("Parstat", "parstat", r"\A([^\t\n]*\t){3}Frequency \(Hz\)\tZre \(ohms\)\tZim", "\t"),
    Instrument("PowerSuite", "powersuite", r"\AFrequency\t Zre\t Zimg\s*\n", "\t"),
    Instrument("VersaStudio", "versastudio", r"\A\W*<Application>", ","),
]
_TOUCHSTONE_SUFFIX = r"(?i)\.([syz]\d+p|ts)"


def read_instrument_file(path: Path) -> Measurement | None:
    """The spectrum in the file, or None if no known instrument has written it."""
    if re.fullmatch(_TOUCHSTONE_SUFFIX, path.suffix):
        return _read_touchstone(path)

    text = read_bytes(path, MAX_FILE_BYTES).decode("utf-8-sig", errors="replace")
    for instrument in _INSTRUMENTS:
        if re.search(instrument.signature, text[:_HEAD_BYTES], re.MULTILINE):
            return _read_with_impedance(path, instrument, text)
    return None


def _read_with_impedance(path: Path, instrument: Instrument, text: str) -> Measurement:
    """The readers stumble on blank rows, decimal commas and odd letters, so they get a copy."""
    reading = _imported("impedance.preprocessing", f"{instrument.name} file", path)
    lines = re.split(r"\r*\n|\r", text.encode("ascii", errors="replace").decode())
    if instrument.separator != ",":
        lines = [re.sub(r"(?<=\d),(?=\d)", ".", line) for line in lines]
    while not lines[-1].strip():
        lines.pop()

    remarks = []
    if _is_cut_short(lines, instrument.separator):
        remarks.append(f"row {len(lines)} is cut short, and is left out")
        lines.pop()
    if instrument.reader == "versastudio" and "</Segment1>" not in text:
        lines.append("</Segment1>")  # the sweep was aborted

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "spectrum"
        copy.write_text("\n".join(lines) + "\n", encoding="ascii")
        try:
            frequencies, values = reading.readFile(str(copy), instrument.reader)
        except (ValueError, IndexError, AssertionError, UnboundLocalError) as error:
            cause = _why_unreadable(error, instrument, lines)
            raise InputError(Fault(cause, origin=Origin(str(path)))) from None
    return replace(_measurement(path, frequencies, values), remarks=tuple(remarks))


def _is_cut_short(lines: list[str], separator: str) -> bool:
    """Whether the last line is a row of numbers with fewer cells than the row before it."""
    if len(lines) < 2 or not all(re.match(r"\s*[-+]?\d", line) for line in lines[-2:]):
        return False
    before, last = (line.strip().rstrip(separator).count(separator) for line in lines[-2:])
    return last < before


def _why_unreadable(error: Exception, instrument: Instrument, lines: list[str]) -> str:
    """The readers' errors name no row, but each reader has it in its variable `line`."""
    if isinstance(error, AssertionError):
        return f"in this {instrument.name} file, {error}"
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    variables = frame.f_locals
    line = variables.get("line", "").removesuffix("\n")
    if "raw_data" not in variables or line not in lines:
        return f"this {instrument.name} file has no table of impedances"
    row = len(lines) - lines[::-1].index(line)  # the last such row, since the points come last
    return f"row {row}: expected a point of a {instrument.name} file, not {quoted(line)}"


def _read_touchstone(path: Path) -> Measurement:
    touchstone = _imported("skrf", "Touchstone file", path)
    read_bytes(path, MAX_FILE_BYTES)
    network = touchstone.Network()
    try:
        with warnings.catch_warnings(action="ignore"):
            # Given a name, `Network` itself would first try to unpickle the file, and run its code.
            network.read_touchstone(str(path))
            values = network.z
    except Exception as error:  # scikit-rf raises many kinds on a damaged file
        cause = f"this is no sound Touchstone file: {error}"
        raise InputError(Fault(cause, origin=Origin(str(path)))) from None
    if network.nports != 1:
        cause = f"expected a Touchstone file of one port, not of {network.nports}"
        raise InputError(Fault(cause, origin=Origin(str(path))))
    return _measurement(path, network.f, values[:, 0, 0])


def _measurement(path: Path, frequencies: Array, values: Array) -> Measurement:
    places = np.arange(1, len(frequencies) + 1)
    return Measurement(str(path), frequencies, values.astype(complex), None, places, "point")


def _imported(module: str, what: str, path: Path) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        cause = f"a {what} needs the extra `instruments`: pip install 'gpsfs[instruments]'"
        raise InputError(Fault(cause, origin=Origin(str(path)))) from None
