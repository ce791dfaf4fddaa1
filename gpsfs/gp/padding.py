"""Small arrays that one thread writes to all the time."""

import numpy as np
from numpy.typing import DTypeLike

from gpsfs.jit.policy import Array

CACHE_LINE_BYTES = 64


def padded_zeros(length: int, dtype: DTypeLike) -> Array:
    """An array of zeros that is followed by unused memory.

    Small arrays that are allocated one after another can share a line of the processor's cache.
    Two threads that wrote to them would keep taking that line away from each other.
    """
    padding = 2 * CACHE_LINE_BYTES // np.dtype(dtype).itemsize
    return np.zeros(length + padding, dtype)[:length]
