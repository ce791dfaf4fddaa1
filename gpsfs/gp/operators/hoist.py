"""Hoist mutation."""

from functools import partial

from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import (
    Bench,
    Nursery,
    Point,
    copy_parent,
    cutting,
    graft,
    parent_tree,
    type_at,
)
from gpsfs.gp.operators.points import (
    NOT_FOUND,
    Aim,
    begin_mutation,
    pick_point,
)
from gpsfs.gp.randomness import below
from gpsfs.jit.policy import inlined, kernel, signed


class Hoist(PointOperator):
    """A subtree gives way to one of the largest subtrees of its type within it, so trees shrink."""

    name = "hoist"

    def prepare(self, language: Language) -> Breed:
        return partial(_hoist_all, self.aim(language))


@kernel
def _hoist_all(aim: Aim, nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        search = begin_mutation(nursery, bench, slot, jobs.parents[job], aim)
        is_written = False
        for _ in range(MAX_TRIES if aim.keep_trying else 1):
            point = pick_point(nursery, bench, search, aim.internal)
            heir = NOT_FOUND if point.node == NOT_FOUND else _pick_heir(nursery, bench, point)
            if heir != NOT_FOUND:
                scion = cutting(nursery, bench, Point(point.individual, point.tree, heir))
                is_written = graft(nursery, bench, slot, point, scion)
                break
        if not is_written:
            copy_parent(nursery, bench, slot, search.individual)


@inlined
def _pick_heir(nursery: Nursery, bench: Bench, point: Point) -> int:
    _, anatomy = parent_tree(nursery, bench, point.individual, point.tree)
    heir, seen, node = NOT_FOUND, 0, point.node + 1
    while node < anatomy.ends[point.node]:
        if type_at(nursery, Point(point.individual, point.tree, node)) == type_at(nursery, point):
            seen += 1
            heir = node if below(bench.rng, seen) == 0 else heir
            node = signed(anatomy.ends[node])
        else:
            node += 1
    return heir
