"""Users' text, kept as text in spreadsheets, in LaTeX and in commands."""

import csv
import io
import os
import re
import shlex
import subprocess
from collections.abc import Iterable

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_LATEX = {each: f"\\{each}" for each in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
}


def latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")):
        return value if _NUMBER.fullmatch(value.strip()) else f"'{value}"
    return value


def from_cell(written: str) -> str:
    """The text of a cell as `to_csv` wrote it."""
    if written.startswith('"'):
        written = written[1:-1].replace('""', '"')
    return re.sub(r"^'(?=[=+@-])", "", written)


def command_line(*words: object) -> str:
    """As this system's shell takes it."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(list(map(str, words)))
