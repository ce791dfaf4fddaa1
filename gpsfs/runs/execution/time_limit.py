"""Telling the user of evaluations that were stopped at `time_limit`."""

import threading

from gpsfs.runs.execution.control import ProgressListener


class TimeLimitNotices:
    """Counts a run's stopped evaluations, and gives a notice at the 1st, 10th, 100th and so on.

    The texts are the same for every run, so a display that skips repeats shows few for a batch too.
    """

    def __init__(self, time_limit: float | None, listener: ProgressListener) -> None:
        self._time_limit = time_limit
        self._listener = listener
        self._lock = threading.Lock()
        self._count = 0
        self._next_notice = 1

    def count(self, evaluations: int = 1) -> None:
        """Note that so many more were stopped. Any thread may call this."""
        with self._lock:
            self._count += evaluations
            while self._count >= self._next_notice:
                self._listener.notice(self._text(self._next_notice))
                self._next_notice *= 10

    def _text(self, count: int) -> str:
        limit = f"the time_limit of {self._time_limit:g} s"
        if count == 1:
            return f"an individual took longer than {limit}; such individuals are invalid"
        return f"{count:,} individuals of one run have taken longer than {limit}"
