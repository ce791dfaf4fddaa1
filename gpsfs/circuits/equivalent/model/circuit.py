"""A circuit as a tree of named elements, apart from its values.

The values are an array of constants, in the order in which `parameters_of` lists them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from gpsfs.circuits.equivalent.model.elements import KINDS, ElementKind, Shape

MAX_PARAMETERS = 60

# Kernels read a circuit as its nodes in prefix order. A node's *code* is its kind's position in
# `KINDS`, or one of these.
SERIES = -1  # of the next two circuits
PARALLEL = -2
VALUE = -3  # a node of a GP tree that only holds a constant

_SHAPE_UNITS = {Shape.EXPONENT: "", Shape.TIME: "s"}


class Element(NamedTuple):
    """One element, with a name such as CPE1."""

    kind: ElementKind
    name: str


class Group(NamedTuple):
    """Two or more circuits, in series or in parallel."""

    is_parallel: bool
    members: tuple["Circuit", ...]


Circuit: TypeAlias = Element | Group


class Parameter(NamedTuple):
    """One of a circuit's values."""

    name: str  # as impedance.py has it: R1, or CPE1_0 and CPE1_1
    element: Element
    shape: Shape  # NONE for the element's size

    @property
    def unit(self) -> str:
        """Empty for an exponent."""
        return self.element.kind.unit if self.shape == Shape.NONE else _SHAPE_UNITS[self.shape]

    @property
    def is_logarithmic(self) -> bool:
        """Whether its constant is the logarithm of its value."""
        return self.shape != Shape.EXPONENT


def joined(is_parallel: bool, members: Iterable[Circuit]) -> Circuit:
    """The members as one group, into which those that are such groups themselves are merged."""
    merged: list[Circuit] = []
    for member in members:
        if isinstance(member, Group) and member.is_parallel == is_parallel:
            merged.extend(member.members)
        else:
            merged.append(member)
    return merged[0] if len(merged) == 1 else Group(is_parallel, tuple(merged))


def elements_of(circuit: Circuit) -> list[Element]:
    """The elements in the order in which they are written."""
    if isinstance(circuit, Element):
        return [circuit]
    return [element for member in circuit.members for element in elements_of(member)]


def parameters_of(circuit: Circuit) -> list[Parameter]:
    """The parameters in the order of their elements."""
    parameters = []
    for element in elements_of(circuit):
        if element.kind.shape == Shape.NONE:
            parameters.append(Parameter(element.name, element, Shape.NONE))
        else:
            parameters.append(Parameter(f"{element.name}_0", element, Shape.NONE))
            parameters.append(Parameter(f"{element.name}_1", element, element.kind.shape))
    return parameters


def codes_of(circuit: Circuit) -> list[int]:
    """The codes of its nodes, in which a group of n members is n − 1 joins."""
    if isinstance(circuit, Element):
        return [KINDS.index(circuit.kind)]
    join = PARALLEL if circuit.is_parallel else SERIES
    codes = [join] * (len(circuit.members) - 1)
    for member in circuit.members:
        codes += codes_of(member)
    return codes


def circuit_from(codes: Iterable[int]) -> Circuit:
    """The reverse of `codes_of`. The elements of each kind are numbered from 1."""
    return _next_circuit((code for code in codes if code != VALUE), Counter())


def _next_circuit(codes: Iterator[int], counts: Counter[str]) -> Circuit:
    code = next(codes)
    if code in (SERIES, PARALLEL):
        first = _next_circuit(codes, counts)
        second = _next_circuit(codes, counts)
        return joined(code == PARALLEL, [first, second])
    kind = KINDS[code]
    counts[kind.name] += 1
    return Element(kind, f"{kind.name}{counts[kind.name]}")
