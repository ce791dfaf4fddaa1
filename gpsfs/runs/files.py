"""Writing files so that a kill or a power cut leaves them usable."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

PARTIAL = ".gpsfs-partial"


def write_atomically(
    path: Path, parts: Iterable[Any], sync: bool = True, recycles: bool = False
) -> None:
    """The file is either as it was, or complete."""
    partial = path.with_name(PARTIAL if recycles else f".{path.name}{PARTIAL}")
    try:
        with partial.open("r+b" if partial.exists() else "wb") as file:
            file.writelines(parts)
            file.truncate()
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if sync:
        with suppress(OSError):  # not every system can open or sync a folder
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def set_aside(path: Path) -> Path:
    """Keep a file that the user has edited, under a free name."""
    names = (path.with_name(f"{path.name}.old{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


def recycle(path: Path) -> None:
    """Remove a file, but let the next one that `recycles` be written over it, which is faster."""
    with suppress(FileNotFoundError):
        if path.lstat().st_nlink == 1 and not path.is_symlink():
            path.replace(path.with_name(PARTIAL))
        else:
            path.unlink()


class Mark(NamedTuple):
    """How far a log had come."""

    length: int = 0
    crc: int = 0

    def begins(self, path: Path) -> bool:
        """Whether the file still starts with what had been written."""
        crc, left = 0, self.length
        with suppress(FileNotFoundError), path.open("rb") as file:
            while left and (block := file.read(min(left, 1 << 20))):
                crc, left = zlib.crc32(block, crc), left - len(block)
        return (left, crc) == (0, self.crc)


class Log:
    """A file that only grows, and is cut back to a checkpoint's mark on a resume."""

    def __init__(self, path: Path, mark: Mark) -> None:
        self.mark = mark
        self._file = path.open("ab", buffering=1 << 16)
        self._file.truncate(mark.length)

    def append(self, text: str) -> None:
        content = text.encode()
        self._file.write(content)
        self.mark = Mark(self.mark.length + len(content), zlib.crc32(content, self.mark.crc))

    def flush(self) -> None:
        self._file.flush()

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()
