"""A bond graph reduced to a branched continued fraction.

Parts in series, or in parallel, merge into one term with the impedance, or admittance,

    W(s) = stiffness / s + damping + inertia * s + sum(child.coupling / child.W(s))

where series and parallel terms alternate down the tree. No causality is assigned, so dependent
storage needs no special care. The characteristic polynomial is the product of all the W, times s
for every part that added to a stiffness. Term 0 is not part of the circuit: the terms under it are
independent subcircuits. The first of them, term 1, is the one that the source drives.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.junctions import junction_kind, merges_with
from gpsfs.circuits.bondgraph.network import Kind, is_element, is_two_port
from gpsfs.jit.hashing import bits_of_float, extend_hash
from gpsfs.jit.policy import Array, inlined

ROOT_TERM = 0
SOURCE_TERM = 1

TERM = np.dtype(
    [
        ("stiffness", "f8"),
        ("damping", "f8"),
        ("inertia", "f8"),
        ("coupling", "f8"),  # to its parent; it is 1 unless two-ports lie between them
        ("parent", "u4"),  # which comes before it
        ("stiffness_parts", "i4"),  # how many parts make up the stiffness
        ("power", "i4"),  # of W, in the product that `sensitivity.py` differentiates
        # Which leading powers of s the sum W has, for large s and for small s.
        ("high_has_s", "?"),
        ("high_has_constant", "?"),
        ("low_has_inverse_s", "?"),
        ("low_has_constant", "?"),
        ("is_blocked", "?"),  # it has an open circuit in series, or a short in parallel
        ("has_parts", "?"),
    ],
    align=True,
)
# How the branches of a graph node enter the fraction: which term they add to, whether that is a
# series term, and the factor by which the two-ports on the way scale what they add.
_PORT = np.dtype([("weight", "f8"), ("term", "u4"), ("is_series", "?")], align=True)


class ContinuedFraction(NamedTuple):
    """The arrays that `reduce_to_fraction` fills."""

    terms: Array  # [term] of TERM
    ports: Array  # [graph node] of _PORT; an element has no branches, and no use for its entry

    @classmethod
    def empty(cls, graph_size: int) -> "ContinuedFraction":
        """Room for a graph of up to so many nodes."""
        return cls(np.zeros(graph_size + 2, TERM), np.zeros(graph_size, _PORT))


class FractionShape(NamedTuple):
    """The counts that go with a fraction. They follow from the structure, and are exact."""

    term_count: int
    order: int  # how many eigenvalues there are
    zeros: int  # how many of them are 0
    s_power: int  # the polynomial without those is the product of the W, times s to this power


@inlined
def reduce_to_fraction(network: Array, fraction: ContinuedFraction) -> FractionShape:
    """Fill the fraction from a graph whose source is switched off, and return its shape."""
    term_count = _collect_terms(network, fraction)
    _cut_at_blocked_terms(fraction.terms, term_count)
    return _count_eigenvalues(fraction.terms, term_count)


@inlined
def acts_as_inertia(storage_kind: int, is_series: bool) -> bool:
    """Whether a C or an I adds to a term's inertia, and not to its stiffness.

    An I does so in series, where W is an impedance, and a C in parallel.
    """
    is_inductance = storage_kind == Kind.I
    return is_inductance == is_series


@inlined
def _collect_terms(network: Array, fraction: ContinuedFraction) -> int:
    """Fill the terms and ports in one pass from the source outward; returns the number of terms."""
    terms, ports = fraction
    _start_term(terms, ROOT_TERM, parent=ROOT_TERM, coupling=1.0)
    _start_term(terms, SOURCE_TERM, parent=ROOT_TERM, coupling=1.0)
    term_count = 2

    # Switched off, a source of effort is a short that closes a series loop. One of flow is open.
    ports[0].term = SOURCE_TERM
    ports[0].weight = 1.0
    ports[0].is_series = network[0].kind == Kind.SE

    for index in range(1, len(network)):
        node = network[index]
        term = ports[node.parent].term
        weight = ports[node.parent].weight
        is_series = ports[node.parent].is_series
        if is_element(node.kind):
            _add_element(terms, term, node.kind, node.value, weight, is_series)
            continue

        if is_two_port(node.kind):
            weight = weight * node.value**2 if is_series else weight / node.value**2
            if node.kind == Kind.GY:  # it turns an impedance into an admittance
                is_series = not is_series
        elif not merges_with(node.kind, junction_kind(is_series)):
            _start_term(terms, term_count, parent=term, coupling=weight)
            term = term_count
            weight = 1.0
            is_series = not is_series
            term_count += 1
        ports[index].term = term
        ports[index].weight = weight
        ports[index].is_series = is_series
    return term_count


@inlined
def _start_term(terms: Array, index: int, parent: int, coupling: float) -> None:
    """Make the term at `index` one without parts."""
    term = terms[index]
    term.stiffness = 0.0
    term.damping = 0.0
    term.inertia = 0.0
    term.coupling = coupling
    term.parent = parent
    term.stiffness_parts = 0
    term.power = 1
    term.high_has_s = False
    term.high_has_constant = False
    term.low_has_inverse_s = False
    term.low_has_constant = False
    term.is_blocked = False
    term.has_parts = False


@inlined
def _add_element(
    terms: Array, index: int, kind: int, value: float, weight: float, is_series: bool
) -> None:
    """Add an element's impedance, or admittance, times `weight` to the term at `index`."""
    term = terms[index]
    term.has_parts = True
    if kind == Kind.R:
        term.damping += weight * value if is_series else weight / value
        term.high_has_constant = True
        term.low_has_constant = True
    elif acts_as_inertia(kind, is_series):
        term.inertia += weight * value
        term.high_has_s = True
    else:
        term.stiffness += weight / value
        term.stiffness_parts += 1
        term.low_has_inverse_s = True


@inlined
def _cut_at_blocked_terms(terms: Array, term_count: int) -> None:
    """Take out the terms whose W is 0 or infinite, and make subcircuits of their children.

    A term without parts, such as a junction with one bond, has W = 0. That makes its parent's W
    infinite, or blocked, so that no power passes between the parent's other branches.
    """
    for index in range(term_count - 1, 0, -1):
        term = terms[index]
        parent = terms[term.parent]
        if term.is_blocked:
            _take_out(terms, index)
        elif term.has_parts:
            parent.has_parts = True
        else:
            parent.is_blocked = True
            _take_out(terms, index)

    for index in range(1, term_count):
        if terms[terms[index].parent].is_blocked:
            terms[index].parent = ROOT_TERM


@inlined
def _take_out(terms: Array, index: int) -> None:
    """Make a term a subcircuit with W = 1, which adds nothing to the product of the W."""
    term = terms[index]
    stiffness_parts = term.stiffness_parts  # each keeps its charge, and has an eigenvalue at 0
    is_blocked = term.is_blocked

    _start_term(terms, index, parent=ROOT_TERM, coupling=1.0)
    term.damping = 1.0
    term.high_has_constant = True
    term.low_has_constant = True
    term.stiffness_parts = stiffness_parts
    term.is_blocked = is_blocked


@inlined
def _count_eigenvalues(terms: Array, term_count: int) -> FractionShape:
    """Count the eigenvalues exactly, from the leaves up, and return the fraction's shape.

    At either end of the spectrum each W goes as s, 1 or 1/s, and passes the inverse of that on to
    its parent. The polynomial's power of s is its order for large s, and for small s the number of
    its roots at 0.
    """
    high_power = 0  # of s, in the product of the W
    low_power = 0
    stiffness_parts = 0
    for index in range(term_count - 1, 0, -1):
        term = terms[index]
        parent = terms[term.parent]
        stiffness_parts += term.stiffness_parts

        if term.high_has_s:
            high_power += 1
        elif term.high_has_constant:
            parent.high_has_constant = True
        else:
            high_power -= 1
            parent.high_has_s = True

        if term.low_has_inverse_s:
            low_power -= 1
        elif term.low_has_constant:
            parent.low_has_constant = True
        else:
            low_power += 1
            parent.low_has_inverse_s = True

    order = high_power + stiffness_parts
    zeros = low_power + stiffness_parts
    return FractionShape(term_count, order, zeros, -low_power)


@inlined
def fraction_digest(terms: Array, shape: FractionShape) -> int:
    """A hash of all that the eigenvalues of a fraction depend on."""
    digest = extend_hash(shape.order, shape.zeros)
    for index in range(shape.term_count):
        term = terms[index]
        first_pair = extend_hash(bits_of_float(term.stiffness), bits_of_float(term.damping))
        second_pair = extend_hash(bits_of_float(term.coupling), bits_of_float(term.inertia))
        values = first_pair + 3 * second_pair  # the factor tells the two pairs apart
        place = index * 2**32 + term.parent  # a parent has 32 bits
        digest ^= extend_hash(values, place)
    return digest
