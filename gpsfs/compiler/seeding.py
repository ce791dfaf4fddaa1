"""The random numbers that a user's code draws: the same for an individual, however it runs.

There are two sets of generators. Python code draws from those of `random` and `numpy.random`, which
all threads share. Compiled code draws from numba's own two, of which each thread has a pair. They
are seeded before each individual, from the run's seed and the individual's trees.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numba.extending import register_jitable

from gpsfs.gp.population import Population
from gpsfs.gp.score_cache import digest_of
from gpsfs.jit.hashing import extend_hash
from gpsfs.jit.policy import kernel

_SEED_MASK = 0xFFFFFFFF  # NumPy takes seeds of 32 bits
_OTHER_SEED_BITS = 0x9E3779B9  # any bits would do, to make a second seed from the first
_RANDOM_STATE_VERSION = 3  # the format of what `random.getstate` returns


@kernel
def individual_seed(seed: int, population: Population, individual: int) -> int:
    """The seed for one individual, which depends only on the run's `seed` and on its trees."""
    return extend_hash(seed, digest_of(population, individual)) & _SEED_MASK


@register_jitable  # type: ignore[untyped-decorator]
def reseed(seed: int) -> None:
    """Seed Python's generators if called from Python, and numba's if called from compiled code."""
    np.random.seed(seed)
    random.seed(seed)


@kernel
def reseed_numba(seed: int) -> None:
    """Seed numba's generators for this thread."""
    reseed(seed)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed Python's generators for the set-up of a problem, and restore them afterwards.

    Each worker and each resume sets the problem up again, and has to draw the same data.
    """
    random_state = random.getstate()
    numpy_state = np.random.get_state()
    reseed(seed & _SEED_MASK)
    try:
        yield
    finally:
        random.setstate(random_state)
        np.random.set_state(numpy_state)


def reseed_from_python(seed: int, is_random: bool, draws_in_numba: bool) -> None:
    """Seed both sets of generators for a fitness that runs as Python, and may call numba functions.

    The set that the problem is known to draw from gets `seed`, and so gives the numbers that a
    compiled fitness would get. The other set gets another seed, so as not to repeat them.

    `is_random` says whether the problem's own code draws at all, and `draws_in_numba` whether it
    does so in a function that the user has given to numba.
    """
    other_seed = seed ^ _OTHER_SEED_BITS
    numba_seed = seed if draws_in_numba else other_seed
    python_seed = other_seed if draws_in_numba else seed

    reseed_numba(numba_seed)
    np.random.seed(python_seed)
    if is_random:
        _copy_numpy_state_to_random()
    else:
        random.seed(python_seed)  # only a library can draw, and this is faster


def _copy_numpy_state_to_random() -> None:
    """Make `random` give the numbers that numba's would from the same seed.

    All are Mersenne Twisters, but numba makes a state from a seed as NumPy does, and not as Python.
    """
    _, words, position, *_ = np.random.get_state()
    twister_state = (*np.asarray(words).tolist(), position)
    spare_deviate = None
    random.setstate((_RANDOM_STATE_VERSION, twister_state, spare_deviate))
