"""Subtree mutation."""

from functools import partial

from gpsfs.config import values
from gpsfs.config.settings import key
from gpsfs.config.values import Choice, Depths
from gpsfs.gp.growth import GrowthMethod, Ramp, Sprout, grow
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent, graft, type_at
from gpsfs.gp.operators.points import (
    NOT_FOUND,
    Aim,
    Search,
    begin_mutation,
    menu_at,
    pick_point,
)
from gpsfs.jit.policy import inlined, kernel


class Mutation(PointOperator):
    """A subtree gives way to a random one of its type, unless that breaks a limit."""

    name = "mutation"
    method: Choice[GrowthMethod] = key(GrowthMethod.HALF_AND_HALF, "How the new subtree is grown.")
    depth: values.Ramp = key(Depths(0, 4), "The new subtree's depth.")

    def prepare(self, language: Language) -> Breed:
        return partial(_mutate_all, self.aim(language), Ramp.of(self.method, self.depth))


@kernel
def _mutate_all(aim: Aim, ramp: Ramp, nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        search = begin_mutation(nursery, bench, slot, jobs.parents[job], aim)
        if not _mutate(aim, ramp, nursery, bench, slot, search):
            copy_parent(nursery, bench, slot, jobs.parents[job, 0])


@inlined
def _mutate(
    aim: Aim, ramp: Ramp, nursery: Nursery, bench: Bench, slot: int, search: Search
) -> bool:
    for _ in range(MAX_TRIES if aim.keep_trying else 1):
        point = pick_point(nursery, bench, search, aim.internal)
        if point.node == NOT_FOUND:
            break
        menu = menu_at(search, point)
        sprout = Sprout(menu, type_at(nursery, point), -1, nursery.limits.tree_nodes[point.tree])
        scion = grow(nursery.grammar, sprout, ramp, bench.bed, bench.rng)
        if len(scion.genes.opcodes) and graft(nursery, bench, slot, point, scion):
            return True
    return False
