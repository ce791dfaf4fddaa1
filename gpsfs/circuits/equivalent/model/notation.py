"""Circuits as impedance.py writes them: `R0-p(R1,CPE1)` is R0 in series with R1 ‖ CPE1."""

import re

from gpsfs.circuits.equivalent.model.circuit import (
    MAX_PARAMETERS,
    Circuit,
    Element,
    joined,
    parameters_of,
)
from gpsfs.circuits.equivalent.model.elements import ELEMENTS, ElementKind
from gpsfs.config.errors import quoted

_LONGEST_TEXT = 2000
_DEEPEST_NESTING = 30
_TOKEN = re.compile(r"[pP]\s*\(|\w+|\S")
_ELEMENT = re.compile(r"(?P<kind>[A-Za-z]+)(?P<number>_?[0-9]+)?")
_DASHES = ("-", "–", "−")
_EXAMPLE = "a circuit is written as in R0-p(R1,CPE1)"


def show_circuit(circuit: Circuit) -> str:
    """The circuit's text, which `read_circuit` reads back."""
    if isinstance(circuit, Element):
        return circuit.name
    members = [show_circuit(member) for member in circuit.members]
    return f"p({','.join(members)})" if circuit.is_parallel else "-".join(members)


def read_circuit(text: str) -> Circuit:
    """The circuit that a user has written. A `ValueError` says what is wrong, and where."""
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"a circuit can have at most {_LONGEST_TEXT:,} characters")
    circuit = _CircuitParser(text).whole_circuit()
    count = len(parameters_of(circuit))
    if count > MAX_PARAMETERS:
        raise ValueError(f"a circuit can have at most {MAX_PARAMETERS} parameters, not {count}")
    return circuit


def kind_named(name: str) -> ElementKind:
    """The kind of element with this name, in any letter case. Raises `ValueError` if none has."""
    for kind in ELEMENTS.values():
        if kind.name.lower() == name.lower():
            return kind
    raise ValueError(f"there is no element {quoted(name)}; there are {', '.join(ELEMENTS)}")


class _CircuitParser:
    """A series is members joined by dashes. A member is an element, or p() around series."""

    def __init__(self, text: str) -> None:
        self._tokens = list(_TOKEN.finditer(text))
        self._next = 0
        self._names: set[str] = set()

    def whole_circuit(self) -> Circuit:
        circuit = self._series(depth=0)
        if self._peek():
            raise self._unexpected("- or the end")
        return circuit

    def _series(self, depth: int) -> Circuit:
        members = [self._member(depth)]
        while self._takes(*_DASHES):
            members.append(self._member(depth))
        return joined(False, members)

    def _member(self, depth: int) -> Circuit:
        if not re.fullmatch(r"[pP]\s*\(", self._peek()):
            return self._element()
        if depth == _DEEPEST_NESTING:
            raise ValueError(f"a circuit can nest at most {_DEEPEST_NESTING} deep")

        self._next += 1
        branches = [self._series(depth + 1)]
        while self._takes(","):
            branches.append(self._series(depth + 1))
        if len(branches) == 1:
            raise self._unexpected("a comma and a second branch")
        if not self._takes(")"):
            raise self._unexpected("a comma or )")
        return joined(True, branches)

    def _element(self) -> Element:
        match = _ELEMENT.fullmatch(self._peek())
        if not match:
            raise self._unexpected("an element or p(")
        kind = kind_named(match["kind"])
        name = kind.name + (match["number"] or "")
        if name in self._names:
            raise ValueError(f"two elements are named {name}; give each a number of its own")
        self._names.add(name)
        self._next += 1
        return Element(kind, name)

    def _peek(self) -> str:
        """The next token, which is empty at the end."""
        return self._tokens[self._next][0] if self._next < len(self._tokens) else ""

    def _takes(self, *wanted: str) -> bool:
        """Go past the next token if it is one of these."""
        if self._peek() not in wanted:
            return False
        self._next += 1
        return True

    def _unexpected(self, wanted: str) -> ValueError:
        if not self._peek():
            return ValueError(f"expected {wanted} at the end; {_EXAMPLE}")
        place = f"character {self._tokens[self._next].start() + 1}"
        return ValueError(f"expected {wanted} at {place}, not {quoted(self._peek())}; {_EXAMPLE}")
