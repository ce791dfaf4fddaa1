"""Mistakes in how parts are connected: loose ends, floating pieces and loops of sources."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import GROUND, Part
from gpsfs.circuits.netlist.node_groups import NodeGroups


class Misconnection(NamedTuple):
    """What is wrong, and the part at which it shows."""

    part: Part
    cause: str


def misconnections(parts: Sequence[Part], connect: Sequence[str]) -> list[Misconnection]:
    """All that is wrong, if parts may yet be added between the nodes of `connect`."""
    # A loose end often leaves a piece floating too, which is then not worth a second message.
    floating = list(_loose_ends(parts, connect)) or list(_floating_pieces(parts, connect))
    return [*floating, *_source_loops(parts)]


def _loose_ends(parts: Sequence[Part], connect: Sequence[str]) -> Iterator[Misconnection]:
    connections = Counter(node for part in parts for node in part.nodes)
    for part in parts:
        # An output is of use with nothing on it, and so is a supply that no op-amp here needs.
        may_be_open = {GROUND, *connect, *_held_ends(part)}
        for node in part.nodes:
            if connections[node] == 1 and node not in may_be_open:
                yield Misconnection(part, f"it floats: nothing else is connected to node {node}")


def _floating_pieces(parts: Sequence[Part], connect: Sequence[str]) -> Iterator[Misconnection]:
    groups = NodeGroups()
    for first, second in pairwise(connect):
        groups.join(first, second)
    for part in parts:
        if ends := _conducting_ends(part):
            groups.join(*ends)

    reported = {groups.leader(GROUND)}
    for part in parts:
        for node in part.nodes:
            if groups.leader(node) not in reported:
                reported.add(groups.leader(node))
                yield Misconnection(part, f"it floats: no path leads from node {node} to ground, 0")


def _source_loops(parts: Sequence[Part]) -> Iterator[Misconnection]:
    groups = NodeGroups()
    for part in parts:
        ends = _held_ends(part)
        if not ends:
            continue
        if groups.are_joined(*ends):
            yield Misconnection(
                part,
                f"it closes a loop of sources: nodes {ends[0]} and {ends[1]} are already tied "
                "to each other by a source, a wire or an amplifier's output",
            )
        groups.join(*ends)


def _held_ends(part: Part) -> tuple[str, ...]:
    """The two nodes between which a part sets the voltage whatever the current, if it does."""
    if part.component.law == Law.OPAMP:
        return part.nodes[2], GROUND
    if part.component.law in (Law.VOLTAGE_SOURCE, Law.WIRE, Law.AMPLIFIER):
        return part.nodes[:2]
    return ()


def _conducting_ends(part: Part) -> tuple[str, ...]:
    """The two nodes whose voltages a part ties to each other, if it does."""
    senses_own_ends = set(part.nodes[:2]) == set(part.nodes[2:])
    if part.component.is_element or (part.component.law == Law.TRANSCONDUCTOR and senses_own_ends):
        return part.nodes[:2]
    return _held_ends(part)
