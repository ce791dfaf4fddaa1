"""What a column holds, and in which unit, from its name: `-Im(Z)/kOhm`, `Z'' (Ω)` or `freq_hz`."""

import math
import re
import unicodedata
from enum import Enum
from typing import NamedTuple

from gpsfs.config.errors import quoted


class Content(Enum):
    """What a column can hold. Each value is the pattern of its name, without units and signs."""

    FREQUENCY = r"f|(angular)?freq.*|fr[ée]quence|omega|ω|w"
    TIME = r"t|tp|time.*|(pulse)?(width|duration|time)(tp?)?"
    REAL = r"z?'?(r|re|real|prime|resistance)z?'?|z('|1)"
    IMAGINARY = r"z?('')?(x|im|img|imag|imaginary|doubleprime|reactance)z?('')?|z(''|i|2)"
    MODULUS = r"z?(mod|modulus|mag|magnitude|abs|amplitude)?z?"
    PHASE = r"z?(phase|phz|phi|φ|theta|θ|angle|arg)(angle|shift)?z?"
    STEP = r"zth.*|rth.*|.*thermal.*|response"


class Column(NamedTuple):
    """One column whose name is understood."""

    content: Content
    is_error: bool  # whether it holds the standard deviation of that content
    is_negated: bool
    # What takes it to Hz, s, Ω, K/W or radians. It is None if the name has no unit.
    factor: float | None
    is_percent: bool


_PREFIXES = {
    **{"": 1.0, "n": 1e-9, "m": 1e-3, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9},
    **dict.fromkeys(("u", "μ", "\ufffd"), 1e-6),  # an old program's µ is not UTF-8
    **{"milli": 1e-3, "kilo": 1e3, "mega": 1e6},
}
_PREFIX = r"(?<![^\W\d_])(?P<prefix>(?i:milli|kilo|mega)|[nmkKMGuμ\ufffd]?)"
_END = r"(?![^\W_])"
# Where a spreadsheet could not save an Ω, it has left one of the last three.
_OHMS = rf"{_PREFIX}(?i:ohms?|Ω|(?<=[(\[/ mkg])[?O\ufffd](?=[)\]]|$))(?:[ *·.]?cm\^?2)?{_END}"
_HERTZ = rf"{_PREFIX}(?i:hz|hertz){_END}"
_SECONDS = rf"(?<!^){_PREFIX}(?i:s|sec|seconds?){_END}"
_THERMAL = rf"{_PREFIX}(?i:K|[°\ufffd]?C) ?/ ?(?P<per>k?)W{_END}"
_RADIANS_PER_SECOND = r"(?i)\brad ?(/s(ec)?|s\^?-1)\b"
_DEGREES = r"(?i)\bdeg(rees?)?\b|°"
_RADIANS = r"(?i)\brad(ians?)?\b"
_UNITS = (_RADIANS_PER_SECOND, _THERMAL, _OHMS, _HERTZ, _SECONDS, _DEGREES, _RADIANS)

_ERROR = r"error|^err(?=.)|(?<=.)err$|sigma|\u03c3|std(dev)?|stdev|^sd|sd$|uncertainty"
_NEGATION = r"^(-|neg(ative)?|minus)"
_NUMBERING = r"(?<=\D\D)\d+$"  # as in "Zreal 2", but not in "Z2", which is the imaginary part
_FILLERS = r"\b(part|component|of|in|applied|measured)\b"
# Logarithms, and parts of an admittance or of other complex quantities, such as Re(Y).
_OTHER_QUANTITY = r"\blog|\bdb|\((?![zabs])\w\)"
_TYPESET = str.maketrans({"′": "'", "’": "'", '"': "''", "”": "''", "−": "-", "–": "-", "_": " "})  # noqa: RUF001


def column_named(name: str) -> Column | None:
    """What the name says, or None if it is unknown. A unit in doubt raises `ValueError`."""
    text = unicodedata.normalize("NFKC", name).translate(_TYPESET)
    core = text
    for unit in _UNITS:
        core = re.sub(unit, "", core)
    if re.search(_OTHER_QUANTITY, core.lower()):
        return None
    core = re.sub(_FILLERS, "", core.lower()).replace("impedance", "z").partition("/")[0]
    core = re.sub(r"\((?!re|im)[^)]*\)|\[[^\]]*\]", "", core)
    is_negated = re.search(_NEGATION, core.strip()) is not None
    core = re.sub(r"[^\w']", "", re.sub(_NEGATION, "", core.strip()))
    core = re.sub(_NUMBERING, "", core)
    core, error_words = re.subn(_ERROR, "", core)
    if not core and not error_words:
        return _column_of_unit(text)

    for content in Content:
        if re.fullmatch(content.value, core):
            factor = _factor(content, text, core)
            return Column(content, error_words > 0, is_negated, factor, "%" in text)
    return None


def _column_of_unit(text: str) -> Column | None:
    """A name such as "Hz", which is a unit alone."""
    for content in (Content.FREQUENCY, Content.STEP):
        factor = _factor(content, text, core="")
        if factor is not None:
            return Column(content, False, False, factor, False)
    return None


def _factor(content: Content, text: str, core: str) -> float | None:
    if content == Content.PHASE:
        if re.search(_RADIANS, text):
            return 1.0
        return math.pi / 180 if re.search(_DEGREES, text) or "\ufffd" in text else None
    if content == Content.TIME:
        return _prefix_of(_SECONDS, text)
    if content == Content.FREQUENCY:
        is_angular = re.match("angular|omega|ω|w$", core) or re.search(_RADIANS_PER_SECOND, text)
        return _prefix_of(_HERTZ, text) or (1 / math.tau if is_angular else None)
    if match := re.search(_THERMAL, text):
        return _PREFIXES[match["prefix"]] / _PREFIXES[match["per"]]
    return None if content == Content.STEP else _prefix_of(_OHMS, text)


def _prefix_of(unit: str, text: str) -> float | None:
    match = re.search(unit, text)
    if match is None:
        return None
    if match[0] in ("MOHM", "MOHMS", "MHZ", "mhz"):
        raise ValueError(
            f"the unit of {quoted(text)} may be milli or mega; write mHz, MHz and so on"
        )
    if match[0] == "MS":  # no one times in megaseconds
        return _PREFIXES["m"]
    prefix = match["prefix"]
    return _PREFIXES[prefix.lower() if len(prefix) > 1 else prefix]


def named_columns(names: list[str]) -> dict[tuple[Content, bool], int]:
    """The position of the first column of each content, and of each content's error.

    A name of one letter, such as `x` or `R/Ohm`, counts only if no other has that content.
    """
    positions: dict[tuple[Content, bool], int] = {}
    for position, name in sorted(enumerate(names), key=lambda each: _is_one_letter(each[1])):
        column = column_named(name)
        if column is None:
            continue
        first = positions.setdefault((column.content, column.is_error), position)
        is_repeat = column.content == Content.STEP or _unnumbered(names[first]) == _unnumbered(name)
        if first != position and is_repeat:
            both = f"{quoted(names[first])} and {quoted(name)}"
            raise ValueError(f"{both} may be of two measurements; give each a file of its own")
    return positions


def _is_one_letter(name: str) -> bool:
    return re.fullmatch(r"\w ?([/(\[].*)?", name) is not None


def _unnumbered(name: str) -> str:
    return re.sub(r"[\d\s._]", "", name.lower())
