"""Roulette-wheel selection: each member is chosen in proportion to a weight.

The weights come from the adjusted fitness, which is 0 for an invalid individual.
"""

import numpy as np

from gpsfs.gp.problem import adjusted
from gpsfs.gp.randomness import Stream, integer_below, new_generator, start_generator, uniform
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.jit.policy import Array, inlined, kernel

# The inverse of an invalid individual's adjusted fitness is infinite, so it gets a fixed weight,
# of which a whole population still has a finite sum. All other inverses are scaled down, so that
# even the largest float stays far below that weight.
_INVERSE_SCALE = 1e-30
_INVERSE_WEIGHT_OF_INVALID = 1e298


class Fitness(Selection):
    """In proportion to adjusted fitness."""

    name = "fitness"

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        weights = adjusted(pool.fitness[pool.members])
        return draw_by_weight(pool, weights, draws, stream)


class InverseFitness(Selection):
    """In inverse proportion to adjusted fitness, so that the invalid come before all others."""

    name = "inverse_fitness"

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        fitness = pool.fitness[pool.members]
        inverse = (1 + np.maximum(fitness, 0.0)) / (1 - np.minimum(fitness, 0.0))
        weights = np.minimum(inverse * _INVERSE_SCALE, _INVERSE_WEIGHT_OF_INVALID)
        return draw_by_weight(pool, weights, draws, stream)


def draw_by_weight(pool: SelectionPool, weights: Array, draws: Array, stream: Stream) -> Array:
    """One member for each draw, in proportion to `weights`, which are in the order of the members.

    A subpopulation in which no member has any weight is drawn from uniformly.
    """
    running_sums = np.empty_like(weights)
    _sum_within_subpops(weights, pool.bounds, running_sums)
    chosen = np.empty_like(draws)
    _spin_wheels(pool.members, pool.bounds, running_sums, draws, stream, new_generator(), chosen)
    return chosen


@kernel
def _sum_within_subpops(weights: Array, bounds: Array, running_sums: Array) -> None:
    """Fill `running_sums` with each member's weight plus those before it in its subpopulation."""
    for subpop in range(len(bounds) - 1):
        total = 0.0
        for position in range(bounds[subpop], bounds[subpop + 1]):
            total += weights[position]
            running_sums[position] = total


@kernel
def _spin_wheels(
    members: Array,
    bounds: Array,
    running_sums: Array,
    draws: Array,
    stream: Stream,
    rng: Array,
    chosen: Array,
) -> None:
    """Fill `chosen` with one member for each draw."""
    start_generator(rng, stream, 0)
    for draw, subpop in enumerate(draws):
        first = bounds[subpop]
        wheel = running_sums[first : bounds[subpop + 1]]
        total = wheel[-1]
        if total > 0:
            position = _first_above(wheel, uniform(rng) * total)
        else:
            position = integer_below(rng, len(wheel))
        chosen[draw] = members[first + position]


@inlined
def _first_above(rising: Array, mark: float) -> int:
    """By bisection, the index of the first value above `mark`, or the last index if none is."""
    low = 0
    count = len(rising)  # the answer is among so many indices from `low` on
    while count > 1:
        half = count // 2
        if rising[low + half - 1] <= mark:
            low += half
        count -= half
    return low
