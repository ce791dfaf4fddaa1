"""What a tree's opcodes imply about each node: its subtree, its depth, and its role in SFS.

In prefix order a subtree is a run of nodes, from its root up to its *end*, the first node that is
not in it. For `(f (+ 0.5 0.2) x)`, where `+` and the constants are parameter primitives:

    node                0          1         2       3       4
                        f          +         0.5     0.2     x
    end                 5          4         3       4       5
    depth               0          1         2       2       1
    constants before    0          0         0       1       2
    role                STRUCTURE  VARIABLE  INSIDE  INSIDE  STRUCTURE

Each row is found in a pass or two over the nodes, with no recursion and no inner loop. Indices are
unsigned where that spares numba its test for negative ones.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.population import Genes
from gpsfs.jit.policy import Array, helper, inlined, signed, unsigned


class Role(IntEnum):
    """What a node is to SFS. A *variable* is a maximal subtree of parameter primitives alone."""

    FIXED = 0  # a prescribed root, which operators leave alone
    STRUCTURE = 1  # any other node outside the variables
    VARIABLE = 2  # the root of a variable
    INSIDE = 3  # any other node of a variable


class NodeFacts(NamedTuple):
    """Facts about the nodes of one tree. Each array is by node, and may be longer than the tree."""

    ends: Array  # the first node after its subtree
    constants_before: Array  # has one more entry, after the last node, which counts them all
    depths: Array  # 0 for the root
    roles: Array  # `Role` values

    @classmethod
    def empty(cls, entries: int) -> "NodeFacts":
        """Uninitialised room for a tree of up to `entries - 1` nodes."""
        return cls(
            ends=np.empty(entries, np.uint32),
            constants_before=np.empty(entries, np.uint32),
            depths=np.empty(entries, np.uint16),
            roles=np.empty(entries, np.uint8),
        )


@helper
def find_node_facts(opcodes: Array, opcode_table: Array, nodes: NodeFacts, scratch: Array) -> int:
    """Fill `nodes` for the tree with these opcodes, and return its number of variables.

    `scratch` is working memory: an array of uint32 with one entry more than the tree has nodes.
    """
    find_ends(opcodes, opcode_table, nodes.ends, scratch)
    _find_depths(nodes.ends[: len(opcodes)], nodes.depths, scratch)
    _count_constants(opcodes, opcode_table, nodes.constants_before)
    return _find_roles(opcodes, opcode_table, nodes, scratch)


@inlined
def find_ends(opcodes: Array, opcode_table: Array, ends: Array, stack: Array) -> None:
    """Fill `ends` with the end of each node's subtree.

    Going backwards, the stack holds the ends of the subtrees that have no parent yet. A function
    takes its arguments off the stack, and ends where the last of them does. The stack needs one
    entry more than the tree has nodes.
    """
    stacked = unsigned(0)
    for position in range(len(opcodes) - 1, -1, -1):
        node = unsigned(position)
        # A leaf takes nothing off the stack, and so finds this entry, which is its own end.
        stack[stacked] = position + 1
        stacked -= unsigned(opcode_table[opcodes[node]].arity)
        ends[node] = stack[stacked]
        stacked += unsigned(1)


@inlined
def _find_depths(ends: Array, depths: Array, endings: Array) -> None:
    """Fill `depths`. A node's ancestors are the earlier nodes whose subtrees have not yet ended.

    `endings` is working memory, which counts the subtrees that end at each node.
    """
    size = len(ends)
    for node in range(size + 1):
        endings[node] = 0
    for node in range(size):
        endings[ends[node]] += 1

    ended = 0
    for node in range(size):
        ended += signed(endings[node])
        depths[node] = node - ended


@inlined
def _count_constants(opcodes: Array, opcode_table: Array, constants_before: Array) -> None:
    """Fill `constants_before`, with its entry after the last node."""
    count = 0
    for node in range(len(opcodes)):
        constants_before[node] = count
        if opcode_table[opcodes[node]].constant:
            count += 1
    constants_before[len(opcodes)] = count


@inlined
def _find_roles(opcodes: Array, opcode_table: Array, nodes: NodeFacts, others_before: Array) -> int:
    """Fill `nodes.roles` from `nodes.ends`, and return the number of variables.

    `others_before` is working memory. A subtree has parameter primitives alone if as many other
    nodes come before its end as before its root.
    """
    _count_non_parameters(opcodes, opcode_table, others_before)

    # The walk below jumps from a variable's root to its end, and the nodes between keep this role.
    for node in range(len(opcodes)):
        nodes.roles[node] = Role.INSIDE

    variables = 0
    current = unsigned(0)
    while current < unsigned(len(opcodes)):
        end = unsigned(nodes.ends[current])
        if others_before[end] == others_before[current]:
            nodes.roles[current] = Role.VARIABLE
            variables += 1
            current = end
        else:
            nodes.roles[current] = Role.STRUCTURE
            current += unsigned(1)

    if opcode_table[opcodes[0]].fixed:
        nodes.roles[0] = Role.FIXED
    return variables


@inlined
def _count_non_parameters(opcodes: Array, opcode_table: Array, counts: Array) -> None:
    """Fill in how many nodes before each node, and in all, are not parameter primitives."""
    count = 0
    for node in range(len(opcodes)):
        counts[node] = count
        if not opcode_table[opcodes[node]].parameter:
            count += 1
    counts[len(opcodes)] = count


@inlined
def is_in_variable(nodes: NodeFacts, node: int) -> bool:
    """Whether a node is part of a variable, as its root or below it."""
    role = nodes.roles[node]
    return bool(role == Role.VARIABLE or role == Role.INSIDE)


@inlined
def genes_between(genes: Genes, nodes: NodeFacts, start: int, end: int) -> Genes:
    """A view of a tree's genes for the nodes from `start` up to `end`."""
    constants = genes.constants[nodes.constants_before[start] : nodes.constants_before[end]]
    return Genes(genes.opcodes[start:end], constants)


@inlined
def greatest_depth(nodes: NodeFacts, start: int, end: int) -> int:
    """The greatest depth of the nodes from `start` up to `end`, or 0 if there are none."""
    depth: Any = np.uint16(0)  # the array's own type, so that the loop is vectorised
    for node in range(unsigned(start), unsigned(end)):
        depth = max(depth, nodes.depths[node])
    return int(depth)
