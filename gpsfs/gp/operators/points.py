"""Choosing the point of a parent at which an operator acts.

Where the point may lie depends on the operation's `Focus`, which SFS draws:

    ANYWHERE     at any node of a tree that the operator has drawn
    STRUCTURE    at a node of that tree outside its variables, unless it is all one variable
    PARAMETER    in one of the parent's variables, each of which is equally likely

Within that region, as in lil-gp, it is first drawn whether the node is to be a function or a leaf,
and then one such node uniformly. If there is none, a node of the other kind will do. A root that
the language prescribes, by `Tree.root`, is never chosen.
"""

from enum import IntEnum
from typing import NamedTuple

from gpsfs.gp.node_facts import NodeFacts, Role
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext
from gpsfs.gp.operators.parent_cache import make_room
from gpsfs.gp.operators.parents import Point, count_variables, parent_tree
from gpsfs.gp.randomness import integer_below, one_in, start_generator, uniform, weighted
from gpsfs.jit.policy import Array, inlined, signed

NOT_FOUND = -1  # in place of a node or an opcode
ANY_TYPE = -1  # in place of a type
NO_PREFERENCE = -1.0  # in place of the chance of a function: all nodes are equally likely
_ANY_ROLE = -1  # in place of a `Role`: all but FIXED


class Focus(IntEnum):
    """What an operation is to act on. Without SFS it is always ANYWHERE."""

    ANYWHERE = 0
    STRUCTURE = 1
    PARAMETER = 2


class PointOptions(NamedTuple):
    """The options of a `PointOperator`, as its kernel reads them."""

    internal_chance: float  # that a point is a function and not a leaf, or NO_PREFERENCE
    tree_weights: Array  # [tree]
    partner_weights: Array  # [tree, other tree]: the same, but 0 where the two can't swap subtrees
    keep_trying: bool


class PointQuery(NamedTuple):
    """Where to look for a point, and what it must be."""

    individual: int
    focus: int
    tree: int  # in which to look, unless the focus is PARAMETER
    tree_weights: Array  # [tree]: with that focus, those above 0 say where the variable may be
    type: int  # that the node must return, or ANY_TYPE
    internal_chance: float  # as in `PointOptions`


class _SearchedTree(NamedTuple):
    """The tree in which a node is drawn."""

    opcodes: Array  # [node]
    opcode_table: Array  # [opcode]: what is known of the primitive; see `Grammar.opcodes`
    nodes: NodeFacts


class _NodeFilter(NamedTuple):
    """The nodes that may be drawn."""

    role: int  # a `Role`, or _ANY_ROLE
    type: int  # or ANY_TYPE
    functions: bool
    leaves: bool


@inlined
def begin_operation(
    context: BreedingContext,
    buffers: BreedingBuffers,
    slot: int,
    parents: Array,
    tree_weights: Array,
) -> int:
    """Ready the buffers for the operation at a slot, and return its `Focus`.

    This starts the slot's random numbers, and must come before any point is picked. The focus is
    the one that is asked for, but STRUCTURE in place of PARAMETER if a parent has no variable.
    """
    start_generator(buffers.rng, context.stream, slot)
    make_room(buffers.parent_cache, context.parents.spans, parents)

    focus = signed(context.focus[slot])
    if focus == Focus.PARAMETER:
        for parent in parents:
            if _count_variables_by_tree(context, buffers, parent, tree_weights) == 0:
                return Focus.STRUCTURE.value
    return focus


@inlined
def pick_point(context: BreedingContext, buffers: BreedingBuffers, query: PointQuery) -> Point:
    """Draw a point. Its node is NOT_FOUND if the parent has none that suits."""
    tree = query.tree
    if query.focus == Focus.PARAMETER:
        variables = _count_variables_by_tree(context, buffers, query.individual, query.tree_weights)
        tree = weighted(buffers.rng, buffers.variable_counts)
        if variables == 0:
            return Point(query.individual, tree, NOT_FOUND)

    genes, nodes = parent_tree(context, buffers, query.individual, tree)
    searched = _SearchedTree(genes.opcodes, context.grammar.opcodes, nodes)
    return Point(query.individual, tree, _pick_node(searched, query, buffers.rng))


@inlined
def _count_variables_by_tree(
    context: BreedingContext, buffers: BreedingBuffers, individual: int, tree_weights: Array
) -> int:
    """Fill `buffers.variable_counts`, with 0 for trees of no weight, and return their sum."""
    total = 0
    for tree, weight in enumerate(tree_weights):
        count = count_variables(context, buffers, individual, tree) if weight > 0 else 0
        buffers.variable_counts[tree] = count
        total += count
    return total


@inlined
def _pick_node(tree: _SearchedTree, query: PointQuery, rng: Array) -> int:
    """Draw a node in the region of a tree that the focus allows, or return NOT_FOUND."""
    top = 0  # the root of the subtree to draw from
    role = _ANY_ROLE
    if query.focus == Focus.PARAMETER:
        variables = _NodeFilter(Role.VARIABLE.value, query.type, functions=True, leaves=True)
        top = _draw_uniformly(tree, 0, variables, rng)
        if top == NOT_FOUND:
            return NOT_FOUND
    elif query.focus == Focus.STRUCTURE and tree.nodes.roles[0] != Role.VARIABLE:
        role = Role.STRUCTURE.value

    is_single_node = tree.nodes.ends[top] == top + 1
    if query.internal_chance != NO_PREFERENCE and not is_single_node:
        is_internal = uniform(rng) < query.internal_chance
        one_kind = _NodeFilter(role, query.type, functions=is_internal, leaves=not is_internal)
        node = _draw_uniformly(tree, top, one_kind, rng)
        if node != NOT_FOUND:
            return node

    both_kinds = _NodeFilter(role, query.type, functions=True, leaves=True)
    return _draw_uniformly(tree, top, both_kinds, rng)


@inlined
def _draw_uniformly(tree: _SearchedTree, top: int, wanted: _NodeFilter, rng: Array) -> int:
    """Draw one of the wanted nodes in the subtree at `top`, or return NOT_FOUND.

    Blind draws nearly always hit one soon. Only after as many misses as the subtree has nodes is
    each node looked at.
    """
    size = signed(tree.nodes.ends[top]) - top
    for _ in range(size):
        node = top + integer_below(rng, size)
        if _is_wanted(tree, node, wanted):
            return node

    chosen = NOT_FOUND
    candidates = 0
    for node in range(top, top + size):
        if _is_wanted(tree, node, wanted):
            candidates += 1
            if one_in(rng, candidates):
                chosen = node
    return chosen


@inlined
def _is_wanted(tree: _SearchedTree, node: int, wanted: _NodeFilter) -> bool:
    """Whether a node passes a filter."""
    primitive = tree.opcode_table[tree.opcodes[node]]
    role = tree.nodes.roles[node]
    has_kind = wanted.functions if primitive.arity > 0 else wanted.leaves
    has_type = wanted.type == ANY_TYPE or primitive.type == wanted.type
    has_role = (role != Role.FIXED) if wanted.role == _ANY_ROLE else (role == wanted.role)
    return bool(has_kind and has_type and has_role)
