"""A bond graph as a SPICE netlist. Effort is voltage, and flow is current.

Each branch of the graph lies between two nets. The branches of a 0-junction all get the junction's
own two, and those of a 1-junction form a chain between them. A line of a netlist is called a card.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TypeAlias

from gpsfs.circuits.bondgraph.graph import BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind, is_element

_LETTERS = {Kind.R: "R", Kind.C: "C", Kind.I: "L"}
_INPUT_NET = "in"
_GROUND = "0"
_WIDEST_LINEAR_SWEEP = 3  # the ratio of its highest frequency to its lowest

_Card: TypeAlias = list[str]  # its words


class _PlacedBranch(NamedTuple):
    """A graph node with all that lies beyond it, and the two nets between which that goes."""

    node: int
    high: str
    low: str


def netlist(graph: BondGraph, lowest_hertz: float, highest_hertz: float) -> str:
    """A netlist with an AC sweep over these frequencies, which ngspice runs as it is.

    The source is Vin or Iin, and the voltage at node `out` is the output's effort.
    """
    cards, output_net = _cards(graph)
    lines = ["* A circuit designed by gpsfs"]
    for card in cards:
        lines.append(" ".join("out" if word == output_net else word for word in card))

    # That is 50 points in each decade, or else 101 evenly spaced ones.
    sweep = "dec 50" if highest_hertz > _WIDEST_LINEAR_SWEEP * lowest_hertz else "lin 101"
    lines += [
        "* No operating point: the circuit is linear, and some nodes may have no DC path.",
        ".options noopac",
        f".ac {sweep} {lowest_hertz:.12g} {highest_hertz:.12g}",
        ".print ac vdb(out) vp(out)",
        ".end",
    ]
    return "\n".join(lines) + "\n"


def _cards(graph: BondGraph) -> tuple[list[_Card], str]:
    """The cards from the source toward the output, and the net at the output's upper end.

    The way to the output comes last in each chain, so that its lower end is always at ground.
    """
    children = graph.branches_toward_output()
    names = _spice_names(graph)
    new_nets = (f"n{number}" for number in count(1))

    cards = [_source_card(graph.nodes[0])]
    output_net = _INPUT_NET
    waiting = [_PlacedBranch(children[0][0], _INPUT_NET, _GROUND)]
    while waiting:
        branch = waiting.pop()
        node = graph.nodes[branch.node]
        name = names[branch.node]
        inner = children[branch.node]
        if node.id == graph.output:
            output_net = branch.high

        if is_element(node.kind):
            cards.append([name, branch.high, branch.low, repr(node.value)])
        elif node.kind == Kind.J0:
            waiting += [_PlacedBranch(child, branch.high, branch.low) for child in reversed(inner)]
        elif node.kind == Kind.J1 and inner:
            waiting += reversed(_chain(inner, branch, new_nets))
        elif node.kind == Kind.J1:  # without branches it is a short, which is a source of 0 V
            cards.append([f"V{name}", branch.high, branch.low, "0"])
        else:  # a two-port
            far_net = next(new_nets)
            cards += _two_port_cards(node, name, branch, far_net, inner_net=next(new_nets))
            waiting.append(_PlacedBranch(inner[0], far_net, _GROUND))
    return cards, output_net


def _source_card(source: Node) -> _Card:
    if source.kind == Kind.SE:
        return ["Vin", _INPUT_NET, _GROUND, "DC 0 AC 1"]
    return ["Iin", _GROUND, _INPUT_NET, "DC 0 AC 1"]


def _chain(nodes: list[int], whole: _PlacedBranch, new_nets: Iterator[str]) -> list[_PlacedBranch]:
    """The nodes in series between the two nets of `whole`, with a new net at each joint."""
    joints = [next(new_nets) for _ in nodes[1:]]
    nets = [whole.high, *joints, whole.low]
    return [_PlacedBranch(node, nets[place], nets[place + 1]) for place, node in enumerate(nodes)]


def _two_port_cards(
    node: Node, name: str, near: _PlacedBranch, far_net: str, inner_net: str
) -> list[_Card]:
    """A TF or a GY as controlled sources, with its far side against ground."""
    assert node.value is not None
    if node.kind == Kind.GY:
        conductance = repr(1 / float(node.value))
        return [
            [f"Gnear_{name}", near.high, near.low, far_net, _GROUND, conductance],
            [f"Gfar_{name}", _GROUND, far_net, near.high, near.low, conductance],
        ]

    ratio = repr(node.value)
    return [
        [f"V{name}", near.high, inner_net, "0"],  # it measures the near side's current
        [f"E{name}", inner_net, near.low, far_net, _GROUND, ratio],
        [f"F{name}", _GROUND, far_net, f"V{name}", ratio],
    ]


def _spice_names(graph: BondGraph) -> list[str]:
    """A distinct name for each node. SPICE tells a kind by the first letter, and ignores case."""
    names = []
    taken = {"in"}  # the source is Vin
    for index, node in enumerate(graph.nodes):
        name = re.sub(r"[^A-Za-z0-9_]", "_", node.id)
        if is_element(node.kind) and not name.upper().startswith(_LETTERS[node.kind]):
            name = f"{_LETTERS[node.kind]}_{name}"
        while name.lower() in taken:
            name = f"{name}_{index}"
        taken.add(name.lower())
        names.append(name)
    return names
