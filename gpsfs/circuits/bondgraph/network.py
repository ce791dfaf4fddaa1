"""The kinds of node in a bond graph, and the network: a graph as an array, for compiled code.

A bond carries power, the product of an effort (voltage, force) and a flow (current, velocity).
The graphs here are trees. The source is node 0 of a network, and each other node comes after its
parent, which is its neighbour on the source's side.
"""

from enum import IntEnum

import numpy as np

from gpsfs.jit.policy import inlined

# One node of a network. The source is its own parent, and only parts use their value.
NODE = np.dtype([("value", "f8"), ("parent", "u4"), ("kind", "u4")])


class Kind(IntEnum):
    """What a node is. The numbers enter the hashes of structures, which checkpoints keep."""

    SE = 0  # a source of effort
    SF = 1  # a source of flow
    J0 = 2  # a junction of common effort: its branches are in parallel
    J1 = 3  # a junction of common flow: its branches are in series
    TF = 4  # a transformer
    GY = 5  # a gyrator
    R = 6  # a resistance
    C = 7  # a capacitance
    I = 8  # an inductance  # noqa: E741


@inlined
def is_source(kind: int) -> bool:
    """Whether the kind is Se or Sf."""
    return Kind.SE <= kind <= Kind.SF


@inlined
def is_junction(kind: int) -> bool:
    """Whether the kind is a 0-junction or a 1-junction."""
    return Kind.J0 <= kind <= Kind.J1


@inlined
def is_two_port(kind: int) -> bool:
    """Whether the kind is TF or GY, which lie on a bond."""
    return Kind.TF <= kind <= Kind.GY


@inlined
def is_element(kind: int) -> bool:
    """Whether the kind is R, C or I, which are the leaves of a graph."""
    return Kind.R <= kind <= Kind.I


@inlined
def is_part(kind: int) -> bool:
    """Whether the kind is an element or a two-port. Those are the nodes that have a value."""
    return Kind.TF <= kind <= Kind.I
