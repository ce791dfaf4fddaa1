"""Point mutation."""

from functools import partial

from gpsfs.gp.growth import Scion, draw_constant
from gpsfs.gp.language import Grammar, Language
from gpsfs.gp.operators.base import MAX_TRIES, Breed, Jobs, PointOperator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent, cutting, graft
from gpsfs.gp.operators.points import NOT_FOUND, Aim, begin_mutation, menu_at, pick_point
from gpsfs.gp.population import Genes, put_genes
from gpsfs.gp.randomness import below
from gpsfs.jit.policy import Array, inlined, kernel


class PointMutation(PointOperator):
    """One node becomes another primitive with the same types; a constant may be drawn anew."""

    name = "point_mutation"

    def prepare(self, language: Language) -> Breed:
        return partial(_mutate_all, self.aim(language))


@kernel
def _mutate_all(aim: Aim, nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        search, is_written = begin_mutation(nursery, bench, slot, jobs.parents[job], aim), False
        for _ in range(MAX_TRIES if aim.keep_trying else 1):
            point = pick_point(nursery, bench, search, aim.internal)
            if point.node == NOT_FOUND:
                break
            old = cutting(nursery, bench, point)
            new = _pick_peer(
                nursery.grammar, menu_at(search, point), old.genes.opcodes[0], bench.rng
            )
            if new != NOT_FOUND:
                is_written = graft(
                    nursery, bench, slot, point, _with_root(nursery.grammar, bench, old, new)
                )
                break
        if not is_written:
            copy_parent(nursery, bench, slot, search.individual)


@inlined
def _pick_peer(grammar: Grammar, menu: int, old: int, rng: Array) -> int:
    kind, peer, seen = grammar.opcodes[old].type, NOT_FOUND, 0
    for other in grammar.choices[menu, kind, : grammar.fitting[menu, kind, -1]]:
        fits = grammar.opcodes[other].arity == grammar.opcodes[old].arity
        for argument in range(grammar.opcodes[old].arity):
            fits &= grammar.argument_types[other, argument] == grammar.argument_types[old, argument]
        if fits and (other != old or grammar.opcodes[old].constant):
            seen += 1
            peer = other if below(rng, seen) == 0 else peer
    return peer


@inlined
def _with_root(grammar: Grammar, bench: Bench, old: Scion, root: int) -> Scion:
    opcodes, constants = bench.bed.genes
    size, count = put_genes(bench.bed.genes, 0, 0, old.genes)
    opcodes[0], is_parameter = root, True
    if size == 1:
        count = int(grammar.opcodes[root].constant)
        constants[0] = draw_constant(grammar.opcodes[root], bench.rng)
    for opcode in opcodes[:size]:
        is_parameter &= grammar.opcodes[opcode].parameter
    return Scion(Genes(opcodes[:size], constants[:count]), old.height, is_parameter)
