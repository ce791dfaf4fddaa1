"""Waiting for another thread without going to sleep, and without holding the GIL."""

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
