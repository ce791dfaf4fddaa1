"""Hashes of individuals that are blind to what their variables hold."""

import numpy as np

from gpsfs.gp.anatomy import Anatomy, Role, dissect
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.hashing import absorb, bits
from gpsfs.jit.policy import Array, kernel


def tree_shapes(population: Population, table: Array) -> Array:
    shapes, room = np.zeros(len(population.spans), np.int64), population.largest() + 1
    _hash(population, table, Anatomy.empty(room), np.empty(room, np.uint32), shapes)
    return shapes


@kernel
def _hash(
    population: Population, table: Array, anatomy: Anatomy, stack: Array, shapes: Array
) -> None:
    for individual, spans in enumerate(population.spans):
        shape = 0
        for span in spans:
            opcodes, constants = genes_of(population.genes, span)
            dissect(opcodes, table, anatomy, stack)
            for node, opcode in enumerate(opcodes):
                if anatomy.roles[node] == Role.VARIABLE:
                    shape = absorb(shape, -1)
                elif anatomy.roles[node] != Role.INSIDE:
                    shape = absorb(shape, opcode)
                    if table[opcode].constant:
                        shape = absorb(shape, bits(constants[anatomy.ranks[node]]))
        shapes[individual] = shape
