"""Choosing where an operator acts."""

from enum import IntEnum
from typing import NamedTuple

from gpsfs.gp.operators.nursery import Bench, Nursery, Point
from gpsfs.gp.population import IN_VARIABLE, MAX_NODES, Role
from gpsfs.gp.randomness import below, uniform
from gpsfs.jit.policy import Array, inlined

ANY_TYPE = NOT_FOUND = ANY_KIND = -1
_ANY_ROLE = Role.STRUCTURE | IN_VARIABLE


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
    least_size: int
    most_size: int


@inlined
def has_variable(nursery: Nursery, individual: int, trees: Array) -> bool:
    nodes = nursery.parents.nodes
    for tree, root in enumerate(nursery.parents.roots[individual]):
        if trees[tree] > 0:
            for node in nodes[root : root + nodes[root].size]:
                if node.role == Role.VARIABLE:
                    return True
    return False


@inlined
def pick_point(nursery: Nursery, bench: Bench, search: Search, internal: float) -> Point:
    """A point, whose node is NOT_FOUND if the parent has none that suits."""
    nodes, roots = nursery.parents.nodes, nursery.parents.roots[search.individual]
    tree, top, roles = search.tree, roots[search.tree], _ANY_ROLE
    if search.focus == Focus.PARAMETER:
        tree, top = _pick_variable(nursery, bench, search)
        if top == NOT_FOUND:
            return Point(search.individual, tree, top)
    elif search.focus == Focus.STRUCTURE and nodes[top].role != Role.VARIABLE:
        roles = Role.STRUCTURE.value
    bench.tops[0] = top
    node = NOT_FOUND
    if internal != ANY_KIND and nodes[top].size > 1:
        least, most = (2, MAX_NODES) if uniform(bench.rng) < internal else (1, 1)
        node = _pick_node(nursery, bench.tops[:1], _Wanted(roles, search.type, least, most), bench.rng)
    if node == NOT_FOUND:
        node = _pick_node(nursery, bench.tops[:1], _Wanted(roles, search.type, 1, MAX_NODES), bench.rng)
    return Point(search.individual, tree, node)


@inlined
def _pick_variable(nursery: Nursery, bench: Bench, search: Search) -> tuple[int, int]:
    """A tree and the top of a variable in it. Each variable of the individual is equally likely."""
    nodes, roots = nursery.parents.nodes, nursery.parents.roots[search.individual]
    count = 0
    for tree, root in enumerate(roots):
        bench.tops[count] = root
        count += search.trees[tree] > 0
    wanted = _Wanted(Role.VARIABLE.value, search.type, 1, MAX_NODES)
    top = _pick_node(nursery, bench.tops[:count], wanted, bench.rng)
    for tree, root in enumerate(roots):
        if root <= top < root + nodes[root].size:
            return tree, top
    return 0, NOT_FOUND


@inlined
def _pick_node(nursery: Nursery, tops: Array, wanted: _Wanted, rng: Array) -> int:
    """Uniformly among the wanted nodes under the tops: by a few blind draws, or else by a scan."""
    nodes, opcodes = nursery.parents.nodes, nursery.grammar.opcodes
    total = 0
    for top in tops:
        total += nodes[top].size
    for _ in range(total):
        offset, which = below(rng, total), 0
        while offset >= nodes[tops[which]].size:
            offset -= nodes[tops[which]].size
            which += 1
        if _suits(nodes, tops[which] + offset, opcodes, wanted):
            return int(tops[which] + offset)
    chosen, seen = NOT_FOUND, 0
    for top in tops:
        for index in range(top, top + nodes[top].size):
            if _suits(nodes, index, opcodes, wanted):
                seen += 1
                chosen = index if below(rng, seen) == 0 else chosen
    return chosen


@inlined
def _suits(nodes: Array, index: int, opcodes: Array, wanted: _Wanted) -> bool:
    node = nodes[index]
    fits = (node.size >= wanted.least_size) & (node.size <= wanted.most_size)
    has_type = (wanted.type == ANY_TYPE) | (opcodes[node.opcode].type == wanted.type)
    return bool(fits & has_type & (node.role & wanted.roles != 0))
