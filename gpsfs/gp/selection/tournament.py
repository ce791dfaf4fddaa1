"""Tournaments, and uniform choice as the tournament of one."""

from typing import NamedTuple

import numpy as np

from gpsfs.config.settings import key
from gpsfs.config.values import Positive
from gpsfs.gp.randomness import Stream, integer_below, new_generator, start_generator
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.jit.policy import Array, kernel


class Tournament(Selection):
    """The best of `size` individuals drawn with replacement; the first drawn wins a tie."""

    name = "tournament"
    size: Positive = key(2, "How many compete.", le=100_000)

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        winners = np.empty_like(draws)
        entrants = _Entrants(pool.members, pool.bounds, pool.fitness)
        _hold_tournaments(entrants, draws, self.size, stream, new_generator(), winners)
        return winners


class Random(Selection):
    """Every individual is equally likely."""

    name = "random"

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        return Tournament(size=1).select(pool, draws, stream)


class _Entrants(NamedTuple):
    """What a kernel needs of a `SelectionPool`."""

    members: Array
    bounds: Array
    fitness: Array


@kernel
def _hold_tournaments(
    pool: _Entrants, draws: Array, size: int, stream: Stream, rng: Array, winners: Array
) -> None:
    """Fill `winners` with the winner of one tournament for each draw."""
    start_generator(rng, stream, 0)
    for draw, subpop in enumerate(draws):
        members = pool.members[pool.bounds[subpop] : pool.bounds[subpop + 1]]
        winner = members[integer_below(rng, len(members))]
        best_fitness = pool.fitness[winner]
        for _ in range(size - 1):
            rival = members[integer_below(rng, len(members))]
            if pool.fitness[rival] < best_fitness:
                winner = rival
                best_fitness = pool.fitness[rival]
        winners[draw] = winner
