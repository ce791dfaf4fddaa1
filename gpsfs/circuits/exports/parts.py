"""The list of parts, and values with their units."""

from typing import NamedTuple

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.netlist.components import OPAMP, WIRE
from gpsfs.circuits.netlist.netlist import Netlist, Part, Role
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.gp.problem import Table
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


def netlist_parts_list(netlist: Netlist) -> str:
    """A netlist's parts as CSV, without its source."""
    rows: list[list[object]] = [
        ["id", "kind", "part", "value", "unit", "rounded", "origin", "nodes", "loss"]
    ]
    for part in netlist.parts:
        component = part.component
        if not component.is_source:
            value = part.value if component != WIRE else ""
            kind = [part.name, component.letter, component.name]
            amount = [value, component.unit, _shown_value(part)]
            rows.append([*kind, *amount, part.role.value, " ".join(part.nodes), part.loss or ""])
    return to_csv(rows)


def netlist_parts_table(netlist: Netlist) -> Table:
    """The parts that the search has added or tuned, for a run's summary."""
    chosen = [part for part in netlist.parts if part.role != Role.GIVEN]
    rows = []
    for part in chosen:
        value = _shown_value(part)
        if part.loss:
            value += f", with {show_quantity(part.loss, 'Ω')} in series"
        nodes = " ".join(part.nodes)
        if part.component == OPAMP:
            nodes = "+ {}, - {}, output {}".format(*part.nodes)
        rows.append([part.name, part.component.name, nodes, value])

    counts = []
    for role in (Role.ADDED, Role.TUNED):
        count = sum(part.role == role and part.component != WIRE for part in chosen)
        if count or (role == Role.ADDED and not any(part.role == Role.TUNED for part in chosen)):
            counts.append(f"{count} {role.value} {'part' if count == 1 else 'parts'}")
    return Table(f"Design, with {' and '.join(counts)}", ["part", "", "nodes", "value"], rows)


def _shown_value(part: Part) -> str:
    if part.component == WIRE:
        return ""
    if part.component == OPAMP:
        return f"gain {part.value:g}, GBW {show_quantity(part.bandwidth, 'Hz')}"
    return show_quantity(part.value, part.component.unit)
