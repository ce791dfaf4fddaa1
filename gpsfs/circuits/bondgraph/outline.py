"""A bond graph as indented text."""

from itertools import groupby

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind

_JUNCTIONS = {
    "electrical": {Kind.J0: "0 (parallel)", Kind.J1: "1 (series)"},
    "mechanical": {Kind.J0: "0 (common force)", Kind.J1: "1 (common velocity)"},
}
_DEEPEST_INDENT = 30


def outline(graph: BondGraph, domain: str) -> list[str]:
    """A line for each junction and two-port, with its elements, in the order of the graph.

    Elements that come after an inner junction get a line of their own. A junction that only passes
    power on is left out, and one on another of its kind joins it.
    """
    children = graph.children()
    lines = []
    stack = [([0], 0)]  # the nodes that start a line, and its depth
    while stack:
        shown, depth = stack.pop()
        if graph.nodes[shown[0]].kind < Kind.R:
            rows = _rows(graph, _branches(graph, children, shown[0]))
            if rows and graph.nodes[rows[0][0]].kind >= Kind.R:
                shown = shown + rows.pop(0)
            stack += [(row, depth + 1) for row in reversed(rows)]
        labels = (
            _JUNCTIONS[domain].get(graph.nodes[index].kind) or _label(graph, index)
            for index in shown
        )
        lines.append("  " * min(depth, _DEEPEST_INDENT) + "  ".join(labels))
    return lines


def _rows(graph: BondGraph, branches: list[int]) -> list[list[int]]:
    """Neighbouring elements share a row, and any other branch has its own."""
    rows = []
    for are_elements, group in groupby(branches, lambda index: graph.nodes[index].kind >= Kind.R):
        members = list(group)
        rows += [members] if are_elements else [[index] for index in members]
    return rows


def _branches(graph: BondGraph, children: list[list[int]], index: int) -> list[int]:
    found, waiting = [], children[index][::-1]
    while waiting:
        child = waiting.pop()
        kind = graph.nodes[child].kind
        if kind in (Kind.J0, Kind.J1) and (
            len(children[child]) == 1 or kind == graph.nodes[index].kind
        ):
            waiting += children[child][::-1]
        else:
            found.append(child)
    return found


def _label(graph: BondGraph, index: int) -> str:
    node: Node = graph.nodes[index]
    shows_kind = node.id.startswith(SYMBOLS[node.kind]) or (node.kind, node.id[:1]) == (Kind.I, "L")
    name = node.id if shows_kind else f"{SYMBOLS[node.kind]}:{node.id}"
    value = "" if node.value is None else f"={node.value:.4g}"
    return name + value + " (output)" * (node.id == graph.output)
