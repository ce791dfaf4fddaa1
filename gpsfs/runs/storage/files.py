"""Writing files so that a kill or a power cut leaves them usable.

A file is written under a temporary name, and renamed when it is complete.
"""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

PARTIAL = ".gpsfs-partial"  # how a temporary name ends, and the whole name of a recycled file

# Windows refuses to rename or delete a file while any program has it open.
_READERS_BLOCK = sys.platform == "win32"
_RENAME_TRIES = 100
_RENAME_PAUSE_SECONDS = 0.05


def write_atomically(
    path: Path, parts: Iterable[Any], sync: bool = True, recycles: bool = False
) -> None:
    """Write `parts`, each bytes or an array, so that the file is either as it was or complete.

    With `sync` it is on the disk when this returns. With `recycles` it is written over the file
    that `recycle` has left in its folder, if there is one.
    """
    if recycles:
        partial = path.with_name(PARTIAL)
    else:
        partial = path.with_name(f".{path.name}{PARTIAL}")
        partial.unlink(missing_ok=True)  # it could be a link to some other file

    try:
        with partial.open("r+b" if partial.exists() else "wb") as file:
            file.writelines(parts)
            file.truncate()
            if sync:
                file.flush()
                sync_to_disk(file.fileno())
        rename(partial, path)
    finally:
        partial.unlink(missing_ok=True)

    if sync:
        _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    """Make a rename in the folder outlive a power cut."""
    with suppress(OSError):  # not every system can open or sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_to_disk(descriptor)
        finally:
            os.close(descriptor)


def sync_to_disk(descriptor: int) -> None:
    """Wait until all that was written to an open file is on the disk."""
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # network file systems lack it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def rename(source: Path, target: Path) -> None:
    """Rename a file, replacing the target. Where readers block that, wait some seconds for them."""
    if _READERS_BLOCK:
        for _ in range(_RENAME_TRIES):
            try:
                source.replace(target)
                return
            except PermissionError:
                time.sleep(_RENAME_PAUSE_SECONDS)
    source.replace(target)


def recycle(path: Path) -> bool:
    """Remove a file, but let the next write that `recycles` go over it, which is faster.

    Return False if it has to stay for now, as while a reader has it open.
    """
    try:
        has_other_name = path.lstat().st_nlink != 1 or path.is_symlink()
        if has_other_name:
            path.unlink()  # to write over it would change the file of that name too
        else:
            path.replace(path.with_name(PARTIAL))
    except FileNotFoundError:
        pass
    except PermissionError:
        return False
    return True
