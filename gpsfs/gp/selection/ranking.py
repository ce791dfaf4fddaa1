"""Selection with no randomness: one individual after another, in the order of their fitness."""

import numpy as np

from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.jit.policy import Array


class Best(Selection):
    """The best, then the second best and so on, afresh for each phase and each exchange."""

    name = "best"

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        return _take_in_order(pool.ranked(), draws)


class Worst(Selection):
    """The worst, then the second worst and so on."""

    name = "worst"

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        return _take_in_order(pool.ranked(worst_first=True), draws)


def _take_in_order(pool: SelectionPool, draws: Array) -> Array:
    """A subpopulation's nth draw gets its nth member; after the last member comes the first."""
    first_draw_of_subpop = draws.searchsorted(draws)
    turns = np.arange(len(draws)) - first_draw_of_subpop
    ranks = turns % pool.member_counts()[draws]
    return np.asarray(pool.members[pool.bounds[draws] + ranks])
