"""The lines of a SPICE file, with names and numbers that ngspice, LTspice and Xyce read alike."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpsfs.circuits.netlist.netlist import GROUND
from gpsfs.circuits.netlist.node_groups import NodeGroups

# ngspice takes these for keywords, operators or its own vectors where it expects a node.
_KEYWORD = re.compile(r"time|frequency|temper|all[vi]?|value|table|and|or|not|eq|ne|[gl][te]|gnd")
# It prints nothing for nodes such as 01 and 3v3.
_PLAIN_NODE = re.compile(r"[a-z_][a-z0-9_]*|0|[1-9][0-9]{0,5}")
_ASCII = str.maketrans({"Ω": "ohm", "·": "*", "µ": "u", "−": "-", "\\": "/"})


class Voltage(NamedTuple):
    """The voltage between two nodes of the file."""

    high: str
    low: str = GROUND


class Current(NamedTuple):
    """The current through a voltage source of the file, from its first node to its second."""

    source: str
    sign: int = 1


class _Card(NamedTuple):
    letter: str
    nodes: Sequence[str]


class _Names:
    """Hands out names of which no two differ only in case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last_numbers: dict[str, int] = {}

    def new(self, wanted: str) -> str:
        name = wanted
        while name.lower() in self._taken:
            self._last_numbers[wanted] = self._last_numbers.get(wanted, 1) + 1
            name = f"{wanted}_{self._last_numbers[wanted]}"
        self._taken.add(name.lower())
        return name


class Deck:
    """A file that is being written. A line with a part on it is called a card."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._cards: list[_Card] = []
        self._node_names = _Names()
        self._card_names = _Names()

    def new_node(self, wanted: str) -> str:
        """An unused node, with this name or one like it."""
        name = _plain(wanted.lower())
        if not is_plain_node(name):
            name = f"n_{name}"
        return self._node_names.new(name)

    def new_name(self, letter: str, wanted: str) -> str:
        """An unused name for a card. SPICE tells a kind of part by the first letter."""
        name = _plain(wanted)
        if not name.upper().startswith(letter):
            name = f"{letter}_{name}"
        return self._card_names.new(name)

    def card(self, name: str, nodes: Sequence[str], *rest: str | float) -> None:
        """Write a card under a name from `new_name`."""
        words = [word if isinstance(word, str) else number(word) for word in rest]
        self.lines.append(" ".join([name, *nodes, *words]))
        self._cards.append(_Card(name[0].upper(), nodes))

    def helper(self, letter: str, label: str, nodes: Sequence[str], *rest: str | float) -> str:
        """Write a card that is no part of the netlist, and return its name."""
        name = self.new_name(letter, f"{letter}_{label}")
        self.card(name, nodes, *rest)
        return name

    def comment(self, text: str) -> None:
        """Write one line of ASCII, whatever the text holds."""
        line = " ".join(text.translate(_ASCII).split())
        self.lines.append("* " + re.sub(r"[^ -~]", "?", line))

    def has(self, letter: str) -> bool:
        """Whether any card's name starts with this letter."""
        return any(card.letter == letter for card in self._cards)

    def has_operating_point(self) -> bool:
        """Whether each node has a DC path to ground, and no loop is without resistance."""
        groups = NodeGroups()
        for ends in self._shorts():
            if groups.are_joined(*ends):
                return False
            groups.join(*ends)
        for card in self._cards:
            if card.letter == "R":
                groups.join(*card.nodes)
        return all(groups.are_joined(node, GROUND) for card in self._cards for node in card.nodes)

    def _shorts(self) -> Iterable[Sequence[str]]:
        for card in self._cards:
            if card.letter in "VLEH":
                yield card.nodes[:2]
            elif card.letter == "X":
                yield card.nodes[2], GROUND


def is_plain_node(name: str) -> bool:
    """Whether a node can keep this name."""
    return bool(_PLAIN_NODE.fullmatch(name)) and not _KEYWORD.fullmatch(name)


def number(value: float) -> str:
    """All digits and no suffix, since simulators differ on those."""
    return repr(float(value))


def _plain(name: str) -> str:
    """KiCad's /out becomes out, and in+ and in- stay apart."""
    name = re.sub(r"-$", "_n", name.removeprefix("/")).replace("+", "_p")
    return re.sub(r"[^A-Za-z0-9_]", "_", name)
