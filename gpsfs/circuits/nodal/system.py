"""The working memory of nodal analysis, which the other modules here fill and read."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import WIDTH, ComplexLanes, aligned_zeros, load, store
from gpsfs.jit.policy import Array, inlined, unsigned

# The first two nodes of the equations have known voltages, of 0 and of 1.
GROUND = 0
DRIVE = 1
FIRST_UNKNOWN = 2
UNIT_BRANCH = 0  # it has 1 ohm, and is not wired in

MAX_SOLVED_NODES = 2000  # a circuit with more, or whose elimination needs more room, is invalid
_MOST_ENTRIES = 40_000
_MOST_UPDATES = 2_000_000
_STAMPS_PER_PART = 8

_COUNTS = np.dtype(
    [(name, "i8") for name in ("nodes", "branches", "stamps", "readings", "entries", "columns")]
    + [("opamps", "i8"), ("is_active", "i8")]
    + [("gain", "f8")]  # the product of those of all op-amps and amplifiers
)
# A branch has the impedance  loss + coefficient * s^power.
_BRANCH = np.dtype(
    [
        ("coefficient", "f8"),
        ("loss", "f8"),
        ("following_loss", "f8"),  # the loss if it is in proportion to the coefficient, or else 0
        ("exponent", "f8"),  # d(log coefficient) / dx, for the x of its column
        ("power", "i4"),
        ("column", "i4"),
        ("is_wired", "i8"),
    ]
)
# A branch's admittance, times a sign, is added to an entry of the equations.
_STAMP = np.dtype(
    [("sign", "f8"), ("row", "i4"), ("node", "i4"), ("branch", "i4"), ("entry", "i4")]
)
# A sum has the term  coefficient * s^power * admittance * (V[high] - V[low]).
_READING = np.dtype(
    [("coefficient", "f8")] + [(name, "i8") for name in ("sum", "power", "branch", "high", "low")]
)
# One step of the elimination, with the ranges of its neighbours and its updates.
_PIVOT = np.dtype([(name, "i8") for name in ("node", "first", "end", "first_update", "end_update")])
_NEIGHBOUR = np.dtype([("node", "i4"), ("entry", "i4")])
_UPDATE = np.dtype([("target", "i4"), ("factor", "i4"), ("weight", "i4")])  # all are entries
_NODE = np.dtype([("degree", "i4"), ("is_driven", "?"), ("is_eliminated", "?")], align=True)


class Equations(NamedTuple):
    """One circuit's equations, and the plan for their elimination. No frequency changes these."""

    counts: Array  # one record, of how much of the arrays is in use
    node_of: Array  # [node of the parts]: that of the equations
    branch_of: Array  # [part]
    nodes: Array
    branches: Array
    stamps: Array
    readings: Array
    entry_of: Array  # [row, node]
    pivots: Array
    neighbours: Array
    updates: Array


class Solution(NamedTuple):
    """The numbers at one block of frequencies. Each array is a row of complex lanes."""

    frequency: Array  # s to the powers -1, 0 and 1
    admittances: Array  # [branch]
    entries: Array  # [entry]
    inverse_pivots: Array  # [node]
    voltages: Array  # [node]
    # The derivative of a result by each of the above.
    admittance_slopes: Array
    entry_slopes: Array
    voltage_slopes: Array
    column_slopes: Array  # [column]: its derivative by the x of that column
    spare: Array  # one item, for a caller that needs single lanes


class NodalSystem(NamedTuple):
    """All that is needed to analyse a circuit."""

    equations: Equations
    solution: Solution

    @classmethod
    def empty(cls, nodes: int, parts: int, terms: int) -> "NodalSystem":
        """Room for circuits of up to so many nodes and parts, and for so many terms of signals."""
        unknowns = min(nodes, MAX_SOLVED_NODES) + FIRST_UNKNOWN
        branches = 2 * parts + 1  # an op-amp has two
        entries = min(unknowns**2, _MOST_ENTRIES)
        equations = Equations(
            counts=np.zeros(1, _COUNTS),
            node_of=np.zeros(nodes, np.int64),
            branch_of=np.zeros(parts, np.int64),
            nodes=np.zeros(unknowns, _NODE),
            branches=np.zeros(branches, _BRANCH),
            stamps=np.zeros(_STAMPS_PER_PART * parts, _STAMP),
            readings=np.zeros(terms * (2 * parts), _READING),
            entry_of=np.zeros((unknowns, unknowns), np.int32),
            pivots=np.zeros(unknowns, _PIVOT),
            neighbours=np.zeros(entries, _NEIGHBOUR),
            updates=np.zeros(min(unknowns**3, _MOST_UPDATES), _UPDATE),
        )
        solution = Solution(
            frequency=complex_row(3),
            admittances=complex_row(branches),
            entries=complex_row(entries),
            inverse_pivots=complex_row(unknowns),
            voltages=complex_row(unknowns),
            admittance_slopes=complex_row(branches),
            entry_slopes=complex_row(entries),
            voltage_slopes=complex_row(unknowns),
            column_slopes=complex_row(parts),
            spare=complex_row(1),
        )
        return cls(equations, solution)


def complex_row(length: int) -> Array:
    """Room for so many `ComplexLanes`, for `get`, `put` and `add_to`."""
    return aligned_zeros(2 * WIDTH * length)


@inlined
def get(row: Array, index: int) -> ComplexLanes:
    """One item of a `complex_row`."""
    start = 2 * WIDTH * index
    return ComplexLanes(load(row, start), load(row, start + WIDTH))


@inlined
def put(row: Array, index: int, value: ComplexLanes) -> None:
    """Set one item of a `complex_row`."""
    start = 2 * WIDTH * index
    store(row, start, value.re)
    store(row, start + WIDTH, value.im)


@inlined
def add_to(row: Array, index: int, value: ComplexLanes) -> None:
    """Add to one item of a `complex_row`."""
    put(row, index, get(row, index) + value)


@inlined
def clear(row: Array, count: int) -> None:
    """Set the first items of a `complex_row` to 0."""
    for block in range(2 * count):
        store(row, WIDTH * block, 0.0)


@inlined
def in_lane(row: Array, index: int, lane: int) -> complex:
    """One lane of one item of a `complex_row`."""
    start = 2 * WIDTH * index + lane
    return complex(row[unsigned(start)], row[unsigned(start + WIDTH)])
