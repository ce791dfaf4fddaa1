"""Keeping a second process out of a folder."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from gpsfs.config.errors import InputError

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_POLL_SECONDS, _QUIET_SECONDS = 0.05, 10.0


class BusyError(InputError):
    """Another process has the folder."""


@contextmanager
def locked(
    folder: Path, purpose: str = "lock", on_wait: Callable[[str], None] | None = None
) -> Iterator[None]:
    """Create the folder, and keep out other processes that come for the same purpose.

    With `on_wait` it waits for its turn, and passes on the cause if that takes long.
    """
    speak_at = time.monotonic() + _QUIET_SECONDS
    while True:
        try:
            lock = _acquire(folder / f".gpsfs-{purpose}")
            break
        except BusyError as error:
            if on_wait is None:
                raise
            if time.monotonic() >= speak_at:
                on_wait(f"waiting, since {error}")
                speak_at = float("inf")
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def _acquire(path: Path) -> filelock.BaseFileLock:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _system_lock_or_marker(path)
    except filelock.Timeout as held:
        raise BusyError(
            f"another gpsfs process is writing to {path.parent}; if none is, as after a kill on a "
            f"file system without locks, delete {held.lock_file}"
        ) from None
    except OSError as error:
        raise InputError(f"can't write to {path.parent}: {error.strerror}") from None


def _system_lock_or_marker(path: Path) -> filelock.BaseFileLock:
    """The system's lock ends with its process. Without one, the lock is that a file exists."""
    # filelock's own fallback covers only ENOSYS, and in many versions takes a lock that is held.
    lock: filelock.BaseFileLock = filelock.FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = filelock.SoftFileLock(f"{path}-held")
        lock.acquire(blocking=False)
    return lock
