"""Keeping a second process out of a folder."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from gpsfs.config.errors import InputError

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)  # from a file system that has none
_POLL_SECONDS = 0.05
_QUIET_SECONDS = 10.0  # a shorter wait is not worth telling the user of


class BusyError(InputError):
    """Another process has the folder."""


@contextmanager
def locked(
    folder: Path, purpose: str = "lock", on_wait: Callable[[str], None] | None = None
) -> Iterator[None]:
    """Create the folder, and keep out other processes that come for the same purpose.

    If one is there already, this raises `BusyError`. With `on_wait` it waits for its turn instead,
    and tells `on_wait` why if that takes long.
    """
    path = folder / f".gpsfs-{purpose}"
    lock = _acquire(path) if on_wait is None else _wait_and_acquire(path, on_wait)
    try:
        yield
    finally:
        lock.release()


def _wait_and_acquire(path: Path, on_wait: Callable[[str], None]) -> filelock.BaseFileLock:
    started = time.monotonic()
    has_told = False
    while True:
        try:
            return _acquire(path)
        except BusyError as error:
            if not has_told and time.monotonic() - started >= _QUIET_SECONDS:
                on_wait(f"waiting, since {error}")
                has_told = True
        time.sleep(_POLL_SECONDS)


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
    """Take the system's lock, which ends with its process, or else create a file as a marker."""
    # filelock's own fallback covers only ENOSYS, and in many versions it takes a lock that another
    # process holds.
    lock: filelock.BaseFileLock = filelock.FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = filelock.SoftFileLock(f"{path}-held")
        lock.acquire(blocking=False)
    return lock
