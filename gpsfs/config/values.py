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
_PREFIXES = dict(zip("fpnuµ\u03bcmkKMG", (-15, -12, -9, -6, -6, -6, -3, 3, 3, 6, 9), strict=True))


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
    """A number that may end in an SI prefix, as in `4.7k`."""
    text = str(value).strip()
    if text[-1:] in _PREFIXES and text[:-1].rstrip()[-1:].isdigit():
        return float(parse_decimal(text[:-1]).scaleb(_PREFIXES[text[-1]]))
    return float(parse_decimal(text, "a number such as 0.5, 4.7k or 100n"))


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
Numbered = Annotated[
    dict[Index, Item], BeforeValidator(_count_from_one), WrapSerializer(_as_list_if_whole)
]
