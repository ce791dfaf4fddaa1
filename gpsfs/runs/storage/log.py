"""A file that only grows, such as `stats.csv`, and that a resumed run goes on with."""

import os
from pathlib import Path

from gpsfs.runs.storage.files import sync_to_disk
from gpsfs.runs.storage.log_position import LogPosition
from gpsfs.runs.storage.protection import SafeWriter

_BUFFER_BYTES = 64 * 1024


class Log:
    """An open log, which goes on from the position at which a checkpoint left it.

    A killed process may have written beyond that position. A run repeats itself, so the resumed one
    appends the same bytes again; they are compared with those that are there, which stay. If they
    differ, the file is cut at the position, and a copy of all of it is kept.
    """

    def __init__(self, path: Path, position: LogPosition, writer: SafeWriter) -> None:
        if not position.is_intact_in(path):
            position = LogPosition()
            writer.start_anew(path)
        self.position = position
        self._path = path
        self._writer = writer
        self._file = path.open("a+b", buffering=_BUFFER_BYTES)
        file_length = self._file.seek(0, os.SEEK_END)
        self._bytes_ahead = file_length - position.length  # those not yet repeated

    def append(self, text: str) -> None:
        """Add text at the position, and advance that."""
        content = text.encode()
        already_there = self._compare_ahead(content) if self._bytes_ahead else 0
        self._file.write(content[already_there:])
        self.position = self.position.after(content)

    def _compare_ahead(self, content: bytes) -> int:
        """Return how many of the bytes the file has already. If it has others, cut those off."""
        self._file.seek(self.position.length)
        ahead = self._file.read(min(len(content), self._bytes_ahead))
        if content.startswith(ahead):
            already_there = len(ahead)
            self._bytes_ahead -= already_there
        else:
            already_there = 0
            self.end_here()
        self._file.seek(0, os.SEEK_END)
        return already_there

    def end_here(self) -> None:
        """Cut off whatever the file has beyond the position, and keep a copy if there is any."""
        if self._bytes_ahead:
            self._writer.cut(self._path, self.position.length)
            self._bytes_ahead = 0

    def flush(self) -> None:
        """Hand what was appended to the system, so that it outlives a kill."""
        self._file.flush()

    def sync(self) -> None:
        """Put what was flushed on the disk, so that it outlives a power cut."""
        sync_to_disk(self._file.fileno())

    def close(self) -> None:
        """Flush and close the file."""
        self._file.close()
