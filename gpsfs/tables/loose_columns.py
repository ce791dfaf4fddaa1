"""Columns from a file whose header has names that we don't know, or which has no header.

Instruments and simulators save such files. The data start at the first row that begins with a
number, after any columns of labels. The row above that names the columns if it has the cells for
it. If that row or one just above has only units, they are added to the names. A letter that is not
UTF-8, such as an old program's degree sign, is read as U+FFFD.
"""

import re
from collections.abc import Callable
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from gpsfs.tables.cells import is_number
from gpsfs.tables.choice import ColumnRequest
from gpsfs.tables.columns import Columns, open_table, read_below
from gpsfs.tables.csv_file import CsvFile, RowCells, is_blank
from gpsfs.tables.header import SEPARATORS, TableHeader, single_spaced, top_rows

_COMMENT_MARKS = "#*!% "
_NAME_WITH_UNIT = re.compile(r"\S+(?: [(\[][^)\]]*[)\]])?")  # such as "Frequency (Hz)"
_UNIT = re.compile(  # a cell in a row of units; it may be empty, or have lost a letter
    r"(?i)[(\[]?([kmgµμun\ufffd]?(hz|ohms?|Ω|s|sec|v|a|f|h)?|db|deg\w*|°|rad(/s)?|\S+/k?w|\W+)[)\]]?"
    r"|\w?\\g\(\w\)"  # Origin's code for a Greek letter
)
_MOST_LABEL_COLUMNS = 3
_MOST_HEADER_ROWS = 3


class Heading(NamedTuple):
    """What stands above the data."""

    names: list[str]  # by position; "" for a column that has none
    title: str  # the row above the data, if it can't be split into their names
    first_column: int  # of numbers, after any of labels


class _Top(NamedTuple):
    """The first rows of a file, split by one separator."""

    separator: str
    rows: list[RowCells]
    labels: int  # how many columns of text, or empty ones, come before the numbers


def read_loose_columns(
    path: Path, choose: Callable[[Heading], list[int]], most_rows: int
) -> tuple[Heading, Columns]:
    """Read the columns at the positions that `choose` returns, in a file of two or more."""
    with open_table(path, errors="replace") as file:
        top = _split_top(file)
        first = _first_data_row(top)
        heading = _heading(top, first)
        positions = choose(heading)

        names = [name or str(number) for number, name in enumerate(heading.names, start=1)]
        header = TableHeader(top.separator, row=first, names=names, rows_above=[])
        chosen = tuple(names[position] for position in positions)
        request = ColumnRequest(chosen, decimal_key=None, most_rows=most_rows)
        return heading, read_below(file, header, positions, request)


def _split_top(file: CsvFile) -> _Top:
    """The way of splitting the top of the file under which the most rows begin with two numbers."""
    splits = [(separator, top_rows(file, separator)) for separator in SEPARATORS]
    tops = [
        _Top(separator, rows, labels)
        for labels in range(_MOST_LABEL_COLUMNS + 1)
        for separator, rows in splits
    ]
    top = max(tops, key=_count_data_rows)
    if all(is_blank(cells) for cells in top.rows):
        raise file.error("the file is empty")
    if _count_data_rows(top) == 0:
        remedy = "expected rows that begin with two plain numbers; put any units in the header"
        raise file.error(f"no points were found: {remedy}")
    return top


def _count_data_rows(top: _Top) -> int:
    """A row counts only if its labels are no numbers, since a damaged number is no label."""
    count = 0
    for cells in top.rows:
        is_numeric = [is_number(cell) for cell in cells[: top.labels + 2]]
        if is_numeric == [False] * top.labels + [True, True]:
            count += 1
    return count


def _first_data_row(top: _Top) -> int:
    """Its index. A row whose first number is damaged counts too, so that it is reported."""
    rows = [cells[top.labels :] for cells in top.rows]
    first = next(index for index, cells in enumerate(rows) if _begins_with_number(cells))
    width = max(_width(rows[first]), 2)
    for index in reversed(range(first)):
        if is_blank(rows[index]):
            continue
        if _width(rows[index]) != width or not is_number(rows[index][1]):
            break
        first = index
    return first


def _begins_with_number(cells: RowCells) -> bool:
    return len(cells) > 1 and is_number(cells[0])


def _width(cells: RowCells) -> int:
    """The number of cells, without the empty ones at the end."""
    return max((number for number, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _heading(top: _Top, first: int) -> Heading:
    """The heading of the data that start in the row `first`."""
    width = _width(top.rows[first])
    rows_above = [cells for cells in top.rows[:first] if not is_blank(cells[top.labels :])]
    header_rows: list[list[str]] = []
    for cells in reversed(rows_above[-_MOST_HEADER_ROWS:]):
        names = _names_in(cells, width, top.separator)
        if not names or (header_rows and len(names) < len(header_rows[0])):
            break  # a title
        header_rows.insert(0, names)
    if not header_rows:
        title = _text_of(rows_above[-1]) if rows_above else ""
        return Heading([""] * max(width, 2), title, top.labels)
    return Heading(_names_with_units(header_rows, top.labels), "", top.labels)


def _names_with_units(header_rows: list[list[str]], labels: int) -> list[str]:
    """Rows of comments, as Origin writes them, name all the columns of one sample alike."""
    name_rows = []
    units: list[str] = []
    for names in header_rows:
        if all(_UNIT.fullmatch(name) for name in names[labels:]):
            units = names
        else:
            name_rows.append(names)
    distinct_rows = [names for names in name_rows if _are_distinct(names[labels:])]
    (*_, names) = distinct_rows or name_rows or [[]]
    return [f"{name} {unit}".strip() for name, unit in zip_longest(names, units, fillvalue="")]


def _are_distinct(names: list[str]) -> bool:
    """Whether each column has a name, and another than its neighbour."""
    return all(names) and all(left != right for left, right in pairwise(names))


def _names_in(cells: RowCells, width: int, separator: str) -> list[str]:
    """The names of the columns, or none if the row is no header of data that are so wide."""
    if separator == " ":
        names = _NAME_WITH_UNIT.findall(_text_of(cells))
        return names if len(names) == width else []  # any title can be split at its spaces
    names = [single_spaced(cell).lstrip(_COMMENT_MARKS) for cell in cells[: _width(cells)]]
    return names if len(names) > 1 else []


def _text_of(cells: RowCells) -> str:
    return single_spaced(" ".join(cells)).lstrip(_COMMENT_MARKS)
