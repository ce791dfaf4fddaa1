"""Subtree crossover.

    (f A x) and (g y B)   ->   (f B x) and (g y A)

A point is picked in the mother, and then one of the same type in the father, in a tree with the
same primitives. The first child is the mother with the father's subtree, and the second child is
the father with the mother's.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from gpsfs.config.settings import key
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import MAX_TRIES, OperatorKernel, PointOperator
from gpsfs.gp.operators.children import copy_parent, replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.parents import Point, subtree_at, type_at
from gpsfs.gp.operators.points import (
    ANY_TYPE,
    NOT_FOUND,
    PointOptions,
    PointQuery,
    begin_operation,
    pick_point,
)
from gpsfs.gp.randomness import Stream, weighted
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.table import AnySelection
from gpsfs.jit.policy import Array, inlined, kernel


class Crossover(PointOperator):
    """Two parents swap subtrees of one type; a child that breaks a limit is its own parent."""

    name = "crossover"
    children = 2
    select2: AnySelection | None = key(None, "How the second parent is chosen, if not by select.")

    def choose_parents(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        if self.select2 is None:
            return self.select.select(pool, draws.repeat(2), stream).reshape(-1, 2)
        mothers = self.select.select(pool, draws, stream.fork(0))
        fathers = self.select2.select(pool, draws, stream.fork(1))
        return np.stack([mothers, fathers], axis=1)

    def prepare(self, language: Language) -> OperatorKernel:
        return partial(_cross_all, self.point_options(language))


class _Mating(NamedTuple):
    """One crossover: its parents, the slots of its children, and its `Focus`."""

    mother: int
    father: int
    first_slot: int
    second_slot: int
    focus: int


@kernel
def _cross_all(
    options: PointOptions, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the two slots of each job with its children, or with copies where there are none."""
    for job, slot in enumerate(jobs.slots):
        # A job in a subpopulation's last slot has room for one child. Both are then written to
        # that slot, and the first child stays because `_cross` writes it last.
        has_two_slots = (slot + 1) % context.subpop_size != 0
        mating = _Mating(
            mother=jobs.parents[job, 0],
            father=jobs.parents[job, 1],
            first_slot=slot,
            second_slot=slot + 1 if has_two_slots else slot,
            focus=begin_operation(context, buffers, slot, jobs.parents[job], options.tree_weights),
        )
        has_first, has_second = _cross(options, context, buffers, mating)

        if has_two_slots and not has_second:
            copy_parent(context, buffers, mating.second_slot, mating.father)
        if not has_first:
            copy_parent(context, buffers, mating.first_slot, mating.mother)


@inlined
def _cross(
    options: PointOptions, context: BreedingContext, buffers: BreedingBuffers, mating: _Mating
) -> tuple[bool, bool]:
    """Swap two subtrees, and return whether the first child and the second were written.

    Points are drawn again while the father has none of the mother's type, and with `keep_trying`
    also while either child breaks a limit.
    """
    her_tree = weighted(buffers.rng, options.tree_weights)
    his_tree = weighted(buffers.rng, options.partner_weights[her_tree])
    her_query = PointQuery(
        individual=mating.mother,
        focus=mating.focus,
        tree=her_tree,
        tree_weights=options.tree_weights,
        type=ANY_TYPE,
        internal_chance=options.internal_chance,
    )
    cursor = buffers.cursor[0]
    first_free_opcode = cursor.next_opcode
    first_free_constant = cursor.next_constant

    for _ in range(MAX_TRIES):
        her_point = pick_point(context, buffers, her_query)
        if her_point.node == NOT_FOUND:
            break

        his_root = Point(mating.father, his_tree, 0)
        his_point = pick_mates_point(options, context, buffers, her_point, his_root, mating.focus)
        if his_point.node == NOT_FOUND:
            continue

        her_subtree = subtree_at(context, buffers, her_point)
        his_subtree = subtree_at(context, buffers, his_point)
        has_second = replace_subtree(context, buffers, mating.second_slot, his_point, her_subtree)
        has_first = replace_subtree(context, buffers, mating.first_slot, her_point, his_subtree)
        if (has_first and has_second) or not options.keep_trying:
            return has_first, has_second

        # A child that did fit is given up, and its room is used again.
        cursor.next_opcode = first_free_opcode
        cursor.next_constant = first_free_constant
    return False, False


@inlined
def pick_mates_point(
    options: PointOptions,
    context: BreedingContext,
    buffers: BreedingBuffers,
    her_point: Point,
    his_root: Point,
    focus: int,
) -> Point:
    """Draw a point in the father that has the type of the mother's. Its node may be NOT_FOUND."""
    query = PointQuery(
        individual=his_root.individual,
        focus=focus,
        tree=his_root.tree,
        tree_weights=options.partner_weights[her_point.tree],
        type=type_at(context, her_point),
        internal_chance=options.internal_chance,
    )
    return pick_point(context, buffers, query)
