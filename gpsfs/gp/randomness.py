"""Random streams named by what they are for, so no result depends on the order of work.

A generator is a one-element array that holds a SplitMix64 state.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.jit.hashing import GAMMA, absorb, mix
from gpsfs.jit.policy import Array, inlined, kernel, signed


class Purpose(IntEnum):
    CREATE = 0
    SCHEDULE = 1
    SELECT = 2
    FOCUS = 3
    BREED = 4
    EXCHANGE = 5
    TUNE = 6


class Stream(NamedTuple):
    seed: int
    generation: int
    purpose: int = 0
    branch: int = 0

    def for_(self, purpose: Purpose) -> "Stream":
        return Stream(self.seed, self.generation, int(purpose), self.branch)

    def fork(self, number: int) -> "Stream":
        """One of many independent streams below this one."""
        branch = (self.branch * 1_000_003 + number + 1) % 2**63
        return Stream(self.seed, self.generation, self.purpose, branch)


def generator() -> Array:
    # Padded to a cache line, so that two threads never write to the same one.
    return np.zeros(16, np.uint64)[:1]


@inlined
def start(rng: Array, stream: Stream, slot: int) -> None:
    """Set a generator to the stream's sequence for one slot of the population."""
    state = 0
    for part in (stream.seed, stream.generation, stream.purpose, stream.branch, signed(slot)):
        state = absorb(state, part)
    rng[0] = state


@inlined
def uniform(rng: Array) -> float:
    """A number in [0, 1)."""
    rng[0] += GAMMA
    return float(signed(mix(rng[0]) >> np.uint64(11))) * 2.0**-53


def uniforms(stream: Stream, count: int) -> Array:
    numbers = np.empty(count)
    _fill(generator(), stream, numbers)
    return numbers


@kernel
def _fill(rng: Array, stream: Stream, numbers: Array) -> None:
    start(rng, stream, 0)
    for index in range(len(numbers)):
        numbers[index] = uniform(rng)


@inlined
def below(rng: Array, count: int) -> int:
    """An integer in [0, count)."""
    return int(uniform(rng) * count)


@inlined
def weighted(rng: Array, weights: Array) -> int:
    """An index in proportion to a short list of weights, of which one at least is positive."""
    if len(weights) == 1:
        return 0
    total = 0.0
    for weight in weights:
        total += weight
    left, chosen = uniform(rng) * total, 0
    for index in range(len(weights)):
        if weights[index] > 0 and left >= 0:
            chosen = index
        left -= weights[index]
    return chosen
