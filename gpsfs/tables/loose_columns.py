"""Columns from a file whose header has names that we don't know, or which has no header.

Instruments and simulators save such files. The data start at the first row that begins with a
number, and the row above that names the columns if it has the cells for it.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gpsfs.tables.cells import is_number
from gpsfs.tables.choice import ColumnRequest
from gpsfs.tables.columns import Columns, open_table, read_below
from gpsfs.tables.csv_file import CsvFile, RowCells, is_blank
from gpsfs.tables.header import SEPARATORS, TableHeader, single_spaced, top_rows

_COMMENT_MARKS = "#*!% "
_NAME_WITH_UNIT = re.compile(r"\S+(?: [(\[][^)\]]*[)\]])?")  # such as "Frequency (Hz)"


class Heading(NamedTuple):
    """What stands above the data."""

    names: list[str]  # by position; "" for a column that has none
    title: str  # the row above the data, if it can't be split into their names


def read_loose_columns(
    path: Path, choose: Callable[[Heading], list[int]], most_rows: int
) -> tuple[Heading, Columns]:
    """Read the columns at the positions that `choose` returns, in a file of two or more."""
    with open_table(path) as file:
        separator, rows = _split_top(file)
        first = _first_data_row(rows)
        heading = _heading(rows[:first], _width(rows[first]), separator)
        positions = choose(heading)

        names = [name or str(number) for number, name in enumerate(heading.names, start=1)]
        header = TableHeader(separator, row=first, names=names, rows_above=[])
        chosen = tuple(names[position] for position in positions)
        request = ColumnRequest(chosen, decimal_key=None, most_rows=most_rows)
        return heading, read_below(file, header, positions, request)


def _split_top(file: CsvFile) -> tuple[str, list[RowCells]]:
    """The separator under which the most rows begin with two numbers, and the top rows."""
    rows = {separator: top_rows(file, separator) for separator in SEPARATORS}
    counts = {
        separator: sum(_begins_with_number(cells) and is_number(cells[1]) for cells in split)
        for separator, split in rows.items()
    }
    separator = max(SEPARATORS, key=lambda each: counts[each])
    if counts[separator] == 0:
        raise file.error(
            "expected rows that begin with two plain numbers; put any units in the header"
        )
    return separator, rows[separator]


def _first_data_row(rows: list[RowCells]) -> int:
    """Its index. A row whose first cell is damaged counts too, so that it is reported."""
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


def _heading(rows_above: list[RowCells], width: int, separator: str) -> Heading:
    """The heading of data that are `width` cells wide."""
    cells = next((cells for cells in reversed(rows_above) if not is_blank(cells)), [])
    text = single_spaced(" ".join(cells)).lstrip(_COMMENT_MARKS)
    if separator == " ":
        names = _NAME_WITH_UNIT.findall(text)
        is_header = len(names) == width  # any title can be split at its spaces
    else:
        names = [single_spaced(cell).lstrip(_COMMENT_MARKS) for cell in cells[: _width(cells)]]
        is_header = len(names) > 1
    if is_header:
        return Heading(names, title="")
    return Heading([""] * max(width, 2), title=text)
