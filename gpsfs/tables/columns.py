"""Columns of numbers from a CSV file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import InputError, quoted
from gpsfs.jit.policy import Array
from gpsfs.tables.cells import has_thousands_separators, is_number, parse_numbers
from gpsfs.tables.choice import ColumnRequest, choose_columns
from gpsfs.tables.csv_file import CsvFile, is_blank
from gpsfs.tables.decimal_marks import DecimalMarks
from gpsfs.tables.header import TableHeader, check_rows_above, find_header
from gpsfs.tables.rows import RowChunk, RowReader


class Columns(NamedTuple):
    """The requested columns of a file: first those that were asked for by name."""

    names: list[str]  # as the file spells them
    values: Array  # [column, row]
    rows: Array  # the number that each row has in the file
    remarks: list[str]  # what the user should know of how the file was read


def read_columns(path: Path, request: ColumnRequest) -> Columns:
    """Read a file. Any fault raises an `InputError` that names its row and column."""
    with open_table(path) as file:
        header = find_header(file, request.names)
        positions = choose_columns(file, header, request)
        check_rows_above(file, header, positions)
        return read_below(file, header, positions, request)


@contextmanager
def open_table(path: Path, errors: str = "strict") -> Iterator[CsvFile]:
    """Open a file. A failure to read it, then or later, raises an `InputError`.

    `errors` is what becomes of bytes that are not UTF-8, as for `open`.
    """
    try:
        with path.open(encoding="utf-8-sig", errors=errors, newline="") as stream:
            yield CsvFile(path, stream)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None


def read_below(
    file: CsvFile, header: TableHeader, positions: list[int], request: ColumnRequest
) -> Columns:
    """Read the columns at these positions from the rows below the header."""
    names = [header.names[position] for position in positions]

    marks = DecimalMarks(file, header.separator, request)
    value_chunks = []
    row_chunks = []
    for chunk in RowReader(file, header, positions).chunks():
        text = _cells_as_lines(chunk, positions)
        numbers = parse_numbers(text, count=len(chunk.rows) * len(positions))
        if numbers is None:
            raise _error_at_first_bad_cell(file, chunk, names, positions, request)
        marks.note(text, chunk.rows, names)
        value_chunks.append(numbers.reshape(len(chunk.rows), len(positions)).T)
        row_chunks.append(np.array(chunk.rows, np.int64))
        if request.most_rows is not None and sum(map(len, row_chunks)) > request.most_rows:
            raise file.error(f"there can be at most {request.most_rows:,} rows")

    if not row_chunks:
        raise file.error("there are no rows below the header")
    marks.check()
    return Columns(
        names=names,
        values=np.concatenate(value_chunks, axis=1),
        rows=np.concatenate(row_chunks),
        remarks=_remarks(file, header, positions, request),
    )


def _cells_as_lines(chunk: RowChunk, positions: list[int]) -> str:
    """The cells at these positions, row by row, with a line for each."""
    return "\n".join([cells[position] for cells in chunk.records for position in positions])


def _error_at_first_bad_cell(
    file: CsvFile, chunk: RowChunk, names: list[str], positions: list[int], request: ColumnRequest
) -> InputError:
    """The error for a chunk that has a cell which is no number."""
    for row, cells in zip(chunk.rows, chunk.records, strict=True):
        for column, position in enumerate(positions):
            cell = cells[position]
            if "\n" in cell or not is_number(cell):
                can_be_ignored = column >= len(request.names)  # it was not asked for by name
                cause = _why_no_number(cell.strip(), names[column], can_be_ignored)
                return file.error(cause, row, names[column])
    raise AssertionError("every cell is a number")


def _why_no_number(cell: str, column_name: str, can_be_ignored: bool) -> str:
    if cell == column_name:
        return "the header comes a second time"
    if has_thousands_separators(cell):
        return f"expected a number without thousands separators, not {quoted(cell)}"

    cause = f"expected a number, not {quoted(cell)}" if cell else "the cell is empty"
    if can_be_ignored:
        cause += "; app.ignore leaves a column out"
    return cause


def _remarks(
    file: CsvFile, header: TableHeader, positions: list[int], request: ColumnRequest
) -> list[str]:
    """A remark on each thing in the file that was left out unasked."""
    remarks = []
    if request.takes_rest and "" in header.names[: max(positions)]:
        remarks.append(f"column {header.names.index('') + 1} has no name, and is left out")
    if not all(is_blank(cells) for cells in header.rows_above):
        remarks.append(f"the header is row {header.row}; the text above it is left out")
    return [f"{file.path.name}: {remark}" for remark in remarks]
