"""The output's effort over the source, at frequencies side by side."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.folding import empty_folds, fraction_rate, slope_of, value_of
from gpsfs.circuits.bondgraph.fraction import Fraction, Shape, reduce
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.bondgraph.sensitivity import differentiate
from gpsfs.jit.elementary import logarithm
from gpsfs.jit.lanes import WIDTH, Complex, Lanes, load, norm, padded, root, spread, store, where
from gpsfs.jit.policy import Array, inlined, kernel, signed

DECIBELS = 20 / math.log(10)  # for each unit of the natural logarithm
_RANGE = 1e60  # of the squared gain: 600 dB either way


class Circuit(NamedTuple):
    """A reduced graph in which the terms from the source to the output have the power -1."""

    network: Array
    output: int
    fraction: Fraction
    shape: Shape
    folds: Array


@inlined
def trace(network: Array, output: int, fraction: Fraction, folds: Array) -> Circuit:
    shape = reduce(network, fraction)
    for term in fraction.terms[: shape.terms]:
        term.power = 0
    index = fraction.ports[network[output].parent].term
    while index:
        fraction.terms[index].power, index = -1, fraction.terms[index].parent
    return Circuit(network, output, fraction, shape, folds)


@inlined
def gain(circuit: Circuit, omega: Lanes) -> Lanes:
    """In dB."""
    terms, node = circuit.fraction.terms, circuit.network[circuit.output]
    fraction_rate(terms, circuit.shape, circuit.folds, Complex(spread(0.0), omega))
    port = circuit.fraction.ports[node.parent]
    squared = spread(port.weight * (terms[1].power != 0))
    if port.series:
        impedance = spread(node.value) if node.kind == Kind.R else omega * node.value
        squared = (
            squared / (impedance * impedance)
            if node.kind == Kind.C
            else squared * impedance * impedance
        )
    for index in range(1, circuit.shape.terms):
        if terms[index].power:
            squared = (
                squared
                * (terms[index].gain * (not terms[index].blocked))
                / norm(value_of(circuit.folds, index))
            )
    squared = where(squared > 1 / _RANGE, where(squared < _RANGE, squared, _RANGE), 1 / _RANGE)
    return logarithm(squared) * (DECIBELS / 2)


@inlined
def feature_width(circuit: Circuit, omega: Lanes) -> Lanes:
    """After `gain`: about how far off the nearest pole or zero is. Each is a zero of some W."""
    sharpest = 1.0 / (omega * omega)
    for index in range(1, circuit.shape.terms):
        sharpness = norm(slope_of(circuit.folds, index)) / norm(value_of(circuit.folds, index))
        sharpest = where(sharpness > sharpest, sharpness, sharpest)
    return 1.0 / root(sharpest)


@inlined
def gain_slopes(circuit: Circuit, omega: Lanes, slopes: Array) -> None:
    """After `gain`: by node, the slope of the gain's logarithm against that of its value."""
    network, fraction = circuit.network, circuit.fraction
    differentiate(
        network, fraction, circuit.shape, circuit.folds, Complex(spread(0.0), omega), slopes
    )
    index = circuit.output
    while index:
        kind, series = network[index].kind, fraction.ports[network[index].parent].series
        direct = (
            (1.0 if series else -1.0)
            if kind < Kind.R
            else series * (-1.0 if kind == Kind.C else 1.0)
        )
        store(slopes[index], 0, load(slopes[index], 0) + direct)
        index = signed(network[index].parent)


def gains(network: Array, output: int, hertz: Array) -> Array:
    """The response in dB."""
    values = np.ones(padded(len(hertz)))
    values[: len(hertz)] = 2 * np.pi * hertz
    fraction = Fraction.empty(len(network))
    _gains(network, output, fraction, empty_folds(len(fraction.terms)), values)
    return values[: len(hertz)]


@kernel
def _gains(network: Array, output: int, fraction: Fraction, folds: Array, values: Array) -> None:
    circuit = trace(network, output, fraction, folds)
    for start in range(0, len(values), WIDTH):
        store(values, start, gain(circuit, load(values, start)))
