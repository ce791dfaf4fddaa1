"""A bond graph as indented text, such as

    Se:in
      1 (series)  Rs=0.25  L1=2
        0 (parallel)  C1=0.5  RL=50 (output)

Each junction and two-port has a line, with its elements. Elements that come after an inner junction
get a line of their own, which keeps the order of the graph.
"""

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph
from gpsfs.circuits.bondgraph.junctions import merges_with, only_passes_power
from gpsfs.circuits.bondgraph.network import Kind, is_element, is_junction

_JUNCTION_LABELS = {
    "electrical": {Kind.J0: "0 (parallel)", Kind.J1: "1 (series)"},
    "mechanical": {Kind.J0: "0 (common force)", Kind.J1: "1 (common velocity)"},
}
_DEEPEST_INDENT = 30


def outline(graph: BondGraph, domain: str) -> list[str]:
    """The lines of the outline, without the junctions that merge or only pass power on."""
    children = graph.children()
    lines = []
    waiting = [([0], 0)]  # the nodes that start a line, and its depth
    while waiting:
        on_line, depth = waiting.pop()
        if not _are_elements(graph, on_line):
            groups = _grouped(graph, _shown_branches(graph, children, on_line[0]))
            if groups and _are_elements(graph, groups[0]):
                on_line = on_line + groups.pop(0)
            waiting += [(group, depth + 1) for group in reversed(groups)]

        indent = "  " * min(depth, _DEEPEST_INDENT)
        lines.append(indent + "  ".join(_label(graph, index, domain) for index in on_line))
    return lines


def _shown_branches(graph: BondGraph, children: list[list[int]], index: int) -> list[int]:
    """A node's branches, with each redundant junction among them replaced by its own branches."""
    own_kind = graph.nodes[index].kind
    branches = []
    waiting = children[index][::-1]
    while waiting:
        child = waiting.pop()
        kind = graph.nodes[child].kind
        if merges_with(kind, own_kind) or only_passes_power(kind, len(children[child])):
            waiting += reversed(children[child])
        else:
            branches.append(child)
    return branches


def _grouped(graph: BondGraph, branches: list[int]) -> list[list[int]]:
    """Neighbouring elements form one group, and any other branch is a group by itself."""
    groups: list[list[int]] = []
    for index in branches:
        follows_elements = len(groups) > 0 and _are_elements(graph, groups[-1])
        if follows_elements and is_element(graph.nodes[index].kind):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _are_elements(graph: BondGraph, group: list[int]) -> bool:
    return is_element(graph.nodes[group[0]].kind)


def _label(graph: BondGraph, index: int, domain: str) -> str:
    node = graph.nodes[index]
    if is_junction(node.kind):
        return _JUNCTION_LABELS[domain][node.kind]

    symbol = SYMBOLS[node.kind]
    telling_prefixes = (symbol, "L") if node.kind == Kind.I else (symbol,)
    label = node.id if node.id.startswith(telling_prefixes) else f"{symbol}:{node.id}"
    if node.value is not None:
        label += f"={node.value:.4g}"
    if node.id == graph.output:
        label += " (output)"
    return label
