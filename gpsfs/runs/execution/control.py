"""How a run is told to stop, and how it tells of its progress."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gpsfs.runs.storage.result import Result

# Windows has neither.
_CHECKPOINT_SIGNAL, _HANG_UP = getattr(signal, "SIGUSR1", None), getattr(signal, "SIGHUP", None)


class Requests:
    """What signals have asked for. A run looks after each generation."""

    def __init__(self) -> None:
        self.stop_signal = 0
        self.checkpoints = 0

    def receive(self, number: int, _: object = None) -> None:
        if number == _CHECKPOINT_SIGNAL:
            self.checkpoints += 1
        elif number == self.stop_signal == signal.SIGINT:
            raise KeyboardInterrupt  # the second Ctrl-C does not wait for the generation
        else:
            self.stop_signal = number


@contextmanager
def listening() -> Iterator[Requests]:
    """Take over the signals, where this thread is allowed to."""
    requests = Requests()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = _signals() if is_main else []
    before = {number: signal.signal(number, requests.receive) for number in numbers}
    try:
        yield requests
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


def _signals() -> list[int]:
    numbers: list[int] = [signal.SIGINT, signal.SIGTERM]
    if _CHECKPOINT_SIGNAL:
        numbers.append(_CHECKPOINT_SIGNAL)
    if _HANG_UP and signal.getsignal(_HANG_UP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(_HANG_UP)
    return numbers


class Progress(NamedTuple):
    folder: Path | None  # None for a run in memory
    generation: int
    max_generations: int
    evaluations: int
    best: float
    hits: int
    mean_nodes: float
    structures: int


class Observer:
    """Ignores everything. In a batch the methods are called from several threads."""

    def notice(self, text: str) -> None:
        """Something that the user should know, even in a quiet run."""

    def planned(self, root: Path, runs: int) -> None:
        """So many runs are to be done, in folders under `root`."""

    def progress(self, progress: Progress) -> None:
        """A generation is done."""

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        """A run of a batch has ended."""


class Context(NamedTuple):
    """What a run is given besides its settings."""

    workers: int
    requests: Requests
    observer: Observer
