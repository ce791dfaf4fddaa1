"""A study's run job: it finishes one run from wherever that stands. A failure is kept in a file."""

import time
from contextlib import suppress
from pathlib import Path

from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import Progress, ProgressListener, RunContext
from gpsfs.runs.execution.failures import failure_text
from gpsfs.runs.execution.pool import JobOutcome
from gpsfs.runs.execution.resuming import extend_run
from gpsfs.runs.storage.locking import BusyError
from gpsfs.runs.storage.protection import SafeWriter
from gpsfs.runs.storage.result import Result
from gpsfs.study.records import FAILURE_FILE

_RETRY_SECONDS = 1


def finish_run(
    config: RunConfig, seed: int, folder: Path, may_skip: bool, context: RunContext
) -> Result:
    """Start the run in `folder`, or go on from its checkpoint, and give its result.

    A run that had a smaller budget is extended. With `may_skip`, one that is already finished keeps
    the result that it has.

    While another process holds the folder, this one waits. After a study was stopped, or a Dask
    worker was lost, the process that had this run may still be writing its last checkpoint.
    """
    while True:
        try:
            # An earlier failure no longer holds. If the folder can't be written, `extend_run`
            # says so more clearly than this would.
            with suppress(OSError):
                SafeWriter(folder, context.listener.notice).remove(FAILURE_FILE)
            return extend_run(config.with_seed(seed), folder, context, may_skip)
        except BusyError as error:
            if context.requests.stop_signal:
                raise
            context.listener.notice(f"waiting, since {error}")
            time.sleep(_RETRY_SECONDS)


class FailureRecorder(ProgressListener):
    """Writes each failure to its run's `failure.txt`, where `--status` and the report find it.

    All that it is told about the runs is passed on to `listener`.
    """

    def __init__(self, listener: ProgressListener) -> None:
        self._listener = listener

    def notice(self, text: str) -> None:
        self._listener.notice(text)

    def progress(self, progress: Progress) -> None:
        self._listener.progress(progress)

    def finished(self, folder: Path, outcome: JobOutcome) -> None:
        # A busy folder is no failure of its run, which another process is working on.
        if isinstance(outcome, Exception) and not isinstance(outcome, BusyError):
            self._write_failure(folder, failure_text(outcome))
        self._listener.finished(folder, outcome)

    def _write_failure(self, folder: Path, message: str) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            files = {FAILURE_FILE: message.encode(errors="replace")}
            SafeWriter(folder, self.notice).write(files, sync=False)
        except OSError:  # the message would otherwise be lost
            self.notice(f"{folder} failed: {message}")
