"""Python names for what a user has named freely, such as an input "speed (m/s)"."""

import builtins
import keyword
import re
from collections.abc import Iterable

# The usual names of primitives that have no letter to make a name of.
_WORDS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}


class NameMaker:
    """Gives out names that differ from each other, from the `taken` ones, and from Python's own."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {*taken, *vars(builtins), *keyword.kwlist}

    def new(self, wish: str) -> str:
        """A name that is as near to the wish as it can be."""
        stem = re.sub(r"\W+", "_", _WORDS.get(wish, wish), flags=re.ASCII)
        if stem != wish:
            stem = stem.strip("_")
        if not stem.isidentifier():
            stem = f"x{stem}"

        name = stem
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name
