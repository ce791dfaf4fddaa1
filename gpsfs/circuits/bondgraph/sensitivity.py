"""How a sum of the logarithms of terms changes with the logarithm of each value in the graph.

The characteristic polynomial and the transfer function are both products of terms, so one pass down
the fraction and one up the graph give all of their derivatives.
"""

from gpsfs.circuits.bondgraph.folding import get, put, value_of
from gpsfs.circuits.bondgraph.fraction import Fraction, Shape
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.jit.lanes import WIDTH, Complex, aligned, reciprocal, scaled, spread
from gpsfs.jit.policy import Array, inlined

_PULL = 2 * WIDTH  # where a term's row gets the sum's derivative by its W, over W's own slope
_OWN, _BELOW = 0, 2 * WIDTH


def empty_slopes(graph_size: int) -> Array:
    """By node: the derivative's real parts, then its imaginary parts, then working memory."""
    return aligned(graph_size, 4 * WIDTH)


@inlined
def differentiate(
    network: Array, fraction: Fraction, shape: Shape, folds: Array, z: Complex, slopes: Array
) -> None:
    """The sum is that of `power` * log W over the terms. The folds must hold W at z."""
    terms, ports, zero = fraction.terms, fraction.ports, Complex(spread(0.0), spread(0.0))
    put(folds[0], _PULL, zero)
    for index in range(1, shape.terms):
        term, over = terms[index], reciprocal(value_of(folds, index))
        passed = scaled(get(folds[term.parent], _PULL) * over, term.gain)
        pull = Complex(term.power - passed.re, 0.0 - passed.im) * over
        put(folds[index], _PULL, zero if term.blocked else pull)
    for index in range(len(network)):
        put(slopes[index], _BELOW, zero)
    over_z = reciprocal(z)
    for index in range(len(network) - 1, 0, -1):
        node = network[index]
        port = ports[node.parent]
        pull, part = scaled(get(folds[port.term], _PULL), port.weight), get(slopes[index], _BELOW)
        sign = 2.0 if port.series else -2.0
        if node.kind == Kind.R:
            part, sign = scaled(pull, node.value if port.series else 1 / node.value), sign / 2
        elif node.kind > Kind.R and (node.kind == Kind.I) == port.series:
            part, sign = scaled(pull * z, node.value), 1.0
        elif node.kind > Kind.R:
            part, sign = scaled(pull * over_z, 1 / node.value), -1.0
        elif node.kind < Kind.TF and ports[index].term != port.term:
            part = pull * reciprocal(value_of(folds, ports[index].term))
        put(slopes[index], _OWN, scaled(part, sign))
        put(slopes[node.parent], _BELOW, get(slopes[node.parent], _BELOW) + part)
