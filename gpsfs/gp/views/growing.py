"""Random subtrees for users' operators, grown as those of the built-in mutation are."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.growth import GrowthBuffers, GrowthRamp, GrowthRequest, grow, is_empty
from gpsfs.gp.language import FREE_ROOT, Grammar
from gpsfs.gp.randomness import Stream, new_generator, start_generator
from gpsfs.gp.views.nodes import NODE, NODE_BYTES, as_bytes, write_nodes
from gpsfs.jit.policy import Array, kernel

# A call of a kernel costs as much as growing dozens of small subtrees, so they are made in batches.
_BATCH = 128
_BATCH_NODES = 16384  # a batch ends early once it has so many
_MOST_ATTEMPTS = 1000  # in a batch


class SubtreeKind(NamedTuple):
    """What a random subtree is to be like."""

    primitive_set: int  # see `Grammar`
    type: int
    least_depth: int
    greatest_depth: int


class SubtreeGrower:
    """Gives one random subtree after another. The same requests get the same ones."""

    def __init__(self, grammar: Grammar, buffers: GrowthBuffers, stream: Stream) -> None:
        self._grammar = grammar
        self._buffers = buffers
        self._stream = stream
        self._batches_made = 0
        self._unused: dict[SubtreeKind, list[memoryview]] = {}

    def next_subtree(self, kind: SubtreeKind) -> memoryview:
        """The nodes of a new subtree. Raises ValueError if all such are too large."""
        unused = self._unused.get(kind)
        if not unused:
            unused = self._new_batch(kind)
            self._unused[kind] = unused
        return unused.pop()

    def _new_batch(self, kind: SubtreeKind) -> list[memoryview]:
        max_nodes = len(self._buffers.genes.opcodes)
        request = GrowthRequest(kind.primitive_set, kind.type, FREE_ROOT, max_nodes)
        ramp = GrowthRamp(kind.least_depth, kind.greatest_depth, chance_of_full=0.5)
        stream = self._stream.fork(self._batches_made)
        self._batches_made += 1

        nodes = np.empty(_BATCH_NODES + max_nodes, NODE)
        bounds = np.zeros(_BATCH + 1, np.int64)
        rng = new_generator()
        count = _grow_batch(self._grammar, request, ramp, self._buffers, stream, rng, nodes, bounds)
        if count == 0:
            raise ValueError(f"no subtree of that depth was grown within {max_nodes:,} nodes")

        grown = as_bytes(nodes[: bounds[count]].copy())
        edges = (bounds * NODE_BYTES).tolist()
        return [grown[edges[number] : edges[number + 1]] for number in range(count)]


@kernel
def _grow_batch(
    grammar: Grammar,
    request: GrowthRequest,
    ramp: GrowthRamp,
    buffers: GrowthBuffers,
    stream: Stream,
    rng: Array,
    nodes: Array,
    bounds: Array,
) -> int:
    """Fill `nodes` with subtrees and `bounds` with where they end, and return their number."""
    start_generator(rng, stream, 0)
    count = 0
    for _ in range(_MOST_ATTEMPTS):
        subtree = grow(grammar, request, ramp, buffers, rng)
        if is_empty(subtree):
            continue
        start = bounds[count]
        end = start + len(subtree.genes.opcodes)
        write_nodes(subtree.genes, grammar.opcodes, nodes[start:end])
        count += 1
        bounds[count] = end
        if count == _BATCH or end >= _BATCH_NODES:
            break
    return count
