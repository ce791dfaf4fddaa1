"""Subtree crossover."""

from functools import partial

import numpy as np

from gpsfs.config.settings import key
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent, cutting, graft, type_at
from gpsfs.gp.operators.points import ANY_TYPE, NOT_FOUND, Aim, Search, pick_point, settle_focus
from gpsfs.gp.population import fetch_ahead
from gpsfs.gp.randomness import Stream, weighted
from gpsfs.gp.selection.base import Pool
from gpsfs.gp.selection.table import AnySelection
from gpsfs.jit.policy import Array, inlined, kernel


class Crossover(PointOperator):
    """Two parents swap subtrees of one type; a child that breaks a limit is its own parent."""

    name = "crossover"
    children = 2
    select2: AnySelection | None = key(None, "How the second parent is chosen, if not by select.")

    def choose_parents(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        if self.select2 is None:
            return self.select.select(pool, draws.repeat(2), stream).reshape(-1, 2)
        mothers = self.select.select(pool, draws, stream.fork(0))
        return np.stack([mothers, self.select2.select(pool, draws, stream.fork(1))], axis=1)

    def prepare(self, language: Language) -> Breed:
        return partial(_cross_all, self.aim(language))


@kernel
def _cross_all(aim: Aim, nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        mother, father = jobs.parents[job, 0], jobs.parents[job, 1]
        for parent in jobs.parents[min(job + 1, len(jobs.slots) - 1)]:
            fetch_ahead(nursery.parents, parent)
        focus = settle_focus(nursery, bench, slot, jobs.parents[job], aim.trees)
        # With one place left in the subpopulation, the second child is written first and replaced.
        second = slot + 1 if (slot + 1) % nursery.subpop_size else slot
        has_first, has_second = _cross(aim, nursery, bench, focus, (slot, second), (mother, father))
        if not has_second and second != slot:
            copy_parent(nursery, bench, second, father)
        if not has_first:
            copy_parent(nursery, bench, slot, mother)


@inlined
def _cross(
    aim: Aim,
    nursery: Nursery,
    bench: Bench,
    focus: int,
    slots: tuple[int, int],
    parents: tuple[int, int],
) -> tuple[bool, bool]:
    """Returns whether each child was written."""
    mother, father = parents
    her_tree = weighted(bench.rng, aim.trees)
    his_tree = weighted(bench.rng, aim.partners[her_tree])
    free = bench.cursors[0], bench.cursors[1]
    for _ in range(MAX_TRIES):
        hers = pick_point(
            nursery, bench, Search(mother, focus, her_tree, aim.trees, ANY_TYPE), aim.internal
        )
        if hers.node == NOT_FOUND:
            break
        search = Search(father, focus, his_tree, aim.partners[hers.tree], type_at(nursery, hers))
        his = pick_point(nursery, bench, search, aim.internal)
        if his.node == NOT_FOUND:
            continue
        has_second = graft(nursery, bench, slots[1], his, cutting(nursery, bench, hers))
        has_first = graft(nursery, bench, slots[0], hers, cutting(nursery, bench, his))
        if (has_first and has_second) or not aim.keep_trying:
            return has_first, has_second
        bench.cursors[0], bench.cursors[1] = free
    return False, False
