"""A circuit's structure as a hash, and its size in parts."""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.junctions import merges_with
from gpsfs.circuits.bondgraph.network import is_part
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.primitives import Edit
from gpsfs.circuits.growth.tables import NONE, GraphBuffers, GrowthTables
from gpsfs.circuits.growth.tidying import empty_links, tidy
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.hashing import extend_hash
from gpsfs.jit.policy import Array, inlined, kernel


class _HashBuffers(NamedTuple):
    """Working memory for one circuit at a time."""

    graph: GraphBuffers
    links: Array  # see `tidying.py`
    order: Array  # the nodes of the tidied graph, each after its parent
    sums: Array  # [graph node]: the sum of its branches' hashes


def structure_hashes(tables: GrowthTables, population: Population, keeps_zeros: bool) -> Array:
    """A hash of each individual's tidied circuit.

    It is blind to values, to the order of a junction's branches, and to junctions that merge.
    """
    graph = GraphBuffers.empty(tables, population.largest_size())
    buffers = _HashBuffers(
        graph=graph,
        links=empty_links(graph),
        order=np.empty(len(graph.network), np.int64),
        sums=np.empty(len(graph.network), np.int64),
    )
    hashes = np.empty(len(population.spans), np.int64)
    _hash_all(tables, population, keeps_zeros, buffers, hashes)
    return hashes


@kernel
def _hash_all(
    tables: GrowthTables,
    population: Population,
    keeps_zeros: bool,
    buffers: _HashBuffers,
    hashes: Array,
) -> None:
    """Fill `hashes`, by individual."""
    for individual in range(len(population.spans)):
        develop(tables, population, individual, buffers.graph, rounds_to_series=False)
        tidy(tables, buffers.graph, buffers.links, keeps_zeros)
        hashes[individual] = _hash_structure(buffers)


@inlined
def _hash_structure(buffers: _HashBuffers) -> int:
    """The source's hash. A node's is made of its kind and the sum of its branches' hashes."""
    graph, links, order, sums = buffers
    network = graph.network
    node_count = _list_from_source(links, order)
    for index in order[:node_count]:
        sums[index] = 0

    # A part of the embryo differs from any other of its kind, and from itself with a new value.
    for given, index in enumerate(graph.index_of_given):
        if is_part(network[index].kind):
            is_replaced = graph.number_of[index] != NONE  # the tree gives its value
            sums[index] = extend_hash(given, 1 if is_replaced else 0)

    for position in range(node_count - 1, 0, -1):
        index = order[position]
        kind = network[index].kind
        parent = links[index].parent
        if merges_with(kind, network[parent].kind):  # tidying keeps the embryo's junctions
            sums[parent] += sums[index]
        else:
            sums[parent] += extend_hash(sums[index], kind)
    return int(sums[0])


@inlined
def _list_from_source(links: Array, order: Array) -> int:
    """Fill `order` with the nodes of the tidied graph, breadth first, and return their number."""
    order[0] = 0
    listed = 1
    opened = 0
    while opened < listed:
        branch = links[order[opened]].first_branch
        opened += 1
        while branch != NONE:
            order[listed] = branch
            listed += 1
            branch = links[branch].next_sibling
    return listed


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
