"""Signals, notices and progress, for a run that is started from Python."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from gpsfs.runs.execution.batch import count_workers
from gpsfs.runs.execution.control import (
    EvaluationInterrupted,
    Progress,
    ProgressListener,
    RunContext,
    handling_signals,
)

OnProgress: TypeAlias = Callable[[Progress], None] | None


class CallbackListener(ProgressListener):
    """Prints notices, and passes progress on to the user's function, if there is one."""

    def __init__(self, on_progress: OnProgress) -> None:
        self._on_progress = on_progress

    def notice(self, text: str) -> None:
        print(f"gpsfs: {text}", file=sys.stderr)

    def progress(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)


@contextmanager
def run_context(
    workers: int | None, on_progress: OnProgress, scheduler: str | None = None
) -> Iterator[RunContext]:
    """Yield a context that holds back a signal until the run has stopped with a checkpoint."""
    interruption = None
    with handling_signals() as requests:
        listener = CallbackListener(on_progress)
        try:
            yield RunContext(count_workers(workers), requests, listener, scheduler)
        except EvaluationInterrupted as error:
            interruption = error
    if requests.stop_signal:
        signal.raise_signal(requests.stop_signal)
    if interruption:  # the caller's own handler has taken the signal, but there is no result
        raise interruption
