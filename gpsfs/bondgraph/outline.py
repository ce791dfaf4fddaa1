"""A bond graph as indented text."""

from gpsfs.bondgraph.graph import SYMBOLS, BondGraph, Node
from gpsfs.bondgraph.network import Kind

_JUNCTIONS = {
    "electrical": {Kind.J0: "0 (parallel)", Kind.J1: "1 (series)"},
    "mechanical": {Kind.J0: "0 (common force)", Kind.J1: "1 (common velocity)"},
}
_DEEPEST_INDENT = 30


def outline(graph: BondGraph, domain: str) -> list[str]:
    """A line for each junction and two-port, with its elements.

    A junction that only passes power on is left out, and one on another of its kind joins it.
    """
    children = graph.children()
    lines, stack = [], [(0, 0)]
    while stack:
        index, depth = stack.pop()
        branches = _branches(graph, children, index)
        elements = [_label(graph, each) for each in branches if graph.nodes[each].kind >= Kind.R]
        heading = _JUNCTIONS[domain].get(graph.nodes[index].kind) or _label(graph, index)
        lines.append("  " * min(depth, _DEEPEST_INDENT) + "  ".join([heading, *elements]))
        stack += [(each, depth + 1) for each in branches[::-1] if graph.nodes[each].kind < Kind.R]
    return lines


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
