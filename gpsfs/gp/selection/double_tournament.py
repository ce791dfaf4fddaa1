"""Luke and Panait's double tournament, against bloat."""

import numpy as np

from gpsfs.config.settings import key
from gpsfs.config.values import Flag, Positive, Real
from gpsfs.gp.randomness import Stream, uniforms
from gpsfs.gp.selection.base import Pool, Selection
from gpsfs.gp.selection.tournament import Tournament
from gpsfs.jit.policy import Array


class DoubleTournament(Selection):
    """The winners of two tournaments meet, and the smaller wins with the chance `parsimony` / 2."""

    name = "double_tournament"
    size: Positive = key(7, "How many compete on fitness.", le=1000)
    parsimony: Real = key(
        1.4, "From 1, no pressure, to 2, where the smaller always wins.", ge=1, le=2
    )
    fitness_first: Flag = key(True, "Off: the winners of contests of size compete on fitness.")

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        if self.fitness_first:
            return self._by_size(pool, draws, Tournament(size=self.size), stream)
        rivals = self._by_size(pool, draws.repeat(self.size), Tournament(size=1), stream)
        rivals = rivals.reshape(-1, self.size)
        return np.asarray(rivals[np.arange(len(draws)), pool.fitness[rivals].argmin(axis=1)])

    def _by_size(self, pool: Pool, draws: Array, qualifier: Selection, stream: Stream) -> Array:
        """An invalid individual loses, however small it is."""
        first, second = qualifier.select(pool, draws.repeat(2), stream.fork(0)).reshape(-1, 2).T
        prefers_small = uniforms(stream.fork(1), len(draws)) < self.parsimony / 2
        first_wins = (pool.sizes[first] <= pool.sizes[second]) == prefers_small
        first_is_valid, second_is_valid = (
            pool.fitness[first] < np.inf,
            pool.fitness[second] < np.inf,
        )
        return np.where(
            np.where(first_is_valid == second_is_valid, first_wins, first_is_valid), first, second
        )
