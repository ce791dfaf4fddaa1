"""Making sure that no thousands separator was read as a decimal mark.

A file must have one mark throughout. A semicolon between cells suggests decimal commas, and any
other separator suggests points. `1,234` could mean two things whatever the separator, so a comma
needs proof: the user's word, or a number such as `0,125` or `1,5` that has only one reading. So
does a point between semicolons, but not elsewhere, where `1.234` is how programs write a decimal.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.config.errors import quoted
from gpsfs.tables.choice import ColumnRequest
from gpsfs.tables.csv_file import CsvFile

_MARKS = {"point": ".", "comma": ","}
_OTHER_MARK = {".": ",", ",": "."}
# A line that has the mark, and can't be read with a thousands separator, as -12,345 can. A point or
# a comma is put in for MARK.
_PROOF = r"""(?mx)
    ^ (?! \s* [-+]? [1-9]\d{0,2} MARK \d{3} \s* $ )
    .* MARK
"""


class _MarkedCell(NamedTuple):
    text: str
    row: int
    column: str


class DecimalMarks:
    """Notes the marks in a file's numbers as they are read, and judges them at the end."""

    def __init__(self, file: CsvFile, separator: str, request: ColumnRequest) -> None:
        self._file = file
        self._separator = separator
        self._request = request
        self._first_cell_with: dict[str, _MarkedCell] = {}  # by mark
        self._has_proof = False

    def note(self, text: str, rows: Sequence[int], columns: Sequence[str]) -> None:
        """Take in the cells of some rows and columns: a line of `text` for each, row by row."""
        for mark in _MARKS.values():
            if mark not in text:
                continue

            if mark not in self._first_cell_with:
                line = text.count("\n", 0, text.index(mark))
                row_index, column_index = divmod(line, len(columns))
                cell = _MarkedCell(text.split("\n")[line], rows[row_index], columns[column_index])
                self._first_cell_with[mark] = cell

            if not self._has_proof:
                proof = _PROOF.replace("MARK", re.escape(mark))
                self._has_proof = re.search(proof, text) is not None

    def check(self) -> None:
        """Refuse the file if it has the wrong mark, both marks, or one that is in doubt."""
        stated_mark = _MARKS.get(self._request.decimal) if self._request.decimal else None
        if stated_mark is not None:
            self._refuse_other_than(stated_mark)
            return

        usual_mark = "," if self._separator == ";" else "."
        if len(self._first_cell_with) > 1:
            self._refuse_other_than(usual_mark)

        for mark, cell in self._first_cell_with.items():  # which has one at most
            needs_proof = mark == "," or mark != usual_mark
            if needs_proof and not self._has_proof:
                name = "comma" if mark == "," else "point"
                key = self._request.decimal_key
                remedy = f"set {key} to {name}" if key else "add a 0 at its end"
                cause = (
                    f"{quoted(cell.text)} may have a decimal mark or a thousands separator; "
                    f"if it is a decimal mark, {remedy}; if not, remove it"
                )
                raise self._file.error(cause, cell.row, cell.column)

    def _refuse_other_than(self, mark: str) -> None:
        cell = self._first_cell_with.get(_OTHER_MARK[mark])
        if cell is not None:
            cause = (
                f"{quoted(cell.text)} lacks the file's decimal mark, {mark!r}; "
                "use one mark, and no thousands separators"
            )
            raise self._file.error(cause, cell.row, cell.column)
