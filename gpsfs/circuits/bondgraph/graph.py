"""A bond graph with named nodes, as people read and write it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.network import (
    NODE,
    Kind,
    is_element,
    is_junction,
    is_part,
    is_source,
    is_two_port,
)
from gpsfs.jit.policy import Array

# How each kind is written.
SYMBOLS = {
    Kind.SE: "Se",
    Kind.SF: "Sf",
    Kind.J0: "0",
    Kind.J1: "1",
    Kind.TF: "TF",
    Kind.GY: "GY",
    Kind.R: "R",
    Kind.C: "C",
    Kind.I: "I",
}
# The kind for each symbol in lower case. Electrical engineers write L for I.
KINDS = {symbol.lower(): kind for kind, symbol in SYMBOLS.items()} | {"l": Kind.I}

SMALLEST_VALUE = 1e-30
LARGEST_VALUE = 1e30
MAX_NODES = 20_000


class GraphError(ValueError):
    """A graph that is ill-formed or not supported."""


class Node(NamedTuple):
    """A named node. Sources and junctions need no value."""

    id: str
    kind: Kind
    value: float | None = None


@dataclass(frozen=True)
class BondGraph:
    """A tree of nodes. The source comes first and is its own parent. Others follow their parent."""

    nodes: tuple[Node, ...]
    parents: tuple[int, ...]  # [node]: the index of its neighbour on the source's side
    output: str  # the id of the element whose effort is the output

    @classmethod
    def connect(cls, nodes: list[Node], bonds: list[tuple[str, str]], output: str) -> "BondGraph":
        """Join nodes by bonds, which are pairs of ids in either direction.

        Raises `GraphError` unless they make a well-formed tree with one source.
        """
        _check_nodes(nodes)
        node_named = {node.id: node for node in nodes}
        _check_name(output, node_named)
        neighbours = _neighbours(node_named, bonds)

        source = next(node for node in nodes if is_source(node.kind))
        parent_of = _parents_depth_first(source.id, neighbours)
        if len(bonds) >= len(nodes):  # all are connected, for which one bond fewer is enough
            raise GraphError("the graph has a loop; only trees are supported")
        for node in nodes:
            _check_bond_count(node, len(neighbours[node.id]))
        if not is_element(node_named[output].kind):
            raise GraphError(f"the output {output!r} must be an R, a C or an I")

        index_of = {name: index for index, name in enumerate(parent_of)}
        return cls(
            nodes=tuple(node_named[name] for name in parent_of),
            parents=tuple(index_of[parent] for parent in parent_of.values()),
            output=output,
        )

    @classmethod
    def from_branches(
        cls, nodes: Sequence[Node], branches: Sequence[Sequence[int]], output: str
    ) -> "BondGraph":
        """The graph of the nodes that the source, node 0, reaches, listed depth first.

        `branches` has the indices of each node's children, in the order in which to list them.
        """
        listed: list[Node] = []
        parents: list[int] = []
        waiting = [(0, 0)]  # an index in `nodes`, and that of its parent in `listed`
        while waiting:
            index, parent = waiting.pop()
            waiting += [(branch, len(listed)) for branch in reversed(branches[index])]
            listed.append(nodes[index])
            parents.append(parent)
        return cls(tuple(listed), tuple(parents), output)

    def output_index(self) -> int:
        """The index of the output among the nodes."""
        return [node.id for node in self.nodes].index(self.output)

    def parts(self) -> list[Node]:
        """The elements and two-ports."""
        return [node for node in self.nodes if is_part(node.kind)]

    def children(self) -> list[list[int]]:
        """For each node, the indices of its neighbours away from the source."""
        children: list[list[int]] = [[] for _ in self.nodes]
        for child in range(1, len(self.nodes)):
            children[self.parents[child]].append(child)
        return children

    def path_to_output(self) -> list[int]:
        """The indices of the nodes from the source's neighbour to the output."""
        path = []
        index = self.output_index()
        while index != 0:
            path.append(index)
            index = self.parents[index]
        return path[::-1]

    def branches_toward_output(self) -> list[list[int]]:
        """Each node's children, with the one that leads to the output last."""
        children = self.children()
        for index in self.path_to_output():
            siblings = children[self.parents[index]]
            siblings.remove(index)
            siblings.append(index)
        return children

    def network(self) -> Array:
        """The graph as an array of `NODE`, for compiled code."""
        pairs = zip(self.nodes, self.parents, strict=True)
        return np.array([(node.value or 0.0, parent, node.kind) for node, parent in pairs], NODE)

    def document(self) -> dict[str, Any]:
        """The graph in the form of `design.json`."""
        nodes = []
        for node in self.nodes:
            entry: dict[str, Any] = {"id": node.id, "kind": SYMBOLS[node.kind]}
            if node.value is not None:
                entry["value"] = node.value
            nodes.append(entry)

        bonds = [
            [self.nodes[parent].id, node.id]
            for node, parent in zip(self.nodes[1:], self.parents[1:], strict=True)
        ]
        return {"nodes": nodes, "bonds": bonds, "output": self.output}


def _check_nodes(nodes: list[Node]) -> None:
    if len(nodes) > MAX_NODES:
        raise GraphError(f"the graph has {len(nodes):,} nodes; the limit is {MAX_NODES:,}")

    for name, uses in Counter(node.id for node in nodes).items():
        if uses > 1:
            raise GraphError(f"{uses} nodes are named {name!r}")

    sources = [node for node in nodes if is_source(node.kind)]
    if len(sources) != 1:
        raise GraphError(f"the graph needs exactly one source (Se or Sf), and has {len(sources)}")

    for name, kind, value in nodes:
        is_in_range = value is not None and SMALLEST_VALUE <= value <= LARGEST_VALUE
        if is_part(kind) and not is_in_range:
            raise GraphError(f"{name!r} needs a value from {SMALLEST_VALUE} to {LARGEST_VALUE}")


def _check_name(name: str, node_named: dict[str, Node]) -> None:
    if name not in node_named:
        raise GraphError(f"there is no node named {name!r}")


def _neighbours(node_named: dict[str, Node], bonds: list[tuple[str, str]]) -> dict[str, list[str]]:
    """For each node's id, the ids at the other ends of its bonds."""
    neighbours: dict[str, list[str]] = {name: [] for name in node_named}
    for near, far in bonds:
        _check_name(near, node_named)
        _check_name(far, node_named)
        neighbours[near].append(far)
        neighbours[far].append(near)
    return neighbours


def _parents_depth_first(source: str, neighbours: dict[str, list[str]]) -> dict[str, str]:
    """Each node's neighbour on the source's side, in the order of a depth-first walk."""
    parent_of: dict[str, str] = {}
    waiting = [(source, source)]
    while waiting:
        name, parent = waiting.pop()
        if name not in parent_of:
            parent_of[name] = parent
            waiting += [(neighbour, name) for neighbour in reversed(neighbours[name])]

    for name in neighbours:
        if name not in parent_of:
            raise GraphError(f"{name!r} is not connected to the source")
    return parent_of


def _check_bond_count(node: Node, bonds: int) -> None:
    ports = 2 if is_two_port(node.kind) else 1
    if not is_junction(node.kind) and bonds != ports:
        raise GraphError(f"{node.id!r} ({SYMBOLS[node.kind]}) has {bonds} bonds, and takes {ports}")
