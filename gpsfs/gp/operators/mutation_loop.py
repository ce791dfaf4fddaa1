"""What all mutations do alike: pick a point, try to change it, and fall back on a copy.

A mutation supplies only its *attempt*, an `@inlined` function

    attempt(context, buffers, target, settings) -> bool

which either fills `target.slot`, usually with a child that is changed at `target.point`, and
returns True, or writes nothing and returns False. With `keep_trying`, False leads to another
attempt at a new point. `base.py` has a complete example.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias, TypeVar

from gpsfs.gp.growth import GrowthRequest
from gpsfs.gp.language import FREE_ROOT, all_primitives_of, parameter_primitives_of
from gpsfs.gp.operators.base import MAX_TRIES
from gpsfs.gp.operators.children import copy_parent
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.parents import Point, type_at
from gpsfs.gp.operators.points import (
    ANY_TYPE,
    NOT_FOUND,
    Focus,
    PointOptions,
    PointQuery,
    begin_operation,
    pick_point,
)
from gpsfs.gp.randomness import weighted
from gpsfs.jit.policy import inlined


class MutationTarget(NamedTuple):
    """Where one attempt at a mutation acts."""

    slot: int  # that the child is to fill
    point: Point
    primitive_set: int  # that new nodes must come from, to keep to the focus; see `Grammar`


_Settings = TypeVar("_Settings")
Attempt: TypeAlias = Callable[[BreedingContext, BreedingBuffers, MutationTarget, _Settings], bool]


@inlined
def mutate_each(
    options: PointOptions,
    context: BreedingContext,
    buffers: BreedingBuffers,
    jobs: BreedingJobs,
    attempt: Attempt[_Settings],
    settings: _Settings,
) -> None:
    """Fill the slot of each job with a mutant of its parent, or with a copy if no attempt succeeds.

    `settings` is passed on to `attempt`: the mutation's own options, or None if it has none.
    """
    tries = MAX_TRIES if options.keep_trying else 1
    for job, slot in enumerate(jobs.slots):
        parent = jobs.parents[job, 0]
        focus = begin_operation(context, buffers, slot, jobs.parents[job], options.tree_weights)
        tree = weighted(buffers.rng, options.tree_weights)
        query = PointQuery(
            parent, focus, tree, options.tree_weights, ANY_TYPE, options.internal_chance
        )

        is_written = False
        for _ in range(tries):
            point = pick_point(context, buffers, query)
            if point.node == NOT_FOUND:
                break
            target = MutationTarget(slot, point, _primitive_set(focus, point.tree))
            is_written = attempt(context, buffers, target, settings)
            if is_written:
                break

        if not is_written:
            copy_parent(context, buffers, slot, parent)


@inlined
def growth_request_at(context: BreedingContext, target: MutationTarget) -> GrowthRequest:
    """What a new subtree must be like to stand at a target."""
    return GrowthRequest(
        primitive_set=target.primitive_set,
        type=type_at(context, target.point),
        root=FREE_ROOT,
        max_nodes=context.limits.tree_nodes[target.point.tree],
    )


@inlined
def _primitive_set(focus: int, tree: int) -> int:
    """The primitives that an operation may put in a tree."""
    if focus == Focus.PARAMETER:
        return parameter_primitives_of(tree)
    return all_primitives_of(tree)
