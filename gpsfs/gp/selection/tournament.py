"""Tournaments, and uniform choice as the tournament of one."""

import numpy as np

from gpsfs.config.settings import key
from gpsfs.config.values import Positive
from gpsfs.gp.randomness import Stream, below, generator, start
from gpsfs.gp.selection.base import Pool, Selection
from gpsfs.jit.policy import Array, kernel


class Tournament(Selection):
    """The best of `size` individuals drawn with replacement; the first drawn wins a tie."""

    name = "tournament"
    size: Positive = key(2, "How many compete.", le=100_000)

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        winners = np.empty_like(draws)
        _hold(pool, draws, self.size, stream, generator(), winners)
        return winners


class Random(Selection):
    """Every individual is equally likely."""

    name = "random"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return Tournament(size=1).select(pool, draws, stream)


@kernel
def _hold(pool: Pool, draws: Array, size: int, stream: Stream, rng: Array, winners: Array) -> None:
    start(rng, stream, 0)
    for draw, subpop in enumerate(draws):
        members = pool.members[pool.bounds[subpop] : pool.bounds[subpop + 1]]
        winner = members[below(rng, len(members))]
        lead = pool.fitness[winner]
        for _ in range(size - 1):
            rival = members[below(rng, len(members))]
            winner += (rival - winner) * (pool.fitness[rival] < lead)  # no branch to mispredict
            lead = min(lead, pool.fitness[rival])
        winners[draw] = winner
