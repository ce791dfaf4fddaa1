"""Hashes of individuals' structures: of all their nodes but what their variables hold."""

import numpy as np

from gpsfs.gp.node_facts import NodeFacts, Role, find_node_facts
from gpsfs.gp.population import Genes, Population, genes_of
from gpsfs.jit.hashing import bits_of_float, extend_hash
from gpsfs.jit.policy import Array, inlined, kernel

_ANY_VARIABLE = -1  # is hashed in place of a variable; no opcode is negative


def structure_hashes(population: Population, opcode_table: Array) -> Array:
    """A hash for each individual. Those that differ only within their variables get the same."""
    hashes = np.zeros(len(population.spans), np.int64)
    entries = population.largest_size() + 1
    scratch = np.empty(entries, np.uint32)
    _hash_individuals(population, opcode_table, NodeFacts.empty(entries), scratch, hashes)
    return hashes


@kernel
def _hash_individuals(
    population: Population, opcode_table: Array, nodes: NodeFacts, scratch: Array, hashes: Array
) -> None:
    """Fill `hashes`, by individual. `nodes` and `scratch` are working memory."""
    for individual, spans in enumerate(population.spans):
        digest = 0
        for span in spans:
            tree = genes_of(population.genes, span)
            find_node_facts(tree.opcodes, opcode_table, nodes, scratch)
            digest = _absorb_structure(digest, tree, opcode_table, nodes)
        hashes[individual] = digest


@inlined
def _absorb_structure(digest: int, tree: Genes, opcode_table: Array, nodes: NodeFacts) -> int:
    """The hash so far, extended by one tree. A constant outside the variables counts by value."""
    for node, opcode in enumerate(tree.opcodes):
        if nodes.roles[node] == Role.VARIABLE:
            digest = extend_hash(digest, _ANY_VARIABLE)
        elif nodes.roles[node] != Role.INSIDE:
            digest = extend_hash(digest, opcode)
            if opcode_table[opcode].constant:
                value = tree.constants[nodes.constants_before[node]]
                digest = extend_hash(digest, bits_of_float(value))
    return digest
