"""A bond graph as users write it, in their settings and in `design.json`."""

import json
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, PlainSerializer, PlainValidator, model_validator

from gpsfs.circuits.bondgraph.graph import KINDS, SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.config.errors import InputError, Origin, quoted
from gpsfs.config.settings import Settings, required
from gpsfs.config.sources import read_bytes
from gpsfs.config.validation import validate
from gpsfs.config.values import Text, TypeName, parse_quantity

MAX_DESIGN_BYTES = 20_000_000


def parse_kind(symbol: object) -> Kind:
    """The kind that a symbol such as `Se`, `0` or `L` stands for, in either case."""
    kind = KINDS.get(str(symbol).lower())
    if kind is None:
        raise ValueError(f"expected one of {', '.join(SYMBOLS.values())}, not {quoted(symbol)}")
    return kind


def parse_part_value(value: object) -> float:
    """The number in a value as it is printed on parts, such as `4n7F`. The unit is dropped."""
    return parse_quantity(re.sub(r"(F|H|Ω|[oO]hms?)$", "", str(value)))


class _NodeSettings(Settings):
    id: Text
    kind: Annotated[Kind, PlainValidator(parse_kind), PlainSerializer(SYMBOLS.get)]
    value: Annotated[float, BeforeValidator(parse_part_value)] | None = None


class GraphSettings(Settings):
    """The keys that state a graph. They are valid only if the graph is well formed."""

    nodes: Annotated[list[_NodeSettings], TypeName("list")] = required(
        "Each has an id, a kind and a value."
    )
    bonds: Annotated[list[tuple[str, str]], TypeName("list")] = required("Pairs of ids.")
    output: Text = required("The node whose effort is the output.")

    def graph(self) -> BondGraph:
        """The graph that these keys state."""
        nodes = [Node(node.id, node.kind, node.value) for node in self.nodes]
        return BondGraph.connect(nodes, self.bonds, self.output)

    @model_validator(mode="after")
    def _check_graph(self) -> Self:
        self.graph()
        return self


class _DesignFile(GraphSettings):
    """`design.json`, whose other contents are results."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


def read_design(path: Path) -> BondGraph:
    """The graph in a `design.json`. Any fault in it raises an `InputError` that names the file."""
    content = read_bytes(path, MAX_DESIGN_BYTES)
    try:
        document = json.loads(content)
        node_keys = ["id", "kind", "value"]  # which are suggested for a misspelt key
        return validate(_DesignFile, document, known=node_keys).graph()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except InputError as error:
        faults = [fault._replace(origin=Origin(str(path))) for fault in error.faults]
        raise InputError(*faults) from None
