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
_DEEPEST_INDENT = 30  # levels; deeper lines are indented no further


def outline(graph: BondGraph, domain: str) -> list[str]:
    """The lines of the outline, without the junctions that merge or only pass power on."""
    children = graph.children()
    lines = []
    # Each line starts with a group of nodes, which is either a run of elements or one other node:
    # the source, a junction or a two-port.
    waiting = [([0], 0)]  # a group, and the depth of its line
    while waiting:
        group, depth = waiting.pop()
        on_line = list(group)
        if not _are_elements(graph, group):
            (parent,) = group
            branch_groups = _grouped(graph, _shown_branches(graph, children, parent))
            if branch_groups and _are_elements(graph, branch_groups[0]):
                on_line += branch_groups.pop(0)  # its first elements share its line
            waiting += [(branch_group, depth + 1) for branch_group in reversed(branch_groups)]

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
    """The first node tells, since a group never mixes elements with other nodes."""
    return is_element(graph.nodes[group[0]].kind)


def _label(graph: BondGraph, index: int, domain: str) -> str:
    node = graph.nodes[index]
    if is_junction(node.kind):
        return _JUNCTION_LABELS[domain][node.kind]

    symbol = SYMBOLS[node.kind]
    # An id such as R1 shows its kind already. So does L1, since inductors (I) are named L.
    prefixes_of_kind = (symbol, "L") if node.kind == Kind.I else (symbol,)
    id_shows_kind = node.id.startswith(prefixes_of_kind)
    label = node.id if id_shows_kind else f"{symbol}:{node.id}"
    if node.value is not None:
        label += f"={node.value:.4g}"
    if node.id == graph.output:
        label += " (output)"
    return label
