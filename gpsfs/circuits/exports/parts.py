"""The list of parts, and values with their units."""

from typing import NamedTuple

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.presentation.csv_text import to_csv


class _PartName(NamedTuple):
    name: str
    unit: str


_PART_NAMES = {
    "electrical": {
        Kind.R: _PartName("resistor", "Ω"),
        Kind.C: _PartName("capacitor", "F"),
        Kind.I: _PartName("inductor", "H"),
        Kind.TF: _PartName("transformer", ""),
        Kind.GY: _PartName("gyrator", "Ω"),
    },
    "mechanical": {
        Kind.R: _PartName("damper", "N·s/m"),
        Kind.C: _PartName("spring (compliance)", "m/N"),
        Kind.I: _PartName("mass", "kg"),
        Kind.TF: _PartName("lever", ""),
        Kind.GY: _PartName("gyrator", "N·s/m"),
    },
}


def show_value(part: Node, domain: str) -> str:
    """A part's value to four digits, with its unit. An electrical unit gets a prefix: 4.7 nF."""
    assert part.value is not None
    unit = _PART_NAMES[domain][part.kind].unit
    return show_quantity(part.value, unit, with_prefix=domain == "electrical")


def parts_list(graph: BondGraph, embryo: BondGraph, domain: str) -> str:
    """The parts of a graph that has grown from this embryo, as CSV and in the graph's order."""
    given = {node.id: node for node in embryo.nodes}
    rows: list[list[object]] = [["id", "kind", "part", "value", "unit", "rounded", "origin"]]
    for part in graph.parts():
        name, unit = _PART_NAMES[domain][part.kind]
        rounded = show_value(part, domain)
        origin = _origin(part, given)
        rows.append([part.id, SYMBOLS[part.kind], name, part.value, unit, rounded, origin])
    return to_csv(rows)


def _origin(part: Node, given: dict[str, Node]) -> str:
    """Whether a tree added the part, left it as the embryo has it, or changed its kind or value."""
    if part.id not in given:
        return "added"
    return "embryo" if part == given[part.id] else "replaced"
