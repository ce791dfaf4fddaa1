"""Insertion, the reverse of hoisting: `(f A x)` becomes `(f (g A y) x)` or `(f (g y A) x)`."""

from functools import partial

from gpsfs.gp.growth import (
    GrowthBuffers,
    GrowthRamp,
    GrowthRequest,
    Subtree,
    grow,
    is_empty,
    no_subtree,
)
from gpsfs.gp.language import FREE_ROOT, Grammar, Language, count_choices
from gpsfs.gp.operators.base import OperatorKernel, PointOperator
from gpsfs.gp.operators.children import replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.mutation_loop import MutationTarget, growth_request_at, mutate_each
from gpsfs.gp.operators.parents import subtree_at
from gpsfs.gp.operators.points import NOT_FOUND, PointOptions
from gpsfs.gp.population import Genes, put_genes
from gpsfs.gp.randomness import one_in
from gpsfs.jit.policy import Array, inlined, kernel

# Grows a terminal, or for a type that has none, a subtree that is as shallow as possible.
_SHALLOWEST = GrowthRamp(least_depth=0, greatest_depth=0, chance_of_full=0.0)


class Insertion(PointOperator):
    """A subtree becomes an argument of a new function, whose other arguments are the smallest."""

    name = "insertion"

    def prepare(self, language: Language) -> OperatorKernel:
        return partial(_insert_all, self.point_options(language))


@kernel
def _insert_all(
    options: PointOptions, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the slot of each job with its parent, with one function inserted."""
    mutate_each(options, context, buffers, jobs, _try_to_insert, settings=None)


@inlined
def _try_to_insert(
    context: BreedingContext, buffers: BreedingBuffers, target: MutationTarget, _settings: None
) -> bool:
    """Write a child with a new function above the target, and return whether there was one."""
    old = subtree_at(context, buffers, target.point)
    request = growth_request_at(context, target)
    new = _wrap_in_function(context.grammar, request, old, buffers.growth, buffers.rng)
    if is_empty(new):
        return False
    return replace_subtree(context, buffers, target.slot, target.point, new)


@inlined
def _wrap_in_function(
    grammar: Grammar, request: GrowthRequest, inner: Subtree, buffers: GrowthBuffers, rng: Array
) -> Subtree:
    """Build a subtree in the buffers whose root is a random function with `inner` as an argument.

    It is empty if no function suits, or if it would have too many nodes.
    """
    function, inner_argument = _pick_function(grammar, request, rng)
    if function == NOT_FOUND:
        return no_subtree(buffers)

    opcodes, constants = buffers.genes
    opcodes[0] = function
    size = 1
    constant_count = 0
    height = 0
    is_parameter = grammar.opcodes[function].parameter

    for argument in range(grammar.opcodes[function].arity):
        nodes_left = request.max_nodes - size
        unused = Genes(opcodes[size:], constants[constant_count:])
        if argument == inner_argument:
            if len(inner.genes.opcodes) > nodes_left:
                return no_subtree(buffers)
            put_genes(unused, 0, 0, inner.genes)
            part = inner
        else:
            argument_type = grammar.argument_types[function, argument]
            wanted = GrowthRequest(request.primitive_set, argument_type, FREE_ROOT, nodes_left)
            part = grow(grammar, wanted, _SHALLOWEST, GrowthBuffers(unused, buffers.pending), rng)
            if is_empty(part):
                return no_subtree(buffers)

        size += len(part.genes.opcodes)
        constant_count += len(part.genes.constants)
        height = max(height, part.height + 1)
        if not part.is_parameter:
            is_parameter = False

    return Subtree(Genes(opcodes[:size], constants[:constant_count]), height, is_parameter)


@inlined
def _pick_function(grammar: Grammar, request: GrowthRequest, rng: Array) -> tuple[int, int]:
    """Draw a function that returns the requested type, and an argument of it that takes that type.

    All such pairs are equally likely. The function is NOT_FOUND if there is none.
    """
    chosen_function = NOT_FOUND
    chosen_argument = 0
    candidates = 0
    count = count_choices(grammar, request.primitive_set, request.type)
    for function in grammar.choices[request.primitive_set, request.type, :count]:
        for argument in range(grammar.opcodes[function].arity):
            if grammar.argument_types[function, argument] == request.type:
                candidates += 1
                if one_in(rng, candidates):
                    chosen_function = function
                    chosen_argument = argument
    return chosen_function, chosen_argument
