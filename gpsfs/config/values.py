"""The types of keys, such as `Positive` and `Flag`. They stand at the end, after their parsers.

A parser takes text, or a value from Python. It raises a `ValueError` in words for the user, to
which validation adds the key, the file and the line.
"""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, WrapSerializer

from gpsfs.config.entries import LocatedText, as_list, is_item, item_number, item_step
from gpsfs.config.errors import quoted

# Numbers

# The power of ten of each SI prefix.
# Only `m` and `M` differ by their case; `R` stands for ohms, and `meg` is SPICE's.
_SI_EXPONENTS = {
    "f": -15,
    "p": -12,
    "P": -12,
    "n": -9,
    "N": -9,
    "u": -6,
    "U": -6,
    "\u00b5": -6,  # the micro sign
    "\u03bc": -6,  # the Greek letter
    "m": -3,
    "r": 0,
    "R": 0,
    "k": 3,
    "K": 3,
    "M": 6,
    "meg": 6,
    "Meg": 6,
    "MEG": 6,
    "G": 9,
}
_PREFIX = f"(?P<prefix>{'|'.join(_SI_EXPONENTS)})"
_PREFIX_AT_END = re.compile(rf"(?P<number>.*\d)\s*{_PREFIX}")
_PREFIX_AS_POINT = re.compile(rf"(?P<whole>[0-9]*){_PREFIX}(?P<decimals>[0-9]+)")
_COMMA_IN_NUMBER = re.compile(r"\d,\d")


def parse_decimal(value: object, expected: str = "a number") -> Decimal:
    """Return a number within a float's range, unrounded. An error says what was `expected`."""
    text = str(value).replace("\N{MINUS SIGN}", "-")
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("nan")
    if number.is_finite() and math.isfinite(number):  # 1e400 is finite only as a Decimal
        return number

    cause = f"expected {expected}, not {quoted(value)}"
    if _COMMA_IN_NUMBER.search(text):
        cause += " (use a decimal point, and no separators)"
    raise ValueError(cause)


def parse_whole(value: object) -> int:
    """Return a whole number, which may be written as `1e4` or `10.0` too."""
    number = parse_decimal(value, expected="a whole number")
    if number != number.to_integral_value():
        raise ValueError(f"expected a whole number, not {quoted(value)}")
    return int(number)


def _parse_real(value: object) -> float:
    return float(parse_decimal(value))


def parse_quantity(value: object) -> float:
    """Return a number that may have an SI prefix at its end (`4.7k`), or as its point (`4k7`)."""
    expected = "a number such as 0.5, 4.7k, 4k7 or 100n"
    text = str(value).strip()
    if match := _PREFIX_AT_END.fullmatch(text):
        digits = match["number"]
    elif match := _PREFIX_AS_POINT.fullmatch(text):
        digits = f"{match['whole']}.{match['decimals']}"
    else:
        return float(parse_decimal(text, expected))

    # Scaling in decimal makes 4.7n the same float as 4.7e-9.
    number = parse_decimal(digits, expected).scaleb(_SI_EXPONENTS[match["prefix"]])
    return float(parse_decimal(number, expected))  # the prefix may have made it too large


def parse_fraction(value: object) -> float:
    """Return a number that is written as 0.05 or as 5%."""
    text = str(value).strip()
    divisor = 100 if text.endswith("%") else 1
    return float(parse_decimal(text.removesuffix("%")) / divisor)


def is_negative(value: object) -> bool:
    """Tell whether a value is a negative whole number, by which lil-gp switches a limit off."""
    try:
        return parse_whole(value) < 0
    except ValueError:
        return False


def _none_if_negative(value: Any) -> Any:
    return None if is_negative(value) else value


# Depths of trees

_RAMP = re.compile(r"(?P<least>[0-9]{1,4})(?:\s*[-\N{EN DASH}]\s*(?P<most>[0-9]{1,4}))?")


class DepthRange(NamedTuple):
    """A range of tree depths, both ends included. It is written as `2-6`, or as `4` for `4-4`."""

    least: int
    most: int

    def __str__(self) -> str:
        if self.least == self.most:
            return str(self.least)
        return f"{self.least}-{self.most}"


def _parse_ramp(value: object) -> DepthRange:
    if match := _RAMP.fullmatch(str(value)):
        least = int(match["least"])
        most = int(match["most"]) if match["most"] else least
        if least <= most:
            return DepthRange(least, most)
    raise ValueError(f"expected a depth such as 4 or a ramp such as 2-6, not {quoted(value)}")


# Words

_WORDS_FOR_ON = ("true", "t", "on", "yes", "y", "1")
_WORDS_FOR_OFF = ("false", "f", "off", "no", "n", "0")


def _parse_flag(value: object) -> bool:
    word = str(value).lower()
    if word in _WORDS_FOR_ON:
        return True
    if word in _WORDS_FOR_OFF:
        return False
    raise ValueError(f"expected on or off, not {quoted(value)}")


def parse_words(value: object) -> list[str]:
    """Return the items of a list as text, or split one string at commas, semicolons and spaces."""
    if isinstance(value, dict):
        raise ValueError("expected a list")
    if isinstance(value, list | tuple):
        return [str(word) for word in value]
    return re.findall(r"[^\s,;]+", str(value))


def _lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _parse_none(value: Any) -> Any:
    return None if _lower_case(value) == "none" else value


# Files


def locate_file(value: object) -> Path:
    """Return the absolute path that a value names, whether or not the file exists.

    A path in a parameter file is relative to that file, and any other to the working folder.
    """
    if not isinstance(value, str | Path) or "\0" in str(value):
        raise ValueError(f"expected the name of a file, not {quoted(value)}")

    folder = Path()
    if isinstance(value, LocatedText) and value.origin.line is not None:
        folder = Path(value.origin.source).parent

    # Unlike pathlib, os.path accepts an unknown ~user, and drops `..` without following links.
    path = folder / os.path.expanduser(value)  # noqa: PTH111
    return Path(os.path.abspath(path))  # noqa: PTH100


def existing_file(value: object) -> Path:
    """Return the absolute path that a value names, as `locate_file` does, if a file is there."""
    path = locate_file(value)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise ValueError(f"there is no file {path}")
    return path


# Numbered items, such as breed[1] and breed[2]


def _parse_item_number(step: object) -> int:
    if not is_item(str(step)):
        raise ValueError("expected a number in brackets here")
    return item_number(str(step))


def _count_from_one(value: Any) -> Any:
    """Turn a list into a dictionary by `[1]`, `[2]` and so on, and refuse an item `[0]`."""
    if isinstance(value, list):
        return {item_step(number): inner for number, inner in enumerate(value, start=1)}
    if isinstance(value, dict) and item_step(0) in value:
        raise ValueError("these are counted from [1]")
    return value


def _serialize_numbered(value: Any, serialize: Callable[[Any], Any]) -> Any:
    """Write numbered items as a list, or by their numbers if these have a gap."""
    by_step = serialize(value)
    items = as_list(by_step)
    return by_step if items is None else items


# The types


@dataclass(frozen=True)
class TypeName:
    """Put in a type's `Annotated`, it gives the type's name in the key reference."""

    name: str


# Kernels hold whole numbers in 64 bits.
WholeNumber = Annotated[int, Field(lt=2**63), BeforeValidator(parse_whole), TypeName("integer")]
Count = Annotated[WholeNumber, Field(ge=0)]
Positive = Annotated[WholeNumber, Field(ge=1)]

Real = Annotated[float, BeforeValidator(_parse_real), TypeName("number")]
Weight = Annotated[Real, Field(ge=0, le=1e100)]  # bounded, so that a sum of weights is finite
Proportion = Annotated[Real, Field(ge=0, le=1)]
Percentage = Annotated[
    float, Field(ge=0), BeforeValidator(parse_fraction), TypeName("number, or %")
]

Flag = Annotated[bool, BeforeValidator(_parse_flag), TypeName("on or off")]
Text = Annotated[str, TypeName("text")]
DepthRamp = Annotated[
    DepthRange, PlainValidator(_parse_ramp), PlainSerializer(str), TypeName("depth or ramp")
]
ExistingFile = Annotated[Path, PlainValidator(existing_file), TypeName("file")]

# The number in a key's brackets: `dict[ItemNumber, T]` declares keys such as `tree[0]`.
ItemNumber = Annotated[int, BeforeValidator(_parse_item_number), PlainSerializer(item_step)]

# The rest wrap another type, as in `OrNone[Positive]`.
Inner = TypeVar("Inner")

# One of the words of a `Literal` or an `Enum`, in any letter case.
AnyCase = Annotated[Inner, BeforeValidator(_lower_case)]

# A value, or the word `none` for None.
OrNone = Annotated[Inner | None, BeforeValidator(_parse_none)]

# The same, where a negative whole number means None too.
OrUnlimited = Annotated[OrNone[Inner], BeforeValidator(_none_if_negative)]

# Items counted from 1, written as a list or as keys such as `breed[2]`.
Numbered = Annotated[
    dict[ItemNumber, Inner], BeforeValidator(_count_from_one), WrapSerializer(_serialize_numbered)
]
