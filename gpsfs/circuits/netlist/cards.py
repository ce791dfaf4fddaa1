"""A netlist's text as cards. A card is one statement, with its continuations and no comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpsfs.config.errors import quoted

_LINE_END = re.compile(r"\r\n|\r|\n")
# LTspice's global nodes start with $G_. A # is what people write inside a YAML file.
_COMMENT = re.compile(r"^\s*\*|;|(?:^|(?<=\s))(?:\$(?!G_)|#|//)", re.IGNORECASE)
_WORD = re.compile(r"""\{[^{}]*\}|"[^"]*"|'[^']*'|=|[^\s=]+""")
_NAME = re.compile(r"[\w+\-/.:#$~!<>\[\]]+")
_LONGEST_NAME = 100
_GROUND_NAMES = ("0", "gnd", "/gnd", "/0")  # KiCad puts a slash before a label


class CardError(ValueError):
    """What is wrong with a card, in words for the user."""


class Card(NamedTuple):
    """Such as `L1 a b 10u Rser=0.1`, with the name L1, three words and one attribute."""

    line: int  # on which it starts, counted from 0
    name: str
    words: tuple[str, ...]
    attributes: dict[str, str]  # by their keys in lower case
    may_be_title: bool  # whether it stands before all else, comments too

    @property
    def command(self) -> str:
        """Its name in lower case if that starts with a dot, and else nothing."""
        return self.name.lower() if self.name.startswith(".") else ""


def split_cards(text: str) -> Iterator[Card]:
    """The cards before `.end`."""
    lines = _LINE_END.split(text.removeprefix("\ufeff"))
    first_line = next((number for number, line in enumerate(lines) if line.strip()), 0)
    for number, words in _statements(lines):
        if words[0].lower() == ".end":
            return
        name = words[0].replace("§", "")  # LTspice puts one after the letter, as in X§U1
        plain, attributes = _split_attributes(words[1:])
        yield Card(number, name or words[0], plain, attributes, may_be_title=number == first_line)


def node_named(word: str) -> str:
    """The node that a word names, as `Part.nodes` has it."""
    return _GROUND_NAMES[0] if word.lower() in _GROUND_NAMES else word.lower()


def check_name(name: str, what: str) -> None:
    """Refuse a name with characters that mean something else to SPICE."""
    if len(name) > _LONGEST_NAME:
        raise CardError(f"a {what}'s name may have {_LONGEST_NAME} characters at most")
    if not _NAME.fullmatch(name):
        character = _NAME.sub("", name)[0]
        raise CardError(
            f"a {what} can't be called {quoted(name)}, because of the {character!r}; "
            "use letters, digits and _"
        )


def _statements(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The first line and the words of each statement."""
    start = 0
    words: list[str] = []
    for number, line in enumerate(lines):
        content = _COMMENT.split(line, maxsplit=1)[0].strip()
        if content.startswith("+") and words:
            words += _WORD.findall(content[1:])
        elif content:
            if words:
                yield start, words
            start = number
            words = _WORD.findall(content)
    if words:
        yield start, words


def _split_attributes(words: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
    plain: list[str] = []
    attributes = {}
    remaining = iter(words)
    for word in remaining:
        if word == "=" and plain:
            key = plain.pop().lower()
            attributes[key] = next(remaining, "")
        elif word.lower() != "params:":
            plain.append(word)
    return tuple(plain), attributes
