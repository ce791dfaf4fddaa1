"""How a run is told to stop, and how it tells of its progress."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.runs.storage.result import Result

# Windows has neither.
_CHECKPOINT_SIGNAL = getattr(signal, "SIGUSR1", None)
_HANG_UP_SIGNAL = getattr(signal, "SIGHUP", None)


class NoClusterError(InputError):
    """The cluster that `--scheduler` names can't be reached."""


class ClusterError(UserCodeError):
    """A run's cluster has failed it. As after an error in a problem, the run can be resumed."""


class EvaluationInterrupted(ClusterError):
    """A signal has stopped a run in mid-generation, since a cluster might never finish that."""


class SignalRequests:
    """What signals have asked for. A run looks at this after each generation."""

    def __init__(self) -> None:
        self.stop_signal = 0  # the number of the signal that asked to stop, or 0 if none has
        self.checkpoints = 0  # how many have been asked for so far

    def receive(self, number: int, _frame: object = None) -> None:
        """Note a signal. This is the handler that `handling_signals` sets."""
        if number == _CHECKPOINT_SIGNAL:
            self.checkpoints += 1
        elif number == signal.SIGINT and self.stop_signal == signal.SIGINT:
            raise KeyboardInterrupt  # the second Ctrl-C does not wait for the generation
        else:
            self.stop_signal = number


@contextmanager
def handling_signals() -> Iterator[SignalRequests]:
    """Turn signals into the `SignalRequests` that this yields, and restore the handlers afterwards.

    Only the main thread may set handlers, so in any other no request ever comes.
    """
    requests = SignalRequests()
    earlier_handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in _signals_to_handle():
            earlier_handlers[number] = signal.signal(number, requests.receive)
    try:
        yield requests
    finally:
        for number, handler in earlier_handlers.items():
            # None stands for a handler that was not set from Python.
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def _signals_to_handle() -> list[int]:
    numbers: list[int] = [signal.SIGINT, signal.SIGTERM]
    if _CHECKPOINT_SIGNAL:
        numbers.append(_CHECKPOINT_SIGNAL)
    # Under nohup a hang-up is ignored, and must stay so.
    if _HANG_UP_SIGNAL and signal.getsignal(_HANG_UP_SIGNAL) != signal.SIG_IGN:
        numbers.append(_HANG_UP_SIGNAL)
    return numbers


class Progress(NamedTuple):
    """How far a run has come. An `on_progress` function gets one after a generation."""

    folder: Path | None  # None for a run in memory
    generation: int
    max_generations: int
    evaluations: int  # so far
    best: float  # the fitness of the run's best individual, in the problem's own terms
    hits: int  # of that individual
    mean_nodes: float  # in this generation
    structures: int  # the distinct labels in this generation


class ProgressListener:
    """Receives what runs have to tell the user. This base class ignores it all.

    In a batch the methods are called from several threads.
    """

    def notice(self, text: str) -> None:
        """Called with something that the user should know, even in a quiet run."""

    def planned(self, root: Path, runs: int) -> None:
        """Called before a batch: so many runs are to be done, in folders under `root`."""

    def progress(self, progress: Progress) -> None:
        """Called when a generation is done."""

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        """Called when a run of a batch has ended or failed."""


class RunContext(NamedTuple):
    """What a run is given besides its settings. None of it changes the generations."""

    workers: int  # the cores that it may use
    requests: SignalRequests
    listener: ProgressListener
    scheduler: str | None = None  # of the Dask cluster that is to do its evaluations
