"""Threads that share out one step of a generation. Kernels release the GIL."""

import math
import os
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numba import types

from gpsfs.jit.policy import Array, kernel

_HANDOVER_SECONDS = 60e-6  # what it costs to give a share to one more thread
_SPINS = 8000  # about two milliseconds
_yield_processor = types.ExternalFunction("sched_yield", types.int32())


class Share(NamedTuple):
    """One thread's part of the work, from one fraction of it to another."""

    number: int
    start: float
    end: float

    def bounds(self, length: int) -> tuple[int, int]:
        return int(length * self.start), int(length * self.end)

    def block(self, items: Array) -> Array:
        return items[slice(*self.bounds(len(items)))]


class _Mailbox:
    """A queue whose reader stays awake a little while before it sleeps.

    A core that sleeps between the steps of a generation wakes up slow and cold, above all in a
    virtual machine, which would cost most of what a second thread gains.
    """

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._sent, self._received = np.zeros(16, np.int64), 0

    def put(self, message: object) -> None:
        self._queue.put(message)
        self._sent[0] += 1

    def get(self) -> Any:
        if hasattr(os, "sched_yield") and self._queue.empty():
            _linger(self._sent, self._received)
        self._received += 1
        return self._queue.get()


@kernel
def _linger(sent: Array, received: int) -> None:
    for _ in range(_SPINS):
        if sent[0] > received:
            return
        _yield_processor()


class _Helper:
    def __init__(self) -> None:
        self.tasks, self.outcomes = _Mailbox(), _Mailbox()
        self.thread = threading.Thread(target=self._serve, daemon=True)
        self.thread.start()

    def _serve(self) -> None:
        while task := self.tasks.get():
            self.outcomes.put(_attempt(task))


def _attempt(task: Callable[[], None]) -> float | Exception:
    """When the task ended, or why it failed."""
    try:
        task()
    except Exception as error:
        return error
    return time.perf_counter()


class Team:
    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: list[_Helper] = []
        self._work_seconds: dict[str, float] = {}
        self._speeds = [1.0] * size  # cores differ, and some are shared with other programs

    def run(self, step: str, task: Callable[[Share], None]) -> list[Share]:
        """Split a step among as many threads as its last duration repays."""
        useful = math.sqrt(self._work_seconds.get(step, math.inf) / _HANDOVER_SECONDS)
        sums = [0.0, *accumulate(self._speeds[: max(1, int(min(useful, self.size)))])]
        shares = [
            Share(number, sums[number] / sums[-1], end / sums[-1])
            for number, end in enumerate(sums[1:])
        ]
        self._helpers += [_Helper() for _ in range(len(shares) - 1 - len(self._helpers))]
        started = time.perf_counter()
        for helper, share in zip(self._helpers, shares[1:], strict=False):
            helper.tasks.put(partial(task, share))
        outcomes = [_attempt(partial(task, shares[0]))]
        outcomes += [helper.outcomes.get() for helper in self._helpers[: len(shares) - 1]]
        durations = []
        for outcome in outcomes:
            if isinstance(outcome, Exception):
                raise outcome
            durations.append(outcome - started + 1e-9)
        self._work_seconds[step] = total = sum(durations)
        for number, duration in enumerate(durations):
            nudge = min(max(total / len(durations) / duration, 0.7), 1.4) ** 0.2
            self._speeds[number] = min(max(self._speeds[number] * nudge, 0.5), 2.0) ** 0.999
        return shares

    def close(self) -> None:
        for helper in self._helpers:
            helper.tasks.put(None)
        self._helpers = []
