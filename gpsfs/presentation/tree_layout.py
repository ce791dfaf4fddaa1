"""Where the nodes of a tree go, from left to right, so that none overlap.

Each subtree gets a column of its own, with its root in the middle. The column is as wide as that
root, or as the children's columns side by side if that is more. So one pass from the leaves up
finds the widths, and one from the roots down places the columns.

Nodes are numbered so that each comes after its parent.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple


class TreeLayout(NamedTuple):
    """The place of each node, and the width of the whole."""

    centres: list[float]  # by node: the distance of its middle from the left edge
    depths: list[int]  # by node: 0 for a root
    width: float


def lay_out_trees(widths: Sequence[float], parents: Sequence[int], no_parent: int) -> TreeLayout:
    """Place nodes of the given widths. The roots, whose parent is `no_parent`, go side by side."""
    column_widths = [0.0] * len(widths)
    children_widths: dict[int, float] = defaultdict(float)  # by parent: their columns together
    for node in reversed(range(len(widths))):
        column_widths[node] = max(widths[node], children_widths[node])
        children_widths[parents[node]] += column_widths[node]

    centres: list[float] = []
    depths: list[int] = []
    next_left = {no_parent: 0.0}  # by parent: the left edge of its next child's column
    for node, parent in enumerate(parents):
        centre = next_left[parent] + column_widths[node] / 2
        next_left[parent] += column_widths[node]
        next_left[node] = centre - children_widths[node] / 2
        centres.append(centre)
        depths.append(0 if parent == no_parent else depths[parent] + 1)

    return TreeLayout(centres, depths, width=children_widths[no_parent])
