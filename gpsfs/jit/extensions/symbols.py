"""Keeps the machine code of different problems apart when it is loaded into one process.

Machine code is linked by name. numba makes a name from a function's module, its own name, the types
of its arguments, and a serial number that starts at 1 in each process. Two variants of a problem
that were compiled in two processes would therefore have the same names. Loaded from the cache into
a third, the second would call the interpreter of the first, and get that one's scores.
"""

import itertools
import random

from gpsfs.jit.extensions.internals import FunctionIdentity

_SERIAL_NUMBER_BITS = 64


def use_unique_symbols() -> None:
    """Number the functions that numba compiles from now on from a random start."""
    start = random.SystemRandom().getrandbits(_SERIAL_NUMBER_BITS)
    FunctionIdentity._unique_ids = itertools.count(start)
