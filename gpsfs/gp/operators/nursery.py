"""Where children are written: a copy of a parent, or a copy with one subtree replaced."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.gp.growth import Seedbed
from gpsfs.gp.language import Grammar
from gpsfs.gp.limits import Limits
from gpsfs.gp.population import NODE, Population, Role, summarise
from gpsfs.gp.randomness import Stream, generator
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, inlined


class Change(IntEnum):
    """How a child differs from its parent."""

    NONE = 0
    PARAMETERS = 1
    STRUCTURE = 2


class Lineage(NamedTuple):
    parents: Array  # [slot]: the individual that the child is a copy of, but for its change
    changes: Array  # [slot]


class Nursery(NamedTuple):
    """What all threads share while they breed one generation."""

    grammar: Grammar
    limits: Limits
    parents: Population
    children: Population
    lineage: Lineage
    focus: Array  # [slot]: the kind of operation that is asked for
    subpop_size: int
    stream: Stream


class Bench(NamedTuple):
    """One thread's tools. Past the end of its room it only counts the nodes that it would need."""

    room: Array  # the next free index of the children's nodes, and the end of this thread's share
    rng: Array
    path: Array
    tops: Array
    bed: Seedbed

    @classmethod
    def empty(cls, grammar: Grammar, limits: Limits) -> "Bench":
        path = np.empty(min(limits.tree_depth.max(), limits.nodes) + 1, np.int64)
        bed = Seedbed.empty(np.empty(limits.nodes, NODE), grammar)
        room, tops = np.zeros(16, np.int64), np.empty(len(limits.tree_nodes) + 8, np.int64)
        return cls(room[:2], generator(), path, tops, bed)


class Point(NamedTuple):
    """A node of a parent."""

    individual: int
    tree: int
    node: int


@inlined
def copy_parent(nursery: Nursery, bench: Bench, slot: int, parent: int) -> None:
    _copy_trees(nursery, bench, slot, parent, -1)
    nursery.lineage.changes[slot] = Change.NONE


@inlined
def _copy_trees(nursery: Nursery, bench: Bench, slot: int, parent: int, skipped: int) -> None:
    nodes = nursery.parents.nodes
    for tree, root in enumerate(nursery.parents.roots[parent]):
        if tree != skipped:
            start = _claim(nursery, bench, slot, tree, nodes[root].size)
            if start >= 0:
                copy_range(nursery.children.nodes, start, nodes, root, nodes[root].size)
    nursery.lineage.parents[slot] = parent


@inlined
def _claim(nursery: Nursery, bench: Bench, slot: int, tree: int, size: int) -> int:
    """Where a child's tree goes, or -1 if there is no room."""
    start = bench.room[0]
    bench.room[0] += size
    nursery.children.roots[slot, tree] = start
    return start if bench.room[0] <= bench.room[1] else -1


@inlined
def graft(nursery: Nursery, bench: Bench, slot: int, point: Point, scion: Array) -> bool:
    """Write the parent with the subtree at `scion[0]` at the point, unless that breaks a limit."""
    nodes, limits = nursery.parents.nodes, nursery.limits
    roots = nursery.parents.roots[point.individual]
    root, cut, added = roots[point.tree], nodes[point.node].size, scion[0].size
    size, total = nodes[root].size - cut + added, added - cut
    for other in roots:
        total += nodes[other].size
    if size > limits.tree_nodes[point.tree] or total > limits.nodes:
        return False
    depth = _trace(nodes, root, point.node, bench.path)
    if depth + scion[0].height > limits.tree_depth[point.tree]:
        return False

    _copy_trees(nursery, bench, slot, point.individual, point.tree)
    start = _claim(nursery, bench, slot, point.tree, size)
    if start >= 0:
        child, before = nursery.children.nodes, point.node - root
        copy_range(child, start, nodes, root, before)
        copy_range(child, start + before, scion, 0, added)
        copy_range(child, start + before + added, nodes, point.node + cut, size - before - added)
        for level in range(depth, -1, -1):
            summarise(child, start + bench.path[level], nursery.grammar.opcodes)
    keeps_structure = min(nodes[point.node].role, scion[0].role) >= Role.VARIABLE
    nursery.lineage.changes[slot] = Change.PARAMETERS if keeps_structure else Change.STRUCTURE
    return True


@inlined
def _trace(nodes: Array, root: int, target: int, path: Array) -> int:
    """List the offsets from the root down to the target, and return the target's depth."""
    node, depth = root, 0
    path[0] = 0
    while node != target:
        node += 1
        while node + nodes[node].size <= target:
            node += nodes[node].size
        depth += 1
        path[depth] = node - root
    return depth
