"""Subtree mutation: `(f A x)` becomes `(f B x)`, where B is a new random subtree."""

from functools import partial

from gpsfs.config.settings import key
from gpsfs.config.values import AnyCase, DepthRamp, DepthRange
from gpsfs.gp.growth import GrowthMethod, GrowthRamp, grow, is_empty
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import OperatorKernel, PointOperator
from gpsfs.gp.operators.children import replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.mutation_loop import MutationTarget, growth_request_at, mutate_each
from gpsfs.gp.operators.points import PointOptions
from gpsfs.jit.policy import inlined, kernel


class Mutation(PointOperator):
    """A subtree gives way to a random one of its type, unless that breaks a limit."""

    name = "mutation"
    method: AnyCase[GrowthMethod] = key(GrowthMethod.HALF_AND_HALF, "How the new subtree is grown.")
    depth: DepthRamp = key(DepthRange(0, 4), "The new subtree's depth.")

    def prepare(self, language: Language) -> OperatorKernel:
        ramp = GrowthRamp.of(self.method, self.depth)
        return partial(_mutate_all, self.point_options(language), ramp)


@kernel
def _mutate_all(
    options: PointOptions,
    ramp: GrowthRamp,
    context: BreedingContext,
    buffers: BreedingBuffers,
    jobs: BreedingJobs,
) -> None:
    """Fill the slot of each job with a subtree mutation of its parent."""
    mutate_each(options, context, buffers, jobs, _try_random_subtree, settings=ramp)


@inlined
def _try_random_subtree(
    context: BreedingContext, buffers: BreedingBuffers, target: MutationTarget, ramp: GrowthRamp
) -> bool:
    """Write a child with a random subtree at the target. False if it would break a limit."""
    request = growth_request_at(context, target)
    new = grow(context.grammar, request, ramp, buffers.growth, buffers.rng)
    if is_empty(new):
        return False
    return replace_subtree(context, buffers, target.slot, target.point, new)
