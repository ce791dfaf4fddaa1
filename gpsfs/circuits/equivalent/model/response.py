"""A circuit's impedance, and its derivatives by the constants.

    in series:     Z = A + B            dZ/dA = 1
    in parallel:   Z = A B / (A + B)    dZ/dA = (B / (A + B))²

One pass from the elements up gives each node's impedance. A second pass down multiplies those
factors into each node's *influence*, the derivative of the whole impedance by its own.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.model.circuit import (
    PARALLEL,
    SERIES,
    VALUE,
    Circuit,
    codes_of,
)
from gpsfs.circuits.equivalent.model.elements import KIND_FACTS, Frequencies, Shape, law_of
from gpsfs.gp.population import Genes
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    aligned_zeros,
    broadcast,
    load,
    padded_length,
    reciprocal,
    scaled,
    store,
)
from gpsfs.jit.policy import Array, helper, inlined, kernel

# An element or a join. Each comes after its members, so the last is the whole circuit.
_NODE = np.dtype(
    [
        ("code", "i8"),
        ("first", "i8"),  # of a join: its two members
        ("second", "i8"),
        ("constant", "i8"),  # of an element: the index of its first
        ("factor", "f8"),  # its size to its power
        ("shape", "f8"),
    ]
)


class ResponseBuffers(NamedTuple):
    """One circuit's nodes, and its response at so many frequencies.

    The last two axes of a complex array are its real and imaginary part, and the frequency.
    """

    omegas: Array  # padded
    log_omegas: Array
    impedance: Array  # [0]: of the whole circuit
    slopes: Array  # [constant]: the derivatives of that
    nodes: Array
    stack: Array  # the nodes that wait for their join
    # These are by node, for one block of frequencies.
    node_impedances: Array
    shape_slopes: Array
    influences: Array

    @classmethod
    def create(cls, omegas: Array, parameters: int) -> "ResponseBuffers":
        """Room for circuits of up to so many parameters, at these angular frequencies."""
        length = padded_length(len(omegas))
        padded = np.concatenate([omegas, np.full(length - len(omegas), omegas[-1])])
        nodes = 2 * parameters
        return cls(
            omegas=padded,
            log_omegas=np.log(padded),
            impedance=aligned_zeros(1, 2, length),
            slopes=aligned_zeros(parameters, 2, length),
            nodes=np.zeros(nodes, _NODE),
            stack=np.zeros(nodes, np.int64),
            node_impedances=aligned_zeros(nodes, 2, WIDTH),
            shape_slopes=aligned_zeros(nodes, 2, WIDTH),
            influences=aligned_zeros(nodes, 2, WIDTH),
        )


class Response(NamedTuple):
    """What a circuit does at some frequencies."""

    impedance: Array  # [frequency], complex
    slopes: Array  # [constant, frequency], complex


def response_of(circuit: Circuit, constants: Array, omegas: Array) -> Response:
    """The response of one circuit at these angular frequencies."""
    codes = np.array(codes_of(circuit))
    tree = Genes(np.arange(len(codes), dtype=np.uint16), np.array(constants, float))
    buffers = ResponseBuffers.create(omegas, len(constants))
    find_response(codes, tree, len(omegas), buffers)
    impedance = buffers.impedance[0, :, : len(omegas)]
    slopes = buffers.slopes[:, :, : len(omegas)]
    return Response(impedance[0] + 1j * impedance[1], slopes[:, 0] + 1j * slopes[:, 1])


@kernel
def find_response(codes: Array, tree: Genes, frequencies: int, buffers: ResponseBuffers) -> int:
    """Fill the buffers for a tree whose opcodes have these codes. Returns its number of nodes."""
    node_count = _list_nodes(codes, tree, buffers)
    for start in range(0, frequencies, WIDTH):
        _find_impedances(node_count, start, buffers)
        _find_slopes(node_count, start, buffers)
    return node_count


@helper
def _list_nodes(codes: Array, tree: Genes, buffers: ResponseBuffers) -> int:
    """Read the tree backwards, so that a join finds its members on the stack."""
    count = 0
    height = 0
    constant = len(tree.constants)
    for position in range(len(tree.opcodes) - 1, -1, -1):
        code = codes[tree.opcodes[position]]
        if code == VALUE:
            continue
        node = buffers.nodes[count]
        node.code = code
        if code in (SERIES, PARALLEL):
            node.first = buffers.stack[height - 1]
            node.second = buffers.stack[height - 2]
            height -= 2
        else:
            kind = KIND_FACTS[code]
            constant -= kind.parameters
            node.constant = constant
            node.factor = math.exp(kind.power * tree.constants[constant])
            if kind.shape == Shape.EXPONENT:
                node.shape = tree.constants[constant + 1]
            elif kind.shape == Shape.TIME:
                node.shape = math.exp(tree.constants[constant + 1])
        buffers.stack[height] = count
        height += 1
        count += 1
    return count


@inlined
def _find_impedances(node_count: int, start: int, buffers: ResponseBuffers) -> None:
    """The pass up, for the block of frequencies at `start`."""
    at = Frequencies(load(buffers.omegas, start), load(buffers.log_omegas, start))
    impedances = buffers.node_impedances
    for index in range(node_count):
        node = buffers.nodes[index]
        if node.code in (SERIES, PARALLEL):
            first = _load(impedances, node.first)
            second = _load(impedances, node.second)
            impedance = first + second
            if node.code == PARALLEL:
                impedance = first * second * reciprocal(impedance)
        else:
            value, slope = law_of(node.code, at, node.shape)
            impedance = scaled(value, broadcast(node.factor))
            _store(buffers.shape_slopes, index, 0, scaled(slope, broadcast(node.factor)))
        _store(impedances, index, 0, impedance)
    _store(buffers.impedance, 0, start, _load(impedances, node_count - 1))


@inlined
def _find_slopes(node_count: int, start: int, buffers: ResponseBuffers) -> None:
    """The pass down, for the same block."""
    influences = buffers.influences
    _store(influences, node_count - 1, 0, ComplexLanes(broadcast(1.0), broadcast(0.0)))
    for index in range(node_count - 1, -1, -1):
        node = buffers.nodes[index]
        influence = _load(influences, index)
        if node.code == SERIES:
            _store(influences, node.first, 0, influence)
            _store(influences, node.second, 0, influence)
        elif node.code == PARALLEL:
            first = _load(buffers.node_impedances, node.first)
            second = _load(buffers.node_impedances, node.second)
            inverse_sum = reciprocal(first + second)
            first_share = second * inverse_sum  # of the current
            second_share = first * inverse_sum
            _store(influences, node.first, 0, influence * first_share * first_share)
            _store(influences, node.second, 0, influence * second_share * second_share)
        else:
            kind = KIND_FACTS[node.code]
            by_size = scaled(_load(buffers.node_impedances, index), broadcast(kind.power))
            _store(buffers.slopes, node.constant, start, influence * by_size)
            if kind.shape != Shape.NONE:
                by_shape = _load(buffers.shape_slopes, index)
                _store(buffers.slopes, node.constant + 1, start, influence * by_shape)


@inlined
def _load(rows: Array, row: int) -> ComplexLanes:
    return ComplexLanes(load(rows[row, 0], 0), load(rows[row, 1], 0))


@inlined
def _store(rows: Array, row: int, start: int, value: ComplexLanes) -> None:
    store(rows[row, 0], start, value.re)
    store(rows[row, 1], start, value.im)
