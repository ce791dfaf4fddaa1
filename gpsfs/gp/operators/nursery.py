"""Where children are written: a copy of a parent, or a copy with one subtree replaced."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.gp.anatomy import Anatomy, Role, deepest, stretch
from gpsfs.gp.growth import Scion, Seedbed
from gpsfs.gp.language import Grammar
from gpsfs.gp.limits import Limits
from gpsfs.gp.operators.atlas import Atlas, look_up
from gpsfs.gp.population import Genes, Population, genes_of, put_genes
from gpsfs.gp.randomness import Stream, generator
from gpsfs.jit.policy import Array, inlined, signed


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
    """One thread's tools. Past the end of its room it only counts what it would need."""

    cursors: Array  # the next free opcode and constant of the children, and where each room ends
    rng: Array
    weights: Array  # [tree]
    atlas: Atlas
    bed: Seedbed

    @classmethod
    def empty(cls, grammar: Grammar, limits: Limits, individuals: int) -> "Bench":
        trees, cursors = len(limits.tree_nodes), np.zeros(16, np.int64)
        atlas, bed = (
            Atlas.empty(individuals, trees, limits.nodes),
            Seedbed.empty(limits.nodes, grammar),
        )
        return cls(cursors[:4], generator(), np.empty(trees + 8)[:trees], atlas, bed)


class Point(NamedTuple):
    """A node of a parent, counted from the root of its tree."""

    individual: int
    tree: int
    node: int


@inlined
def parent_tree(
    nursery: Nursery, bench: Bench, individual: int, tree: int
) -> tuple[Genes, Anatomy]:
    genes = genes_of(nursery.parents.genes, nursery.parents.spans[individual, tree])
    return genes, look_up(bench.atlas, individual, tree, genes.opcodes, nursery.grammar.opcodes)


@inlined
def type_at(nursery: Nursery, point: Point) -> int:
    start = nursery.parents.spans[point.individual, point.tree].start
    return int(nursery.grammar.opcodes[nursery.parents.genes.opcodes[start + point.node]].type)


@inlined
def cutting(nursery: Nursery, bench: Bench, point: Point) -> Scion:
    """The subtree at a point."""
    genes, anatomy = parent_tree(nursery, bench, point.individual, point.tree)
    end = signed(anatomy.ends[point.node])
    height = deepest(anatomy, point.node, end) - signed(anatomy.depths[point.node])
    is_parameter = anatomy.roles[point.node] >= Role.VARIABLE
    return Scion(stretch(genes, anatomy, point.node, end), height, is_parameter)


@inlined
def copy_parent(nursery: Nursery, bench: Bench, slot: int, parent: int) -> None:
    _copy_trees(nursery, bench, slot, parent, -1)
    nursery.lineage.changes[slot] = Change.NONE


@inlined
def graft(nursery: Nursery, bench: Bench, slot: int, point: Point, scion: Scion) -> bool:
    """Write the parent with the scion at the point, unless that breaks a limit."""
    genes, anatomy = parent_tree(nursery, bench, point.individual, point.tree)
    size, end, limits = len(genes.opcodes), signed(anatomy.ends[point.node]), nursery.limits
    growth = len(scion.genes.opcodes) - (end - point.node)
    total = growth
    for span in nursery.parents.spans[point.individual]:
        total += span.size
    depth = signed(anatomy.depths[point.node]) + scion.height
    too_deep = depth > limits.tree_depth[point.tree]
    if too_deep or size + growth > limits.tree_nodes[point.tree] or total > limits.nodes:
        return False

    _copy_trees(nursery, bench, slot, point.individual, point.tree)
    depth = max(depth, deepest(anatomy, 0, point.node), deepest(anatomy, end, size))
    before, after = stretch(genes, anatomy, 0, point.node), stretch(genes, anatomy, end, size)
    _write(nursery, bench, (slot, point.tree), (before, scion.genes, after), depth)
    keeps_structure = scion.is_parameter and anatomy.roles[point.node] >= Role.VARIABLE
    nursery.lineage.changes[slot] = Change.PARAMETERS if keeps_structure else Change.STRUCTURE
    return True


@inlined
def _copy_trees(nursery: Nursery, bench: Bench, slot: int, parent: int, skipped: int) -> None:
    for tree, span in enumerate(nursery.parents.spans[parent]):
        if tree != skipped:
            _write(
                nursery, bench, (slot, tree), (genes_of(nursery.parents.genes, span),), span.depth
            )
    nursery.lineage.parents[slot] = parent


@inlined
def _write(
    nursery: Nursery, bench: Bench, place: tuple[int, int], parts: tuple[Genes, ...], depth: int
) -> None:
    span = nursery.children.spans[place]
    start, first_constant = span.start, span.first_constant = bench.cursors[0], bench.cursors[1]
    for part in parts:
        bench.cursors[0] += len(part.opcodes)
        bench.cursors[1] += len(part.constants)
    span.size, span.constants, span.depth = (
        bench.cursors[0] - start,
        bench.cursors[1] - first_constant,
        depth,
    )
    if bench.cursors[0] <= bench.cursors[2] and bench.cursors[1] <= bench.cursors[3]:
        for part in parts:
            start, first_constant = put_genes(nursery.children.genes, start, first_constant, part)
