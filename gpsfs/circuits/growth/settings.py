"""The keys that all circuit problems share: the embryo, and the parts that may be added to it."""

import math
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, model_validator

from gpsfs.circuits.bondgraph.graph import KINDS, LARGEST_VALUE, SMALLEST_VALUE, SYMBOLS, Node
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.bondgraph.notation import parse_kind, parse_part_value
from gpsfs.circuits.growth.embryo import Embryo, default_embryo
from gpsfs.circuits.growth.series import SERIES, preferred_values
from gpsfs.config.errors import quoted
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import AnyCase, TypeName, parse_words

ADDABLE = (Kind.R, Kind.C, Kind.I, Kind.TF, Kind.GY)


class ValueRange(NamedTuple):
    """The least and the greatest value that an added part may have."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low!r}, {self.high!r}"


_DEFAULT_RANGE = ValueRange(1e-6, 1e6)


def _parse_elements(value: object) -> tuple[str, ...]:
    kinds = {KINDS.get(word.lower()) for word in parse_words(value)}
    are_addable = kinds.issubset(ADDABLE)
    has_element = not kinds.isdisjoint({Kind.R, Kind.C, Kind.I})
    if not (are_addable and has_element):
        raise ValueError(
            f"expected some of R, C and I (or L), and if you like TF and GY, not {quoted(value)}"
        )
    return tuple(SYMBOLS[kind] for kind in ADDABLE if kind in kinds)


def parse_range(value: object) -> ValueRange:
    """The two values in `1m, 1k`, `1m to 1k` or a list."""
    if isinstance(value, str):
        value = value.replace(" to ", ",").replace("..", ",")
    bounds = [parse_part_value(word) for word in parse_words(value)]
    if len(bounds) == 2:
        low, high = bounds
        if SMALLEST_VALUE <= low <= high <= LARGEST_VALUE:
            return ValueRange(low, high)
    raise ValueError(
        f"expected a lowest and a highest value from {SMALLEST_VALUE} to {LARGEST_VALUE}, "
        f"not {quoted(value)}"
    )


def parse_series(value: object) -> str:
    """The name of a series of preferred values, in any letter case."""
    name = str(value).upper()
    if name not in SERIES:
        raise ValueError(f"expected one of {', '.join(SERIES)}, not {quoted(value)}")
    return name


def _parse_per_kind(value: Any, parse: Callable[[object], Any]) -> dict[str, Any]:
    """Read a key that is set for all kinds at once, or kind by kind, into a value for each symbol.

    Where both are set, as in `app.series` and `app.series.C`, the overall value arrives under
    "name", and a kind's own value overrides it.
    """
    by_symbol = dict(value) if isinstance(value, dict) else {"name": value}
    overall = by_symbol.pop("name", None)
    by_kind = {}
    if overall is not None:
        by_kind = dict.fromkeys(ADDABLE, parse(overall))

    for symbol, own in by_symbol.items():
        kind = parse_kind(symbol)
        if kind not in ADDABLE:
            raise ValueError(f"{SYMBOLS[kind]} has no value")
        by_kind[kind] = parse(own)
    return {SYMBOLS[kind]: by_kind[kind] for kind in ADDABLE if kind in by_kind}


_RangePerKind = Annotated[
    Any,
    PlainValidator(lambda value: _parse_per_kind(value, parse_range)),
    PlainSerializer(lambda ranges: {symbol: str(bounds) for symbol, bounds in ranges.items()}),
    TypeName("two values, overall or per kind"),
]
_SeriesPerKind = Annotated[
    Any,
    PlainValidator(lambda value: _parse_per_kind(value, parse_series)),
    TypeName("a series, overall or per kind"),
]


class CircuitSettings(Settings):
    """The keys under `app` that do not depend on the goal."""

    default_ranges: ClassVar[dict[Kind, ValueRange]] = {}  # a problem may have its own

    elements: Annotated[tuple[str, ...], BeforeValidator(_parse_elements), TypeName("list")] = key(
        ("R", "C", "I"), "The kinds that may be added: R, C, I (or L), TF and GY."
    )
    value_range: _RangePerKind = key(
        {},
        "The bounds of added values; where not set, 1e-6 to 1e6, or for a filter practical ones.",
    )
    series: _SeriesPerKind = key({}, "Added values come from E6, E12, E24, E48, E96 or E192.")
    domain: AnyCase[Literal["electrical", "mechanical"]] = key(
        "electrical", "The units in a list of parts."
    )
    embryo: Annotated[Embryo, TypeName("nodes, bonds, sites, output")] | None = key(
        None, "The starting graph; if not set, a source, 0.25 ohms in series and a load of 50."
    )

    def embryo_or_default(self) -> Embryo:
        """The embryo that trees start from."""
        return default_embryo() if self.embryo is None else self.embryo

    def added_kinds(self) -> list[Kind]:
        """The kinds of part that trees may add."""
        return [parse_kind(symbol) for symbol in self.elements]

    def range_of(self, kind: Kind) -> ValueRange:
        """The bounds on the values of a kind of part."""
        default = self.default_ranges.get(kind, _DEFAULT_RANGE)
        bounds: ValueRange = self.value_range.get(SYMBOLS[kind], default)
        return bounds

    def allowed_values(self, kind: Kind) -> list[float]:
        """The values of a kind's series within its range; empty if it has no series."""
        series = self.series.get(SYMBOLS[kind])
        if series is None:
            return []
        low, high = self.range_of(kind)
        return preferred_values(series, low, high)

    def offers(self, part: Node) -> bool:
        """Whether the kinds, ranges and series allow a part."""
        if part.value is None or part.kind not in self.added_kinds():
            return False
        allowed = self.allowed_values(part.kind)
        if allowed:
            return part.value in allowed
        low, high = self.range_of(part.kind)
        return low <= part.value <= high

    def is_at_bound(self, part: Node) -> bool:
        """Whether a part has the least or the greatest value of its range."""
        if part.value is None:
            return False
        return any(math.isclose(part.value, bound) for bound in self.range_of(part.kind))

    @model_validator(mode="after")
    def _check_series(self) -> Self:
        for kind in self.added_kinds():
            symbol = SYMBOLS[kind]
            if symbol in self.series and not self.allowed_values(kind):
                raise ValueError(
                    f"no {self.series[symbol]} value lies in the value_range of {symbol}"
                )
        return self


class PracticalSettings(CircuitSettings):
    """The same, where values by default are those that electrical parts are sold in."""

    default_ranges: ClassVar[dict[Kind, ValueRange]] = {
        Kind.R: ValueRange(1, 1e6),
        Kind.C: ValueRange(1e-12, 1e-3),
        Kind.I: ValueRange(1e-7, 100),
    }
