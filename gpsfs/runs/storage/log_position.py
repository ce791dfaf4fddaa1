"""How far a log had come when a checkpoint was written."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_BLOCK_BYTES = 1024 * 1024  # a log is read in blocks, since it may be large


class LogPosition(NamedTuple):
    """The length and the CRC-32 of all that had been written. The default is an empty log's."""

    length: int = 0
    crc: int = 0

    def after(self, content: bytes) -> "LogPosition":
        """Return the position once `content` has been appended."""
        return LogPosition(self.length + len(content), zlib.crc32(content, self.crc))

    def is_intact_in(self, path: Path) -> bool:
        """Tell whether the file still starts with what had been written."""
        found = LogPosition()
        with suppress(FileNotFoundError), path.open("rb") as file:
            while found.length < self.length:
                block = file.read(min(self.length - found.length, _BLOCK_BYTES))
                if not block:
                    break
                found = found.after(block)
        return found == self
