"""What compiled code needs to grow a graph: tables that it reads, and buffers that it fills.

A tree is worked on in two pieces. Its *numbers* are the subtrees that give parts their values,
counted in the order in which they occur. Its *skeleton* is all the rest, and gives the structure.

A *given* node is one of the embryo's. A *series* here is one of preferred values, such as E12.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.network import NODE, Kind
from gpsfs.circuits.growth.embryo import Embryo
from gpsfs.circuits.growth.primitives import BOND, NUMBER, GrowthPrimitive
from gpsfs.circuits.growth.settings import ADDABLE, CircuitSettings
from gpsfs.jit.lanes import aligned_zeros, padded_length
from gpsfs.jit.policy import Array

NONE = -1  # in place of an index or a kind

# What a primitive means: its `Edit`, the kind of node that it makes, and how many of its arguments
# are sites and numbers.
_MEANING = np.dtype([("edit", "i4"), ("kind", "i4"), ("sites", "i4"), ("numbers", "i4")])
# The values of a kind of part, with their geometric centre. `series_length` is 0 where any value in
# the range will do.
_RANGE = np.dtype([("low", "f8"), ("centre", "f8"), ("high", "f8"), ("series_length", "i8")])
# Which of the root's arguments grows on the bond that leads to a given node, and which on the node
# itself. Each is NONE where there is no site.
_SITE_ARGUMENTS = np.dtype([("on_bond", "i8"), ("on_node", "i8")])
# An argument that is still to be read, and what to do on reaching it: go back to a graph node, or
# add a node of some kind whose value is one of the tree's numbers.
_PENDING = np.dtype([("go_back_to", "i4"), ("kind", "i4"), ("number", "i8")])


class GrowthTables(NamedTuple):
    """The primitives, the embryo and the allowed values, as arrays. They never change."""

    meanings: Array  # [opcode] of _MEANING
    embryo: Array  # its network
    site_arguments: Array  # [given node] of _SITE_ARGUMENTS
    ranges: Array  # [kind] of _RANGE
    series_values: Array  # [kind, step]: rising, and padded with infinity
    series_exponents: Array  # [kind, step]: the numbers that stand for those values
    plus_opcode: int  # the first of the three that numbers are made of
    minus_opcode: int
    constant_opcode: int

    @classmethod
    def of(cls, settings: CircuitSettings, primitives: Sequence[GrowthPrimitive]) -> "GrowthTables":
        """The tables for some settings, and for the primitives that follow from them."""
        embryo = settings.embryo_or_default()
        ranges, series_values = _value_tables(settings)
        names = [each.primitive.name for each in primitives]
        return cls(
            meanings=np.array([_meaning(each) for each in primitives], _MEANING),
            embryo=embryo.graph().network(),
            site_arguments=_site_arguments(embryo),
            ranges=ranges,
            series_values=series_values,
            series_exponents=np.log10(series_values / ranges["centre"][:, np.newaxis]),
            plus_opcode=names.index("+"),
            minus_opcode=names.index("-"),
            constant_opcode=names.index("constant"),
        )


def _meaning(growth_primitive: GrowthPrimitive) -> tuple[int, int, int, int]:
    primitive, edit, kind = growth_primitive
    numbers = primitive.arguments.count(NUMBER)
    sites = len(primitive.arguments) - numbers
    return edit, NONE if kind is None else kind, sites, numbers


def _site_arguments(embryo: Embryo) -> Array:
    table = np.full(len(embryo.nodes), NONE, _SITE_ARGUMENTS)
    for argument, site in enumerate(embryo.resolved_sites()):
        column = "on_bond" if site.type == BOND else "on_node"
        table[column][site.node] = argument
    return table


def _value_tables(settings: CircuitSettings) -> tuple[Array, Array]:
    """Each kind's range, and its series. Kinds without a value get the range from 1 to 1."""
    allowed = {kind: settings.allowed_values(kind) for kind in ADDABLE}
    longest = max(len(values) for values in allowed.values())
    ranges = np.array([(1, 1, 1, 0)] * len(Kind), _RANGE)
    series_values = np.full((len(Kind), longest), np.inf)
    for kind, values in allowed.items():
        low, high = settings.range_of(kind)
        ranges[kind] = (low, math.sqrt(low * high), high, len(values))
        series_values[kind, : len(values)] = values
    return ranges, series_values


class GraphBuffers(NamedTuple):
    """The graph that was grown last, and the working memory to grow the next one."""

    network: Array
    size: Array  # its one item is how many nodes of the network are in use
    number_of: Array  # [graph node]: which of the tree's numbers is its value, or NONE
    index_of_given: Array  # [given node]: where it is in the network
    last_skeleton: Array  # what the network's structure was grown from; at first it is no tree

    skeleton: Array  # the opcodes of the tree at hand, outside its numbers
    arithmetic: Array  # and those of its numbers
    pending: Array  # a stack of _PENDING
    signs: Array  # a stack, with the signs of a number's operands that are still to be read
    exponents: Array  # [number]: its sum, which is an exponent of ten
    mantissas: Array  # [number]: ten to the exponent's fractional part

    @classmethod
    def empty(cls, tables: GrowthTables, tree_size: int) -> "GraphBuffers":
        """Room for trees of up to so many nodes."""
        # Each added node takes at least three nodes of the tree.
        graph_size = len(tables.embryo) + tree_size // 3 + 1
        return cls(
            network=np.zeros(graph_size, NODE),
            size=np.zeros(1, np.int64),
            number_of=np.empty(graph_size, np.int64),
            index_of_given=np.empty(len(tables.embryo), np.int64),
            last_skeleton=np.zeros(tree_size, np.uint16),
            skeleton=np.zeros(tree_size, np.uint16),
            arithmetic=np.zeros(tree_size, np.uint16),
            pending=np.empty(tree_size, _PENDING),
            signs=np.zeros(tree_size),
            exponents=aligned_zeros(padded_length(tree_size)),
            mantissas=aligned_zeros(padded_length(tree_size)),
        )
