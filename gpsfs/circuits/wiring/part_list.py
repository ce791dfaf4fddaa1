"""A tree as a list of parts that is easy to change, and the ways there and back."""

from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.wiring.language import (
    END_OPCODE,
    FIRST_KIND_OPCODE,
    ROOT_OPCODE,
    VALUE_OPCODE,
)
from gpsfs.circuits.wiring.rules import MAX_ADDED_PARTS, WiringRules
from gpsfs.gp.population import Genes
from gpsfs.jit.policy import Array, helper, inlined, signed

MOST_LISTED = (
    2 * MAX_ADDED_PARTS
)  # with wires and needless parts; a tree's further ones are ignored
MOST_NODES = 62
OPCODES_PER_PART = 4

_LISTED_PART = np.dtype([("kind", "i8"), ("pins", "i8"), ("nodes", "i8", (3,)), ("constant", "f8")])


class PartList(NamedTuple):
    """The added parts, the constants of the tuned ones, and working memory."""

    parts: Array
    length: Array  # one number: how many of `parts` are in use
    tuned: Array  # [tuned part]
    by_node: Array  # [node]: a set of nodes or a hash, as the function at hand needs
    next_by_node: Array

    @classmethod
    def empty(cls, rules: WiringRules) -> "PartList":
        """Room for any tree."""
        tuned = np.zeros(len(rules.choices) - rules.kinds)
        by_node, next_by_node = np.zeros((2, MOST_NODES), np.int64)
        parts = np.zeros(MOST_LISTED, _LISTED_PART)
        return cls(parts, np.zeros(1, np.int64), tuned, by_node, next_by_node)


@inlined
def law_of(rules: WiringRules, part: Any) -> int:
    """A listed part's `Law`."""
    return signed(rules.choices[part.kind].law)


@inlined
def node_set(part: Any) -> int:
    """The set of a part's nodes."""
    nodes = 0
    for pin in range(part.pins):
        nodes |= 1 << part.nodes[pin]
    return nodes


@inlined
def has(nodes: int, node: int) -> bool:
    """Whether a set has a node."""
    return nodes & (1 << node) != 0


@helper
def remove(wiring: PartList, index: int) -> None:
    """Take a part out, and keep the order of the others."""
    wiring.length[0] -= 1
    for later in range(index, wiring.length[0]):
        wiring.parts[later] = wiring.parts[later + 1]


@helper
def count_parts(rules: WiringRules, wiring: PartList) -> int:
    """How many parts are added. A wire is none."""
    count = 0
    for part in wiring.parts[: wiring.length[0]]:
        if law_of(rules, part) != Law.WIRE:
            count += 1
    return count


@helper
def read_tree(rules: WiringRules, tree: Genes, wiring: PartList) -> None:
    """Fill the list from a tree. A constant beyond its range is taken as the bound."""
    first_node_opcode = FIRST_KIND_OPCODE + rules.kinds
    for index in range(len(wiring.tuned)):
        wiring.tuned[index] = bounded(rules.choices[rules.kinds + index], tree.constants[index])
    constant = len(wiring.tuned)
    position = 1 + constant

    wiring.length[0] = 0
    while tree.opcodes[position] != END_OPCODE and wiring.length[0] < MOST_LISTED:
        part = wiring.parts[wiring.length[0]]
        wiring.length[0] += 1
        part.kind = tree.opcodes[position] - FIRST_KIND_OPCODE
        choice = rules.choices[part.kind]
        part.pins = choice.pins
        for pin in range(part.pins):
            part.nodes[pin] = tree.opcodes[position + 1 + pin] - first_node_opcode
        position += 1 + part.pins
        part.constant = 0.0
        if choice.has_value:
            part.constant = bounded(choice, tree.constants[constant])
            constant += 1
            position += 1


@inlined
def bounded(choice: Any, constant: float) -> float:
    """The nearest constant that stands for a value in a choice's range."""
    return float(min(max(constant, choice.least_constant), choice.most_constant))


@helper
def write_tree(rules: WiringRules, wiring: PartList, room: Genes) -> Genes:
    """Write the list as a tree at the start of `room`, and return that part of it."""
    first_node_opcode = FIRST_KIND_OPCODE + rules.kinds
    room.opcodes[0] = ROOT_OPCODE
    for index, value in enumerate(wiring.tuned):
        room.opcodes[1 + index] = VALUE_OPCODE
        room.constants[index] = value
    constant = len(wiring.tuned)
    position = 1 + constant

    for part in wiring.parts[: wiring.length[0]]:
        room.opcodes[position] = FIRST_KIND_OPCODE + part.kind
        for pin in range(part.pins):
            room.opcodes[position + 1 + pin] = first_node_opcode + part.nodes[pin]
        position += 1 + part.pins
        if rules.choices[part.kind].has_value:
            room.opcodes[position] = VALUE_OPCODE
            room.constants[constant] = part.constant
            constant += 1
            position += 1
    room.opcodes[position] = END_OPCODE
    return Genes(room.opcodes[: position + 1], room.constants[:constant])


@inlined
def tree_depth(wiring: PartList) -> int:
    """The depth of the list's tree."""
    return signed(wiring.length[0] + 1)


@helper
def unused_node(rules: WiringRules, wiring: PartList) -> int:
    """An inner node that no part has, or NONE."""
    used = 0
    for part in wiring.parts[: wiring.length[0]]:
        used |= node_set(part)
    for node in range(len(rules.terminals), len(rules.terminals) + rules.inner_nodes):
        if not has(used, node):
            return node
    return NONE
