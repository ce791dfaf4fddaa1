"""Point mutation: `(f A B)` becomes `(g A B)`, or a leaf becomes another leaf."""

from functools import partial

from gpsfs.gp.growth import Subtree, draw_constant
from gpsfs.gp.language import Grammar, Language, count_choices
from gpsfs.gp.operators.base import OperatorKernel, PointOperator
from gpsfs.gp.operators.children import replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.mutation_loop import MutationTarget, mutate_each
from gpsfs.gp.operators.parents import subtree_at
from gpsfs.gp.operators.points import NOT_FOUND, PointOptions
from gpsfs.gp.population import Genes, put_genes
from gpsfs.gp.randomness import one_in
from gpsfs.jit.policy import Array, inlined, kernel


class PointMutation(PointOperator):
    """One node becomes another primitive with the same types; a constant may be drawn anew."""

    name = "point_mutation"

    def prepare(self, language: Language) -> OperatorKernel:
        return partial(_change_one_node_of_all, self.point_options(language))


@kernel
def _change_one_node_of_all(
    options: PointOptions, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the slot of each job with a point mutation of its parent."""
    mutate_each(options, context, buffers, jobs, _try_to_change_node, settings=None)


@inlined
def _try_to_change_node(
    context: BreedingContext, buffers: BreedingBuffers, target: MutationTarget, _settings: None
) -> bool:
    """Write a child with another primitive at the target, and return whether there was one."""
    old = subtree_at(context, buffers, target.point)
    old_root = old.genes.opcodes[0]
    new_root = _pick_substitute(context.grammar, target.primitive_set, old_root, buffers.rng)
    if new_root == NOT_FOUND:
        return False

    new = _copy_with_root(context.grammar, buffers, old, new_root)
    return replace_subtree(context, buffers, target.slot, target.point, new)


@inlined
def _pick_substitute(grammar: Grammar, primitive_set: int, old: int, rng: Array) -> int:
    """Draw an opcode that can stand in for `old`, or return NOT_FOUND.

    A constant can stand in for itself, since it gets a new value.
    """
    chosen = NOT_FOUND
    candidates = 0
    wanted_type = grammar.opcodes[old].type
    count = count_choices(grammar, primitive_set, wanted_type)
    for opcode in grammar.choices[primitive_set, wanted_type, :count]:
        is_a_change = opcode != old or grammar.opcodes[old].constant
        if is_a_change and _take_same_arguments(grammar, opcode, old):
            candidates += 1
            if one_in(rng, candidates):
                chosen = opcode
    return chosen


@inlined
def _take_same_arguments(grammar: Grammar, first: int, second: int) -> bool:
    """Whether two primitives take the same types in the same order."""
    arity = grammar.opcodes[first].arity
    if grammar.opcodes[second].arity != arity:
        return False
    for argument in range(arity):
        if grammar.argument_types[first, argument] != grammar.argument_types[second, argument]:
            return False
    return True


@inlined
def _copy_with_root(grammar: Grammar, buffers: BreedingBuffers, old: Subtree, root: int) -> Subtree:
    """Copy a subtree into the growth buffers, and give the copy another opcode at its root."""
    opcodes, constants = buffers.growth.genes
    size, constant_count = put_genes(buffers.growth.genes, 0, 0, old.genes)
    opcodes[0] = root

    if size == 1:  # a leaf, which may cease to be a constant, or become one
        constant_count = 0
        if grammar.opcodes[root].constant:
            constants[0] = draw_constant(grammar.opcodes[root], buffers.rng)
            constant_count = 1

    is_parameter = True
    for opcode in opcodes[:size]:
        if not grammar.opcodes[opcode].parameter:
            is_parameter = False
    return Subtree(Genes(opcodes[:size], constants[:constant_count]), old.height, is_parameter)
