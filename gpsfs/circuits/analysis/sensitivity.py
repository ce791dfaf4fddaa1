"""How a product of terms changes with each value in the graph.

The characteristic polynomial and the transfer function are both products of the terms' W (see
`fraction.py`), each to some power. For the logarithm of such a product,

    F = sum(term.power * log W)

one pass down the fraction gives each term's adjoint dF/dW, and one pass up the graph turns those
into each part's slope dF/d(log value). This is differentiation in reverse mode.
"""

from typing import NamedTuple

from gpsfs.circuits.analysis.fraction import (
    ROOT_TERM,
    ContinuedFraction,
    FractionShape,
    acts_as_inertia,
)
from gpsfs.circuits.analysis.term_values import load_complex, store_complex, value_of
from gpsfs.circuits.bondgraph.network import Kind, is_element, is_junction
from gpsfs.jit.lanes import WIDTH, ComplexLanes, aligned_zeros, broadcast, reciprocal, scaled
from gpsfs.jit.policy import Array, inlined


class Sensitivities(NamedTuple):
    """Each row is one complex block: `WIDTH` real parts, and then their imaginary parts."""

    slopes: Array  # [graph node]: dF/d(log value), for a part; this is the result
    adjoints: Array  # [term]: dF/dW
    shares_beyond: Array  # [graph node]: the summed shares of its branches; see `_find_slopes`

    @classmethod
    def empty(cls, fraction: ContinuedFraction) -> "Sensitivities":
        """Room for any graph that the fraction can hold."""
        return cls(
            slopes=aligned_zeros(len(fraction.ports), 2 * WIDTH),
            adjoints=aligned_zeros(len(fraction.terms), 2 * WIDTH),
            shares_beyond=aligned_zeros(len(fraction.ports), 2 * WIDTH),
        )


@inlined
def differentiate(
    network: Array,
    fraction: ContinuedFraction,
    shape: FractionShape,
    term_values: Array,
    z: ComplexLanes,
    sensitivities: Sensitivities,
) -> None:
    """Fill `sensitivities.slopes` at z, for which `evaluate_terms` has filled `term_values`."""
    _find_adjoints(fraction.terms, shape, term_values, sensitivities.adjoints)
    _find_slopes(network, fraction.ports, term_values, z, sensitivities)


@inlined
def slope_in_lane(sensitivities: Sensitivities, node: int, lane: int) -> complex:
    """A part's slope at one of the points of the block, after `differentiate`."""
    row = sensitivities.slopes[node]
    return complex(row[lane], row[WIDTH + lane])


@inlined
def _find_adjoints(terms: Array, shape: FractionShape, term_values: Array, adjoints: Array) -> None:
    """Fill in each term's dF/dW. It enters F by its own logarithm, and its parent as coupling / W:

    dF/dW = (power - parent's adjoint * coupling / W) / W
    """
    zero = ComplexLanes(broadcast(0.0), broadcast(0.0))
    store_complex(adjoints[ROOT_TERM], 0, zero)
    for index in range(1, shape.term_count):
        term = terms[index]
        over_value = reciprocal(value_of(term_values, index))
        through_parent = scaled(load_complex(adjoints[term.parent], 0) * over_value, term.coupling)
        adjoint = ComplexLanes(term.power - through_parent.re, 0.0 - through_parent.im) * over_value
        store_complex(adjoints[index], 0, zero if term.is_blocked else adjoint)


@inlined
def _find_slopes(
    network: Array, ports: Array, term_values: Array, z: ComplexLanes, sensitivities: Sensitivities
) -> None:
    """Fill in each part's slope, from the leaves up.

    A node's share is what it adds to its term's W, times that term's adjoint. If the share goes as
    the node's value to some exponent, its slope is the share times that exponent.
    """
    slopes, adjoints, shares_beyond = sensitivities
    zero = ComplexLanes(broadcast(0.0), broadcast(0.0))
    for index in range(len(network)):
        store_complex(shares_beyond[index], 0, zero)

    over_z = reciprocal(z)
    for index in range(len(network) - 1, 0, -1):
        node = network[index]
        port = ports[node.parent]
        adjoint = scaled(load_complex(adjoints[port.term], 0), port.weight)

        # These two hold for a two-port, which scales all beyond it by the square of its value.
        share = load_complex(shares_beyond[index], 0)
        exponent = 2.0 if port.is_series else -2.0
        if node.kind == Kind.R:
            share = scaled(adjoint, node.value if port.is_series else 1 / node.value)
            exponent = 1.0 if port.is_series else -1.0
        elif is_element(node.kind) and acts_as_inertia(node.kind, port.is_series):
            share = scaled(adjoint * z, node.value)
            exponent = 1.0
        elif is_element(node.kind):
            share = scaled(adjoint * over_z, 1 / node.value)
            exponent = -1.0
        elif is_junction(node.kind) and ports[index].term != port.term:  # it starts a term
            share = adjoint * reciprocal(value_of(term_values, ports[index].term))

        store_complex(slopes[index], 0, scaled(share, exponent))
        parent_shares = shares_beyond[node.parent]
        store_complex(parent_shares, 0, load_complex(parent_shares, 0) + share)
