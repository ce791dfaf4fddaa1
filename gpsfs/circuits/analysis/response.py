"""The gain from the source to the output's effort, at a block of frequencies side by side.

The parts of a series term have a flow in common, and those of a parallel term an effort. Each term
on the way to the output gets its own from that of the term before, so that

    |output / source|^2 = weight * |Z|^2 * product(term.coupling / |term.W|^2)

The weight is that of the two-ports within the last term. Z is the output's impedance if that term
is a series one, and else 1. `fraction.py` explains the terms, their W and their coupling.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.fraction import (
    ROOT_TERM,
    SOURCE_TERM,
    ContinuedFraction,
    FractionShape,
    reduce_to_fraction,
)
from gpsfs.circuits.analysis.sensitivity import Sensitivities, differentiate
from gpsfs.circuits.analysis.term_values import (
    empty_term_values,
    evaluate_terms,
    slope_of,
    value_of,
)
from gpsfs.circuits.bondgraph.network import Kind, is_element
from gpsfs.jit.elementary import logarithm
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    Lanes,
    broadcast,
    load,
    padded_length,
    square_root,
    squared_magnitude,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined, kernel, signed

DECIBELS_PER_NEPER = 20 / math.log(10)  # a neper is one unit of the gain's natural logarithm
_MOST_SQUARED_GAIN = 1e60  # gains are held within 600 dB either way
_LEAST_SQUARED_GAIN = 1 / _MOST_SQUARED_GAIN


class TransferFunction(NamedTuple):
    """A graph and its fraction, whose terms have a `power` of -1 on the way to the output, or 0."""

    network: Array
    output: int  # its index in the network
    fraction: ContinuedFraction
    shape: FractionShape
    term_values: Array  # at the frequencies of the last call of `gain`


def gains(network: Array, output: int, hertz: Array) -> Array:
    """The gain in dB to the node at index `output`, at each of some frequencies in Hz."""
    omegas = np.ones(padded_length(len(hertz)))
    omegas[: len(hertz)] = 2 * np.pi * hertz
    decibels = np.empty_like(omegas)
    fraction = ContinuedFraction.empty(len(network))
    _fill_gains(network, output, fraction, empty_term_values(fraction), omegas, decibels)
    return decibels[: len(hertz)]


@kernel
def _fill_gains(
    network: Array,
    output: int,
    fraction: ContinuedFraction,
    term_values: Array,
    omegas: Array,
    decibels: Array,
) -> None:
    """Fill `decibels` with the gain at each of `omegas`, which are whole blocks in rad/s."""
    transfer = transfer_function(network, output, fraction, term_values)
    for start in range(0, len(omegas), WIDTH):
        store(decibels, start, gain(transfer, load(omegas, start)))


@inlined
def transfer_function(
    network: Array, output: int, fraction: ContinuedFraction, term_values: Array
) -> TransferFunction:
    """Reduce a graph into `fraction`, and mark the terms from the source to the output."""
    shape = reduce_to_fraction(network, fraction)
    terms = fraction.terms
    for term in terms[: shape.term_count]:
        term.power = 0

    index = fraction.ports[network[output].parent].term
    while index != ROOT_TERM:
        terms[index].power = -1
        index = terms[index].parent
    return TransferFunction(network, output, fraction, shape, term_values)


@inlined
def gain(transfer: TransferFunction, omega: Lanes) -> Lanes:
    """The gain in dB at a block of frequencies in rad/s. It also fills `transfer.term_values`."""
    terms = transfer.fraction.terms
    evaluate_terms(terms, transfer.shape, transfer.term_values, ComplexLanes(broadcast(0.0), omega))

    output = transfer.network[transfer.output]
    port = transfer.fraction.ports[output.parent]
    is_driven = terms[SOURCE_TERM].power != 0  # or else the output is cut off from the source
    squared = broadcast(port.weight if is_driven else 0.0)
    if port.is_series:
        if output.kind == Kind.C:
            admittance = omega * output.value
            squared = squared / (admittance * admittance)
        else:
            impedance = broadcast(output.value) if output.kind == Kind.R else omega * output.value
            squared = squared * impedance * impedance

    for index in range(1, transfer.shape.term_count):
        term = terms[index]
        if term.power != 0:
            passed = 0.0 if term.is_blocked else term.coupling
            squared = squared * passed / squared_magnitude(value_of(transfer.term_values, index))

    capped = where(squared < _MOST_SQUARED_GAIN, squared, _MOST_SQUARED_GAIN)
    bounded = where(squared > _LEAST_SQUARED_GAIN, capped, _LEAST_SQUARED_GAIN)
    return logarithm(bounded) * (DECIBELS_PER_NEPER / 2)


@inlined
def pole_or_zero_distance(transfer: TransferFunction, omega: Lanes) -> Lanes:
    """About how far off the nearest pole or zero is, in rad/s, after `gain` at these frequencies.

    Each lies at 0 or is a zero of some W, and a Newton step of |W / W'| would lead to that.
    """
    term_values = transfer.term_values
    closest = 1.0 / (omega * omega)  # as a closeness, which is the inverse of a squared distance
    for index in range(1, transfer.shape.term_count):
        closeness = squared_magnitude(slope_of(term_values, index)) / squared_magnitude(
            value_of(term_values, index)
        )
        closest = where(closeness > closest, closeness, closest)
    return 1.0 / square_root(closest)


@inlined
def differentiate_gain(
    transfer: TransferFunction, omega: Lanes, sensitivities: Sensitivities
) -> None:
    """Fill in each part's d(log gain) / d(log value), after `gain` at these frequencies.

    Those are the real parts of `sensitivities.slopes`.
    """
    network = transfer.network
    fraction = transfer.fraction
    z = ComplexLanes(broadcast(0.0), omega)
    differentiate(network, fraction, transfer.shape, transfer.term_values, z, sensitivities)

    # The output and the two-ports on the way to it are also factors of the gain themselves.
    index = transfer.output
    while index != 0:
        node = network[index]
        exponent = _own_exponent(node.kind, fraction.ports[node.parent].is_series)
        slopes = sensitivities.slopes[index]
        store(slopes, 0, load(slopes, 0) + exponent)
        index = signed(node.parent)


@inlined
def _own_exponent(kind: int, is_series: bool) -> float:
    """The power to which the value of the output, or of a two-port before it, enters the gain."""
    if not is_element(kind):
        return 1.0 if is_series else -1.0
    if not is_series:
        return 0.0
    return -1.0 if kind == Kind.C else 1.0
