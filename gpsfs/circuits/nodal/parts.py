"""Circuits as arrays, for compiled code.

A signal is read through *meters*. A meter is a part that is not wired in: it shows the current that
it would carry. So one of 1 ohm shows the voltage between its nodes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import Netlist, Part, Role
from gpsfs.circuits.netlist.signal import Signal, Term
from gpsfs.jit.policy import Array

NONE = -1  # in place of an index

PART = np.dtype(
    [
        ("law", "i4"),
        ("column", "i4"),  # where the slope by its value goes, or NONE if the value is fixed
        ("nodes", "i4", (4,)),  # in the order that `Law` gives; the ground is 0
        ("value", "f8"),  # of the electrical part
        ("exponent", "f8"),  # the value is in proportion to 10^(exponent * x), for the column's x
        ("loss", "f8"),  # a resistance in series
        ("bandwidth", "f8"),  # of an op-amp, in rad/s
        ("has_fixed_q", "?"),  # whether the loss is in proportion to the part's reactance
        ("is_meter", "?"),
        ("is_added_opamp", "?"),  # whether a tree has added it, so that it must be easy to get
    ],
    align=True,
)
# Where a circuit's parts are, and how many nodes and columns they use. It is invalid if empty.
EXTENT = np.dtype([("start", "i8"), ("end", "i8"), ("nodes", "i8"), ("columns", "i8")])
# A term of a sum: the current through a part, or 1 for NONE, times coefficient * s^power.
TERM = np.dtype([("sum", "i8"), ("part", "i8"), ("coefficient", "f8"), ("power", "i8")])
CONSTANT_SUM = 0  # the sum that is always 1


class Circuits(NamedTuple):
    """Some circuits. In each, the parts that the terms refer to have the same places."""

    parts: Array  # of PART
    extents: Array  # [circuit] of EXTENT

    @classmethod
    def empty(cls, circuits: int, most_parts: int) -> "Circuits":
        """Room for so many circuits of so many parts."""
        return cls(np.zeros(circuits * most_parts, PART), np.zeros(circuits, EXTENT))

    @classmethod
    def repeated(cls, parts: Array, copies: int = 1) -> "Circuits":
        """So many copies of one circuit."""
        extents = np.zeros(copies, EXTENT)
        extents["start"] = np.arange(copies) * len(parts)
        extents["end"] = extents["start"] + len(parts)
        extents["nodes"] = parts["nodes"].max() + 1
        extents["columns"] = parts["column"].max() + 1
        return cls(np.tile(parts, copies), extents)

    def parts_of(self, circuit: int) -> Array:
        """One circuit's parts, as a view."""
        extent = self.extents[circuit]
        return self.parts[extent["start"] : extent["end"]]


class Meters:
    """The meters and the terms that read some signals in a netlist, or in one with more parts.

    The meters come first among a circuit's parts, and the netlist's own parts follow.
    """

    def __init__(self, netlist: Netlist, signals: Sequence[Signal]) -> None:
        self._netlist = netlist
        self._sums: dict[tuple[Term, ...], int] = {}
        for signal in signals:
            for terms in (signal.numerator, signal.denominator):
                self._sums.setdefault(terms, len(self._sums) + 1)

        voltages = [term for terms in self._sums for term in terms if term.part is None]
        self._node_pairs = list(dict.fromkeys((term.high, term.low) for term in voltages))
        self.terms = self._term_table()

    def sums_of(self, signal: Signal) -> tuple[int, int]:
        """The numbers of a signal's numerator and denominator."""
        return self._sums[signal.numerator], self._sums[signal.denominator]

    def parts(self, netlist: Netlist, nodes: Sequence[str]) -> Array:
        """The meters and the parts of a netlist, whose nodes are numbered as they are listed.

        Each value that the search has chosen gets a column.
        """
        number_of = {node: number for number, node in enumerate(nodes)}
        records = np.zeros(len(self._node_pairs) + len(netlist.parts), PART)
        records["column"] = NONE
        for meter, pair in zip(records, self._node_pairs, strict=False):
            meter["law"] = Law.RESISTOR
            meter["nodes"][:2] = [number_of[node] for node in pair]
            meter["value"] = 1.0
            meter["is_meter"] = True

        columns = 0
        for record, part in zip(records[len(self._node_pairs) :], netlist.parts, strict=True):
            _fill_record(record, part, number_of)
            if part.role != Role.GIVEN and part.component.is_element:
                record["column"] = columns
                columns += 1
        return records

    def place_of(self, part_name: str) -> int:
        """The index of one of the netlist's parts among a circuit's."""
        names = [part.name.lower() for part in self._netlist.parts]
        return len(self._node_pairs) + names.index(part_name.lower())

    def _term_table(self) -> Array:
        source = self._netlist.source
        rows = [(CONSTANT_SUM, NONE, 1.0, 0)]
        for terms, number in self._sums.items():
            if not terms:  # the source's own quantity
                rows.append((number, NONE, 1.0, -source.component.power))
            for term in terms:
                rows.append((number, self._part_of(term), term.coefficient, term.power))
        return np.array(rows, TERM)

    def _part_of(self, term: Term) -> int:
        if term.part is None:
            return self._node_pairs.index((term.high, term.low))
        place = self.place_of(term.part)
        part = self._netlist.parts[place - len(self._node_pairs)]
        return NONE if part.component.law == Law.CURRENT_SOURCE else place


def _fill_record(record: np.void, part: Part, number_of: dict[str, int]) -> None:
    record["law"] = part.component.law
    record["nodes"][: len(part.nodes)] = [number_of[node] for node in part.nodes]
    record["value"] = part.electrical_value
    record["exponent"] = part.component.exponent
    record["loss"] = part.loss
    record["is_added_opamp"] = part.component.law == Law.OPAMP and part.role == Role.ADDED
    record["bandwidth"] = math.tau * part.bandwidth
