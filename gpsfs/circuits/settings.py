"""The keys that all circuit problems share, and graphs as users write them."""

import math
import re
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    model_validator,
)

from gpsfs.circuits.bondgraph.graph import (
    KINDS,
    LARGEST_VALUE,
    SMALLEST_VALUE,
    SYMBOLS,
    BondGraph,
    Node,
)
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.series import SERIES, preferred_values
from gpsfs.config.errors import quoted
from gpsfs.config.settings import Settings, key, required
from gpsfs.config.values import Choice, Shown, Text, parse_quantity, words

ADDABLE = (Kind.R, Kind.C, Kind.I, Kind.TF, Kind.GY)
MAX_SITES = 100


def _parse_kind(value: object) -> Kind:
    if str(value).lower() not in KINDS:
        raise ValueError(f"expected one of {', '.join(SYMBOLS.values())}, not {quoted(value)}")
    return KINDS[str(value).lower()]


def _parse_elements(value: object) -> tuple[str, ...]:
    kinds = {KINDS.get(word.lower()) for word in words(value)}
    if not kinds <= set(ADDABLE) or kinds <= {Kind.TF, Kind.GY}:
        raise ValueError(
            f"expected some of R, C and I (or L), and if you like TF and GY, not {quoted(value)}"
        )
    return tuple(SYMBOLS[kind] for kind in ADDABLE if kind in kinds)


def _parse_part_value(value: object) -> float:
    return parse_quantity(re.sub(r"(F|H|Ω|[oO]hms?)$", "", str(value)))


class Range(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low!r}, {self.high!r}"


def _parse_range(value: object) -> Range:
    if isinstance(value, str):
        value = value.replace(" to ", ",").replace("..", ",")
    bounds = [_parse_part_value(word) for word in words(value)]
    if len(bounds) != 2 or not SMALLEST_VALUE <= bounds[0] <= bounds[1] <= LARGEST_VALUE:
        raise ValueError(
            f"expected a lowest and a highest value from {SMALLEST_VALUE} to {LARGEST_VALUE}, "
            f"not {quoted(value)}"
        )
    return Range(*bounds)


def _parse_series(value: object) -> str:
    if str(value).upper() not in SERIES:
        raise ValueError(f"expected one of {', '.join(SERIES)}, not {quoted(value)}")
    return str(value).upper()


def _per_kind(value: Any, parse: Any) -> dict[str, Any]:
    """One value for all kinds, or values under kinds' names; both may be set."""
    given = dict(value) if isinstance(value, dict) else {"name": value}
    overall = given.pop("name", None)
    found = {} if overall is None else dict.fromkeys(ADDABLE, parse(overall))
    for symbol, inner in given.items():
        if (kind := _parse_kind(symbol)) not in ADDABLE:
            raise ValueError(f"{SYMBOLS[kind]} has no value")
        found[kind] = parse(inner)
    return {SYMBOLS[kind]: found[kind] for kind in ADDABLE if kind in found}


_Kind = Annotated[Kind, PlainValidator(_parse_kind), PlainSerializer(SYMBOLS.get)]
_Ranges = Annotated[
    Any,
    PlainValidator(lambda value: _per_kind(value, _parse_range)),
    PlainSerializer(lambda ranges: {symbol: str(bounds) for symbol, bounds in ranges.items()}),
    Shown("two values, overall or per kind"),
]
_Series = Annotated[
    Any,
    PlainValidator(lambda value: _per_kind(value, _parse_series)),
    Shown("a series, overall or per kind"),
]


class _Node(Settings):
    id: Text
    kind: _Kind
    value: Annotated[float, BeforeValidator(_parse_part_value)] | None = None


class GraphSettings(Settings):
    nodes: Annotated[list[_Node], Shown("list")] = required("Each has an id, a kind and a value.")
    bonds: Annotated[list[tuple[str, str]], Shown("list")] = required("Pairs of ids.")
    output: Text = required("The node whose effort is the output.")

    def graph(self) -> BondGraph:
        nodes = [Node(node.id, node.kind, node.value) for node in self.nodes]
        return BondGraph.connect(nodes, self.bonds, self.output)

    @model_validator(mode="after")
    def _check_graph(self) -> Self:
        self.graph()
        return self


class DesignFile(GraphSettings):
    """`design.json`, whose other contents are results."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class Site(NamedTuple):
    type: str
    node: int


def _check_site(site: Any) -> Any:
    is_pair = isinstance(site, list) and len(site) == 2
    if not all(isinstance(name, str) for name in (site if is_pair else [site])):
        raise ValueError(f"expected a node's id or a pair of ids, not {quoted(site)}")
    return site


class Embryo(GraphSettings):
    sites: Annotated[list[Annotated[Any, AfterValidator(_check_site)]], Shown("list")] = required(
        "Where the graph may grow: junctions, elements and bonds.",
        min_length=1,
        max_length=MAX_SITES,
    )

    def resolved_sites(self) -> list[Site]:
        graph = self.graph()
        return [_resolve(graph, site) for site in self.sites]

    @model_validator(mode="after")
    def _check_sites(self) -> Self:
        for node in self.nodes:
            if node.kind < Kind.TF and node.value not in (
                None,
                1 if node.kind <= Kind.SF else None,
            ):
                raise ValueError(f"{quoted(node.id)} takes no value; results are for a source of 1")
            if not re.fullmatch(r"\w{1,40}", node.id):
                raise ValueError(f"the id {quoted(node.id)} can have only letters, digits and _")
        sites = self.resolved_sites()
        if len(set(sites)) < len(sites):
            raise ValueError("a site is listed twice")
        return self


def _resolve(graph: BondGraph, site: str | list[str]) -> Site:
    ids = [node.id for node in graph.nodes]
    if isinstance(site, list):
        for far in range(1, len(ids)):
            if {ids[far], ids[graph.parents[far]]} == set(site):
                return Site("bond", far)
        raise ValueError(f"the site {quoted(site)} is no bond")
    kind = graph.nodes[ids.index(site)].kind if site in ids else Kind.SE
    if kind in (Kind.J0, Kind.J1) or kind >= Kind.R:
        return Site("element" if kind >= Kind.R else "junction", ids.index(site))
    raise ValueError(f"the site {quoted(site)} is no junction and no R, C or I")


def _default_embryo() -> Embryo:
    nodes = [
        ("in", "Se", None),
        ("a", "1", None),
        ("b", "0", None),
        ("Rs", "R", 0.25),
        ("RL", "R", 50),
    ]
    return Embryo.model_validate(
        {
            "nodes": [dict(zip(("id", "kind", "value"), node, strict=True)) for node in nodes],
            "bonds": [["in", "a"], ["a", "Rs"], ["a", "b"], ["b", "RL"]],
            "sites": ["a", ["a", "b"], "b"],
            "output": "RL",
        }
    )


class CircuitSettings(Settings):
    default_ranges: ClassVar[dict[Kind, Range]] = {}
    elements: Annotated[tuple[str, ...], BeforeValidator(_parse_elements), Shown("list")] = key(
        ("R", "C", "I"), "The kinds that may be added: R, C, I (or L), TF and GY."
    )
    value_range: _Ranges = key(
        {},
        "The bounds of added values; where not set, 1e-6 to 1e6, or for a filter practical ones.",
    )
    series: _Series = key({}, "Added values come from E6, E12, E24, E48, E96 or E192.")
    domain: Choice[Literal["electrical", "mechanical"]] = key(
        "electrical", "The units in a list of parts."
    )
    embryo: Annotated[Embryo, Shown("nodes, bonds, sites, output")] | None = key(
        None, "The starting graph; if not set, a source, 0.25 ohms in series and a load of 50."
    )

    def range_of(self, kind: Kind) -> Range:
        return self.value_range.get(SYMBOLS[kind]) or self.default_ranges.get(
            kind, Range(1e-6, 1e6)
        )

    def allowed_values(self, kind: Kind) -> list[float]:
        """Empty where any value in the range will do."""
        series = self.series.get(SYMBOLS[kind])
        return preferred_values(series, *self.range_of(kind)) if series else []

    def offers(self, part: Node) -> bool:
        """Whether the kinds, ranges and series allow a part."""
        (low, high), allowed = self.range_of(part.kind), self.allowed_values(part.kind)
        is_in_range = low <= (part.value or 0) <= high and (not allowed or part.value in allowed)
        return SYMBOLS[part.kind] in self.elements and is_in_range

    def is_at_bound(self, part: Node) -> bool:
        return any(math.isclose(part.value or 0, bound) for bound in self.range_of(part.kind))

    def starting_graph(self) -> Embryo:
        return self.embryo or _default_embryo()

    @model_validator(mode="after")
    def _check_series(self) -> Self:
        for symbol in self.series.keys() & self.elements:
            if not self.allowed_values(KINDS[symbol.lower()]):
                raise ValueError(
                    f"no {self.series[symbol]} value lies in the value_range of {symbol}"
                )
        return self
