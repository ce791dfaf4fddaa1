"""The random numbers that a user's code draws: the same for an individual, however it runs."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numba.extending import register_jitable

from gpsfs.gp.memo import digest_of
from gpsfs.gp.population import Population
from gpsfs.jit.hashing import absorb
from gpsfs.jit.policy import kernel

_OTHER_STREAM = 0x9E3779B9


@kernel
def individual_seed(seed: int, population: Population, individual: int) -> int:
    return absorb(seed, digest_of(population, individual)) & 0xFFFFFFFF


@register_jitable  # type: ignore[untyped-decorator]
def reseed(seed: int) -> None:
    """Compiled, this seeds numba's generators, of which each thread has its own."""
    np.random.seed(seed)
    random.seed(seed)


@kernel
def _reseed_numba(seed: int) -> None:
    reseed(seed)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Each worker and each resume sets the problem up again, and has to draw the same data."""
    pythons, numpys = random.getstate(), np.random.get_state()
    reseed(seed & 0xFFFFFFFF)
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


def reseed_from_python(seed: int, is_random: bool, draws_in_numba: bool) -> None:
    """Python code may call numba functions, so there are two sets of generators.

    The one that the problem is known to draw from gets the stream of a compiled problem. The other
    must not repeat that.
    """
    other = seed ^ _OTHER_STREAM
    _reseed_numba(seed if draws_in_numba else other)
    pythons = other if draws_in_numba else seed
    np.random.seed(pythons)
    if not is_random:  # only a library can draw, and this is faster
        random.seed(pythons)
        return
    # numba seeds `random` as NumPy seeds its own generator, which is not as Python does.
    _, words, position, *_ = np.random.get_state()
    random.setstate((3, (*np.asarray(words).tolist(), position), None))
