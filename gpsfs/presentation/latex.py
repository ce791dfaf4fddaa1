"""Users' names and text, escaped so that LaTeX prints them as they are."""

import re
import unicodedata

_GREEK_LETTERS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
# LaTeX's name for each letter.
_GREEK = {
    **dict(zip(_GREEK_LETTERS, _GREEK_NAMES.split(), strict=True)),
    "\N{MICRO SIGN}": "mu",
    "\N{OHM SIGN}": "Omega",
    "\N{GREEK PHI SYMBOL}": "phi",
    "\N{GREEK THETA SYMBOL}": "vartheta",
}

# What to write for each character that can't stand in LaTeX's text as it is.
_LATEX_ESCAPES = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a table's row, these two would be read as a part of the \\ before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    **{subscript: f"$_{digit}$" for digit, subscript in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}

_SIGNS_THAT_LATEX_HAS = "°²³¹·×ßøØæÆœŒłŁ‰€£–"
# A letter, and then a grave, acute, circumflex, tilde, diaeresis, ring, caron or cedilla.
_ACCENTED_LETTER = re.compile("[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]")
_LAST_EUROPEAN_LETTER = "\u017f"  # the end of Unicode's block Latin Extended-A


def latex_text(text: str) -> str:
    """Return LaTeX that prints `text` as it is."""
    return text.translate(str.maketrans(_LATEX_ESCAPES))


def can_typeset(text: str) -> bool:
    """Tell whether pdfLaTeX, with no package for other scripts, has every character."""
    return all(_latex_has(character) for character in text)


def _latex_has(character: str) -> bool:
    if character.isascii():
        return character.isprintable()
    if character in _LATEX_ESCAPES or character in _SIGNS_THAT_LATEX_HAS:
        return True
    if character > _LAST_EUROPEAN_LETTER:
        return False
    letter_and_accents = unicodedata.normalize("NFD", character)
    return _ACCENTED_LETTER.fullmatch(letter_and_accents) is not None


def latex_symbol(name: str) -> str:
    r"""Return a name for a formula: `x_{1}` for x1, `\mu` for mu, and any other word as text."""
    stem = name.rstrip("0123456789")
    digits = name.removeprefix(stem)
    subscript = "_{" + digits + "}" if digits else ""

    letter = _GREEK.get(stem, stem)
    if letter in _GREEK.values():
        return "\\" + letter + subscript
    if re.fullmatch("[A-Za-z]", letter):
        return letter + subscript
    return r"\text{" + latex_text(name) + "}"
