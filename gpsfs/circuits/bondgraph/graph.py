"""A bond graph with named nodes, as people read and write it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.network import NODE, Kind
from gpsfs.jit.policy import Array

SYMBOLS = {kind: kind.name for kind in Kind} | {
    Kind.SE: "Se",
    Kind.SF: "Sf",
    Kind.J0: "0",
    Kind.J1: "1",
}
KINDS = {symbol.lower(): kind for kind, symbol in SYMBOLS.items()} | {"l": Kind.I}
SMALLEST_VALUE, LARGEST_VALUE = 1e-30, 1e30
MAX_NODES = 20_000


class GraphError(ValueError):
    """A graph that is ill-formed or not supported."""


class Node(NamedTuple):
    id: str
    kind: Kind
    value: float | None = None


@dataclass(frozen=True)
class BondGraph:
    """A tree of nodes. The source comes first, and each other node after its parent."""

    nodes: tuple[Node, ...]
    parents: tuple[int, ...]
    output: str

    @classmethod
    def connect(cls, nodes: list[Node], bonds: list[tuple[str, str]], output: str) -> "BondGraph":
        """Check the nodes and bonds, and join them. A bond's direction does not matter."""
        _check_nodes(nodes)
        neighbours: dict[str, list[str]] = {node.id: [] for node in nodes}
        for name in (output, *(end for bond in bonds for end in bond)):
            if name not in neighbours:
                raise GraphError(f"there is no node named {name!r}")
        for near, far in bonds:
            neighbours[near].append(far)
            neighbours[far].append(near)
        parent_of = _span(next(node.id for node in nodes if node.kind <= Kind.SF), neighbours)
        if len(bonds) >= len(nodes):
            raise GraphError("the graph has a loop; only trees are supported")
        for node in nodes:
            _check_ports(node, len(neighbours[node.id]))
        if next(node.kind for node in nodes if node.id == output) < Kind.R:
            raise GraphError(f"the output {output!r} must be an R, a C or an I")
        index = {name: position for position, name in enumerate(parent_of)}
        nodes = sorted(nodes, key=lambda node: index[node.id])
        return cls(tuple(nodes), tuple(index[parent_of[node.id]] for node in nodes), output)

    @classmethod
    def from_branches(
        cls, nodes: Sequence[Node], branches: Sequence[Sequence[int]], output: str
    ) -> "BondGraph":
        """The nodes that the source, node 0, reaches by each node's branches, depth first."""
        listed: list[Node] = []
        parents: list[int] = []
        waiting = [(0, 0)]
        while waiting:
            index, parent = waiting.pop()
            waiting += [(branch, len(listed)) for branch in reversed(branches[index])]
            listed.append(nodes[index])
            parents.append(parent)
        return cls(tuple(listed), tuple(parents), output)

    def output_index(self) -> int:
        return [node.id for node in self.nodes].index(self.output)

    def parts(self) -> list[Node]:
        return [node for node in self.nodes if node.kind >= Kind.TF]

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for child, parent in enumerate(self.parents[1:], 1):
            children[parent].append(child)
        return children

    def path_to_output(self) -> list[int]:
        """From the source's neighbour to the output."""
        path = [self.output_index()]
        while parent := self.parents[path[-1]]:
            path.append(parent)
        return path[::-1]

    def branches_toward_output(self) -> list[list[int]]:
        """Each node's children, with the one that leads to the output last."""
        children = self.children()
        for index in self.path_to_output():
            children[self.parents[index]].sort(key=index.__eq__)
        return children

    def network(self) -> Array:
        pairs = zip(self.nodes, self.parents, strict=True)
        return np.array([(node.value or 0.0, parent, node.kind) for node, parent in pairs], NODE)

    def document(self) -> dict[str, Any]:
        """The graph in the form of `design.json`."""
        return {
            "nodes": [
                {"id": name, "kind": SYMBOLS[kind]} | ({} if value is None else {"value": value})
                for name, kind, value in self.nodes
            ],
            "bonds": [
                [self.nodes[parent].id, node.id]
                for node, parent in zip(self.nodes[1:], self.parents[1:], strict=True)
            ],
            "output": self.output,
        }


def _check_nodes(nodes: list[Node]) -> None:
    if len(nodes) > MAX_NODES:
        raise GraphError(f"the graph has {len(nodes):,} nodes; the limit is {MAX_NODES:,}")
    for name, uses in Counter(node.id for node in nodes).items():
        if uses > 1:
            raise GraphError(f"{uses} nodes are named {name!r}")
    sources = sum(node.kind <= Kind.SF for node in nodes)
    if sources != 1:
        raise GraphError(f"the graph needs exactly one source (Se or Sf), and has {sources}")
    for name, kind, value in nodes:
        if kind >= Kind.TF and not SMALLEST_VALUE <= (value or 0) <= LARGEST_VALUE:
            raise GraphError(f"{name!r} needs a value from {SMALLEST_VALUE} to {LARGEST_VALUE}")


def _span(source: str, neighbours: dict[str, list[str]]) -> dict[str, str]:
    """Each node's neighbour on the source's side, depth first."""
    parent_of, waiting = dict[str, str](), [(source, source)]
    while waiting:
        name, parent = waiting.pop()
        if name not in parent_of:
            parent_of[name] = parent
            waiting += [(neighbour, name) for neighbour in reversed(neighbours[name])]
    for name in neighbours:
        if name not in parent_of:
            raise GraphError(f"{name!r} is not connected to the source")
    return parent_of


def _check_ports(node: Node, bonds: int) -> None:
    ports = 2 if node.kind in (Kind.TF, Kind.GY) else 1
    if node.kind not in (Kind.J0, Kind.J1) and bonds != ports:
        raise GraphError(f"{node.id!r} ({SYMBOLS[node.kind]}) has {bonds} bonds, and takes {ports}")
