"""Columns of numbers from a CSV file. Rows are counted as a spreadsheet counts them."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.jit.policy import Array

MAX_COLUMNS, MAX_CELLS, MAX_TITLE_ROWS, _LONGEST_LINE = 5000, 250_000_000, 200, 1_000_000
_SEPARATORS = (",", ";", "\t", "|", " ")
_CHUNK_CELLS = 100_000
_MARKS = {"point": ".", "comma": ","}
# A number whose mark can't be one that separates thousands.
_IS_DECIMAL = r"(?m)^(?!\s*[-+]?[1-9]\d{{0,2}}[{0}]\d{{3}}\s*$).*[{0}]"


class Wanted(NamedTuple):
    named: tuple[str, ...]
    takes_rest: bool = False
    ignored: tuple[str, ...] = ()
    decimal: str | None = None
    decimal_key: str = "app.decimal"


class Columns(NamedTuple):
    names: list[str]  # as the file has them: first those asked for by name
    values: Array  # [column, row]
    rows: Array  # their numbers in the file
    remarks: list[str]


def read_columns(path: Path, wanted: Wanted) -> Columns:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _Reader(path, file, wanted).read()
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def places_of(name: str, header: Sequence[str]) -> list[int]:
    """Letter case and spacing matter only where they tell two columns apart."""
    exact = [place for place, other in enumerate(header) if " ".join(other.split()) == name]
    return exact or [place for place, other in enumerate(header) if _plain(other) == _plain(name)]


def _is_number(cell: str) -> bool:
    try:
        return (
            bool(np.isfinite(float(cell.replace(",", ".").replace("−", "-")))) and "_" not in cell
        )
    except ValueError:
        return False


class _Reader:
    def __init__(self, path: Path, file: TextIO, wanted: Wanted) -> None:
        self._path, self._file, self._wanted = path, file, wanted
        self._remarks: list[str] = []
        self._row = 0  # the last one read
        self._first_with: dict[str, tuple[int, int, str]] = {}  # by decimal mark: row, column, cell
        self._is_mark_proven = False
        self._longest = 0  # the cells of the header or the first row
        self._spare_lines = 0  # read, but not yet accounted for by a row

    def _fault(self, cause: str, row: int | None = None, column: int | None = None) -> InputError:
        name = "" if column is None else f", column {quoted(self._header[column])}"
        return InputError(
            Fault(f"row {row}{name}: " * bool(row) + cause, origin=Origin(str(self._path)))
        )

    def _lines(self) -> Iterator[str]:
        while line := self._file.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE or "\0" in line:
                raise self._fault(
                    f"expected UTF-8 text in lines below {_LONGEST_LINE:,} characters"
                )
            self._spare_lines += 1
            yield line

    def _records(self, separator: str, strict: bool = False) -> Iterator[list[str]]:
        self._spare_lines = self._file.seek(0)
        lines = map(str.strip, self._lines()) if separator == " " else self._lines()
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    def read(self) -> Columns:
        self._separator, records = self._find_header()
        self._places = self._choose_columns()
        self._pass_over()
        self._spare_lines -= self._row
        self._width = max(place for place, name in enumerate(self._header) if name) + 1
        parts, numbers, count = [], [], 0
        try:
            while chunk := list(islice(records, _CHUNK_CELLS // self._width + 1)):
                rows = [
                    number
                    for number, cells in enumerate(chunk, self._row + 1)
                    if "".join(cells).strip() or (self._width == 1 and cells == [""])
                ]
                filled = [chunk[number - self._row - 1] for number in rows]
                self._row, count = self._row + len(chunk), count + len(rows) * len(self._places)
                if count > MAX_CELLS:
                    raise self._fault(f"more than {MAX_CELLS:,} numbers")
                self._check_widths(filled, rows)
                self._check_quotes(len(chunk), filled, rows)
                parts.append(self._convert(filled, rows).T)
                numbers.append(np.array(rows, np.int64))
        except csv.Error as error:
            raise self._fault(
                f"{error}, near line {self._spare_lines + self._row}; is a quote out of place?"
            ) from None
        if not count:
            raise self._fault("there are no rows below the header")
        self._check_marks()
        names = [self._header[place] for place in self._places]
        return Columns(names, np.concatenate(parts, axis=1), np.concatenate(numbers), self._remarks)

    def _find_header(self) -> tuple[str, Iterator[list[str]]]:
        """The first row that has most of the named columns, under the separator that gives it."""
        names, heads = {_plain(name) for name in self._wanted.named}, dict[str, list[list[str]]]()
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                heads.setdefault(separator, []).extend(
                    islice(self._records(separator), MAX_TITLE_ROWS)
                )
        if not (
            candidates := [(mark, row) for mark, head in heads.items() for row in range(len(head))]
        ):
            raise self._fault("the file is empty, or is no table")

        def evidence(separator: str, row: int) -> tuple[object, ...]:
            """A title may hold a name too, but is not followed by a row of numbers as wide."""
            cells = [cell for cell in heads[separator][row] if cell.strip()]
            below = next(
                (each for each in heads[separator][row + 1 :] if "".join(each).strip()), []
            )
            found = len(names & {_plain(cell) for cell in cells})
            is_table = any(map(_is_number, below)) and len(cells) + 1 >= sum(map(bool, below))
            return found, is_table, len(cells) > 1, separator != " ", -row, len(cells)

        separator, row = max(candidates, key=lambda candidate: evidence(*candidate))
        self._header, self._row = (
            [" ".join(cell.split()) for cell in heads[separator][row]],
            row + 1,
        )
        self._above = heads[separator][:row]
        return separator, islice(self._records(separator, strict=True), row + 1, None)

    def _pass_over(self) -> None:
        above = self._above
        for number, cells in enumerate(above, 1):
            has_values = len(cells) > max(1, *self._places) and all(
                _is_number(cells[place]) for place in self._places
            )
            if has_values or (len(cells) > 1 and all(map(_is_number, cells))):
                raise self._fault(f"there are numbers above the header in row {self._row}", number)
        if any("".join(cells).strip() for cells in above):
            self._remarks.append(
                f"{self._path.name}: the header is row {self._row}; the text above it is left out"
            )

    def _choose_columns(self) -> list[int]:
        if len(self._header) > MAX_COLUMNS:
            raise self._fault(f"more than {MAX_COLUMNS:,} columns")
        places = list(map(self._place, self._wanted.named))
        if twice := [self._header[place] for place in places if places.count(place) > 1]:
            raise self._fault(
                f"the column {quoted(twice[0])} is asked for twice, as an input or the target"
            )
        if self._wanted.takes_rest:
            taken = {*places, *map(self._place, self._wanted.ignored)}
            places += [
                self._place(name)
                for place, name in enumerate(self._header)
                if name and place not in taken
            ]
            if "" in self._header[: max(places)]:
                number = self._header.index("") + 1
                self._remarks.append(
                    f"{self._path.name}: column {number} has no name, and is left out"
                )
        return places

    def _place(self, name: str) -> int:
        places = places_of(name, self._header)
        if len(places) > 1:
            raise self._fault(
                f"columns {places[0] + 1} and {places[1] + 1} are both named {quoted(name)}",
                self._row,
            )
        if not places:
            listed = ", ".join(map(quoted, self._header[:30]))
            hint = "; the first row must name the columns" * all(map(_is_number, self._header))
            raise self._fault(
                f"there is no column {quoted(name)}; row {self._row} has {listed}{hint}"
            )
        return places[0]

    def _check_widths(self, records: list[list[str]], rows: list[int]) -> None:
        """An empty cell too many may be an unused last one, pushed out by a decimal comma."""
        if set(map(len, records)) - {self._width}:
            self._longest = self._longest or max(len(self._header), len(records[0]))
            for cells, row in zip(records, rows, strict=True):
                if len(cells) < self._width:
                    raise self._fault("the row ends before this column", row, len(cells))
                is_pushed = len(cells) > self._longest and self._width - 1 not in self._places
                if is_pushed or "".join(cells[self._width :]).strip():
                    hint = "; decimal commas need another separator, such as ;" * (
                        self._separator == ","
                    )
                    raise self._fault(
                        f"more cells than the {self._width} that the header names{hint}", row
                    )

    def _check_quotes(self, count: int, records: list[list[str]], rows: list[int]) -> None:
        """Two stray quotes make one cell of all the rows between them."""
        self._spare_lines -= count
        for cells, row in zip(records, rows, strict=True) if self._spare_lines > 0 else ():
            for line in (line for cell in cells for line in cell.splitlines()[1:]):
                if line.count(self._separator) >= self._width - 1 and re.search(r"\d", line):
                    raise self._fault("a quoted cell runs on over what look like further rows", row)

    def _convert(self, records: list[list[str]], rows: list[int]) -> Array:
        """All cells as one text, which is much faster to search than each of them."""
        pick = itemgetter(*self._places)
        text = "\n".join(
            map(pick, records) if len(self._places) == 1 else map("\n".join, map(pick, records))
        )
        with suppress(ValueError):
            cells = text.replace(",", ".").replace("−", "-").split("\n") if records else []
            values = np.array(cells, float).reshape(len(records), len(self._places))
            if np.isfinite(values).all() and "_" not in text:
                self._note_marks(text, rows)
                return values
        row, place, cell = next(
            (row, place, cells[place].strip())
            for cells, row in zip(records, rows, strict=True)
            for place in self._places
            if "\n" in cells[place] or not _is_number(cells[place])
        )
        raise self._fault(self._why_no_number(cell, place), row, place)

    def _why_no_number(self, cell: str, place: int) -> str:
        if cell == self._header[place]:
            return "the header comes a second time"
        if re.fullmatch(r"[-+]?\d{1,3}([.,\s']\d{3})+([.,]\d+)?", cell):
            return f"expected a number without thousands separators, not {quoted(cell)}"
        is_optional = self._wanted.takes_rest and self._places.index(place) >= len(
            self._wanted.named
        )
        cause = f"expected a number, not {quoted(cell)}" if cell else "the cell is empty"
        return cause + "; app.ignore leaves a column out" * is_optional

    def _note_marks(self, text: str, rows: Sequence[int]) -> None:
        for mark in _MARKS.values():
            if (position := text.find(mark)) >= 0:
                if mark not in self._first_with:
                    index = text.count("\n", 0, position)
                    row, column = divmod(index, len(self._places))
                    self._first_with[mark] = (
                        rows[row],
                        self._places[column],
                        text.split("\n")[index],
                    )
                self._is_mark_proven = self._is_mark_proven or bool(
                    re.search(_IS_DECIMAL.format(mark), text)
                )

    def _check_marks(self) -> None:
        """A semicolon suggests decimal commas, and any other separator points.

        A comma that could separate thousands needs proof, whatever the separator. So does a point
        between semicolons, but not elsewhere, where 1.234 is how programs write a decimal.
        """
        stated = _MARKS.get(self._wanted.decimal or "")
        usual = stated or ("," if self._separator == ";" else ".")
        other = self._first_with.get(".,".replace(usual, ""))
        if other and (stated or len(self._first_with) > 1):
            row, place, cell = other
            cause = f"{quoted(cell)} lacks the file's decimal mark, {usual!r}; use one mark"
            raise self._fault(f"{cause}, and no thousands separators", row, place)
        doubtful = other or self._first_with.get(",")
        if doubtful and not (stated or self._is_mark_proven):
            row, place, cell = doubtful
            cause = f"{quoted(cell)} may have a decimal mark or a thousands separator"
            fix = f"set {self._wanted.decimal_key} to {'comma' if ',' in cell else 'point'}"
            raise self._fault(
                f"{cause}; if it is a decimal mark, {fix}; if not, remove it", row, place
            )
