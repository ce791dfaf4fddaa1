"""Trees as bytes, which plain Python can cut and join quickly.

Each node is one `NODE` record, in prefix order. So a subtree is a run of bytes, whose length its
first record gives, and a new tree is a few such runs joined together.
"""

import struct
from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import MAX_DEPTH, Genes, genes_of
from gpsfs.jit.policy import Array, inlined, kernel, signed

NODE = np.dtype(
    [
        ("opcode", "<u2"),
        ("height", "<u2"),  # of its subtree: 0 for a leaf
        ("size", "<u4"),  # of its subtree, in nodes
        ("value", "<f8"),  # of a constant; 0 for any other node
    ]
)
NODE_STRUCT = struct.Struct("<HHId")  # the same, for one node at a time
NODE_BYTES = NODE.itemsize


class EncodedTrees(NamedTuple):
    """Trees that follow one another."""

    nodes: memoryview
    bounds: list[int]  # [tree]: where its bytes start, and at last where all of them end

    def nodes_of(self, number: int) -> memoryview:
        """The bytes of one of the trees."""
        return self.nodes[self.bounds[number] : self.bounds[number + 1]]


def encode_trees(genes: Genes, spans: Array, opcode_table: Array) -> EncodedTrees:
    """The trees that a flat array of spans points to."""
    bounds = np.zeros(len(spans) + 1, np.int64)
    bounds[1:] = spans["size"].cumsum()
    nodes = np.empty(bounds[-1], NODE)
    _encode(genes, spans, opcode_table, nodes)
    return EncodedTrees(as_bytes(nodes), (bounds * NODE_BYTES).tolist())


def as_bytes(nodes: Array) -> memoryview:
    """An array of `NODE` records as bytes, without a copy."""
    return nodes.view(np.uint8).data


def measured(parts: list[bytes | memoryview], opcode_table: Array) -> Array:
    """Runs of nodes that make whole trees, as one array, with the sizes and heights found anew."""
    nodes = np.frombuffer(bytearray().join(parts), NODE)
    _measure_all(nodes, opcode_table)
    return nodes


def decode_tree(nodes: Array, opcode_table: Array) -> Genes:
    """The genes of a tree."""
    room = Genes.empty(len(nodes), len(nodes))
    constants = _decode(nodes, opcode_table, room)
    return Genes(room.opcodes, room.constants[:constants])


@inlined
def write_genes(nodes: Array, opcode_table: Array, room: Genes) -> int:
    """Write a tree's genes at the start of `room`, and return how many constants it has."""
    constants = 0
    for position, node in enumerate(nodes):
        room.opcodes[position] = node.opcode
        if opcode_table[node.opcode].constant:
            room.constants[constants] = node.value
            constants += 1
    return constants


@inlined
def write_nodes(genes: Genes, opcode_table: Array, nodes: Array) -> None:
    """Fill `nodes`, which is as long as the tree that has these genes."""
    constants = 0
    for position, opcode in enumerate(genes.opcodes):
        node = nodes[position]
        node.opcode = opcode
        node.value = 0.0
        if opcode_table[opcode].constant:
            node.value = genes.constants[constants]
            constants += 1
    _measure(nodes, opcode_table)


@inlined
def _measure(nodes: Array, opcode_table: Array) -> None:
    """Fill in sizes and heights. Going backwards, those of a node's arguments are known."""
    for position in range(len(nodes) - 1, -1, -1):
        node = nodes[position]
        size = 1
        height = 0
        for _ in range(opcode_table[node.opcode].arity):
            argument = nodes[position + size]
            size += signed(argument.size)
            height = max(height, signed(argument.height) + 1)
        node.size = size
        node.height = min(height, MAX_DEPTH + 1)  # which fits its 16 bits, and breaks every limit


@kernel
def _encode(genes: Genes, spans: Array, opcode_table: Array, nodes: Array) -> None:
    start = 0
    for span in spans:
        write_nodes(genes_of(genes, span), opcode_table, nodes[start : start + span.size])
        start += span.size


@kernel
def _measure_all(nodes: Array, opcode_table: Array) -> None:
    _measure(nodes, opcode_table)


@kernel
def _decode(nodes: Array, opcode_table: Array, room: Genes) -> int:
    return write_genes(nodes, opcode_table, room)
