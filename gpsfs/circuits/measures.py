"""A circuit's structure as a hash, and its size in parts."""

import numpy as np

from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.development import Action, Blueprint, Womb, develop
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.hashing import absorb
from gpsfs.jit.policy import Array, kernel


def structures(blueprint: Blueprint, population: Population) -> Array:
    """Blind to values, to the order of a junction's branches, and to junctions that are split."""
    womb, hashes = (
        Womb.empty(blueprint, population.largest()),
        np.empty(len(population.spans), np.int64),
    )
    _hash_all(blueprint, population, womb, np.empty(len(womb.network), np.int64), hashes)
    return hashes


@kernel
def _hash_all(
    blueprint: Blueprint, population: Population, womb: Womb, sums: Array, hashes: Array
) -> None:
    for individual, spans in enumerate(population.spans):
        size, network = (
            develop(blueprint, genes_of(population.genes, spans[0]), womb, False),
            womb.network,
        )
        for index in range(size):
            sums[index] = 0
        for given, index in enumerate(womb.placed):
            if network[index].kind >= Kind.TF:
                sums[index] = absorb(given, womb.numbers[index] >= 0)
        for index in range(size - 1, 0, -1):
            kind, parent = network[index].kind, network[index].parent
            is_split = kind <= Kind.J1 and kind == network[parent].kind
            sums[parent] += sums[index] if is_split else absorb(sums[index], kind)
        hashes[individual] = sums[0]


def added_parts(blueprint: Blueprint, population: Population) -> Array:
    counts = np.zeros(len(population.spans), np.int64)
    _count_parts(blueprint.meanings, population, counts)
    return counts


@kernel
def _count_parts(meanings: Array, population: Population, counts: Array) -> None:
    for individual, spans in enumerate(population.spans):
        for opcode in genes_of(population.genes, spans[0]).opcodes:
            action = meanings[opcode].action
            counts[individual] += (action == Action.ADD) | (action == Action.INSERT_TWO_PORT)
