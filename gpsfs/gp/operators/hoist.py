"""Hoist mutation: `(f (g A B) x)` becomes `(f A x)` or `(f B x)`."""

from functools import partial

from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import OperatorKernel, PointOperator
from gpsfs.gp.operators.children import copy_parent, replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.mutation_loop import MutationTarget, mutate_each
from gpsfs.gp.operators.parents import Point, parent_tree, subtree_at, type_at
from gpsfs.gp.operators.points import NOT_FOUND, PointOptions
from gpsfs.gp.randomness import one_in
from gpsfs.jit.policy import inlined, kernel, signed


class Hoist(PointOperator):
    """A subtree gives way to one of the largest subtrees of its type within it, so trees shrink."""

    name = "hoist"

    def prepare(self, language: Language) -> OperatorKernel:
        return partial(_hoist_all, self.point_options(language))


@kernel
def _hoist_all(
    options: PointOptions, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the slot of each job with a hoist mutation of its parent."""
    mutate_each(options, context, buffers, jobs, _try_to_hoist, settings=None)


@inlined
def _try_to_hoist(
    context: BreedingContext, buffers: BreedingBuffers, target: MutationTarget, _settings: None
) -> bool:
    """Write a child with a descendant moved up to the target. False if none has its type."""
    descendant = _pick_descendant(context, buffers, target.point)
    if descendant.node == NOT_FOUND:
        return False

    hoisted = subtree_at(context, buffers, descendant)
    if not replace_subtree(context, buffers, target.slot, target.point, hoisted):
        # The parent itself is over max_nodes, as a composite migrant can be.
        copy_parent(context, buffers, target.slot, target.point.individual)
    return True


@inlined
def _pick_descendant(context: BreedingContext, buffers: BreedingBuffers, point: Point) -> Point:
    """Draw one of the topmost nodes below a point that have its type; the node may be NOT_FOUND."""
    _, nodes = parent_tree(context, buffers, point.individual, point.tree)
    wanted_type = type_at(context, point)
    chosen = NOT_FOUND
    candidates = 0

    node = point.node + 1
    while node < nodes.ends[point.node]:
        if type_at(context, Point(point.individual, point.tree, node)) == wanted_type:
            candidates += 1
            if one_in(buffers.rng, candidates):
                chosen = node
            node = signed(nodes.ends[node])  # nothing below a candidate is one
        else:
            node += 1
    return Point(point.individual, point.tree, chosen)
