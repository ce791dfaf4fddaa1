"""Writing a child from within an operator's kernel.

A child is a copy of a parent, or a copy in which one subtree is replaced. Either way its genes go
to the thread's *cursor*, the next free place in its part of the children's genes. Its spans and its
lineage go to its slot. A slot that is written twice holds the second child.
"""

from gpsfs.gp.growth import Subtree
from gpsfs.gp.node_facts import genes_between, greatest_depth, is_in_variable
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext
from gpsfs.gp.operators.lineage import Change
from gpsfs.gp.operators.parents import Point, parent_tree
from gpsfs.gp.population import Genes, genes_of, put_genes, total_size
from gpsfs.jit.policy import inlined, signed


@inlined
def copy_parent(context: BreedingContext, buffers: BreedingBuffers, slot: int, parent: int) -> None:
    """Fill a slot with an unchanged copy of a parent."""
    for tree in range(context.parents.spans.shape[1]):
        _copy_tree(context, buffers, slot, parent, tree)
    context.lineage.parents[slot] = parent
    context.lineage.changes[slot] = Change.NONE


@inlined
def replace_subtree(
    context: BreedingContext, buffers: BreedingBuffers, slot: int, point: Point, new: Subtree
) -> bool:
    """Fill a slot with a copy of the point's parent that has `new` for the subtree at the point.

    `new` must return the type of the subtree that it replaces. If the child would break a limit,
    nothing is written and the result is False.
    """
    genes, nodes = parent_tree(context, buffers, point.individual, point.tree)
    size = len(genes.opcodes)
    old_end = signed(nodes.ends[point.node])
    added_nodes = len(new.genes.opcodes) - (old_end - point.node)
    depth_of_new = signed(nodes.depths[point.node]) + new.height
    if not _is_within_limits(context, point, added_nodes, depth_of_new):
        return False

    for tree in range(context.parents.spans.shape[1]):
        if tree != point.tree:
            _copy_tree(context, buffers, slot, point.individual, tree)

    before = genes_between(genes, nodes, 0, point.node)
    after = genes_between(genes, nodes, old_end, size)
    depth_before = greatest_depth(nodes, 0, point.node)
    depth_after = greatest_depth(nodes, old_end, size)
    depth = max(depth_of_new, depth_before, depth_after)
    _write_tree(context, buffers, slot, point.tree, (before, new.genes, after), depth)

    keeps_structure = new.is_parameter and is_in_variable(nodes, point.node)
    context.lineage.parents[slot] = point.individual
    context.lineage.changes[slot] = Change.PARAMETERS if keeps_structure else Change.STRUCTURE
    return True


@inlined
def _is_within_limits(context: BreedingContext, point: Point, added_nodes: int, depth: int) -> bool:
    """Whether the point's tree may gain so many nodes, and may have a node at this depth."""
    limits = context.limits
    spans = context.parents.spans[point.individual]
    return bool(
        depth <= limits.tree_depth[point.tree]
        and spans[point.tree].size + added_nodes <= limits.tree_nodes[point.tree]
        and total_size(spans) + added_nodes <= limits.nodes
    )


@inlined
def _copy_tree(
    context: BreedingContext, buffers: BreedingBuffers, slot: int, parent: int, tree: int
) -> None:
    """Write one tree of a child as a copy of the parent's."""
    span = context.parents.spans[parent, tree]
    genes = genes_of(context.parents.genes, span)
    _write_tree(context, buffers, slot, tree, (genes,), span.depth)


@inlined
def _write_tree(
    context: BreedingContext,
    buffers: BreedingBuffers,
    slot: int,
    tree: int,
    parts: tuple[Genes, ...],
    depth: int,
) -> None:
    """Write one tree of a child, whose genes are the parts one after another.

    The span is filled and the cursor advances even if there is no room for the genes, so that the
    breeder learns how much room is needed.
    """
    size = 0
    constants = 0
    for part in parts:
        size += len(part.opcodes)
        constants += len(part.constants)

    cursor = buffers.cursor[0]
    start = cursor.next_opcode
    first_constant = cursor.next_constant
    cursor.next_opcode += size
    cursor.next_constant += constants

    span = context.children.spans[slot, tree]
    span.start = start
    span.first_constant = first_constant
    span.size = size
    span.constants = constants
    span.depth = depth

    if cursor.next_opcode <= cursor.opcodes_end and cursor.next_constant <= cursor.constants_end:
        for part in parts:
            start, first_constant = put_genes(context.children.genes, start, first_constant, part)
