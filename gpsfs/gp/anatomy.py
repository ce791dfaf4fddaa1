"""What a tree's opcodes imply about each node, found in passes with no branch to mispredict."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.population import Genes
from gpsfs.jit.policy import Array, helper, inlined, signed, unsigned


class Role(IntEnum):
    """What a node is to SFS. The values are bits, so that roles can be combined."""

    FIXED = 0  # a root that operators leave alone
    STRUCTURE = 1
    VARIABLE = 2  # the top of a maximal subtree of parameter primitives
    INSIDE = 4  # any other node of one


class Anatomy(NamedTuple):
    """By node, with one entry more at the end."""

    ends: Array  # where its subtree ends
    ranks: Array  # how many constants come before it
    depths: Array
    roles: Array

    @classmethod
    def empty(cls, entries: int) -> "Anatomy":
        return cls(
            *(np.empty(entries, kind) for kind in (np.uint32, np.uint32, np.uint16, np.uint8))
        )


@inlined
def from_entry(anatomy: Anatomy, start: int) -> Anatomy:
    return Anatomy(
        anatomy.ends[start:], anatomy.ranks[start:], anatomy.depths[start:], anatomy.roles[start:]
    )


@inlined
def find_ends(opcodes: Array, table: Array, ends: Array, stack: Array) -> None:
    """Where each node's subtree ends. The stack needs one entry more than there are nodes."""
    top = unsigned(0)
    for index in range(len(opcodes) - 1, -1, -1):
        ends[unsigned(index)], top = _pop_arguments(
            stack, top, index, table[opcodes[unsigned(index)]].arity
        )


@inlined
def _pop_arguments(stack: Array, top: int, node: int, arity: int) -> tuple[int, int]:
    """Going backwards: where the node's subtree ends, and the stack's new top."""
    stack[top] = node + 1  # a leaf finds this entry; a function the end of its last argument
    top -= unsigned(arity)
    return stack[top], top + unsigned(1)


@helper
def dissect(opcodes: Array, table: Array, anatomy: Anatomy, stack: Array) -> int:
    """Fill in the anatomy of a tree, and return how many variables it has."""
    ends, ranks, depths, roles = anatomy
    # The first pass leaves notes in the places that the later ones fill.
    closings, are_constants, parameter_ends, reaches = depths, roles, ranks, stack
    size = len(opcodes)
    for index in range(size + 1):
        closings[index] = 0
    next_structure, top = size, unsigned(0)
    for position in range(size - 1, -1, -1):
        index = unsigned(position)
        opcode = table[opcodes[index]]
        next_structure = next_structure if opcode.parameter else position
        are_constants[index] = opcode.constant
        end, top = _pop_arguments(stack, top, position, opcode.arity)
        ends[index], parameter_ends[index] = end, end if next_structure >= end else 0
        closings[end] += 1
    rank = closed = reach = 0  # `reach` is where the last variable so far ends
    for index in range(size):
        closed += closings[index]
        reaches[index], reach = reach, max(reach, signed(parameter_ends[index]))
        depths[index], ranks[index] = index - closed, rank
        rank += are_constants[index]
    reaches[size], ranks[size] = reach, rank
    variables = 0
    for index in range(size):
        is_inside = reaches[index] > np.uint32(index)
        is_parameter = reaches[index + 1] > np.uint32(index)
        roles[index] = Role.STRUCTURE + is_parameter + 2 * is_inside
        variables += is_parameter ^ is_inside
    if table[opcodes[0]].fixed:
        roles[0] = Role.FIXED
    return variables


@inlined
def stretch(genes: Genes, anatomy: Anatomy, start: int, end: int) -> Genes:
    """The genes of the nodes from `start` up to `end`."""
    constants = genes.constants[anatomy.ranks[start] : anatomy.ranks[end]]
    return Genes(genes.opcodes[start:end], constants)


@inlined
def deepest(anatomy: Anatomy, start: int, end: int) -> int:
    depth: Any = np.uint16(0)
    for index in range(unsigned(start), unsigned(end)):
        depth = max(depth, anatomy.depths[index])
    return int(depth)
