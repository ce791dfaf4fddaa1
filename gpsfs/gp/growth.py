"""Random trees by the full and grow methods."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from gpsfs.config.values import Depths
from gpsfs.gp.language import Grammar
from gpsfs.gp.population import summarise_range
from gpsfs.gp.randomness import below, uniform
from gpsfs.jit.policy import Array, helper, inlined

TOO_LARGE = -1
_OPENING = np.dtype([("type", "i4"), ("depth", "i4")])


class GrowthMethod(StrEnum):
    FULL = "full"
    GROW = "grow"
    HALF_AND_HALF = "half_and_half"


class Ramp(NamedTuple):
    """The depths of new trees, and the share of them that is full."""

    least: int
    most: int
    full: float

    @classmethod
    def of(cls, method: GrowthMethod, depths: Depths) -> "Ramp":
        return cls(*depths, {GrowthMethod.FULL: 1.0, GrowthMethod.GROW: 0.0}.get(method, 0.5))


class Seedbed(NamedTuple):
    """Where one tree at a time is grown, from index 0 of `nodes`."""

    nodes: Array
    openings: Array

    @classmethod
    def empty(cls, nodes: Array, grammar: Grammar) -> "Seedbed":
        return cls(nodes, np.empty(len(nodes) + grammar.argument_types.shape[1], _OPENING))


class Sprout(NamedTuple):
    """What is to be grown."""

    menu: int
    type: int
    root: int  # its opcode, or -1 if it is free
    most_nodes: int


@helper
def grow(grammar: Grammar, sprout: Sprout, ramp: Ramp, bed: Seedbed, rng: Array) -> int:
    """Grow a tree with a random depth and method; returns its size, or TOO_LARGE.

    Grow draws from functions and terminals alike. Full draws functions while there is depth left.
    Where a type leaves no choice, a tree ends sooner or later than the depth that was drawn.
    """
    nodes, openings = bed
    openings[0].type = sprout.type
    openings[0].depth = ramp.least + below(rng, ramp.most - ramp.least + 1)
    full = uniform(rng) < ramp.full
    size, open_count = 0, 1
    while open_count:
        if size + open_count > sprout.most_nodes:
            return TOO_LARGE
        open_count -= 1
        wanted, depth = openings[open_count].type, openings[open_count].depth
        if size == 0 and sprout.root >= 0:
            chosen = sprout.root
        else:
            chosen = _draw(grammar, sprout.menu, wanted, depth, full, rng)
        opcode = grammar.opcodes[chosen]
        value = opcode.low + opcode.span * uniform(rng) if opcode.constant else 0.0
        nodes[size].opcode, nodes[size].value = chosen, math.floor(value) if opcode.whole else value
        size += 1
        for argument in range(opcode.arity - 1, -1, -1):
            openings[open_count].type = grammar.argument_types[chosen, argument]
            openings[open_count].depth = max(depth - 1, 0)
            open_count += 1
    summarise_range(nodes, 0, size, grammar.opcodes)
    return size


@inlined
def _draw(grammar: Grammar, menu: int, wanted: int, depth: int, full: bool, rng: Array) -> int:
    fitting = grammar.fitting[menu, wanted]
    height = min(depth, len(fitting) - 1)
    while fitting[height] == 0:
        height += 1
    skipped = fitting[0] if full and fitting[height] > fitting[0] else 0
    return int(grammar.choices[menu, wanted, skipped + below(rng, fitting[height] - skipped)])
