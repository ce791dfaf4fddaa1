"""The first generation: random individuals within the limits, without duplicates.

As in lil-gp, an individual that holds an ephemeral constant is never a duplicate.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.config import values
from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Choice, Depths, Index, Positive
from gpsfs.gp.given import GivenTrees, given_faults, place_given
from gpsfs.gp.growth import GrowthMethod, Ramp, Seedbed, Sprout, grow
from gpsfs.gp.language import Grammar, Language
from gpsfs.gp.limits import Limits, LimitSettings, unknown_trees
from gpsfs.gp.population import SPAN, Genes, Population, put_genes
from gpsfs.gp.randomness import Purpose, Stream, generator, start
from gpsfs.jit.hashing import absorb, find_slot, hash_table
from gpsfs.jit.policy import Array, inlined, kernel

_BATCH_NODES = 2_000_000


class TreeInit(Settings):
    method: Choice[GrowthMethod] | None = key(None, "init.method for tree N alone.")
    depth: values.Ramp | None = key(None, "init.depth for tree N alone.")


class InitSettings(Settings):
    method: Choice[GrowthMethod] = key(GrowthMethod.HALF_AND_HALF, "How the first trees are grown.")
    depth: values.Ramp = key(Depths(2, 6), "Their depth, drawn anew for each tree.")
    tree: dict[Index, TreeInit] = key({}, "")
    random_attempts: Positive = key(
        100, "So many oversize or duplicate individuals in a row are an error.", le=1_000_000
    )

    individuals: GivenTrees | None = key(
        None, "Individuals to start from, tree after tree; the rest of the population is random."
    )

    def faults(self, language: Language, limits: Limits, room: int) -> Iterator[Fault]:
        yield from unknown_trees("init.tree", self.tree, language)
        yield from given_faults(language, self.individuals or (), limits, room)

    def ramps(self, language: Language) -> Array:
        own = (self.tree.get(number, TreeInit()) for number in range(len(language.trees)))
        ramps = [Ramp.of(tree.method or self.method, tree.depth or self.depth) for tree in own]
        return np.array(ramps, [("least", "i8"), ("most", "i8"), ("full", "f8")])


class _Outcome(IntEnum):
    FINE = 0
    OVERSIZE = 1
    DUPLICATE = 2


class _Recipe(NamedTuple):
    grammar: Grammar
    limits: Limits
    ramps: Array
    attempts: int
    subpop_size: int
    stream: Stream


class _Tools(NamedTuple):
    bed: Seedbed
    seen: Array
    rng: Array


def create(
    language: Language,
    init: InitSettings,
    bounds: LimitSettings,
    shape: tuple[int, int],
    stream: Stream,
) -> Population:
    """`shape` is the number of subpopulations, and the size of each."""
    total, limits = shape[0] * shape[1], bounds.limits(language)
    stream, ramps = stream.for_(Purpose.CREATE), init.ramps(language)
    recipe = _Recipe(language.grammar, limits, ramps, init.random_attempts, shape[1], stream)
    tools = _Tools(Seedbed.empty(limits.nodes, language.grammar), hash_table(total), generator())
    room = Genes.empty(limits.nodes + _BATCH_NODES, limits.nodes + _BATCH_NODES)
    spans = np.zeros((total, len(ramps)), SPAN)
    batches, made, used = [], 0, 0
    while made < total:
        outcome, count = _fill(recipe, Population(room, spans[made:]), made, tools)
        if outcome != _Outcome.FINE:
            raise InputError(_stuck(outcome, init.random_attempts, (made + count) % shape[1]))
        batches.append(Population(room, spans).extract(np.arange(made, made + count)))
        made, used = made + count, used + batches[-1].gene_bytes()
        bounds.require_memory(used * total / made)
    return place_given(language, init.individuals or (), Population.joined(batches), shape[0])


def _stuck(outcome: int, attempts: int, made: int) -> Fault:
    cause = (
        "broke max_nodes or max_depth; lower the depth or raise the limits"
        if outcome == _Outcome.OVERSIZE
        else f"were duplicates, after {made} distinct ones; raise the depth or lower pop_size"
    )
    return Fault(f"{attempts} random individuals in a row {cause}", "init.depth")


@kernel
def _fill(recipe: _Recipe, batch: Population, first_slot: int, tools: _Tools) -> tuple[int, int]:
    """Make individuals while there is room; returns the outcome, and how many it made."""
    free = (0, 0)
    for count, spans in enumerate(batch.spans):
        if free[0] + recipe.limits.nodes > len(batch.genes.opcodes):
            return _Outcome.FINE.value, count
        start(tools.rng, recipe.stream, first_slot + count)
        failures, end = 0, free
        while True:
            fits, failures, end = _draw_individual(
                recipe, batch.genes, spans, free, failures, tools
            )
            opcodes, has_constant = batch.genes.opcodes[free[0] : end[0]], end[1] > free[1]
            subpop = (first_slot + count) // recipe.subpop_size
            if fits and (has_constant or _is_new(opcodes, subpop, tools.seen)):
                break
            failures += 1
            if failures >= recipe.attempts:
                return _Outcome.DUPLICATE.value if fits else _Outcome.OVERSIZE.value, count
        free = end
    return _Outcome.FINE.value, len(batch.spans)


@inlined
def _draw_individual(
    recipe: _Recipe, room: Genes, spans: Array, free: tuple[int, int], failures: int, tools: _Tools
) -> tuple[bool, int, tuple[int, int]]:
    """Returns whether it fits the limits, the failures in a row so far, and where it ends.

    A tree over its own limit is redrawn alone; an individual over the limit is redrawn whole.
    """
    grammar, limits = recipe.grammar, recipe.limits
    end, tree = free, 0
    while tree < len(spans):
        ramp = Ramp(recipe.ramps[tree].least, recipe.ramps[tree].most, recipe.ramps[tree].full)
        most = limits.tree_nodes[tree]
        sprout = Sprout(2 * tree, grammar.root_types[tree], grammar.root_opcodes[tree], most)
        genes, height, _ = grow(grammar, sprout, ramp, tools.bed, tools.rng)
        size, span = len(genes.opcodes), spans[tree]
        if (size == 0 and most < limits.nodes) or (size and height > limits.tree_depth[tree]):
            if failures + 1 >= recipe.attempts:
                break
            failures += 1
        elif size == 0 or end[0] + size - free[0] > limits.nodes:
            break
        else:
            span.start, span.first_constant = end
            span.size, span.constants, span.depth = size, len(genes.constants), height
            end, tree = put_genes(room, end[0], end[1], genes), tree + 1
    return tree == len(spans), failures, end


@inlined
def _is_new(opcodes: Array, subpop: int, seen: Array) -> bool:
    digest = absorb(0, subpop)
    for opcode in opcodes:
        digest = absorb(digest, opcode)
    entry = seen[find_slot(seen, digest)]
    is_new = entry.value < 0
    entry.key, entry.value = digest, 0
    return bool(is_new)
