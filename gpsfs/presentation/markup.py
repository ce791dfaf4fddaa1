"""Users' text, kept as text in spreadsheets, in LaTeX and in commands."""

import csv
import io
import os
import re
import shlex
import subprocess
import unicodedata
from collections.abc import Iterable

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
# Other forms of those letters, among them the signs for micro and for ohm.
_GREEK |= {"\u00b5": "mu", "\u2126": "Omega", "\u03d5": "phi", "\u03d1": "vartheta"}
_SIGNS = "°²³¹·×ßøØæÆœŒłŁ‰€£–"  # that LaTeX sets as they are
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]")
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
_LATEX |= {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
_LATEX |= {chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)}


def latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def can_typeset(text: str) -> bool:
    """Whether pdfLaTeX, with no package for other scripts, has every character."""

    def is_known(character: str) -> bool:
        if character in _LATEX or character in _SIGNS or " " <= character <= "~":
            return True
        is_latin = character < "\u0180"
        return is_latin and bool(_ACCENTED.fullmatch(unicodedata.normalize("NFD", character)))

    return all(map(is_known, text))


def latex_symbol(name: str) -> str:
    """For a formula: one Latin or Greek letter with its digits below, and all else as text."""
    stem = name.rstrip("0123456789")
    index = f"_{{{name[len(stem) :]}}}" if stem != name else ""
    letter = _GREEK.get(stem, stem)
    if letter in _GREEK.values():
        return f"\\{letter}{index}"
    if re.fullmatch("[A-Za-z]", letter):
        return letter + index
    return rf"\text{{{latex_text(name)}}}"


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
