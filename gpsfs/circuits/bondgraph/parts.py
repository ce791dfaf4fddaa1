"""Values with their units, and the list of parts."""

import math

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.presentation.markup import to_csv

_PARTS = {
    "electrical": {
        Kind.R: ("resistor", "Ω"),
        Kind.C: ("capacitor", "F"),
        Kind.I: ("inductor", "H"),
        Kind.TF: ("transformer", ""),
        Kind.GY: ("gyrator", "Ω"),
    },
    "mechanical": {
        Kind.R: ("damper", "N·s/m"),
        Kind.C: ("spring (compliance)", "m/N"),
        Kind.I: ("mass", "kg"),
        Kind.TF: ("lever", ""),
        Kind.GY: ("gyrator", "N·s/m"),
    },
}
_PREFIXES = dict(zip(range(-15, 10, 3), ["f", "p", "n", "µ", "m", "", "k", "M", "G"], strict=True))


def show_value(node: Node, domain: str) -> str:
    value, unit = float(f"{node.value:.4g}"), _PARTS[domain][node.kind][1]
    power = 3 * math.floor(math.log10(value) / 3) if unit and domain == "electrical" else 0
    power = power if power in _PREFIXES else 0
    return f"{value / 10.0**power:.4g} {_PREFIXES[power]}{unit}".strip()


def parts_list(graph: BondGraph, embryo: BondGraph, domain: str) -> str:
    """As CSV, in the order of the graph."""
    given = {node.id: node for node in embryo.nodes}
    rows: list[list[object]] = [["id", "kind", "part", "value", "unit", "rounded", "origin"]]
    for node in graph.parts():
        part, unit = _PARTS[domain][node.kind]
        origin = (
            "added" if node.id not in given else "embryo" if node == given[node.id] else "replaced"
        )
        rows.append(
            [node.id, SYMBOLS[node.kind], part, node.value, unit, show_value(node, domain), origin]
        )
    return to_csv(rows)
