"""Numbers with their units, such as `0.36ms` and `1 rad/s`, and the types of keys that hold them.

Which unit is right for a limit depends on the goal's other keys, so the unit is only noted here.
"""

import math
import re
from typing import Annotated, NamedTuple

from pydantic import PlainSerializer, PlainValidator

from gpsfs.config.errors import quoted
from gpsfs.config.values import TypeName, parse_fraction, parse_quantity

_LOWEST_FREQUENCY = 1e-20  # unless it is 0
_HIGHEST_FREQUENCY = 1e20
_LARGEST = 1e100
_LONGEST_TEXT = 100

# Each unit, with its spellings in any letter case.
_UNITS = {
    "rad/s": "rad/s(?:ec)?",
    "Hz": "hz",
    "dB": "db",
    "°": "°|deg(?:rees?)?",
    "Ω": "Ω|ohms?",
    "s": "s(?:ec)?",
    "V": "v",
    "%": "%",
}


class Amount(NamedTuple):
    """A number as the user wrote it."""

    text: str
    value: float  # with its prefix applied; 1% is 0.01
    unit: str  # a key of `_UNITS`, or "" if none was written

    @property
    def omega(self) -> float:
        """A frequency in rad/s."""
        return self.value if self.unit == "rad/s" else math.tau * self.value


def parse_amount(value: object) -> Amount:
    """Return a number that may have an SI prefix and a unit."""
    text = str(value).strip()
    if isinstance(value, list | tuple | dict) or len(text) > _LONGEST_TEXT:
        raise ValueError(f"expected one number, not {quoted(value)}")

    digits, unit = _split_unit(text)
    number = parse_fraction(text) if unit == "%" else parse_quantity(digits)
    if abs(number) > _LARGEST:
        raise ValueError(f"{quoted(text)} is too large")
    return Amount(text, number, unit)


def _split_unit(text: str) -> tuple[str, str]:
    for unit, spellings in _UNITS.items():
        if match := re.fullmatch(rf"(.*\d.*?)\s*(?:{spellings})", text, re.IGNORECASE):
            return match[1], unit
    return text, ""


def _parse_frequency(value: object) -> Amount:
    amount = parse_amount(value)
    if amount.unit not in ("", "Hz", "rad/s"):
        raise ValueError(f"expected a frequency such as 50, 7.3MHz or 1 rad/s, not {quoted(value)}")
    if amount.value != 0 and not _LOWEST_FREQUENCY <= amount.value <= _HIGHEST_FREQUENCY:
        raise ValueError(f"must be 0 or from 1e-20 to 1e20, not {quoted(value)}")
    return amount


def _parse_limit(value: object) -> tuple[Amount, ...]:
    if not isinstance(value, list | tuple):
        return (parse_amount(value),)
    if len(value) != 2:
        raise ValueError("expected one number, or a pair such as [-40, -60] for a slope")
    return tuple(parse_amount(each) for each in value)


def _write_amount(amount: Amount) -> str:
    return amount.text


def _write_limit(limit: tuple[Amount, ...]) -> str | list[str]:
    return limit[0].text if len(limit) == 1 else [amount.text for amount in limit]


Frequency = Annotated[
    Amount, PlainValidator(_parse_frequency), PlainSerializer(_write_amount), TypeName("frequency")
]
Deviation = Annotated[
    Amount, PlainValidator(parse_amount), PlainSerializer(_write_amount), TypeName("number")
]
# One amount, or those at the two ends of a slope.
Limit = Annotated[
    tuple[Amount, ...],
    PlainValidator(_parse_limit),
    PlainSerializer(_write_limit),
    TypeName("number, or pair"),
]
