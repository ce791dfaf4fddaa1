"""A netlist's parts, grouped as an engineer would draw them."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part, Role


class Branch(NamedTuple):
    """Parts in series. Each lies between the node with its own index and the next."""

    nodes: tuple[str, ...]
    parts: tuple[Part, ...] = ()

    @property
    def ends(self) -> set[str]:
        """Its first node and its last."""
        return {self.nodes[0], self.nodes[-1]}

    def starting_at(self, node: str) -> "Branch":
        """The same branch, seen from one of its ends."""
        return self if self.nodes[0] == node else Branch(self.nodes[::-1], self.parts[::-1])


class Circuit(NamedTuple):
    """Every part is in just one of `shunts`, `links`, `arms` and `devices`."""

    start: str  # the node that the source drives
    outputs: list[str]
    shunts: dict[str, list[Branch]]  # from a node to the ground, from left to right
    links: list[Branch]  # between two other nodes
    arms: list[Branch]  # the upper two of a bridge, from the node that they share; or none
    devices: list[Part]  # with more than two nodes


def group_parts(netlist: Netlist, outputs: Sequence[str]) -> Circuit:
    """Join the parts that are in series, and sort the branches by how they are drawn."""
    shunts: dict[str, list[Branch]] = {}
    links = []
    for branch in sorted(_branches(netlist, outputs), key=_shunt_rank):
        if GROUND in branch.ends:
            upward = branch.starting_at(GROUND)
            top = upward.nodes[-1]
            shunts.setdefault(top, []).append(branch.starting_at(top))
        else:
            links.append(branch)
    if GROUND in shunts:  # a part with both ends on the ground hangs from a grounded wire
        shunts[GROUND].append(Branch((GROUND,)))

    # Of parallel links, the first stays in the line. By custom that is not the capacitor.
    links.sort(key=lambda link: link.parts[0].component.law == Law.CAPACITOR)
    nodes = netlist.nodes()
    known = [node for node in dict.fromkeys(outputs) if node in nodes and node != GROUND]
    arms = _bridge_arms(links, [node for node in known if node in shunts])
    in_arms = [part for arm in arms for part in arm.parts]
    return Circuit(
        start=next((node for node in netlist.source.nodes if node != GROUND), GROUND),
        outputs=known,
        shunts=shunts,
        links=[link for link in links if link.parts[0] not in in_arms],
        arms=arms,
        devices=[part for part in netlist.parts if len(part.nodes) > 2],
    )


def _branches(netlist: Netlist, outputs: Sequence[str]) -> list[Branch]:
    branches = [Branch(part.nodes, (part,)) for part in netlist.parts if len(part.nodes) == 2]
    for node in netlist.nodes():
        parts = [part for part in netlist.parts for each in part.nodes if each == node]
        if node == GROUND or node in outputs or not _are_in_series(parts):
            continue
        meeting = [branch for branch in branches if node in branch.ends]
        if len(meeting) != 2 or meeting[0].ends == meeting[1].ends:  # they would close a ring
            continue
        onward = meeting[0].starting_at(node)
        back = meeting[1].starting_at(node)
        branches = [branch for branch in branches if branch not in meeting]
        branches.append(
            Branch(back.nodes[::-1] + onward.nodes[1:], back.parts[::-1] + onward.parts)
        )
    return branches


def _are_in_series(parts: list[Part]) -> bool:
    """Whether the node of these parts needs no column. One between given and added parts does."""
    are_plain = all(part.component.is_element and not part.component.is_grounded for part in parts)
    are_alike = len({part.role == Role.GIVEN for part in parts}) == 1
    return len(parts) == 2 and are_plain and are_alike


def _shunt_rank(branch: Branch) -> tuple[bool, bool]:
    """The source comes first, and a given load last."""
    part = branch.parts[0]
    return not part.component.is_source, part.role == Role.GIVEN


def _bridge_arms(links: list[Branch], outputs: list[str]) -> list[Branch]:
    """The links from one node to two outputs that have a load between them, if there are such."""

    def between(one: str, other: str) -> list[Branch]:
        return [link for link in links if link.ends == {one, other}]

    tops = sorted({node for link in links for node in link.ends})
    for left, right in combinations(outputs, 2):
        if not between(left, right):
            continue
        for top in tops:
            arms = [between(top, left), between(top, right)]
            if top not in (left, right) and all(len(each) == 1 for each in arms):
                return [each[0].starting_at(top) for each in arms]
    return []
