"""Threads that share out one step of a generation. Kernels release the GIL."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array

# What it costs to hand a share to one more thread.
_HANDOVER_SECONDS = 60e-6


class Share(NamedTuple):
    """One of `count` interleaved parts of the work."""

    number: int
    count: int

    def of(self, items: Array) -> Array:
        """Runs of neighbouring items, dealt in turn: costs even out, and neighbours stay together."""
        return items if self.count == 1 else items.take(_dealt(len(items), self), axis=0)


def _dealt(length: int, share: Share) -> Array:
    run = min(length // (16 * share.count) + 1, 32)
    return np.flatnonzero(np.arange(length) // run % share.count == share.number)


class Team:
    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers = ThreadPoolExecutor(max(size - 1, 1))
        self._work_seconds: dict[str, float] = {}

    def run(self, step: str, task: Callable[[Share], None]) -> int:
        """Split a step among as many threads as its last duration repays; returns how many."""
        useful = math.sqrt(self._work_seconds.get(step, math.inf) / _HANDOVER_SECONDS)
        count = max(1, int(min(useful, self.size)))
        others = [self._helpers.submit(task, Share(number, count)) for number in range(1, count)]
        try:
            started = time.perf_counter()
            task(Share(0, count))
            self._work_seconds[step] = (time.perf_counter() - started) * count
            for other in others:
                other.result()
        except BaseException:
            wait(others)
            raise
        return count

    def close(self) -> None:
        self._helpers.shutdown()
