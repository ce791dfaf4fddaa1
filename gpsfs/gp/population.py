"""A population as two arrays: all nodes in prefix order, and where each tree starts."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, helper, inlined, kernel

MAX_NODES = 1_000_000
MAX_DEPTH = 50_000

# A node's first child follows it, and each further one follows the `size` nodes of the last.
NODE = np.dtype([("value", "f8"), ("size", "u4"), ("opcode", "u2"), ("height", "u2"), ("role", "u1")])


class Role(IntEnum):
    """What a node is to SFS. The values are bits, so that roles can be combined."""

    FIXED = 0  # a root that operators leave alone
    STRUCTURE = 1
    VARIABLE = 2  # the top of a maximal subtree of parameter primitives
    INSIDE = 4  # any other node of one


IN_VARIABLE = Role.VARIABLE | Role.INSIDE


class Population(NamedTuple):
    """Individuals may share nodes, and `nodes` may have unused stretches."""

    nodes: Array
    roots: Array  # [individual, tree]

    def sizes(self) -> Array:
        return np.asarray(self.nodes["size"][self.roots].sum(axis=1, dtype=np.int64))

    def largest(self, individuals: Array) -> int:
        """The size of the largest of some individuals."""
        return _largest(self, individuals)

    def depths(self) -> Array:
        return np.asarray(self.nodes["height"][self.roots].max(axis=1))

    def tree(self, individual: int, tree: int) -> Array:
        root = self.roots[individual, tree]
        return self.nodes[root : root + self.nodes["size"][root]]

    def extract(self, individuals: Array) -> "Population":
        """A compact copy of some individuals."""
        roots = self.roots[individuals]
        nodes = np.empty(self.nodes["size"][roots].sum(), NODE)
        _gather(self.nodes, roots.ravel(), nodes)
        return Population(nodes, roots)


@kernel
def _largest(population: Population, individuals: Array) -> int:
    largest = 0
    for individual in individuals:
        size = 0
        for root in population.roots[individual]:
            size += population.nodes[root].size
        largest = max(largest, size)
    return largest


@kernel
def _gather(source: Array, roots: Array, nodes: Array) -> None:
    end = 0
    for index, root in enumerate(roots):
        copy_range(nodes, end, source, root, source[root].size)
        roots[index] = end
        end += source[root].size


@inlined
def summarise(nodes: Array, index: int, opcodes: Array) -> None:
    """Derive a node's size, height and role from its children, and settle their roles."""
    node = nodes[index]
    opcode = opcodes[node.opcode]
    child, height, pure = index + 1, 0, opcode.parameter
    for _ in range(opcode.arity):
        height = max(height, nodes[child].height + 1)
        pure &= nodes[child].role >= Role.VARIABLE
        child += nodes[child].size
    node.size, node.height = child - index, height
    node.role = Role.FIXED if opcode.fixed else Role.VARIABLE if pure else Role.STRUCTURE
    if opcode.parameter or not pure:
        child = index + 1
        for _ in range(opcode.arity):
            if nodes[child].role >= Role.VARIABLE:
                nodes[child].role = Role.INSIDE if pure else Role.VARIABLE
            child += nodes[child].size


@helper
def summarise_range(nodes: Array, start: int, end: int, opcodes: Array) -> None:
    """Complete whole trees of which only the opcodes and values are set."""
    for index in range(end - 1, start - 1, -1):
        summarise(nodes, index, opcodes)


class Genes(NamedTuple):
    """A population without what can be derived: its opcodes in a row, and its constants."""

    opcodes: Array
    constants: Array


def to_genes(population: Population, opcodes: Array) -> Genes:
    total = int(population.sizes().sum())
    genes = Genes(np.empty(total, np.uint16), np.empty(total + 1))
    constants = _flatten(population.nodes, population.roots.ravel(), opcodes, genes)
    return Genes(genes.opcodes, genes.constants[:constants])


def from_genes(genes: Genes, opcodes: Array, trees: int) -> Population:
    nodes = np.zeros(len(genes.opcodes), NODE)
    nodes["opcode"] = genes.opcodes
    nodes["value"][opcodes["constant"][genes.opcodes]] = genes.constants
    roots = np.empty(len(nodes), np.int64)
    count = _complete(nodes, opcodes, roots)
    return Population(nodes, roots[:count].reshape(-1, trees).copy())


@kernel
def _flatten(nodes: Array, roots: Array, opcodes: Array, genes: Genes) -> int:
    position = constants = np.uint64(0)
    for root in roots:
        for node in nodes[root : root + nodes[root].size]:
            genes.opcodes[position], genes.constants[constants] = node.opcode, node.value
            position += np.uint64(1)
            constants += np.uint64(opcodes[node.opcode].constant)
    return int(constants)


@kernel
def _complete(nodes: Array, opcodes: Array, roots: Array) -> int:
    summarise_range(nodes, 0, len(nodes), opcodes)
    count = root = 0
    while root < len(nodes):
        roots[count] = root
        root += nodes[root].size
        count += 1
    return count
