"""Foster terms, Σ R / (1 + sτ), as a network of resistances and heat capacities.

A Foster network is a chain of p(R, C). A Cauer network is a ladder in which each C goes to the
ambient, so that a heat sink can be joined to its end. Both have exactly the terms' impedance.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from gpsfs.circuits.equivalent.answer.answer import Answer, Fit
from gpsfs.circuits.equivalent.answer.uncertainty import Estimate, estimates_of
from gpsfs.circuits.equivalent.model.circuit import (
    Circuit,
    Element,
    Parameter,
    joined,
    parameters_of,
)
from gpsfs.circuits.equivalent.model.elements import ELEMENTS, FOSTER_TERM, Shape
from gpsfs.jit.policy import Array

MAX_TERMS = 12
THERMAL_RESISTANCE = ELEMENTS["R"]._replace(unit="K/W")
HEAT_CAPACITY = ELEMENTS["C"]._replace(unit="J/K")

_TOTAL = Parameter("total", Element(THERMAL_RESISTANCE, "total"), Shape.NONE)

_STEP = 1e-7  # of a constant, to find how the network's values change with it
_LEAST_TIME_RATIO = 1 + 1e-5  # two terms of one time constant would make a shorter ladder


def as_foster(answer: Answer) -> Answer:
    """The answer as a chain, with each term's time constant after the other values."""
    numbers = range(1, len(answer.fits[0].constants) // 2 + 1)
    pairs = [joined(True, [_resistance(number), _capacity(number)]) for number in numbers]
    circuit = joined(False, pairs)
    times = [Parameter(f"tau{n}", Element(FOSTER_TERM, f"K{n}"), Shape.TIME) for n in numbers]
    parameters = parameters_of(circuit) + times
    estimates = [_converted(fit, parameters, _foster_constants) for fit in answer.fits]
    return Answer(circuit, estimates, answer.fits, "Foster network")


def as_cauer(answer: Answer) -> Answer:
    """The answer as a ladder, from the heat source outward."""
    terms = len(answer.fits[0].constants) // 2
    beyond: list[Circuit] = []
    for number in range(terms, 0, -1):
        beyond = [joined(True, [_capacity(number), joined(False, [_resistance(number), *beyond])])]
    (circuit,) = beyond
    estimates = [_converted(fit, parameters_of(circuit), _cauer_constants) for fit in answer.fits]
    return Answer(circuit, estimates, answer.fits, "Cauer network")


def _resistance(number: int) -> Element:
    return Element(THERMAL_RESISTANCE, f"R{number}")


def _capacity(number: int) -> Element:
    return Element(HEAT_CAPACITY, f"C{number}")


def _converted(
    fit: Fit, parameters: list[Parameter], convert: Callable[[Array], Array]
) -> list[Estimate]:
    """The estimates that follow from the terms, and their total, with errors to first order."""

    def with_total(terms: Array) -> Array:
        return np.append(convert(terms), np.logaddexp.reduce(terms[::2]))

    constants = with_total(fit.constants)
    moved = fit.constants + _STEP * np.eye(len(fit.constants))
    slopes = np.array([(with_total(each) - constants) / _STEP for each in moved]).T
    spread = fit.spread._replace(deviations=slopes @ fit.spread.deviations)
    unbounded = np.full(len(constants), np.inf)
    return estimates_of([*parameters, _TOTAL], constants, spread, -unbounded, unbounded)


def _foster_constants(terms: Array) -> Array:
    """From ln R and ln τ of each term to ln R and ln C of each, and then all ln τ."""
    log_resistances, log_times = terms.reshape(-1, 2).T
    pairs = np.column_stack([log_resistances, log_times - log_resistances])
    return np.concatenate([pairs.ravel(), log_times])


def _cauer_constants(terms: Array) -> Array:
    """To ln C and ln R of each rung, by the continued fraction 1/Z = sC + 1 / (R + 1 / (sC + ...)).

    Floats would lose all their digits in the subtractions, so it is worked out in fractions.
    Polynomials are lists of coefficients, from the highest power of s down.
    """
    resistances, times = np.exp(terms).reshape(-1, 2).T
    for index in range(1, len(times)):
        times[index] = max(times[index], times[index - 1] * _LEAST_TIME_RATIO)

    numerator = np.array([Fraction(0)])
    denominator = np.array([Fraction(1)])
    for resistance, time in zip(resistances, times, strict=True):
        factor = np.array([Fraction(time), Fraction(1)])
        scaled = np.concatenate([[0], Fraction(resistance) * denominator])
        numerator = np.convolve(numerator, factor) + scaled
        denominator = np.convolve(denominator, factor)
    numerator = numerator[1:]

    values = []
    for _ in times:
        capacity = denominator[0] / numerator[0]
        denominator = (denominator - capacity * np.append(numerator, 0))[1:]
        resistance = numerator[0] / denominator[0]
        numerator = (numerator - resistance * denominator)[1:]
        values += [float(capacity), float(resistance)]
    return np.asarray(np.log(values))
