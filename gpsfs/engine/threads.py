"""Threads that split the steps of a generation among them. Kernels release the GIL.

No result depends on how a step is split, so the split follows the clock: a short step gets fewer
threads, and a thread on a slow or busy core gets less of the work.
"""

import math
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.padding import padded_zeros
from gpsfs.jit.policy import Array
from gpsfs.jit.scheduling import CAN_SPIN, spin_until_above

_HANDOVER_SECONDS = 60e-6  # what it costs to give work to one more thread
_LEAST_SECONDS = 1e-9  # a coarse clock may say that a step took no time at all


# How a thread's estimated speed follows the time that it took. One step says little, since the
# thread may have been interrupted, so its evidence is clipped and only partly taken in.
_EVIDENCE_RANGE = (0.7, 1.4)
_LEARNING_RATE = 0.2
_SPEED_RANGE = (0.5, 2.0)
# Only the ratios of speeds matter. This power draws all toward 1, lest they drift to a bound.
_DECAY = 0.999


class Portion(NamedTuple):
    """One thread's part of a step: from the fraction `start` of the work to the fraction `end`."""

    number: int  # of the thread, from 0
    start: float
    end: float

    def bounds(self, length: int) -> tuple[int, int]:
        """Where the part starts and ends in a sequence of this length."""
        return int(length * self.start), int(length * self.end)

    def block(self, items: Array) -> Array:
        """The thread's part of some items."""
        start, end = self.bounds(len(items))
        return items[start:end]


class ThreadTeam:
    """Up to `size` threads, of which the caller's own is the first. The others start on demand."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: list[_Worker] = []
        self._work_seconds: dict[str, float] = {}  # by step: its last duration, over all threads
        self._speeds = [1.0] * size

    def run(self, step: str, task: Callable[[Portion], None]) -> list[Portion]:
        """Call `task` on each thread's part of a named step, and return the parts.

        An exception in any thread is raised here, once all have ended.
        """
        portions = self._split(self._useful_threads(step))
        own_portion, *other_portions = portions
        while len(self._workers) < len(other_portions):
            self._workers.append(_Worker())
        workers = self._workers[: len(other_portions)]

        started = time.perf_counter()
        for worker, portion in zip(workers, other_portions, strict=True):
            worker.tasks.put(partial(task, portion))
        outcomes = [_attempt(partial(task, own_portion))]
        outcomes += [worker.outcomes.get() for worker in workers]

        durations = []
        for outcome in outcomes:
            if isinstance(outcome, Exception):
                raise outcome
            durations.append(max(outcome - started, _LEAST_SECONDS))
        self._work_seconds[step] = sum(durations)
        self._learn_speeds(durations)
        return portions

    def close(self) -> None:
        """Let the threads end."""
        for worker in self._workers:
            worker.tasks.put(None)
        self._workers = []

    def _useful_threads(self, step: str) -> int:
        """With n threads a step takes work / n + handover * n, which is least at this n."""
        if step not in self._work_seconds:
            return self.size
        best = math.sqrt(self._work_seconds[step] / _HANDOVER_SECONDS)
        return max(1, min(int(best), self.size))

    def _split(self, threads: int) -> list[Portion]:
        """Parts in proportion to the threads' speeds."""
        speeds = self._speeds[:threads]
        total = sum(speeds)
        portions = []
        start = 0.0
        for number, speed in enumerate(speeds):
            is_last = number == threads - 1
            end = 1.0 if is_last else start + speed / total
            portions.append(Portion(number, start, end))
            start = end
        return portions

    def _learn_speeds(self, durations: list[float]) -> None:
        """A thread that ended before the others is taken to be faster than was thought."""
        mean_duration = sum(durations) / len(durations)
        for number, duration in enumerate(durations):
            evidence = _clipped(mean_duration / duration, _EVIDENCE_RANGE)
            speed = self._speeds[number] * evidence**_LEARNING_RATE
            self._speeds[number] = _clipped(speed, _SPEED_RANGE) ** _DECAY


def _clipped(value: float, bounds: tuple[float, float]) -> float:
    low, high = bounds
    return min(max(value, low), high)


class _SpinningQueue:
    """A queue from one thread to another, whose reader stays awake a while before it sleeps.

    A core that sleeps between the steps of a generation wakes up slow and cold, above all in a
    virtual machine, which would cost most of what a second thread gains.
    """

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # The first element counts the messages, where a kernel can watch it. The rest is padding.
        self._sent = padded_zeros(1, np.int64)  # how many messages there have been
        self._received = 0

    def put(self, message: object) -> None:
        self._queue.put(message)
        self._sent[0] += 1

    def get(self) -> Any:
        if CAN_SPIN and self._queue.empty():
            spin_until_above(self._sent, self._received)
        self._received += 1
        return self._queue.get()


class _Worker:
    """A thread that answers each task with its outcome, until it is sent None."""

    def __init__(self) -> None:
        self.tasks = _SpinningQueue()
        self.outcomes = _SpinningQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while task := self.tasks.get():
            self.outcomes.put(_attempt(task))


def _attempt(task: Callable[[], None]) -> float | Exception:
    """Do a task, and return the time at which it ended, or the exception that ended it."""
    try:
        task()
    except Exception as error:
        return error
    return time.perf_counter()
