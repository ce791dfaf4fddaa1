"""The kernels of an operator whose new trees are made outside compiled code, as a user's are."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.growth import Subtree
from gpsfs.gp.node_facts import Role
from gpsfs.gp.operators.base import MAX_TRIES
from gpsfs.gp.operators.children import copy_parent, replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.crossover import pick_mates_point
from gpsfs.gp.operators.lineage import Change
from gpsfs.gp.operators.parent_cache import make_room
from gpsfs.gp.operators.parents import Point, parent_tree
from gpsfs.gp.operators.points import (
    ANY_TYPE,
    NOT_FOUND,
    PointOptions,
    PointQuery,
    begin_operation,
    pick_point,
)
from gpsfs.gp.population import Genes
from gpsfs.gp.randomness import weighted
from gpsfs.gp.views.nodes import write_genes
from gpsfs.jit.policy import Array, inlined, kernel, signed


class JobPoints(NamedTuple):
    """The point in each parent of each job."""

    trees: Array  # [job, parent]
    nodes: Array  # [job, parent]: NOT_FOUND if the job's parents have no points that suit
    focus: Array  # [job]

    @classmethod
    def empty(cls, jobs: int, parents: int) -> "JobPoints":
        """Room for so many jobs, with one parent each or two."""
        shape = (jobs, parents)
        return cls(np.zeros(shape, np.int64), np.full(shape, NOT_FOUND), np.empty(jobs, np.int64))


class NewTrees(NamedTuple):
    """For each child, the tree that takes the place of one of its parent's."""

    nodes: Array  # the `NODE` records of all the trees
    starts: Array  # [job, child]: where its tree starts in `nodes`
    sizes: Array  # [job, child]: 0 if the child is to be a copy
    trees: Array  # [job, child]: which of the parent's trees is replaced
    job_of_slot: Array  # [slot]: the job that starts there, if any does


@kernel
def pick_points(
    options: PointOptions,
    context: BreedingContext,
    buffers: BreedingBuffers,
    jobs: BreedingJobs,
    points: JobPoints,
) -> None:
    """Fill `points`. A second parent's has the type of the first's, as in crossover."""
    has_mate = jobs.parents.shape[1] == 2
    for job, slot in enumerate(jobs.slots):
        parents = jobs.parents[job]
        focus = begin_operation(context, buffers, slot, parents, options.tree_weights)
        points.focus[job] = focus
        tree = weighted(buffers.rng, options.tree_weights)
        mates_tree = weighted(buffers.rng, options.partner_weights[tree])
        query = PointQuery(
            parents[0], focus, tree, options.tree_weights, ANY_TYPE, options.internal_chance
        )

        for _ in range(MAX_TRIES):
            point = pick_point(context, buffers, query)
            if point.node == NOT_FOUND:
                break
            if has_mate:
                mates_root = Point(parents[1], mates_tree, 0)
                mate = pick_mates_point(options, context, buffers, point, mates_root, focus)
                if mate.node == NOT_FOUND:
                    continue
                points.trees[job, 1] = mate.tree
                points.nodes[job, 1] = mate.node
            points.trees[job, 0] = point.tree
            points.nodes[job, 0] = point.node
            break


@kernel
def write_children(
    new: NewTrees, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the slots of each job. Its first child is its first parent's, and so on."""
    for own_job, first_slot in enumerate(jobs.slots):
        job = new.job_of_slot[first_slot]
        parents = jobs.parents[own_job]
        make_room(buffers.parent_cache, context.parents.spans, parents)
        for child in range(new.sizes.shape[1]):
            slot = first_slot + child
            if child > 0 and slot % context.subpop_size == 0:
                break  # the subpopulation is full
            start = new.starts[job, child]
            nodes = new.nodes[start : start + new.sizes[job, child]]
            root = Point(parents[child], new.trees[job, child], 0)
            if not _write_child(context, buffers, slot, root, nodes):
                copy_parent(context, buffers, slot, parents[child])


@inlined
def _write_child(
    context: BreedingContext, buffers: BreedingBuffers, slot: int, root: Point, nodes: Array
) -> bool:
    """Write a child with `nodes` at a parent's root. False if there are none, or too many."""
    if len(nodes) == 0 or len(nodes) > context.limits.nodes:
        return False

    room = buffers.growth.genes
    constants = write_genes(nodes, context.grammar.opcodes, room)
    genes = Genes(room.opcodes[: len(nodes)], room.constants[:constants])
    tree = Subtree(genes, height=signed(nodes[0].height), is_parameter=False)
    if not replace_subtree(context, buffers, slot, root, tree):
        return False
    context.lineage.changes[slot] = _change_of(context, buffers, root, nodes)
    return True


@inlined
def _change_of(
    context: BreedingContext, buffers: BreedingBuffers, root: Point, nodes: Array
) -> int:
    """How a new tree differs from the parent's. The two are walked through side by side.

    It has the same structure if, wherever they differ, the parent's is within a variable and the
    new tree has a subtree of parameter primitives alone. One that happens to equal the parent's
    still counts as changed, as with the built-in operators, so that both pay for the same children.
    """
    opcode_table = context.grammar.opcodes
    genes, facts = parent_tree(context, buffers, root.individual, root.tree)
    old = 0
    new = 0
    while old < len(genes.opcodes):
        opcode = genes.opcodes[old]
        is_same = nodes[new].opcode == opcode
        if is_same and opcode_table[opcode].constant:
            is_same = nodes[new].value == genes.constants[facts.constants_before[old]]
        if is_same:
            old += 1
            new += 1
            continue

        if facts.roles[old] != Role.VARIABLE and facts.roles[old] != Role.INSIDE:
            return Change.STRUCTURE.value
        new_end = new + signed(nodes[new].size)
        for position in range(new, new_end):
            if not opcode_table[nodes[position].opcode].parameter:
                return Change.STRUCTURE.value
        old = signed(facts.ends[old])
        new = new_end
    return Change.PARAMETERS.value
