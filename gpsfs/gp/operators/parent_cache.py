"""A cache of the `NodeFacts` of the parents that one thread has met.

Good parents are chosen many times in a generation, and so each of their trees is analysed only
once. The results lie one after another in long arrays. To empty the cache takes no work but to
count up its *epoch*, since only what was stored in the current epoch is believed.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.node_facts import NodeFacts, find_node_facts
from gpsfs.gp.padding import padded_zeros
from gpsfs.gp.population import total_size
from gpsfs.jit.policy import Array, inlined

_CACHED_NODES = 4_000_000  # 44 MB, of which a run touches only what it needs

_STATE = np.dtype([("epoch", "i8"), ("entries_used", "i8")])
_CACHED_TREE = np.dtype(
    [
        ("epoch", "i8"),  # in which it was stored
        ("start", "i8"),  # the entry of its root
        ("variables", "i8"),  # how many it has
    ]
)


class ParentCache(NamedTuple):
    """One thread's cache. Kernels reach it through `parents.py`."""

    state: Array  # a single _STATE record
    trees: Array  # [individual, tree]: _CACHED_TREE records
    entries: NodeFacts  # of all the cached trees; each takes one entry more than it has nodes
    scratch: Array  # for `find_node_facts`

    @classmethod
    def empty(cls, individuals: int, trees: int, max_nodes: int) -> "ParentCache":
        """A cache for a population of this shape, whose individuals have up to `max_nodes`."""
        room_for_two_parents = 2 * (max_nodes + trees)
        cache = cls(
            state=padded_zeros(1, _STATE),
            trees=np.zeros((individuals, trees), _CACHED_TREE),
            entries=NodeFacts.empty(_CACHED_NODES + room_for_two_parents),
            scratch=np.empty(max_nodes + 1, np.uint32),
        )
        cache.clear()  # so that the trees' epoch of 0 is past
        return cache

    def clear(self) -> None:
        """Forget all trees."""
        _clear(self.state)


@inlined
def _clear(state: Array) -> None:
    """Start a new epoch, in which all entries are free."""
    state[0]["epoch"] += 1
    state[0]["entries_used"] = 0


@inlined
def make_room(cache: ParentCache, spans: Array, parents: Array) -> None:
    """Empty the cache unless the listed parents fit. Call it before an operation, never within.

    Their real sizes count, since a composite migrant can be over the limit on nodes.
    """
    needed = 0
    for parent in parents:
        needed += total_size(spans[parent]) + len(spans[parent])
    if cache.state[0].entries_used + needed > len(cache.entries.ends):
        _clear(cache.state)


@inlined
def cached_nodes(
    cache: ParentCache, individual: int, tree: int, opcodes: Array, opcode_table: Array
) -> NodeFacts:
    """The facts about the nodes of a parent's tree, which are found now if they are not cached."""
    state = cache.state[0]
    cached = cache.trees[individual, tree]
    if cached.epoch != state.epoch:
        cached.epoch = state.epoch
        cached.start = state.entries_used
        state.entries_used += len(opcodes) + 1
        nodes = _entries_from(cache.entries, cached.start)
        cached.variables = find_node_facts(opcodes, opcode_table, nodes, cache.scratch)
    return _entries_from(cache.entries, cached.start)


@inlined
def _entries_from(entries: NodeFacts, start: int) -> NodeFacts:
    """A view in which the entry at `start` is that of node 0."""
    return NodeFacts(
        ends=entries.ends[start:],
        constants_before=entries.constants_before[start:],
        depths=entries.depths[start:],
        roles=entries.roles[start:],
    )
