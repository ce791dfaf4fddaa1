"""How a run on a Dask worker notices that nobody waits for it any more.

Each run is one Dask task. The scheduler drops a task when its client cancels it, ends or is killed.
But Dask can't stop a task that has started, and does not tell it. So the task itself asks the
scheduler from time to time whether it is still among those that its worker is processing.
"""

import logging
import time
from typing import Any
from uuid import UUID

import distributed

# Short enough that a stopped study stops soon, and long enough to spare the scheduler.
_CHECK_SECONDS = 1.0


def task_key(task_id: UUID) -> str:
    """The name by which Dask knows the task with this id.

    A task is handed its id and not its key, since Dask takes an argument that equals a key for
    a reference to that task's result.
    """
    return f"gpsfs-run-{task_id.hex}"


class CancellationCheck:
    """Tells whether the task with this id is cancelled. Make and use it in that task's thread."""

    def __init__(self, task_id: UUID) -> None:
        self._key = task_key(task_id)
        self._next_check = time.monotonic() + _CHECK_SECONDS
        self._client: Any = None  # fetched on first need, which a short run never has
        self._has_warned = False

    def is_cancelled(self) -> bool:
        """Ask the scheduler. If it was asked a moment ago, or can't be asked, the answer is no."""
        if time.monotonic() < self._next_check:
            return False
        try:
            return self._key not in self._tasks_of_this_worker()
        except Exception as error:  # Dask has many ways to say that the scheduler is gone
            # The run goes on, since a worker that has lost its scheduler ends by itself.
            if not self._has_warned:
                logger = logging.getLogger(__name__)
                logger.warning("gpsfs can't ask whether %s is cancelled: %r", self._key, error)
                self._has_warned = True
            return False
        finally:
            self._next_check = time.monotonic() + _CHECK_SECONDS

    def _tasks_of_this_worker(self) -> list[str]:
        if self._client is None:
            self._client = distributed.get_client()
        address = distributed.get_worker().address
        (keys,) = self._client.processing(workers=[address]).values()
        return list(keys)
