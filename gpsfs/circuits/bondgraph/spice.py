"""A bond graph as a SPICE netlist. Effort is voltage, and flow is current."""

import re
from itertools import count, pairwise

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import Kind

_LETTERS = {Kind.R: "R", Kind.C: "C", Kind.I: "L"}


def netlist(graph: BondGraph, lowest_hertz: float, highest_hertz: float) -> str:
    """The source is Vin or Iin, and the voltage at node `out` is the output's effort."""
    branches, nets, names = (
        graph.branches_toward_output(),
        (f"n{number}" for number in count(1)),
        _names(graph),
    )
    lines: list[list[str]] = [
        ["Vin" if graph.nodes[0].kind == Kind.SE else "Iin", "in", "0", "DC 0 AC 1"]
    ]
    if graph.nodes[0].kind == Kind.SF:
        lines[0][1:3] = "0", "in"
    waiting, output_net = [(branches[0][0], "in", "0")], "in"
    while waiting:
        index, high, low = waiting.pop()
        (_, kind, value), name, inner = graph.nodes[index], names[index], branches[index]
        placed = []
        if kind in _LETTERS:
            lines.append([name, high, low, repr(value)])
            output_net = high if index == graph.output_index() else output_net
        elif kind == Kind.J0:
            placed = [(branch, high, low) for branch in inner]
        elif kind == Kind.J1:
            joints = [high, *(next(nets) for _ in inner[1:]), low]
            placed = [
                (branch, *ends) for branch, ends in zip(inner, pairwise(joints), strict=False)
            ]
            lines += [[f"V{name}", high, low, "0"]] * (not inner)
        else:
            placed = [(inner[0], next(nets), "0")]
            lines += _two_port(kind, name, repr(value), (high, low), placed[0][1], next(nets))
        waiting += reversed(placed)
    sweep = "dec 50" if highest_hertz > 3 * lowest_hertz else "lin 101"
    cards = (" ".join("out" if word == output_net else word for word in line) for line in lines)
    return "\n".join(
        [
            "* A circuit designed by gpsfs",
            *cards,
            "* No operating point: the circuit is linear, and some nodes may have no DC path.",
            ".options noopac",
            f".ac {sweep} {lowest_hertz:.12g} {highest_hertz:.12g}",
            ".print ac vdb(out) vp(out)",
            ".end",
            "",
        ]
    )


def _two_port(
    kind: Kind, name: str, value: str, port: tuple[str, str], far: str, inner: str
) -> list[list[str]]:
    """Controlled sources, with the far side against ground."""
    if kind == Kind.GY:
        conductance = repr(1 / float(value))
        return [
            [f"Gnear_{name}", *port, far, "0", conductance],
            [f"Gfar_{name}", "0", far, *port, conductance],
        ]
    return [
        [f"V{name}", port[0], inner, "0"],
        [f"E{name}", inner, port[1], far, "0", value],
        [f"F{name}", "0", far, f"V{name}", value],
    ]


def _names(graph: BondGraph) -> list[str]:
    """SPICE tells a part's kind by its first letter, and ignores case."""
    names, taken = [], {"in"}
    for index, (given, kind, _) in enumerate(graph.nodes):
        name, letter = re.sub(r"[^A-Za-z0-9_]", "_", given), _LETTERS.get(kind, "")
        name = name if name.upper().startswith(letter) else f"{letter}_{name}"
        while name.lower() in taken:
            name = f"{name}_{index}"
        taken.add(name.lower())
        names.append(name)
    return names
