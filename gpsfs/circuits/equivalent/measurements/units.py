"""The unit in a column's name, such as `kOhm` in `Re(Z)/kOhm`."""

import math
import re
import unicodedata
from enum import Enum

from gpsfs.config.errors import quoted


class Dimension(Enum):
    """What a column is measured in. Each value names the usual units."""

    FREQUENCY = "Hz or rad/s"
    TIME = "s, min or h"
    IMPEDANCE = "Ohm"
    THERMAL = "K/W"
    ANGLE = "deg or rad"


_PREFIXES = {
    **{"": 1.0, "n": 1e-9, "m": 1e-3, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12},
    **dict.fromkeys(("u", "μ", "\ufffd"), 1e-6),  # an old program's µ is not UTF-8
    **{"micro": 1e-6, "milli": 1e-3, "kilo": 1e3, "meg": 1e6, "mega": 1e6, "giga": 1e9},
}
_START = r"(?<![^\W\d_])"
_END = r"(?![^\W_])"
_LETTERS = "nmkKMGTuμ\ufffd"
# A space may follow a prefix only in brackets, since a lone letter is otherwise a name.
_SHORT_PREFIX = rf"(?<=[(\[/])[{_LETTERS}] |[{_LETTERS}]?"
_PREFIX = rf"{_START}(?P<prefix>(?i:micro|milli|kilo|mega?|giga) ?|{_SHORT_PREFIX})"
# Where a spreadsheet could not save an Ω, it has left one of the last three.
_OHM = r"(?i:ohms?|Ω|(?<=[(\[/ mkg])[?O\ufffd](?=[)\]]|$))"

# The pattern of each unit, and the factor that takes it to Hz, s, Ω, K/W or radians.
_UNITS = {
    Dimension.THERMAL: {rf"{_PREFIX}(?i:K|[°\ufffd]?C) ?/ ?(?P<per>[km]?)W{_END}": 1.0},
    Dimension.FREQUENCY: {
        rf"{_PREFIX}(?i:rad ?(/s(ec)?|s\^?-1)){_END}": 1 / math.tau,
        rf"{_PREFIX}(?i:hz|hertz){_END}": 1.0,
    },
    Dimension.IMPEDANCE: {rf"{_PREFIX}{_OHM}(?:[ *·.]?cm\^?2)?{_END}": 1.0},
    Dimension.TIME: {
        rf"(?<!^){_START}(?i:min|minutes?){_END}": 60.0,
        rf"(?<!^){_START}(?:h|(?i:hours?)){_END}": 3600.0,
        rf"{_PREFIX}(?i:s|secs?|seconds?){_END}": 1.0,
    },
    Dimension.ANGLE: {
        rf"{_PREFIX}(?i:rad|radians?){_END}": 1.0,
        rf"{_START}(?i:deg|degrees?|grad){_END}|[°\ufffd](?!C)": math.pi / 180,
    },
}
_SYMBOL = r"(?i:ohm|Ω|hz|sec|K/W)"
# What makes a known unit another one.
_CHANGED_UNITS = [
    rf"(\b|x)1(0|e)[\d^+-]* ?\w?(s\b|{_SYMBOL})",  # a power of ten
    r"1/\w?(?i:ohm|Ω)|(?i:ohm|Ω)\^?-1",  # siemens
]
# What shows that a name has a unit, where none of the wanted dimension is found.
_OTHER_UNITS = [
    rf"[(\[/] ?[{_LETTERS}p]?([SFVWHKs]|°C|dB|days?|{_SYMBOL})\b",
    rf"[{_LETTERS}p]{_SYMBOL}",  # as in ZRealKOhm
    rf"[(\[][{_LETTERS}][)\]]",  # a prefix that has lost its unit
    r"\\g\(",  # Origin's code for a Greek letter
]
_HOW_TO_WRITE = "with the unit and any prefix in brackets"
_TYPESET = str.maketrans({"′": "'", "’": "'", '"': "''", "”": "''", "−": "-", "–": "-", "_": " "})  # noqa: RUF001


def _plain_text(name: str) -> str:
    """The name with ordinary primes, dashes and spaces."""
    return unicodedata.normalize("NFKC", name).translate(_TYPESET)


def without_units(name: str) -> str:
    """What is left of a name to say what the column holds."""
    text = _plain_text(name)
    for patterns in _UNITS.values():
        for pattern in patterns:
            text = re.sub(pattern, "", text)
    return text


def has_unit(name: str, dimension: Dimension) -> bool:
    """Whether the name has a unit of this dimension."""
    return any(re.search(pattern, _plain_text(name)) for pattern in _UNITS[dimension])


def factor_of(name: str, dimension: Dimension) -> float | None:
    """The factor of the name's unit, or None if it has none. Any other raises `ValueError`."""
    text = _plain_text(name)
    refusal = f"expected the column {quoted(name)} to be in {dimension.value}, {_HOW_TO_WRITE}"
    if re.search("|".join(_CHANGED_UNITS), text):
        raise ValueError(refusal)
    for pattern, factor in _UNITS[dimension].items():
        if match := re.search(pattern, text):
            return factor * _prefix_factor(match, name)
    if re.search("|".join(_OTHER_UNITS), text):
        raise ValueError(refusal)
    return None


def _prefix_factor(unit: re.Match[str], name: str) -> float:
    if unit[0] in ("MOHM", "MOHMS", "MHZ", "mhz"):
        cause = f"the unit of {quoted(name)} may be milli or mega; write mHz, MHz and so on"
        raise ValueError(cause)
    if unit[0] in ("MS", "MSEC"):  # no one times in megaseconds
        return _PREFIXES["m"]
    groups = unit.groupdict()
    prefix = groups.get("prefix", "").strip()
    if len(prefix) > 1:
        prefix = prefix.lower()
    return _PREFIXES[prefix] / _PREFIXES[groups.get("per", "")]
