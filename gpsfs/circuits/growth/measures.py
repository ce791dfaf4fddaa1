"""A circuit's structure as a hash, and its size in parts."""

import numpy as np

from gpsfs.circuits.bondgraph.junctions import merges_with
from gpsfs.circuits.bondgraph.network import is_part
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.primitives import Edit
from gpsfs.circuits.growth.tables import NONE, GraphBuffers, GrowthTables
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.hashing import extend_hash
from gpsfs.jit.policy import Array, inlined, kernel


def structure_hashes(tables: GrowthTables, population: Population) -> Array:
    """A hash of each individual's circuit.

    It is blind to values, to the order of a junction's branches, and to junctions that merge.
    """
    buffers = GraphBuffers.empty(tables, population.largest_size())
    sums = np.empty(len(buffers.network), np.int64)
    hashes = np.empty(len(population.spans), np.int64)
    _hash_all(tables, population, buffers, sums, hashes)
    return hashes


@kernel
def _hash_all(
    tables: GrowthTables, population: Population, buffers: GraphBuffers, sums: Array, hashes: Array
) -> None:
    """Fill `hashes`, by individual. `sums` is working memory, by graph node."""
    for individual in range(len(population.spans)):
        size = develop(tables, population, individual, buffers, rounds_to_series=False)
        hashes[individual] = _hash_structure(buffers.network[:size], buffers, sums)


@inlined
def _hash_structure(network: Array, buffers: GraphBuffers, sums: Array) -> int:
    """The source's hash. A node's is made of its kind and the sum of its branches' hashes."""
    for index in range(len(network)):
        sums[index] = 0

    # A part of the embryo differs from any other of its kind, and from itself with a new value.
    for given, index in enumerate(buffers.index_of_given):
        if is_part(network[index].kind):
            is_replaced = buffers.number_of[index] != NONE  # the tree gives its value
            sums[index] = extend_hash(given, 1 if is_replaced else 0)

    for index in range(len(network) - 1, 0, -1):
        node = network[index]
        if merges_with(node.kind, network[node.parent].kind):
            sums[node.parent] += sums[index]
        else:
            sums[node.parent] += extend_hash(sums[index], node.kind)
    return int(sums[0])


def count_added_parts(tables: GrowthTables, population: Population) -> Array:
    """How many parts each individual adds to the embryo, before any are merged."""
    counts = np.empty(len(population.spans), np.int64)
    _count_added_parts(tables.meanings, population, counts)
    return counts


@kernel
def _count_added_parts(meanings: Array, population: Population, counts: Array) -> None:
    """Fill `counts`, by individual, from the opcodes alone."""
    for individual in range(len(population.spans)):
        tree = genes_of(population.genes, population.spans[individual, 0])
        count = 0
        for opcode in tree.opcodes:
            if meanings[opcode].edit in (Edit.ADD, Edit.INSERT_TWO_PORT):
                count += 1
        counts[individual] = count
