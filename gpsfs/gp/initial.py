"""The first generation: random individuals within the limits, without duplicates."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.config import values
from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Choice, Depths, Index, Positive
from gpsfs.gp.growth import TOO_LARGE, GrowthMethod, Ramp, Seedbed, Sprout, grow
from gpsfs.gp.language import Grammar, Language
from gpsfs.gp.limits import Limits, LimitSettings, unknown_trees
from gpsfs.gp.population import NODE, Population
from gpsfs.gp.randomness import Purpose, Stream, generator, start
from gpsfs.jit.hashing import absorb, find_slot, hash_table
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, helper, kernel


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

    def faults(self, language: Language) -> Iterator[Fault]:
        return unknown_trees("init.tree", self.tree, language)

    def ramps(self, language: Language) -> Array:
        own = (self.tree.get(number, TreeInit()) for number in range(len(language.trees)))
        ramps = [Ramp.of(tree.method or self.method, tree.depth or self.depth) for tree in own]
        return np.array(ramps, [("least", "i8"), ("most", "i8"), ("full", "f8")])


class _Outcome(IntEnum):
    DONE = 0
    OUT_OF_ROOM = 1
    OVERSIZE = 2
    DUPLICATE = 3


class _Recipe(NamedTuple):
    grammar: Grammar
    limits: Limits
    ramps: Array
    attempts: int
    subpop_size: int
    stream: Stream


def create(
    language: Language, init: InitSettings, bounds: LimitSettings, shape: tuple[int, int], seed: int
) -> Population:
    """`shape` is the number of subpopulations, and the size of each."""
    total, limits = shape[0] * shape[1], bounds.limits(language)
    stream = Stream(seed, 0).for_(Purpose.CREATE)
    ramps = init.ramps(language)
    recipe = _Recipe(language.grammar, limits, ramps, init.random_attempts, shape[1], stream)
    bed = Seedbed.empty(np.empty(limits.nodes, NODE), language.grammar)
    roots, seen = np.empty((total, len(ramps)), np.int64), hash_table(total)
    nodes = np.empty(limits.nodes + 1_000_000, NODE)
    slot = used = 0
    while True:
        population = Population(nodes, roots)
        outcome, slot, used = _fill(recipe, population, slot, used, bed, seen, generator())
        if outcome not in (_Outcome.DONE, _Outcome.OUT_OF_ROOM):
            raise InputError(_stuck(outcome, init.random_attempts, slot % shape[1]))
        expected = used * total / slot
        bounds.require_memory(expected)
        if outcome == _Outcome.DONE:
            return population
        nodes = np.empty(int(1.1 * expected) + 2 * limits.nodes, NODE)
        nodes[:used] = population.nodes[:used]


def _stuck(outcome: int, attempts: int, made: int) -> Fault:
    cause = (
        "broke max_nodes or max_depth; lower the depth or raise the limits"
        if outcome == _Outcome.OVERSIZE
        else f"were duplicates, after {made} distinct ones; raise the depth or lower pop_size"
    )
    return Fault(f"{attempts} random individuals in a row {cause}", "init.depth")


@kernel
def _fill(
    recipe: _Recipe, population: Population, first: int, used: int, bed: Seedbed, seen: Array, rng: Array
) -> tuple[int, int, int]:
    """Fill slots from `first` on; returns why it stopped, the next slot and the nodes used."""
    for slot in range(first, len(population.roots)):
        if used + recipe.limits.nodes > len(population.nodes):
            return _Outcome.OUT_OF_ROOM.value, slot, used
        start(rng, recipe.stream, slot)
        failures = 0
        while True:
            end, failures = _draw_individual(recipe, population, slot, used, failures, bed, rng)
            if end != TOO_LARGE and _is_new(recipe, population.nodes[used:end], slot, seen):
                break
            failures += 1
            if failures >= recipe.attempts:
                outcome = _Outcome.OVERSIZE if end == TOO_LARGE else _Outcome.DUPLICATE
                return outcome.value, slot, used
        used = end
    return _Outcome.DONE.value, len(population.roots), used


@helper
def _draw_individual(
    recipe: _Recipe, population: Population, slot: int, used: int, failures: int, bed: Seedbed, rng: Array
) -> tuple[int, int]:
    """Returns where the individual ends, or TOO_LARGE, and the failures in a row so far.

    A tree over its own limit is redrawn alone; an individual over the limit is redrawn whole.
    """
    grammar, limits = recipe.grammar, recipe.limits
    end, tree = used, 0
    while tree < len(recipe.ramps):
        ramp = Ramp(recipe.ramps[tree].least, recipe.ramps[tree].most, recipe.ramps[tree].full)
        most = limits.tree_nodes[tree]
        sprout = Sprout(2 * tree, grammar.root_types[tree], grammar.root_opcodes[tree], most)
        size = grow(grammar, sprout, ramp, bed, rng)
        if size == TOO_LARGE or bed.nodes[0].height > limits.tree_depth[tree]:
            if failures + 1 >= recipe.attempts:
                return TOO_LARGE, failures
            failures += 1
        elif end + size - used > limits.nodes:
            return TOO_LARGE, failures
        else:
            copy_range(population.nodes, end, bed.nodes, 0, size)
            population.roots[slot, tree] = end
            end, tree = end + size, tree + 1
    return end, failures


@helper
def _is_new(recipe: _Recipe, nodes: Array, slot: int, seen: Array) -> bool:
    """Record the individual; one with an ephemeral constant is never a duplicate."""
    digest = absorb(0, slot // recipe.subpop_size)
    for node in nodes:
        if recipe.grammar.opcodes[node.opcode].constant:
            return True
        digest = absorb(digest, node.opcode)
    entry = seen[find_slot(seen, digest)]
    is_new = entry.value < 0
    entry.key, entry.value = digest, slot
    return bool(is_new)
