"""Choosing where an operator acts."""

from enum import IntEnum
from typing import NamedTuple

from gpsfs.gp.anatomy import Anatomy, Role
from gpsfs.gp.operators.atlas import make_room
from gpsfs.gp.operators.nursery import Bench, Nursery, Point, parent_tree
from gpsfs.gp.randomness import below, start, uniform, weighted
from gpsfs.jit.policy import Array, inlined, signed

ANY_TYPE = NOT_FOUND = ANY_KIND = -1
_ANY_ROLE = Role.STRUCTURE | Role.VARIABLE | Role.INSIDE


class Focus(IntEnum):
    ANYWHERE = 0
    STRUCTURE = 1
    PARAMETER = 2


class Aim(NamedTuple):
    """An operator's preferences."""

    internal: float  # the chance of a point that has children, or ANY_KIND
    trees: Array  # [tree]: weights
    partners: Array  # [tree, tree]: the weights of the trees that can swap subtrees with it
    keep_trying: bool


class Search(NamedTuple):
    """Where to look for a point in one parent."""

    individual: int
    focus: int
    tree: int  # unless the focus is on a parameter,
    trees: Array  # for which these weights say where a variable may be
    type: int


class _Wanted(NamedTuple):
    roles: int
    type: int
    internal: bool
    external: bool


class _Sample(NamedTuple):
    opcodes: Array
    table: Array
    anatomy: Anatomy
    rng: Array


@inlined
def settle_focus(nursery: Nursery, bench: Bench, slot: int, parents: Array, trees: Array) -> int:
    """Start an operation. Where a parent has no variable, it acts on the structure instead."""
    start(bench.rng, nursery.stream, slot)
    make_room(bench.atlas)
    if nursery.focus[slot] == Focus.PARAMETER:
        for parent in parents:
            if not _count_variables(nursery, bench, parent, trees):
                return Focus.STRUCTURE.value
    return int(nursery.focus[slot])


@inlined
def begin_mutation(nursery: Nursery, bench: Bench, slot: int, parents: Array, aim: Aim) -> Search:
    """Start an operation on one parent."""
    focus = settle_focus(nursery, bench, slot, parents, aim.trees)
    return Search(parents[0], focus, weighted(bench.rng, aim.trees), aim.trees, ANY_TYPE)


@inlined
def menu_at(search: Search, point: Point) -> int:
    """The primitives that may be put in; see `Grammar`."""
    return 2 * point.tree + (search.focus == Focus.PARAMETER)


@inlined
def _count_variables(nursery: Nursery, bench: Bench, individual: int, trees: Array) -> int:
    """Set the bench's weights to each tree's number of variables, and return their sum."""
    total = 0
    for tree, weight in enumerate(trees):
        bench.weights[tree] = 0
        if weight > 0:
            parent_tree(nursery, bench, individual, tree)
            bench.weights[tree] = bench.atlas.pages[individual, tree].variables
            total += bench.atlas.pages[individual, tree].variables
    return total


@inlined
def pick_point(nursery: Nursery, bench: Bench, search: Search, internal: float) -> Point:
    """A point, whose node is NOT_FOUND if the parent has none that suits.

    With the focus on a parameter, each variable of the individual is equally likely.
    """
    tree = search.tree
    if search.focus == Focus.PARAMETER:
        _count_variables(nursery, bench, search.individual, search.trees)
        tree = weighted(bench.rng, bench.weights)
        if bench.weights[tree] == 0:
            return Point(search.individual, tree, NOT_FOUND)
    genes, anatomy = parent_tree(nursery, bench, search.individual, tree)
    sample = _Sample(genes.opcodes, nursery.grammar.opcodes, anatomy, bench.rng)
    top, roles = 0, _ANY_ROLE
    if search.focus == Focus.PARAMETER:
        top = _pick_node(sample, 0, _Wanted(Role.VARIABLE.value, search.type, True, True))
    elif search.focus == Focus.STRUCTURE and anatomy.roles[0] != Role.VARIABLE:
        roles = Role.STRUCTURE.value
    node = NOT_FOUND
    if top != NOT_FOUND and internal != ANY_KIND and anatomy.ends[top] > top + 1:
        is_internal = uniform(bench.rng) < internal
        node = _pick_node(sample, top, _Wanted(roles, search.type, is_internal, not is_internal))
    if top != NOT_FOUND and node == NOT_FOUND:
        node = _pick_node(sample, top, _Wanted(roles, search.type, True, True))
    return Point(search.individual, tree, node)


@inlined
def _pick_node(sample: _Sample, top: int, wanted: _Wanted) -> int:
    """Uniformly among the wanted nodes of a subtree: by a few blind draws, or else by a scan."""
    size = signed(sample.anatomy.ends[top]) - top
    for _ in range(size):
        index = top + below(sample.rng, size)
        if _suits(sample, index, wanted):
            return index
    chosen, seen = NOT_FOUND, 0
    for index in range(top, top + size):
        if _suits(sample, index, wanted):
            seen += 1
            chosen = index if below(sample.rng, seen) == 0 else chosen
    return chosen


@inlined
def _suits(sample: _Sample, index: int, wanted: _Wanted) -> bool:
    opcode = sample.table[sample.opcodes[index]]
    has_kind = wanted.internal if opcode.arity else wanted.external
    has_type = (wanted.type == ANY_TYPE) | (opcode.type == wanted.type)
    return bool(has_kind & has_type & (sample.anatomy.roles[index] & wanted.roles != 0))
