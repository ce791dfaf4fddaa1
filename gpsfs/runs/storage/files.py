"""Writing files so that a kill or a power cut leaves them usable."""

import os
import sys
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

PARTIAL = ".gpsfs-partial"
# Windows refuses to rename or delete a file while any program has it open.
_READERS_BLOCK = sys.platform == "win32"
_RENAME_TRIES, _RENAME_PAUSE = 100, 0.05


def write_atomically(
    path: Path, parts: Iterable[Any], sync: bool = True, recycles: bool = False
) -> None:
    """The file is either as it was, or complete."""
    partial = path.with_name(PARTIAL if recycles else f".{path.name}{PARTIAL}")
    if not recycles:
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
        with suppress(OSError):  # not every system can open or sync a folder
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                sync_to_disk(folder)
            finally:
                os.close(folder)


def sync_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # network file systems lack it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def rename(source: Path, target: Path) -> None:
    """Replaces the target. Where readers block that, it waits some seconds for them."""
    for _ in range(_RENAME_TRIES if _READERS_BLOCK else 0):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(_RENAME_PAUSE)
    source.replace(target)


def recycle(path: Path) -> bool:
    """Remove a file, but let the next one that `recycles` be written over it, which is faster.

    Returns False if it has to stay for now, as while a reader has it open.
    """
    try:
        if path.lstat().st_nlink == 1 and not path.is_symlink():
            path.replace(path.with_name(PARTIAL))
        else:
            path.unlink()
    except FileNotFoundError:
        pass
    except PermissionError:
        return False
    return True


class Mark(NamedTuple):
    """How far a log had come."""

    length: int = 0
    crc: int = 0

    def after(self, content: bytes) -> "Mark":
        return Mark(self.length + len(content), zlib.crc32(content, self.crc))

    def begins(self, path: Path) -> bool:
        """Whether the file still starts with what had been written."""
        crc, left = 0, self.length
        with suppress(FileNotFoundError), path.open("rb") as file:
            while left and (block := file.read(min(left, 1 << 20))):
                crc, left = zlib.crc32(block, crc), left - len(block)
        return (left, crc) == (0, self.crc)
