"""Insertion, the reverse of hoisting."""

from functools import partial

from gpsfs.gp.growth import Ramp, Scion, Seedbed, Sprout, grow
from gpsfs.gp.language import Grammar, Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent, cutting, graft, type_at
from gpsfs.gp.operators.points import NOT_FOUND, Aim, begin_mutation, menu_at, pick_point
from gpsfs.gp.population import Genes, put_genes
from gpsfs.gp.randomness import below
from gpsfs.jit.policy import inlined, kernel


class Insertion(PointOperator):
    """A subtree becomes an argument of a new function, whose other arguments are the smallest."""

    name = "insertion"

    def prepare(self, language: Language) -> Breed:
        return partial(_insert_all, self.aim(language))


@kernel
def _insert_all(aim: Aim, nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        search, is_written = begin_mutation(nursery, bench, slot, jobs.parents[job], aim), False
        for _ in range(MAX_TRIES if aim.keep_trying else 1):
            point = pick_point(nursery, bench, search, aim.internal)
            if point.node == NOT_FOUND:
                break
            sprout = Sprout(
                menu_at(search, point),
                type_at(nursery, point),
                -1,
                nursery.limits.tree_nodes[point.tree],
            )
            scion = _wrap(nursery.grammar, bench, sprout, cutting(nursery, bench, point))
            is_written = len(scion.genes.opcodes) > 0 and graft(nursery, bench, slot, point, scion)
            if is_written:
                break
        if not is_written:
            copy_parent(nursery, bench, slot, search.individual)


@inlined
def _wrap(grammar: Grammar, bench: Bench, sprout: Sprout, inner: Scion) -> Scion:
    """It has no nodes if no function suits, or if it would have too many."""
    (opcodes, constants), (function, place) = bench.bed.genes, _pick_place(grammar, bench, sprout)
    nothing = Scion(Genes(opcodes[:0], constants[:0]), 0, False)
    if function == NOT_FOUND:
        return nothing
    opcodes[0], size, count, height = function, 1, 0, 0
    is_parameter = grammar.opcodes[function].parameter
    for argument in range(grammar.opcodes[function].arity):
        part, room = inner, sprout.most_nodes - size
        if argument != place:
            rest = Seedbed(Genes(opcodes[size:], constants[count:]), bench.bed.openings)
            wanted = Sprout(sprout.menu, grammar.argument_types[function, argument], -1, room)
            part = grow(grammar, wanted, Ramp(0, 0, 0.0), rest, bench.rng)
        if not 0 < len(part.genes.opcodes) <= room:
            return nothing
        if argument == place:
            put_genes(bench.bed.genes, size, count, inner.genes)
        size, count = size + len(part.genes.opcodes), count + len(part.genes.constants)
        height, is_parameter = max(height, part.height + 1), is_parameter & part.is_parameter
    return Scion(Genes(opcodes[:size], constants[:count]), height, is_parameter)


@inlined
def _pick_place(grammar: Grammar, bench: Bench, sprout: Sprout) -> tuple[int, int]:
    """A function and one of its arguments, both of the sprout's type."""
    function, place, seen = NOT_FOUND, 0, 0
    for other in grammar.choices[
        sprout.menu, sprout.type, : grammar.fitting[sprout.menu, sprout.type, -1]
    ]:
        for argument in range(grammar.opcodes[other].arity):
            if grammar.argument_types[other, argument] == sprout.type:
                seen += 1
                if below(bench.rng, seen) == 0:
                    function, place = other, argument
    return function, place
