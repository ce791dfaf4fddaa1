"""A bond graph as an electrical netlist. Effort is voltage, and flow is current.

Each branch of the graph lies between two nets. The branches of a 0-junction all get the junction's
own two, and those of a 1-junction form a chain between them. The netlist's nodes are called nets
here, to tell them from the graph's.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from gpsfs.circuits.bondgraph.graph import BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind, is_element
from gpsfs.circuits.netlist.components import COMPONENTS, GYRATOR, TRANSFORMER, WIRE
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part
from gpsfs.circuits.netlist.signal import Signal, Term

_INPUT_NET = "in"
_OUTPUT_NET = "out"
GRAPH_OUTPUT = Signal(f"V({_OUTPUT_NET})", (Term(1.0, _OUTPUT_NET, GROUND),))

_ELECTRICAL = COMPONENTS["electrical"]
_COMPONENTS = {
    Kind.R: _ELECTRICAL["R"],
    Kind.C: _ELECTRICAL["C"],
    Kind.I: _ELECTRICAL["L"],
    Kind.TF: TRANSFORMER,
    Kind.GY: GYRATOR,
    Kind.J1: WIRE,  # only one without branches, which is a short
}


class _PlacedBranch(NamedTuple):
    """A graph node with all that lies beyond it, and the two nets between which that goes."""

    node: int
    high: str
    low: str


def netlist_of(graph: BondGraph) -> Netlist:
    """The parts from the source toward the output, whose effort is `GRAPH_OUTPUT`.

    The source is Vin or Iin. It drives `in`, or `out` if the output lies across it. A transformer's
    near voltage is its value times the far voltage, and a gyrator's is its value times the current
    that its far side delivers. The far side of each lies against ground.
    """
    parts, output_net = _parts(graph)
    renamed = []
    for part in parts:
        nets = tuple(_OUTPUT_NET if net == output_net else net for net in part.nodes)
        renamed.append(part._replace(nodes=nets))
    return Netlist(tuple(renamed))


def _parts(graph: BondGraph) -> tuple[list[Part], str]:
    """The parts, and the net at the output's upper end.

    The way to the output comes last in each chain, so that its lower end is always at ground.
    """
    children = graph.branches_toward_output()
    names = _part_names(graph)
    new_nets = (f"n{number}" for number in count(1))

    parts = [_source(graph.nodes[0])]
    output_net = _INPUT_NET
    waiting = [_PlacedBranch(children[0][0], _INPUT_NET, GROUND)]
    while waiting:
        branch = waiting.pop()
        node = graph.nodes[branch.node]
        inner = children[branch.node]
        if node.id == graph.output:
            output_net = branch.high

        if node.kind == Kind.J0:
            waiting += [_PlacedBranch(child, branch.high, branch.low) for child in reversed(inner)]
        elif node.kind == Kind.J1 and inner:
            waiting += reversed(_chain(inner, branch, new_nets))
        elif node.kind == Kind.J1:
            parts.append(Part(names[branch.node], WIRE, (branch.high, branch.low)))
        else:
            nets = [branch.high, branch.low]
            if not is_element(node.kind):  # a two-port
                far_net = next(new_nets)
                nets += [far_net, GROUND]
                waiting.append(_PlacedBranch(inner[0], far_net, GROUND))
            assert node.value is not None
            parts.append(Part(names[branch.node], _COMPONENTS[node.kind], tuple(nets), node.value))
    return parts, output_net


def _source(source: Node) -> Part:
    if source.kind == Kind.SE:
        return Part("Vin", _ELECTRICAL["V"], (_INPUT_NET, GROUND))
    return Part("Iin", _ELECTRICAL["I"], (GROUND, _INPUT_NET))


def _chain(nodes: list[int], whole: _PlacedBranch, new_nets: Iterator[str]) -> list[_PlacedBranch]:
    """The nodes in series between the two nets of `whole`, with a new net at each joint."""
    joints = [next(new_nets) for _ in nodes[1:]]
    nets = [whole.high, *joints, whole.low]
    return [_PlacedBranch(node, nets[place], nets[place + 1]) for place, node in enumerate(nodes)]


def _part_names(graph: BondGraph) -> dict[int, str]:
    """A name for each node that may become a part. No two differ only in case."""
    names = {}
    taken = set()
    for index, node in enumerate(graph.nodes):
        if node.kind not in _COMPONENTS:
            continue
        letter = _COMPONENTS[node.kind].letter
        name = re.sub(r"[^A-Za-z0-9_]", "_", node.id)
        if not name.upper().startswith(letter):
            name = f"{letter}_{name}"
        while name.lower() in taken:
            name = f"{name}_{index}"
        taken.add(name.lower())
        names[index] = name
    return names
