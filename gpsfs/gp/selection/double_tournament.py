"""Luke and Panait's double tournament, which holds back the growth of trees.

There are two rounds: a tournament on fitness, and a contest between two individuals that the
smaller is the more likely to win. The winners of one round are the entrants of the other.
"""

import numpy as np

from gpsfs.config.settings import key
from gpsfs.config.values import Flag, Positive, Real
from gpsfs.gp.randomness import Stream, uniforms
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.gp.selection.tournament import Random, Tournament
from gpsfs.jit.policy import Array


class DoubleTournament(Selection):
    """The winners of two tournaments meet, and the smaller wins with the chance `parsimony` / 2."""

    name = "double_tournament"
    size: Positive = key(7, "How many compete on fitness.", le=1000)
    parsimony: Real = key(
        1.4, "From 1, no pressure, to 2, where the smaller always wins.", ge=1, le=2
    )
    fitness_first: Flag = key(True, "Off: the winners of contests of size compete on fitness.")

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        if self.fitness_first:
            return self._size_contests(pool, draws, Tournament(size=self.size), stream)

        size_winners = self._size_contests(pool, draws.repeat(self.size), Random(), stream)
        entrants = size_winners.reshape(-1, self.size)  # [draw, entrant]
        fittest = pool.fitness[entrants].argmin(axis=1)
        return np.asarray(entrants[np.arange(len(draws)), fittest])

    def _size_contests(
        self, pool: SelectionPool, draws: Array, qualifier: Selection, stream: Stream
    ) -> Array:
        """For each draw, the winner on size of two individuals that `qualifier` chooses."""
        pairs = qualifier.select(pool, draws.repeat(2), stream.fork(0)).reshape(-1, 2)
        first = pairs[:, 0]
        second = pairs[:, 1]

        first_is_smaller = pool.sizes[first] <= pool.sizes[second]
        smaller = np.where(first_is_smaller, first, second)
        larger = np.where(first_is_smaller, second, first)
        smaller_wins = uniforms(stream.fork(1), len(draws)) < self.parsimony / 2
        winners = np.where(smaller_wins, smaller, larger)
        losers = np.where(smaller_wins, larger, smaller)

        # An invalid individual loses to a valid one, however small it is.
        is_valid = pool.fitness < np.inf
        return np.where(is_valid[losers] & ~is_valid[winners], losers, winners)
