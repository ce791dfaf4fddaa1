"""The types that turn a key's text into its value."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, WrapSerializer

from gpsfs.config.entries import Written, is_item, item
from gpsfs.config.errors import quoted

Item = TypeVar("Item")
_TRUE, _FALSE = ("true", "t", "on", "yes", "y", "1"), ("false", "f", "off", "no", "n", "0")
# Powers of ten. Only `m` and `M` differ by their case; `R` stands for ohms, and `meg` is SPICE's.
_PREFIXES = {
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
_PREFIX = f"(?P<prefix>{'|'.join(_PREFIXES)})"
_PREFIX_AT_END = re.compile(rf"(?P<number>.*\d)\s*{_PREFIX}")
_PREFIX_AS_POINT = re.compile(rf"(?P<whole>[0-9]*){_PREFIX}(?P<decimals>[0-9]+)")
_QUANTITY = "a number such as 0.5, 4.7k, 4k7 or 100n"


@dataclass(frozen=True)
class Shown:
    """How the key reference names a type."""

    name: str


def parse_decimal(value: object, expected: str = "a number") -> Decimal:
    try:
        number = Decimal(str(value).replace("−", "-"))
    except InvalidOperation:
        number = Decimal("nan")
    if not number.is_finite() or not math.isfinite(number):
        hint = " (use a decimal point, and no separators)" * bool(re.search(r"\d,\d", str(value)))
        raise ValueError(f"expected {expected}, not {quoted(value)}{hint}")
    return number


def parse_whole(value: object) -> int:
    number = parse_decimal(value, "a whole number")
    if number != number.to_integral_value():
        raise ValueError(f"expected a whole number, not {quoted(value)}")
    return int(number)


def parse_quantity(value: object) -> float:
    """A number with an SI prefix at its end (`4.7k`), or in place of its point (`4k7`)."""
    text = str(value).strip()
    if match := _PREFIX_AT_END.fullmatch(text):
        digits = match["number"]
    elif match := _PREFIX_AS_POINT.fullmatch(text):
        digits = f"{match['whole']}.{match['decimals']}"
    else:
        return float(parse_decimal(text, _QUANTITY))
    number = parse_decimal(digits, _QUANTITY).scaleb(_PREFIXES[match["prefix"]])
    return float(parse_decimal(number, _QUANTITY))  # the prefix may have made it too large


def parse_fraction(value: object) -> float:
    """A number such as 0.05, or 5%."""
    text = str(value).strip()
    return float(parse_decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))


def _parse_flag(value: object) -> bool:
    if str(value).lower() not in _TRUE + _FALSE:
        raise ValueError(f"expected on or off, not {quoted(value)}")
    return str(value).lower() in _TRUE


def words(value: object) -> list[str]:
    """A list as it stands, or one string split at commas, semicolons and spaces."""
    if isinstance(value, dict):
        raise ValueError("expected a list")
    if isinstance(value, list | tuple):
        return [str(word) for word in value]
    return re.findall(r"[^\s,;]+", str(value))


def locate_file(value: object) -> Path:
    """A path in a file is relative to that file, and any other to the working folder."""
    if not isinstance(value, str | Path) or "\0" in str(value):
        raise ValueError(f"expected the name of a file, not {quoted(value)}")
    is_in_file = isinstance(value, Written) and value.origin.line is not None
    folder = Path(value.origin.source).parent if is_in_file else Path()  # type: ignore[union-attr]
    return Path(os.path.abspath(folder / os.path.expanduser(value)))  # noqa: PTH100, PTH111


def existing_file(value: object) -> Path:
    if not os.path.isfile(path := locate_file(value)):  # noqa: PTH113 (Path's raises on long names)
        raise ValueError(f"there is no file {path}")
    return path


def _lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _none_if_named(value: Any) -> Any:
    return None if _lower_case(value) == "none" else value


def is_negative(value: object) -> bool:
    """lil-gp switches a limit or an interval off with a negative whole number."""
    try:
        return parse_whole(value) < 0
    except ValueError:
        return False


def _none_if_negative(value: Any) -> Any:
    return None if is_negative(value) else value


def _parse_index(step: object) -> int:
    if not is_item(str(step)):
        raise ValueError("expected a number in brackets here")
    return int(str(step)[1:-1])


def _count_from_one(value: Any) -> Any:
    if isinstance(value, list):
        return {item(number): inner for number, inner in enumerate(value, 1)}
    if isinstance(value, dict) and item(0) in value:
        raise ValueError("these are counted from [1]")
    return value


def _as_list_if_whole(value: Any, serialize: Callable[[Any], Any]) -> Any:
    plain, numbers = serialize(value), [item(number + 1) for number in range(len(value))]
    return [plain[number] for number in numbers] if set(plain) == set(numbers) else plain


class Depths(NamedTuple):
    least: int
    most: int

    def __str__(self) -> str:
        return str(self.least) if self.least == self.most else f"{self.least}-{self.most}"


def _parse_ramp(value: object) -> Depths:
    match = re.fullmatch(r"([0-9]{1,4})(?:\s*[-\u2013]\s*([0-9]{1,4}))?", str(value))
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise ValueError(f"expected a depth such as 4 or a ramp such as 2-6, not {quoted(value)}")
    return Depths(int(match[1]), int(match[2] or match[1]))


Whole = Annotated[int, Field(lt=2**63), BeforeValidator(parse_whole), Shown("integer")]
Count = Annotated[Whole, Field(ge=0)]
Positive = Annotated[Whole, Field(ge=1)]
Real = Annotated[float, BeforeValidator(lambda text: float(parse_decimal(text))), Shown("number")]
Weight = Annotated[Real, Field(ge=0, le=1e100)]
Share = Annotated[Real, Field(ge=0, le=1)]
Percentage = Annotated[float, Field(ge=0), BeforeValidator(parse_fraction), Shown("number, or %")]
Flag = Annotated[bool, BeforeValidator(_parse_flag), Shown("on or off")]
Text = Annotated[str, Shown("text")]
Ramp = Annotated[Depths, PlainValidator(_parse_ramp), PlainSerializer(str), Shown("depth or ramp")]
File = Annotated[Path, PlainValidator(existing_file), Shown("file")]
Index = Annotated[int, BeforeValidator(_parse_index), PlainSerializer(item)]
Choice = Annotated[Item, BeforeValidator(_lower_case)]
OrNone = Annotated[Item | None, BeforeValidator(_none_if_named)]
Limit = Annotated[OrNone[Item], BeforeValidator(_none_if_negative)]
Numbered = Annotated[
    dict[Index, Item], BeforeValidator(_count_from_one), WrapSerializer(_as_list_if_whole)
]
