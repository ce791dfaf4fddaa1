"""Each subtree without an input becomes one constant, which leaves fewer constants to fit.

For example, `(* (+ 0.5 0.25) x)` becomes `(* 0.75 x)`.
"""

import math

import numpy as np

from gpsfs.formulas.scoring.interpreter import BlockInterpreter, fill_block
from gpsfs.formulas.vocabulary import is_input
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.node_facts import NodeFacts, find_node_facts, genes_between
from gpsfs.gp.population import Genes, Population, genes_of
from gpsfs.jit.lanes import WIDTH, aligned_zeros
from gpsfs.jit.policy import Array, inlined, kernel, signed


def folded_trees(
    population: Population, opcode_table: Array, interpreter: BlockInterpreter
) -> Unknowns:
    """For each individual, its folded tree, whose constants may take any value.

    `opcode_table` is `language.grammar.opcodes`. The interpreter has room for the largest tree.
    """
    entries = population.largest_size() + 1
    facts = NodeFacts.empty(entries)
    stack = np.empty(entries, np.uint32)
    folded = population.copy()
    nodes, constants = _fold(folded, opcode_table, facts, stack, interpreter, aligned_zeros(WIDTH))

    genes = Genes(folded.genes.opcodes[:nodes], folded.genes.constants[:constants])
    return Unknowns.unbounded(Population(genes, folded.spans))


@kernel
def _fold(
    population: Population,
    opcode_table: Array,
    facts: NodeFacts,
    stack: Array,
    interpreter: BlockInterpreter,
    values: Array,
) -> tuple[int, int]:
    """Fold all trees in place, and return how many nodes and constants are left in all.

    Trees only shrink, so writing never overtakes reading. The facts, the stack and the `WIDTH`
    values are working memory.
    """
    genes = population.genes
    nodes_written = 0
    constants_written = 0
    for span in population.spans[:, 0]:
        tree = genes_of(genes, span)
        find_node_facts(tree.opcodes, opcode_table, facts, stack)
        span.start = nodes_written
        span.first_constant = constants_written
        span.depth = 0

        node = 0
        while node < len(tree.opcodes):
            span.depth = max(span.depth, facts.depths[node])
            subtree = genes_between(tree, facts, node, facts.ends[node])
            value = _constant_value(subtree, interpreter, values)
            if math.isfinite(value):
                # The subtree's last node is a leaf and no input, so it has a constant's opcode.
                genes.opcodes[nodes_written] = subtree.opcodes[-1]
                genes.constants[constants_written] = value
                constants_written += 1
                node = signed(facts.ends[node])
            else:
                genes.opcodes[nodes_written] = tree.opcodes[node]
                node += 1
            nodes_written += 1

        span.size = nodes_written - span.start
        span.constants = constants_written - span.first_constant
    return nodes_written, constants_written


@inlined
def _constant_value(subtree: Genes, interpreter: BlockInterpreter, values: Array) -> float:
    """The subtree's value, or NaN if it has an input. `values` is working memory."""
    for opcode in subtree.opcodes:
        if is_input(interpreter.operations[opcode]):
            return math.nan
    fill_block(interpreter, subtree, first_row=0, values=values)
    return float(values[0])
