"""The rows below a file's header, a chunk at a time, checked for their shape."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gpsfs.tables.csv_file import CsvFile, RowCells, is_blank
from gpsfs.tables.header import TableHeader

_MOST_NUMBERS = 250_000_000
_CELLS_IN_CHUNK = 100_000  # cells take much more memory as text than as numbers


class RowChunk(NamedTuple):
    """Some successive rows of the file, without the blank ones."""

    rows: list[int]  # their numbers in the file
    records: list[RowCells]  # the cells of each


class RowReader:
    """Reads the rows below the header, of which the columns at `positions` will be used."""

    def __init__(self, file: CsvFile, header: TableHeader, positions: list[int]) -> None:
        self._file = file
        self._header = header
        self._positions = positions
        last_named = max(position for position, name in enumerate(header.names) if name)
        self._width = last_named + 1  # how many cells each row must have
        self._last_row = header.row  # that has been read
        self._usual_length: int | None = None  # the cells in a row, with any empty ones at its end

    def chunks(self) -> Iterator[RowChunk]:
        """The chunks, none of which is empty. Each row has a cell for every named column."""
        records = self._file.records(self._header.separator, is_strict=True)
        below_header = islice(records, self._header.row, None)
        numbers = 0
        while next_records := self._read_some(below_header):
            chunk = self._number_rows(next_records)
            numbers += len(chunk.rows) * len(self._positions)
            if numbers > _MOST_NUMBERS:
                raise self._file.error(f"more than {_MOST_NUMBERS:,} numbers")

            if chunk.rows:
                self._check_widths(chunk)
                self._check_quotes(chunk)
                yield chunk

    def _read_some(self, records: Iterator[RowCells]) -> list[RowCells]:
        try:
            return list(islice(records, _CELLS_IN_CHUNK // self._width + 1))
        except csv.Error as error:
            cause = f"{error}, near line {self._file.lines_read}; is a quote out of place?"
            raise self._file.error(cause) from None

    def _number_rows(self, records: list[RowCells]) -> RowChunk:
        """Give the next records their row numbers, and leave out the blank ones."""
        chunk = RowChunk(rows=[], records=[])
        for row, cells in enumerate(records, start=self._last_row + 1):
            # In a file of one column, "" is a missing value, and no blank row.
            if not is_blank(cells) or (self._width == 1 and cells == [""]):
                chunk.rows.append(row)
                chunk.records.append(cells)
        self._last_row += len(records)
        return chunk

    def _check_widths(self, chunk: RowChunk) -> None:
        """Refuse a row that has too few cells, or too many."""
        lengths = set(map(len, chunk.records))
        if lengths == {self._width}:
            return
        if self._usual_length is None:
            self._usual_length = max(len(self._header.names), len(chunk.records[0]))
        is_last_column_used = self._width - 1 in self._positions

        for row, cells in zip(chunk.rows, chunk.records, strict=True):
            if len(cells) < self._width:
                first_missing = self._header.names[len(cells)]
                raise self._file.error("the row ends before this column", row, first_missing)

            # Empty cells at the end are harmless, unless a decimal comma has split a number and
            # pushed out an empty cell of an unused last column.
            may_be_shifted = len(cells) > self._usual_length and not is_last_column_used
            if may_be_shifted or not is_blank(cells[self._width :]):
                cause = f"more cells than the {self._width} that the header names"
                if self._header.separator == ",":
                    cause += "; decimal commas need another separator, such as ;"
                raise self._file.error(cause, row)

    def _check_quotes(self, chunk: RowChunk) -> None:
        """Refuse two stray quotes, which make one cell of all the rows between them."""
        has_cells_of_several_lines = self._file.lines_read > self._last_row
        if not has_cells_of_several_lines:
            return

        for row, cells in zip(chunk.rows, chunk.records, strict=True):
            for cell in cells:
                further_lines = cell.splitlines()[1:]
                if any(self._looks_like_a_row(line) for line in further_lines):
                    cause = "a quoted cell runs on over what look like further rows"
                    raise self._file.error(cause, row)

    def _looks_like_a_row(self, line: str) -> bool:
        cells = line.count(self._header.separator) + 1
        has_digit = re.search(r"\d", line) is not None
        return cells >= self._width and has_digit
