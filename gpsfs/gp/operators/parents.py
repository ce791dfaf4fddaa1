"""Reading the parents from within an operator's kernel."""

from typing import NamedTuple

from gpsfs.gp.growth import Subtree
from gpsfs.gp.node_facts import NodeFacts, genes_between, greatest_depth, is_in_variable
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext
from gpsfs.gp.operators.parent_cache import cached_nodes
from gpsfs.gp.population import Genes, genes_of
from gpsfs.jit.policy import inlined, signed


class Point(NamedTuple):
    """One node of a parent."""

    individual: int
    tree: int
    node: int  # its position in that tree, where the root has 0


@inlined
def parent_tree(
    context: BreedingContext, buffers: BreedingBuffers, individual: int, tree: int
) -> tuple[Genes, NodeFacts]:
    """The genes of a parent's tree, and the facts about its nodes. Both are only to be read."""
    genes = genes_of(context.parents.genes, context.parents.spans[individual, tree])
    opcode_table = context.grammar.opcodes
    return genes, cached_nodes(buffers.parent_cache, individual, tree, genes.opcodes, opcode_table)


@inlined
def count_variables(
    context: BreedingContext, buffers: BreedingBuffers, individual: int, tree: int
) -> int:
    """The number of variables in a parent's tree."""
    parent_tree(context, buffers, individual, tree)  # which puts the tree in the cache
    return signed(buffers.parent_cache.trees[individual, tree].variables)


@inlined
def type_at(context: BreedingContext, point: Point) -> int:
    """The type that the node at a point returns."""
    span = context.parents.spans[point.individual, point.tree]
    opcode = context.parents.genes.opcodes[span.start + point.node]
    return signed(context.grammar.opcodes[opcode].type)


@inlined
def subtree_at(context: BreedingContext, buffers: BreedingBuffers, point: Point) -> Subtree:
    """The subtree whose root is at a point. Its genes are a view of the parent's, not a copy."""
    genes, nodes = parent_tree(context, buffers, point.individual, point.tree)
    end = signed(nodes.ends[point.node])
    height = signed(greatest_depth(nodes, point.node, end)) - signed(nodes.depths[point.node])
    is_parameter = is_in_variable(nodes, point.node)
    return Subtree(genes_between(genes, nodes, point.node, end), height, is_parameter)
