"""A CSV file as records of cells, and the errors that point into it."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO, TypeAlias

from gpsfs.config.errors import Fault, InputError, Origin, quoted

RowCells: TypeAlias = list[str]

_LONGEST_LINE = 1_000_000  # so that a file with no line ends can't fill the memory


class CsvFile:
    """An open file that can be read several times, with different separators."""

    def __init__(self, path: Path, stream: TextIO) -> None:
        self.path = path
        self.lines_read = 0  # by the latest `records`; a quoted cell can have several lines
        self._stream = stream

    def records(self, separator: str, is_strict: bool) -> Iterator[RowCells]:
        """The cells of each row, from the top. If strict, a stray quote raises `csv.Error`."""
        self._stream.seek(0)
        self.lines_read = 0
        lines = self._lines()
        if separator == " ":  # spaces at the ends of a line would make empty cells
            lines = map(str.strip, lines)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_strict)

    def error(self, cause: str, row: int | None = None, column: str | None = None) -> InputError:
        """The error to raise for a fault of the whole file, of a row, or of a named cell in it."""
        if row is None:
            message = cause
        elif column is None:
            message = f"row {row}: {cause}"
        else:
            message = f"row {row}, column {quoted(column)}: {cause}"
        return InputError(Fault(message, origin=Origin(str(self.path))))

    def _lines(self) -> Iterator[str]:
        while line := self._stream.readline(_LONGEST_LINE):
            if "\0" in line:  # as workbooks and UTF-16 have
                raise self.error("this is not UTF-8 text; save it as 'CSV UTF-8'")
            if len(line) == _LONGEST_LINE:
                raise self.error(f"expected UTF-8 text in lines below {_LONGEST_LINE:,} characters")
            self.lines_read += 1
            yield line


def is_blank(cells: RowCells) -> bool:
    """Whether the cells hold nothing but white space."""
    return not "".join(cells).strip()
