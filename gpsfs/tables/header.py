"""Finding a file's separator, and the row that names its columns, which may be below a title.

The top of the file is split by each separator in turn. Of all those rows, the header is the one
that looks most like a header with the wanted names.
"""

import csv
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from gpsfs.tables.cells import is_number
from gpsfs.tables.csv_file import CsvFile, RowCells, is_blank

SEPARATORS = (",", ";", "\t", "|", " ")
_ROWS_SEARCHED = 200


class TableHeader(NamedTuple):
    """The row that names the columns."""

    separator: str
    row: int
    names: list[str]  # by position; "" for a column that has none
    rows_above: list[RowCells]


class _Evidence(NamedTuple):
    """How much a row looks like the header. Each field counts only if those before it are equal."""

    wanted_names: int  # how many of them it has
    # The next row has numbers, and is hardly wider. That rules out a title that has a wanted name.
    has_numbers_below: bool
    has_several_cells: bool
    avoids_spaces: bool  # as its separator, since any line of words can be split at spaces
    earliness: int  # more for a row nearer to the top
    cells: int


def find_header(file: CsvFile, wanted_names: Sequence[str]) -> TableHeader:
    """The most likely header. It need not have all of the names, or any."""
    loose_names = {loose_form(name) for name in wanted_names}
    header = None
    best_evidence = None
    for separator in SEPARATORS:
        rows = top_rows(file, separator)
        for index, cells in enumerate(rows):
            evidence = _evidence_for(rows, index, separator, loose_names)
            if best_evidence is None or evidence > best_evidence:
                best_evidence = evidence
                names = [single_spaced(cell) for cell in cells]
                header = TableHeader(separator, index + 1, names, rows_above=rows[:index])

    if header is None:
        raise file.error("the file is empty, or is no table")
    return header


def check_rows_above(file: CsvFile, header: TableHeader, positions: Sequence[int]) -> None:
    """Refuse data above the header, which would be lost. `positions` are the columns in use."""
    for row, cells in enumerate(header.rows_above, start=1):
        if len(cells) < 2:
            continue  # a title may be a single number, such as a year
        reaches_all_columns = len(cells) > max(positions)
        cells_in_use = [cells[position] for position in positions] if reaches_all_columns else cells
        if all(is_number(cell) for cell in cells_in_use):
            raise file.error(f"there are numbers above the header in row {header.row}", row)


def single_spaced(name: str) -> str:
    """The name with one space between its words, and none around them."""
    return " ".join(name.split())


def loose_form(name: str) -> str:
    """What a name shares with its other spellings, which differ in case, spacing or encoding."""
    return single_spaced(unicodedata.normalize("NFKC", name).casefold())


def top_rows(file: CsvFile, separator: str) -> list[RowCells]:
    """The first rows of the file, as far as they can be read with this separator."""
    rows = []
    with suppress(csv.Error):
        for cells in islice(file.records(separator, is_strict=False), _ROWS_SEARCHED):
            rows.append(cells)
    return rows


def _evidence_for(
    rows: list[RowCells], index: int, separator: str, loose_names: set[str]
) -> _Evidence:
    filled_cells = [cell for cell in rows[index] if cell.strip()]
    names_here = {loose_form(cell) for cell in filled_cells}

    next_row = next((cells for cells in rows[index + 1 :] if not is_blank(cells)), [])
    cells_below = [cell for cell in next_row if cell]
    # A header may have one cell fewer than its rows, since a column of row labels may have no name.
    is_wide_enough = len(filled_cells) + 1 >= len(cells_below)

    return _Evidence(
        wanted_names=len(loose_names & names_here),
        has_numbers_below=is_wide_enough and any(is_number(cell) for cell in cells_below),
        has_several_cells=len(filled_cells) > 1,
        avoids_spaces=separator != " ",
        earliness=-index,
        cells=len(filled_cells),
    )
