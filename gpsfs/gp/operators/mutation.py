"""Subtree mutation."""

from functools import partial

import numpy as np

from gpsfs.config import values
from gpsfs.config.settings import key
from gpsfs.config.values import Choice, Depths
from gpsfs.gp.growth import TOO_LARGE, GrowthMethod, Ramp, Sprout, grow
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent, graft
from gpsfs.gp.operators.points import ANY_TYPE, NOT_FOUND, Aim, Focus, Search, has_variable, pick_point
from gpsfs.gp.randomness import start, weighted
from gpsfs.jit.policy import inlined, kernel


class Mutation(PointOperator):
    """A subtree gives way to a random one of its type; a child that breaks a limit is its parent."""

    name = "mutation"
    method: Choice[GrowthMethod] = key(GrowthMethod.HALF_AND_HALF, "How the new subtree is grown.")
    depth: values.Ramp = key(Depths(0, 4), "The new subtree's depth.")

    def prepare(self, language: Language) -> Breed:
        return partial(_mutate_all, self.aim(language), Ramp.of(self.method, self.depth))


@kernel
def _mutate_all(aim: Aim, ramp: Ramp, nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        start(bench.rng, nursery.stream, slot)
        if not _mutate(aim, ramp, nursery, bench, slot, jobs.parents[job, 0]):
            copy_parent(nursery, bench, slot, jobs.parents[job, 0])


@inlined
def _mutate(aim: Aim, ramp: Ramp, nursery: Nursery, bench: Bench, slot: int, parent: int) -> bool:
    focus = np.int64(nursery.focus[slot])
    if focus == Focus.PARAMETER and not has_variable(nursery, parent, aim.trees):
        focus = Focus.STRUCTURE.value
    search = Search(parent, focus, weighted(bench.rng, aim.trees), aim.trees, ANY_TYPE)
    for _ in range(MAX_TRIES if aim.keep_trying else 1):
        point = pick_point(nursery, bench, search, aim.internal)
        if point.node == NOT_FOUND:
            break
        wanted = np.int64(nursery.grammar.opcodes[nursery.parents.nodes[point.node].opcode].type)
        menu = 2 * point.tree + (focus == Focus.PARAMETER)
        sprout = Sprout(menu, wanted, -1, nursery.limits.tree_nodes[point.tree])
        size = grow(nursery.grammar, sprout, ramp, bench.bed, bench.rng)
        if size != TOO_LARGE and graft(nursery, bench, slot, point, bench.bed.nodes):
            return True
    return False
