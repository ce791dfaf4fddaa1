"""Waiting for another thread without going to sleep, and without holding the GIL.

A sleeping thread is slow to wake. So `engine/threads.py` spins for a moment before it sleeps: it
checks a counter again and again, and offers the processor to other threads in between.
"""

import os

from numba import types

from gpsfs.jit.policy import Array, kernel

CAN_SPIN = hasattr(os, "sched_yield")  # Windows has no such call
_SPINS = 8000  # about two milliseconds
_yield_processor = types.ExternalFunction("sched_yield", types.int32())


@kernel
def spin_until_above(counter: Array, value: int) -> None:
    """Return when another thread has raised `counter[0]` above `value`, or after a short while."""
    for _ in range(_SPINS):
        if counter[0] > value:
            return
        _yield_processor()
