"""Random trees by the full and grow methods."""

import math
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from gpsfs.config.values import Depths
from gpsfs.gp.language import Grammar
from gpsfs.gp.population import Genes
from gpsfs.gp.randomness import below, uniform
from gpsfs.jit.policy import Array, inlined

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
    """Where one tree at a time is grown."""

    genes: Genes
    openings: Array

    @classmethod
    def empty(cls, nodes: int, grammar: Grammar) -> "Seedbed":
        openings = np.empty(nodes + grammar.argument_types.shape[1], _OPENING)
        return cls(Genes.empty(nodes, nodes), openings)


class Scion(NamedTuple):
    """A subtree that can be grafted."""

    genes: Genes
    height: int
    is_parameter: bool  # made of parameter primitives alone


class Sprout(NamedTuple):
    """What is to be grown."""

    menu: int
    type: int
    root: int  # its opcode, or -1 if it is free
    most_nodes: int


@inlined
def grow(grammar: Grammar, sprout: Sprout, ramp: Ramp, bed: Seedbed, rng: Array) -> Scion:
    """Grow a tree with a random depth and method. It has no nodes if it would have too many.

    Grow draws from functions and terminals alike. Full draws functions while there is depth left.
    Where a type leaves no choice, a tree ends sooner or later than the depth that was drawn.
    """
    (opcodes, constants), openings = bed
    goal = ramp.least + below(rng, ramp.most - ramp.least + 1)
    full = uniform(rng) < ramp.full
    openings[0].type, openings[0].depth = sprout.type, 0
    size = constant_count = height = 0
    open_count, is_parameter = 1, True
    while open_count:
        if size + open_count > sprout.most_nodes:
            size = 0
            break
        open_count -= 1
        wanted, depth = openings[open_count].type, openings[open_count].depth
        if size == 0 and sprout.root >= 0:
            opcodes[size] = sprout.root
        else:
            opcodes[size] = _draw(grammar, sprout.menu, wanted, max(goal - depth, 0), full, rng)
        opcode = grammar.opcodes[opcodes[size]]
        if opcode.constant:
            constants[constant_count] = draw_constant(opcode, rng)
            constant_count += 1
        for argument in range(opcode.arity - 1, -1, -1):
            openings[open_count].type = grammar.argument_types[opcodes[size], argument]
            openings[open_count].depth = depth + 1
            open_count += 1
        size, height, is_parameter = size + 1, max(height, depth), is_parameter & opcode.parameter
    return Scion(Genes(opcodes[:size], constants[:constant_count]), height, is_parameter)


@inlined
def draw_constant(opcode: Any, rng: Array) -> float:
    value: float = opcode.low + opcode.span * uniform(rng)
    return float(math.floor(value)) if opcode.whole else value


@inlined
def _draw(grammar: Grammar, menu: int, wanted: int, depth_left: int, full: bool, rng: Array) -> int:
    fitting = grammar.fitting[menu, wanted]
    height = min(depth_left, len(fitting) - 1)
    while fitting[height] == 0:
        height += 1
    skipped = fitting[0] if full and fitting[height] > fitting[0] else 0
    return int(grammar.choices[menu, wanted, skipped + below(rng, fitting[height] - skipped)])
