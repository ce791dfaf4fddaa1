"""Subtree crossover."""

from functools import partial

import numpy as np

from gpsfs.config.settings import key
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent, graft
from gpsfs.gp.operators.points import ANY_TYPE, NOT_FOUND, Aim, Focus, Search, has_variable, pick_point
from gpsfs.gp.randomness import Stream, start, weighted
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
        start(bench.rng, nursery.stream, slot)
        # With one place left in the subpopulation, the second child is written first and replaced.
        second = slot + 1 if (slot + 1) % nursery.subpop_size else slot
        has_first, has_second = _cross(aim, nursery, bench, (slot, second), (mother, father))
        if not has_second and second != slot:
            copy_parent(nursery, bench, second, father)
        if not has_first:
            copy_parent(nursery, bench, slot, mother)


@inlined
def _cross(
    aim: Aim, nursery: Nursery, bench: Bench, slots: tuple[int, int], parents: tuple[int, int]
) -> tuple[bool, bool]:
    """Returns whether each child was written."""
    nodes, (mother, father) = nursery.parents.nodes, parents
    focus = np.int64(nursery.focus[slots[0]])
    if focus == Focus.PARAMETER and not (
        has_variable(nursery, mother, aim.trees) and has_variable(nursery, father, aim.trees)
    ):
        focus = Focus.STRUCTURE.value
    her_tree = weighted(bench.rng, aim.trees)
    his_tree = weighted(bench.rng, aim.partners[her_tree])
    free = bench.room[0]
    for _ in range(MAX_TRIES):
        hers = pick_point(nursery, bench, Search(mother, focus, her_tree, aim.trees, ANY_TYPE), aim.internal)
        if hers.node == NOT_FOUND:
            break
        wanted = np.int64(nursery.grammar.opcodes[nodes[hers.node].opcode].type)
        search = Search(father, focus, his_tree, aim.partners[hers.tree], wanted)
        his = pick_point(nursery, bench, search, aim.internal)
        if his.node == NOT_FOUND:
            continue
        has_second = graft(nursery, bench, slots[1], his, nodes[hers.node :])
        has_first = graft(nursery, bench, slots[0], hers, nodes[his.node :])
        if (has_first and has_second) or not aim.keep_trying:
            return has_first, has_second
        bench.room[0] = free
    return False, False
