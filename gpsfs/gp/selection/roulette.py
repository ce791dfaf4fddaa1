"""Choice in proportion to a weight that comes from adjusted fitness."""

import numpy as np

from gpsfs.config.settings import key
from gpsfs.config.values import Share
from gpsfs.gp.problem import adjusted
from gpsfs.gp.randomness import Stream, below, generator, start, uniform
from gpsfs.gp.selection.base import Pool, Selection
from gpsfs.jit.policy import Array, kernel


class Fitness(Selection):
    """In proportion to adjusted fitness."""

    name = "fitness"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return _spin(pool, adjusted(pool.fitness[pool.members]), draws, stream)


class InverseFitness(Selection):
    """In inverse proportion to adjusted fitness, so that the invalid come before all others."""

    name = "inverse_fitness"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        # Scaled down, so that no sum overflows and the invalid outweigh any valid individual.
        weights = np.minimum((1 + pool.fitness[pool.members]) * 1e-30, 1e298)
        return _spin(pool, weights, draws, stream)


class _Overselection(Selection):
    cutoff: Share | None = key(
        None,
        "The share of all adjusted fitness that the top group holds; "
        "if not set, 320 / pop_size, or 0.32 where that exceeds 1.",
    )
    proportion: Share = key(0.8, "How much the top group is favoured.")

    def _select(self, pool: Pool, draws: Array, stream: Stream, by_group: bool) -> Array:
        size = len(pool.fitness) // (len(pool.bounds) - 1)
        cutoff = (320 / size if size >= 320 else 0.32) if self.cutoff is None else self.cutoff
        pool = pool.ranked(worst_first=True)
        weights = adjusted(pool.fitness[pool.members])
        _favour_top(weights, pool.bounds, cutoff, self.proportion, by_group)
        return _spin(pool, weights, draws, stream)


class FitnessOverselect(_Overselection):
    """lil-gp's: adjusted fitness times `proportion` in the top group, or 1 - `proportion`."""

    name = "fitness_overselect"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return self._select(pool, draws, stream, by_group=False)


class KozaOverselect(_Overselection):
    """Koza's: the top group with chance `proportion`, then by adjusted fitness in the group."""

    name = "koza_overselect"

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return self._select(pool, draws, stream, by_group=True)


@kernel
def _favour_top(
    weights: Array, bounds: Array, cutoff: float, favour: float, by_group: bool
) -> None:
    for subpop in range(len(bounds) - 1):
        rising = weights[bounds[subpop] : bounds[subpop + 1]]
        total = 0.0
        for weight in rising:
            total += weight
        low_count, low_sum = 0, 0.0
        # Koza's top group takes in the individual that straddles the cutoff; lil-gp's does not.
        while low_count < len(rising) - by_group:
            if low_sum + by_group * rising[low_count] * (1 - 1e-12) >= (1 - cutoff) * total:
                break
            low_sum += rising[low_count]
            low_count += 1
        for index in range(len(rising)):
            is_top = index >= low_count
            if by_group and rising[index] > 0:
                rising[index] /= total - low_sum if is_top else low_sum
            rising[index] *= favour if is_top else 1 - favour


def _spin(pool: Pool, weights: Array, draws: Array, stream: Stream) -> Array:
    chosen = np.empty_like(draws)
    _spin_wheels(pool, weights, draws, stream, generator(), chosen)
    return chosen


@kernel
def _spin_wheels(
    pool: Pool, weights: Array, draws: Array, stream: Stream, rng: Array, chosen: Array
) -> None:
    """A subpopulation in which no one has any weight is drawn from uniformly."""
    for subpop in range(len(pool.bounds) - 1):
        for index in range(pool.bounds[subpop] + 1, pool.bounds[subpop + 1]):
            weights[index] += weights[index - 1]
    start(rng, stream, 0)
    for draw, subpop in enumerate(draws):
        low, end = pool.bounds[subpop], pool.bounds[subpop + 1]
        if weights[end - 1] > 0:
            mark, count = uniform(rng) * weights[end - 1], end - low
            while count > 1:
                half = count // 2
                low += half * (weights[low + half - 1] <= mark)
                count -= half
        else:
            low += below(rng, end - low)
        chosen[draw] = pool.members[low]
