"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet computes a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV in which no cell is taken for a formula. Booleans become 1 and 0."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow([_to_cell(value) for value in row])
    return text.getvalue()


def _to_cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, str) and _looks_like_formula(value):
        return f"'{value}"
    return value


def _looks_like_formula(text: str) -> bool:
    text = text.strip()
    return text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text)


def from_cell(written: str) -> str:
    """Return the text of a cell that `to_csv` wrote, without the quotes and apostrophe it added."""
    text = written
    if text.startswith('"'):
        text = text[1:-1].replace('""', '"')
    if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS):
        text = text[1:]
    return text
