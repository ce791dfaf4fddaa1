"""Threads that share out one step of a generation. Kernels release the GIL."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

# What it costs to hand a share to one more thread.
_HANDOVER_SECONDS = 60e-6


class Share(NamedTuple):
    """One of `count` interleaved parts of the work."""

    number: int
    count: int

    @property
    def items(self) -> slice:
        return slice(self.number, None, self.count)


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
