"""Walks along the ranking."""

import numpy as np

from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import Pool, Selection
from gpsfs.jit.policy import Array


class Best(Selection):
    """The best, then the second best and so on, afresh for each phase and each exchange."""

    name = "best"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return _walk(pool.ranked(), draws)


class Worst(Selection):
    """The worst, then the second worst and so on."""

    name = "worst"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return _walk(pool.ranked(worst_first=True), draws)


def _walk(pool: Pool, draws: Array) -> Array:
    turn = np.arange(len(draws)) - draws.searchsorted(draws)
    return np.asarray(pool.members[pool.bounds[draws] + turn % np.diff(pool.bounds)[draws]])
