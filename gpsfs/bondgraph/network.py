"""A bond graph as arrays, for compiled code."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array, helper, inlined


class Kind(IntEnum):
    SE = 0
    SF = 1
    J0 = 2
    J1 = 3
    TF = 4
    GY = 5
    R = 6
    C = 7
    I = 8  # noqa: E741


NODE = np.dtype([("value", "f8"), ("parent", "i4"), ("kind", "i4")])


class Network(NamedTuple):
    """A tree with the source at index 0. A bond goes by the node at its far end."""

    nodes: Array
    children: Array
    waiting: Array
    order: Array

    @classmethod
    def empty(cls, capacity: int) -> "Network":
        return cls(np.zeros(capacity, NODE), *np.zeros((3, capacity), np.int32))


@inlined
def set_node(network: Network, index: int, kind: int, value: float, parent: int) -> None:
    node = network.nodes[index]
    node.kind, node.value, node.parent = kind, value, parent


@helper
def order_from_leaves(network: Network, size: int) -> None:
    """Count each node's children, and list all nodes but the source, children first."""
    nodes, children, waiting, order = network
    for index in range(size):
        children[index] = 0
    for index in range(1, size):
        children[nodes[index].parent] += 1
    listed = 0
    for index in range(1, size):
        waiting[index] = children[index]
        order[listed] = index
        listed += children[index] == 0
    for position in range(size - 2):
        parent = nodes[order[position]].parent
        waiting[parent] -= 1
        order[listed] = parent
        listed += waiting[parent] == 0
