"""Random numbers that do not depend on the order in which work is done.

There is no global generator. A `Stream` names a source of numbers by the run's seed, the
generation and what the numbers are for. A kernel sets a generator to the stream's sequence for one
slot, and then draws from it:

    start_generator(rng, stream, slot)
    index = integer_below(rng, count)

So a slot gets the same numbers whichever thread fills it, and a checkpoint needs to store no
random state. Outside kernels, `uniforms(stream, count)` gives an array of numbers.

A generator, `rng`, is an array of one element, which holds the state of SplitMix64.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.gp.padding import padded_zeros
from gpsfs.jit.hashing import GOLDEN_GAMMA, extend_hash, scramble
from gpsfs.jit.policy import Array, inlined, kernel, signed

_BRANCH_FACTOR = 1_000_003  # a prime above the number of forks that any stream needs
_BRANCH_LIMIT = 2**63  # kernels hold a branch in a signed integer of 64 bits
_SURPLUS_BITS = np.uint64(64 - 53)  # a float has room for 53 of the generator's 64 bits


class Purpose(IntEnum):
    """What a stream's numbers are for. The values go into the seeds, and so must never change."""

    CREATE = 0
    SCHEDULE = 1
    SELECT = 2
    FOCUS = 3
    BREED = 4
    EXCHANGE = 5
    TUNE = 6
    SHARE = 7
    SURVIVE = 8
    HOOK = 9


class Stream(NamedTuple):
    """The name of a source of random numbers. It has no state: one name, the same numbers."""

    seed: int
    generation: int
    purpose: int = 0
    branch: int = 0  # tells the forks of a stream apart

    def for_purpose(self, purpose: Purpose) -> "Stream":
        """The stream of the same seed and generation for a purpose."""
        return Stream(self.seed, self.generation, int(purpose), self.branch)

    def fork(self, number: int) -> "Stream":
        """An independent stream for each number, for code that needs several."""
        branch = (self.branch * _BRANCH_FACTOR + number + 1) % _BRANCH_LIMIT
        return Stream(self.seed, self.generation, self.purpose, branch)


def uniforms(stream: Stream, count: int) -> Array:
    """The stream's first `count` numbers in [0, 1)."""
    numbers = np.empty(count)
    _fill_uniforms(new_generator(), stream, numbers)
    return numbers


def new_generator() -> Array:
    """A new generator for a kernel, which must call `start_generator` before it draws."""
    return padded_zeros(1, np.uint64)


@inlined
def start_generator(rng: Array, stream: Stream, slot: int) -> None:
    """Set a generator to the beginning of the stream's sequence for one slot."""
    state = 0
    for part in (stream.seed, stream.generation, stream.purpose, stream.branch, signed(slot)):
        state = extend_hash(state, part)
    rng[0] = state


@inlined
def uniform(rng: Array) -> float:
    """Draw a number in [0, 1)."""
    rng[0] += GOLDEN_GAMMA
    top_53_bits = signed(scramble(rng[0]) >> _SURPLUS_BITS)
    return float(top_53_bits) * 2.0**-53


@inlined
def normal(rng: Array) -> float:
    """Draw a standard normal number, by Marsaglia's polar method."""
    while True:
        x = 2 * uniform(rng) - 1
        y = 2 * uniform(rng) - 1
        squared_radius = x * x + y * y
        if 0 < squared_radius < 1:
            return x * math.sqrt(-2 * math.log(squared_radius) / squared_radius)


@inlined
def integer_below(rng: Array, count: int) -> int:
    """Draw an integer in [0, count)."""
    return int(uniform(rng) * count)


@inlined
def one_in(rng: Array, count: int) -> bool:
    """Draw True with the chance 1 / count.

    This picks one of an unknown number of candidates in a single pass: if the nth candidate
    replaces the choice so far on `one_in(rng, n)`, all are equally likely in the end.
    """
    return integer_below(rng, count) == 0


@inlined
def weighted(rng: Array, weights: Array) -> int:
    """Draw an index in proportion to a short list of weights. It is 0 if all the weights are."""
    if len(weights) == 1:
        return 0

    remaining = uniform(rng) * sum_in_order(weights)
    # The last index that is reached wins, so that rounding can't lead past the end.
    chosen = 0
    for index in range(len(weights)):
        if weights[index] > 0 and remaining >= 0:
            chosen = index
        remaining -= weights[index]
    return chosen


@inlined
def sum_in_order(weights: Array) -> float:
    """The sum of some weights, added from first to last, as a walk along them adds them."""
    total = 0.0
    for weight in weights:
        total += weight
    return total


@kernel
def _fill_uniforms(rng: Array, stream: Stream, numbers: Array) -> None:
    """Fill `numbers` from the stream's sequence for slot 0."""
    start_generator(rng, stream, 0)
    for index in range(len(numbers)):
        numbers[index] = uniform(rng)
