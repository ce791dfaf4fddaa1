"""The primitives of trees that stand for circuits.

An element's opcode is followed by those of its parameters. With several data sets, each parameter
is an argument for each of them in turn, as in `(CPE q1 q2 α1 α2)`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.model.circuit import (
    PARALLEL,
    SERIES,
    VALUE,
    Circuit,
    Element,
    Parameter,
    parameters_of,
)
from gpsfs.circuits.equivalent.model.elements import KINDS, ElementKind, Shape
from gpsfs.circuits.equivalent.search.ranges import Extent, Range
from gpsfs.gp.language import Constant, Primitive, Tree
from gpsfs.jit.policy import Array

SERIES_OPCODE = 0  # in a search for any circuit
PARALLEL_OPCODE = 1

_CIRCUIT = "circuit"
_JOIN_NAMES = {SERIES: "series", PARALLEL: "parallel"}
# Below this a constant phase is nearly a resistor, and would only be a means to bend one.
_LEAST_SEARCHED_EXPONENT = 0.3


class OpcodeTables(NamedTuple):
    """What kernels know of the primitives. Each array is by opcode."""

    codes: Array  # as in `model/circuit.py`
    lower: Array  # the bounds of a constant
    upper: Array


class Vocabulary:
    """Primitives, added one by one."""

    def __init__(self, data_sets: int) -> None:
        self.primitives: list[Primitive] = []
        self._data_sets = data_sets
        self._rows: list[tuple[int, float, float]] = []

    def tables(self) -> OpcodeTables:
        """The tables of all primitives."""
        return OpcodeTables(*(np.array(column) for column in zip(*self._rows, strict=True)))

    def tree(self) -> Tree:
        """The one tree of an individual."""
        return Tree(_CIRCUIT, _CIRCUIT, tuple(primitive.name for primitive in self.primitives))

    def add_join(self, code: int, name: str, returns: str, members: tuple[str, str]) -> None:
        """Add a join of two members of these types."""
        is_any_circuit = members == (returns, returns)
        self.primitives.append(
            Primitive(
                name, returns, members, commutative=is_any_circuit, associative=is_any_circuit
            )
        )
        self._rows.append((code, 0.0, 0.0))

    def add_element(self, element: Element, returns: str, ranges: Sequence[Range]) -> None:
        """Add an element, and a constant for each of its parameters."""
        types = [f"{element.name}:{number}" for number in range(len(ranges))]
        arguments = tuple(name for name in types for _ in range(self._data_sets))
        self.primitives.append(Primitive(element.name, returns, arguments))
        self._rows.append((KINDS.index(element.kind), 0.0, 0.0))
        for name, own in zip(types, ranges, strict=True):
            constant = Constant(own.low, own.high)
            self.primitives.append(Primitive(name, name, parameter=True, constant=constant))
            self._rows.append((VALUE, own.lower, own.upper))


def free_vocabulary(
    kinds: Sequence[ElementKind], joins: Sequence[int], extent: Extent, data_sets: int
) -> Vocabulary:
    """The vocabulary of all circuits of these elements. `joins` is SERIES, and perhaps PARALLEL."""

    def searched_range(parameter: Parameter) -> Range:
        whole = extent.range_of(parameter.element.kind, parameter.shape)
        if parameter.shape == Shape.EXPONENT:
            return whole.within(_LEAST_SEARCHED_EXPONENT, whole.upper)
        return whole

    vocabulary = Vocabulary(data_sets)
    for code in joins:
        vocabulary.add_join(code, _JOIN_NAMES[code], _CIRCUIT, (_CIRCUIT, _CIRCUIT))
    for kind in kinds:
        element = Element(kind, kind.name)
        vocabulary.add_element(element, _CIRCUIT, list(map(searched_range, parameters_of(element))))
    return vocabulary


def given_vocabulary(circuit: Circuit, ranges: Mapping[str, Range], data_sets: int) -> Vocabulary:
    """The vocabulary of one circuit. Each node has a type of its own, so no other tree exists.

    `ranges` is by the names of the parameters.
    """
    vocabulary = Vocabulary(data_sets)

    def add(part: Circuit, returns: str) -> None:
        if isinstance(part, Element):
            own_ranges = [ranges[parameter.name] for parameter in parameters_of(part)]
            vocabulary.add_element(part, returns, own_ranges)
            return
        code = PARALLEL if part.is_parallel else SERIES
        name = f"{_JOIN_NAMES[code]}{len(vocabulary.primitives)}"
        first, *others = part.members
        vocabulary.add_join(code, name, returns, (f"{name}:first", f"{name}:others"))
        add(first, f"{name}:first")
        rest = others[0] if len(others) == 1 else part._replace(members=tuple(others))
        add(rest, f"{name}:others")

    add(circuit, _CIRCUIT)
    return vocabulary
