"""A bond graph reduced to a branched continued fraction.

Parts in series, or in parallel, merge into one term with the impedance, or admittance,

    W(s) = stiffness / s + damping + inertia * s + sum(child.gain / child.W(s))

where series and parallel terms alternate down the tree. No causality is assigned, so dependent
storage needs no special care. The characteristic polynomial is the product of all the W, times s
for every part that added to a stiffness. Term 0 is not part of the circuit: the terms under it are
independent subcircuits.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.jit.hashing import absorb, bits
from gpsfs.jit.policy import Array, inlined, signed

TERM = np.dtype(
    [
        ("stiffness", "f8"),
        ("damping", "f8"),
        ("inertia", "f8"),
        ("gain", "f8"),
        ("parent", "u4"),
        ("springs", "i4"),  # how many parts make up the stiffness
        ("power", "i4"),  # of W, in a product that is differentiated
        ("grows", "?"),  # W is unbounded as s grows
        ("levels", "?"),  # W does not vanish as s grows
        ("has_pole", "?"),  # the same two as s goes to 0
        ("holds", "?"),
        ("blocked", "?"),  # an open circuit in series, or a short in parallel
        ("filled", "?"),
    ],
    align=True,
)
# How the branches of a graph node add to a term.
_PORT = np.dtype([("weight", "f8"), ("term", "u4"), ("series", "?")], align=True)


class Fraction(NamedTuple):
    terms: Array
    ports: Array

    @classmethod
    def empty(cls, capacity: int) -> "Fraction":
        return cls(np.zeros(capacity + 2, TERM), np.zeros(capacity, _PORT))


class Shape(NamedTuple):
    terms: int
    order: int  # how many eigenvalues there are
    zeros: int  # how many of them are 0
    power: int  # the polynomial without those is the product of the W, times s to this power


@inlined
def reduce(network: Array, fraction: Fraction) -> Shape:
    """Fill the fraction from a graph, with its source at zero."""
    count = _merge(network, fraction)
    _cut_blocked(fraction.terms, count)
    return _shape(fraction.terms, count)


@inlined
def _open_term(terms: Array, index: int, parent: int, gain: float) -> None:
    term = terms[index]
    term.stiffness = term.damping = term.inertia = 0.0
    term.gain, term.parent, term.springs, term.power = gain, parent, 0, 1
    term.grows = term.levels = term.has_pole = term.holds = term.blocked = term.filled = False


@inlined
def _add_part(
    terms: Array, index: int, kind: int, value: float, weight: float, series: bool
) -> None:
    term = terms[index]
    term.filled = True
    if kind == Kind.R:
        term.damping += weight * value if series else weight / value
        term.levels = term.holds = True
    elif (kind == Kind.I) == series:
        term.inertia += weight * value
        term.grows = True
    else:
        term.stiffness += weight / value
        term.springs += 1
        term.has_pole = True


@inlined
def _merge(network: Array, fraction: Fraction) -> int:
    terms, ports = fraction
    _open_term(terms, 0, 0, 1.0)
    _open_term(terms, 1, 0, 1.0)
    count = 2
    ports[0].term, ports[0].weight, ports[0].series = 1, 1.0, network[0].kind == Kind.SE
    for index in range(1, len(network)):
        node = network[index]
        above = ports[node.parent]
        term, weight, series = above.term, above.weight, above.series
        if node.kind >= Kind.R:
            _add_part(terms, term, node.kind, node.value, weight, series)
            continue
        if node.kind >= Kind.TF:
            weight = weight * node.value**2 if series else weight / node.value**2
            series ^= node.kind == Kind.GY
        elif (node.kind == Kind.J1) != series:
            _open_term(terms, count, term, weight)
            term, weight, series = count, 1.0, not series
            count += 1
        port = ports[index]
        port.term, port.weight, port.series = term, weight, series
    return count


@inlined
def _cut_blocked(terms: Array, count: int) -> None:
    """A junction with one bond has W = 0, and cuts its parent's other branches loose."""
    for index in range(count - 1, 0, -1):
        term = terms[index]
        if term.filled and not term.blocked:
            terms[term.parent].filled = True
            continue
        terms[term.parent].blocked |= not term.blocked
        springs, blocked = term.springs, term.blocked
        _open_term(terms, index, 0, 1.0)
        term.damping, term.levels, term.holds = 1.0, True, True
        term.springs, term.blocked = springs, blocked
    for index in range(1, count):
        if terms[terms[index].parent].blocked:
            terms[index].parent = 0


@inlined
def _shape(terms: Array, count: int) -> Shape:
    """Count eigenvalues exactly: each W goes as s, 1 or 1/s at either end of the spectrum."""
    order = zeros = springs = 0
    for index in range(count - 1, 0, -1):
        term, parent = terms[index], terms[terms[index].parent]
        vanishes_high = not (term.grows | term.levels)
        vanishes_low = not (term.has_pole | term.holds)
        springs += term.springs
        order += signed(term.grows) - signed(vanishes_high)
        zeros += signed(vanishes_low) - signed(term.has_pole)
        parent.grows |= vanishes_high
        parent.levels |= term.levels & ~term.grows
        parent.has_pole |= vanishes_low
        parent.holds |= term.holds & ~term.has_pole
    return Shape(count, order + springs, zeros + springs, -zeros)


@inlined
def digest(terms: Array, shape: Shape) -> int:
    """A hash of all that the eigenvalues depend on."""
    total = absorb(shape.order, shape.zeros)
    for index in range(shape.terms):
        term = terms[index]
        own = (
            absorb(bits(term.stiffness), bits(term.damping))
            + absorb(bits(term.gain), bits(term.inertia)) * 3
        )
        total ^= absorb(own, index << 32 | term.parent)
    return total
