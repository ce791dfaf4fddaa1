"""Random trees, by Koza's full and grow methods.

A depth is drawn first, and then the tree is built node by node in prefix order. Each node is drawn
from the primitives of the right type that can still end within that depth. The grow method draws
from functions and terminals alike; the full method draws a function wherever one fits. Where a
type leaves no choice, a branch ends sooner or later than the depth that was drawn.
"""

import math
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from gpsfs.config.values import DepthRange
from gpsfs.gp.language import FREE_ROOT, Grammar
from gpsfs.gp.population import Genes
from gpsfs.gp.randomness import integer_below, uniform
from gpsfs.jit.policy import Array, inlined, signed

# A node that is still to be drawn.
_PENDING_NODE = np.dtype([("type", "i4"), ("depth", "i4")])


class GrowthMethod(StrEnum):
    """How random trees are built. Half and half tosses a coin between the others for each tree."""

    FULL = "full"
    GROW = "grow"
    HALF_AND_HALF = "half_and_half"


_CHANCE_OF_FULL = {GrowthMethod.FULL: 1.0, GrowthMethod.GROW: 0.0, GrowthMethod.HALF_AND_HALF: 0.5}


class GrowthRamp(NamedTuple):
    """The range from which a new tree's depth is drawn, and the chance of the full method."""

    least_depth: int
    greatest_depth: int
    chance_of_full: float

    @classmethod
    def of(cls, method: GrowthMethod, depths: DepthRange) -> "GrowthRamp":
        """The ramp for the values of a `method` key and a `depth` key."""
        return cls(depths.least, depths.most, _CHANCE_OF_FULL[method])


class GrowthRequest(NamedTuple):
    """What the place where a new subtree is to stand demands of it."""

    primitive_set: int  # which its nodes are drawn from; see `Grammar`
    type: int  # that its root returns
    root: int  # the opcode of its root, or FREE_ROOT
    max_nodes: int


class GrowthBuffers(NamedTuple):
    """Working memory in which one subtree at a time is built."""

    genes: Genes
    pending: Array  # a stack of the nodes that are still to be drawn, the next one on top

    @classmethod
    def empty(cls, max_nodes: int, grammar: Grammar) -> "GrowthBuffers":
        """Room for subtrees of up to `max_nodes` nodes."""
        # The limit is tested only after a function's arguments have been put on the stack.
        largest_arity = grammar.argument_types.shape[1]
        pending = np.empty(max_nodes + largest_arity, _PENDING_NODE)
        return cls(Genes.empty(max_nodes, max_nodes), pending)


class Subtree(NamedTuple):
    """A subtree, with what is needed to put it in a tree. One with no nodes means failure."""

    genes: Genes
    height: int  # 0 for a leaf
    is_parameter: bool  # whether it is made of parameter primitives alone


@inlined
def no_subtree(buffers: GrowthBuffers) -> Subtree:
    """The subtree with no nodes, for a function that could not build one to return."""
    genes = Genes(buffers.genes.opcodes[:0], buffers.genes.constants[:0])
    return Subtree(genes, height=0, is_parameter=False)


@inlined
def is_empty(subtree: Subtree) -> bool:
    """Whether a subtree has no nodes, which means that none could be built."""
    return len(subtree.genes.opcodes) == 0


@inlined
def grow(
    grammar: Grammar, request: GrowthRequest, ramp: GrowthRamp, buffers: GrowthBuffers, rng: Array
) -> Subtree:
    """A random subtree, which is empty if it would have too many nodes.

    It is built at the start of `buffers.genes`, and lasts until these buffers are used again.
    """
    goal_depth = ramp.least_depth + integer_below(rng, ramp.greatest_depth - ramp.least_depth + 1)
    is_full = uniform(rng) < ramp.chance_of_full

    opcodes, constants = buffers.genes
    size = 0
    constant_count = 0
    height = 0
    is_parameter = True

    pending = buffers.pending
    pending[0].type = request.type
    pending[0].depth = 0
    pending_count = 1

    while pending_count > 0:
        if size + pending_count > request.max_nodes:
            return no_subtree(buffers)
        pending_count -= 1
        node_type = pending[pending_count].type
        depth = pending[pending_count].depth

        if size == 0 and request.root != FREE_ROOT:
            opcode = request.root
        else:
            depth_left = max(goal_depth - depth, 0)
            opcode = _draw_opcode(
                grammar, request.primitive_set, node_type, depth_left, is_full, rng
            )
        primitive = grammar.opcodes[opcode]

        opcodes[size] = opcode
        size += 1
        height = max(height, depth)
        if primitive.constant:
            constants[constant_count] = draw_constant(primitive, rng)
            constant_count += 1
        if not primitive.parameter:
            is_parameter = False

        for argument in range(primitive.arity - 1, -1, -1):
            pending[pending_count].type = grammar.argument_types[opcode, argument]
            pending[pending_count].depth = depth + 1
            pending_count += 1

    return Subtree(Genes(opcodes[:size], constants[:constant_count]), height, is_parameter)


@inlined
def draw_constant(primitive: Any, rng: Array) -> float:
    """Draw a value for a constant, given its record in the opcode table."""
    value: float = primitive.low + primitive.span * uniform(rng)
    if primitive.whole:
        return float(math.floor(value))
    return value


@inlined
def _draw_opcode(
    grammar: Grammar, primitive_set: int, node_type: int, depth_left: int, is_full: bool, rng: Array
) -> int:
    """Draw a primitive of a type that can end within `depth_left`, or else as soon as any can."""
    counts = grammar.choice_counts[primitive_set, node_type]  # [height]: how many fit within it
    height = min(depth_left, len(counts) - 1)
    while counts[height] == 0:
        height += 1

    # The choices that fit are the first so many, and of these the terminals come first.
    candidates = counts[height]
    terminals = counts[0]
    first = terminals if is_full and candidates > terminals else 0
    position = first + integer_below(rng, candidates - first)
    return signed(grammar.choices[primitive_set, node_type, position])
