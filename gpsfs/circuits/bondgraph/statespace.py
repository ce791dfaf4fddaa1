"""A bond graph as x' = A x + B u and y = C x + D u, with a state for each eigenvalue.

Dependent storage makes the equations singular, and rounding would blur which are; so they are
reduced in exact arithmetic.
"""

import math
from fractions import Fraction as Rational
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.folding import empty_folds
from gpsfs.circuits.bondgraph.fraction import Fraction
from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.bondgraph.response import trace
from gpsfs.jit.policy import Array, kernel

MAX_TERMS = 150
# An equation is a sum that is 0, with a coefficient for each (unknown, order of derivative).
_Equation = dict[tuple[int, int], Rational]
_INPUT = -1


class StateSpace(NamedTuple):
    A: Array
    B: Array
    C: Array
    D: Array


def state_space(graph: BondGraph) -> StateSpace:
    equations, output, order = _equations(graph)
    rates = _reduce(equations, output)
    states = sorted(rates)
    # With x' = ... + f u', the state x - f u has no derivative of the input in its equation.
    for state in states:
        if shift := rates[state].pop((_INPUT, 1), None):
            for equation in (*rates.values(), output):
                _add(equation, {(_INPUT, 0): shift}, equation.get((state, 0), Rational(0)))
    if any(times for equation in (*rates.values(), output) for _, times in equation):
        raise GraphError(
            "the output grows without bound with frequency, so it has no state-space form"
        )
    # Storage that the source can't reach adds the remaining eigenvalues, all at 0.
    system, columns = (
        np.zeros((order + 1, order + 1)),
        {state: n for n, state in enumerate(states)} | {_INPUT: order},
    )
    for row, equation in (*enumerate(rates[state] for state in states), (order, output)):
        for (unknown, _), coefficient in equation.items():
            system[row, columns[unknown]] = float(coefficient)
    return StateSpace(system[:-1, :-1], system[:-1, -1:], system[-1:, :-1], system[-1:, -1:])


@kernel
def _trace(network: Array, output: int, fraction: Fraction, folds: Array) -> tuple[int, int]:
    shape = trace(network, output, fraction, folds).shape
    return shape.terms, shape.order


def _equations(graph: BondGraph) -> tuple[list[_Equation], _Equation, int]:
    """Term t has the unknown 2t, which its parts have in common, and 2t + 1, its integral."""
    network, fraction = graph.network(), Fraction.empty(len(graph.nodes))
    count, order = _trace(network, graph.output_index(), fraction, empty_folds(len(fraction.terms)))
    if count > MAX_TERMS:
        raise GraphError(f"a state-space form is made for up to {MAX_TERMS} junctions")
    terms, equations = fraction.terms[:count], list[_Equation]()
    balances: list[_Equation] = [{} for _ in terms]
    for index, term in list(enumerate(terms))[1:]:
        common, integral, parent, link = (
            2 * index,
            2 * index + 1,
            int(term["parent"]),
            Rational(math.sqrt(term["gain"])),
        )
        own = {
            (common, 1): term["inertia"],
            (common, 0): term["damping"],
            (integral, 0): term["stiffness"],
        }
        _add(balances[index], {key: Rational(value) for key, value in own.items()}, Rational(1))
        if term["stiffness"]:
            equations.append({(integral, 1): Rational(1), (common, 0): Rational(-1)})
        if parent:
            balances[index][2 * parent, 0], balances[parent][common, 0] = -link, link
        elif index == 1 and not term["blocked"]:
            balances[index][_INPUT, 0] = Rational(-1)
    part = network[graph.output_index()]
    port, value = fraction.ports[part["parent"]], Rational(part["value"])
    factor = Rational(math.sqrt(port["weight"])) * (not terms[port["term"]]["blocked"])
    key = (2 * int(port["term"]), 0)
    if port["series"] and part["kind"] == Kind.C:
        key, factor = (key[0] + 1, 0), factor / value
    elif port["series"]:
        key, factor = (key[0], int(part["kind"] == Kind.I)), factor * value
    return equations + balances[1:], {key: factor} if factor else {}, order


def _reduce(equations: list[_Equation], output: _Equation) -> dict[int, _Equation]:
    """Each state's derivative. An equation without one takes an unknown out of all the others."""
    rates: dict[int, _Equation] = {}
    while equations:
        equation = equations.pop()
        for state, rate in rates.items():
            _add(equation, rate, equation.pop((state, 1), Rational(0)))
        unknowns = [key for key in equation if key[0] >= 0]
        differentiated = {
            key[0] for each in (*equations, equation) for key in each if key[1]
        } | rates.keys()
        pivot = max(
            unknowns, key=lambda key: (key[1], key[0] not in differentiated, abs(equation[key]))
        )
        scale, solved = -1 / equation.pop(pivot), _Equation()
        _add(solved, equation, scale)
        if pivot[1]:
            rates[pivot[0]] = solved
            continue
        if pivot[0] in rates:
            equations.append(rates.pop(pivot[0]) | {(pivot[0], 1): Rational(-1)})
        equations += [rate | {(state, 1): Rational(-1)} for state, rate in rates.items()]
        rates, derivative = (
            {},
            {(unknown, times + 1): value for (unknown, times), value in solved.items()},
        )
        for other in (*equations, output):
            _add(other, solved, other.pop(pivot, Rational(0)))
            _add(other, derivative, other.pop((pivot[0], 1), Rational(0)))
    for state in reversed(rates):
        for other in (*rates.values(), output):
            _add(other, rates[state], other.pop((state, 1), Rational(0)))
    return rates


def _add(target: _Equation, source: _Equation, factor: Rational) -> None:
    for key, value in source.items() if factor else ():
        if total := target.pop(key, 0) + factor * value:
            target[key] = total
