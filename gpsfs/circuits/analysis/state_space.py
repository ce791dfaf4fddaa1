"""A bond graph as x' = A x + B u and y = C x + D u, with a state for each eigenvalue.

Each term of the continued fraction has an unknown v, the flow or effort that its parts have in
common, and one equation:

    inertia * v' + damping * v + stiffness * integral(v) + sum(link * child.v) = link * parent.v

A link is the square root of the lower term's coupling, and the input u takes the place of the first
term's parent. These equations are solved for the derivatives. Dependent storage makes them
singular, and rounding would blur which are; so that is done in exact arithmetic.
"""

import math
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.circuits.analysis.fraction import (
    ROOT_TERM,
    SOURCE_TERM,
    ContinuedFraction,
    FractionShape,
    reduce_to_fraction,
)
from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.jit.policy import Array, kernel

MAX_TERMS = 150
_INPUT = -1  # the number of u among the unknowns


class StateSpace(NamedTuple):
    """The matrices of a system with one input and one output, as `scipy.signal` takes them."""

    A: Array
    B: Array
    C: Array
    D: Array


class _Variable(NamedTuple):
    """An unknown, or one of its derivatives."""

    unknown: int
    derivative: int = 0


# A sum of variables, each with a coefficient that is not 0. An equation is a sum that equals 0.
_Sum: TypeAlias = dict[_Variable, Fraction]


def state_space(graph: BondGraph) -> StateSpace:
    """The graph's matrices. Raises `GraphError` if it is too large, or if it has none."""
    network = graph.network()
    fraction = ContinuedFraction.empty(len(network))
    shape = _reduce_to_fraction(network, fraction)
    if shape.term_count > MAX_TERMS:
        raise GraphError(f"a state-space form is made for up to {MAX_TERMS} junctions")

    equations = _term_equations(fraction.terms[: shape.term_count])
    output = _output_sum(network, graph.output_index(), fraction)
    rates = _solve_for_rates(equations, output)
    _remove_input_derivative(rates, output)
    for expression in (*rates.values(), output):
        if any(variable.derivative > 0 for variable in expression):
            raise GraphError(
                "the output grows without bound with frequency, so it has no state-space form"
            )
    return _matrices(rates, output, shape.order)


@kernel
def _reduce_to_fraction(network: Array, fraction: ContinuedFraction) -> FractionShape:
    """Fill the fraction from a graph, and return its shape. Python can call this one."""
    return reduce_to_fraction(network, fraction)


def _common(term: int) -> int:
    """The number of the unknown that a term's parts have in common."""
    return 2 * term


def _integral(term: int) -> int:
    """The number of the unknown that is the integral of a term's common one."""
    return 2 * term + 1


def _term_equations(terms: Array) -> list[_Sum]:
    """The equations that define the integrals, and then that of each term."""
    definitions: list[_Sum] = []
    balances: list[_Sum] = [{} for _ in terms]
    for index in range(1, len(terms)):
        term = terms[index]
        common = _Variable(_common(index))
        own_parts = {
            _Variable(_common(index), derivative=1): Fraction(term["inertia"]),
            common: Fraction(term["damping"]),
            _Variable(_integral(index)): Fraction(term["stiffness"]),
        }
        _add(balances[index], own_parts, Fraction(1))
        if term["stiffness"]:
            integral_rate = _Variable(_integral(index), derivative=1)
            definitions.append({integral_rate: Fraction(1), common: Fraction(-1)})

        parent = int(term["parent"])
        if parent != ROOT_TERM:
            link = Fraction(math.sqrt(term["coupling"]))
            balances[index][_Variable(_common(parent))] = -link
            balances[parent][common] = link
        elif index == SOURCE_TERM and not term["is_blocked"]:
            balances[index][_Variable(_INPUT)] = Fraction(-1)
    return definitions + balances[1:]


def _output_sum(network: Array, output: int, fraction: ContinuedFraction) -> _Sum:
    """The output's effort, in the unknowns of its term."""
    element = network[output]
    port = fraction.ports[element["parent"]]
    term = int(port["term"])
    scale = Fraction(math.sqrt(port["weight"]))
    value = Fraction(element["value"])
    if fraction.terms[term]["is_blocked"] or scale == 0:
        return {}
    if not port["is_series"]:  # the term's unknown is that effort
        return {_Variable(_common(term)): scale}
    if element["kind"] == Kind.C:
        return {_Variable(_integral(term)): scale / value}
    if element["kind"] == Kind.I:
        return {_Variable(_common(term), derivative=1): scale * value}
    return {_Variable(_common(term)): scale * value}


def _solve_for_rates(equations: list[_Sum], output: _Sum) -> dict[int, _Sum]:
    """Use up the equations by Gaussian elimination, and return each state's derivative.

    An equation with a derivative makes a state of that unknown. One without takes an unknown out
    of all other equations, and out of `output`, which is rewritten in place.
    """
    rates: dict[int, _Sum] = {}
    while equations:
        equation = equations.pop()
        for state, rate in rates.items():
            _substitute(equation, _Variable(state, derivative=1), rate)
        pivot = _choose_pivot(equation, equations, rates)
        solution = _solved_for(pivot, equation)
        if pivot.derivative > 0:
            rates[pivot.unknown] = solution
            continue

        # The substitution can bring derivatives into the rates, so those are solved for again.
        if pivot.unknown in rates:
            equations.append(_rate_equation(pivot.unknown, rates.pop(pivot.unknown)))
        equations += [_rate_equation(state, rate) for state, rate in rates.items()]
        rates = {}
        solution_rate = _differentiated(solution)
        for expression in (*equations, output):
            _substitute(expression, pivot, solution)
            _substitute(expression, _Variable(pivot.unknown, derivative=1), solution_rate)

    for state in reversed(rates):
        for expression in (*rates.values(), output):
            _substitute(expression, _Variable(state, derivative=1), rates[state])
    return rates


def _choose_pivot(equation: _Sum, others: list[_Sum], rates: dict[int, _Sum]) -> _Variable:
    """The variable to solve an equation for.

    That is a derivative if there is one, or else an unknown whose derivative occurs nowhere, if
    there is one. Among equals, the largest coefficient decides.
    """
    differentiated = set(rates)
    for each in (*others, equation):
        differentiated.update(variable.unknown for variable in each if variable.derivative > 0)

    def preference(variable: _Variable) -> tuple[int, bool, Fraction]:
        return variable.derivative, variable.unknown not in differentiated, abs(equation[variable])

    candidates = [variable for variable in equation if variable.unknown != _INPUT]
    return max(candidates, key=preference)


def _remove_input_derivative(rates: dict[int, _Sum], output: _Sum) -> None:
    """Where x' = ... + f u', take x - f u as the state, whose equation has no u'."""
    for state in sorted(rates):
        shift = rates[state].pop(_Variable(_INPUT, derivative=1), None)
        if shift is None:
            continue
        for expression in (*rates.values(), output):
            coefficient = expression.get(_Variable(state), Fraction(0))
            _add(expression, {_Variable(_INPUT): shift}, coefficient)


def _matrices(rates: dict[int, _Sum], output: _Sum, order: int) -> StateSpace:
    """Rows and columns beyond the states are storage that the source can't reach, and stay 0."""
    states = sorted(rates)
    position_of = {state: position for position, state in enumerate(states)}
    position_of[_INPUT] = order
    rows = {position_of[state]: rates[state] for state in states}
    rows[order] = output

    system = np.zeros((order + 1, order + 1))  # [[A, B], [C, D]]
    for row, expression in rows.items():
        for variable, coefficient in expression.items():
            system[row, position_of[variable.unknown]] = float(coefficient)
    return StateSpace(
        A=system[:-1, :-1], B=system[:-1, -1:], C=system[-1:, :-1], D=system[-1:, -1:]
    )


def _solved_for(pivot: _Variable, equation: _Sum) -> _Sum:
    """What the pivot equals, by this equation."""
    scale = -1 / equation[pivot]
    return {
        variable: scale * coefficient
        for variable, coefficient in equation.items()
        if variable != pivot
    }


def _rate_equation(state: int, rate: _Sum) -> _Sum:
    """The equation which says that a state's derivative is `rate`."""
    return rate | {_Variable(state, derivative=1): Fraction(-1)}


def _differentiated(expression: _Sum) -> _Sum:
    return {
        _Variable(variable.unknown, variable.derivative + 1): coefficient
        for variable, coefficient in expression.items()
    }


def _substitute(expression: _Sum, variable: _Variable, replacement: _Sum) -> None:
    _add(expression, replacement, expression.pop(variable, Fraction(0)))


def _add(target: _Sum, source: _Sum, factor: Fraction) -> None:
    """target += factor * source"""
    if factor == 0:
        return
    for variable, coefficient in source.items():
        total = target.pop(variable, 0) + factor * coefficient
        if total != 0:
            target[variable] = total
