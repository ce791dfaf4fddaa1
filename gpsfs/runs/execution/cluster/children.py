"""Letting a Dask worker have child processes, in which users' code can't harm it."""

import multiprocessing.util
from collections.abc import Callable


def allow_children() -> None:
    """Dask's workers are daemons, which may have no children, lest they leave orphans.

    Ours end with their parent.
    """
    multiprocessing.current_process().daemon = False


def call_at_exit_at_the_latest(close: Callable[[], None]) -> Callable[[], object]:
    """A function that calls `close` once. If nobody calls it, Python does when it exits.

    A process waits for its children before it exits, but an idle child waits for its next job.
    `atexit` can't break that deadlock, since it is skipped in a worker that Dask's nanny has
    started. Python does not document `Finalize`, but has no other hook that runs before the wait.
    """
    return multiprocessing.util.Finalize(None, close, exitpriority=0)
