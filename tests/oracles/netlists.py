"""Slow, exact analysis of a netlist by modified nodal analysis. Shares no method with gpsfs.

Every node has a voltage and every part a current, which flows through it from its first node to
its second. Polynomials are interpolated from exact rational solutions of those equations.
Derivatives are differences at 150 digits.
"""

import math
from functools import cached_property
from itertools import pairwise

import gmpy2
import numpy as np
import sympy
from gmpy2 import mpc, mpfr, mpq

from gpsfs.circuits.netlist.components import COMPONENTS, Law
from gpsfs.circuits.netlist.netlist import GROUND, Part

S = sympy.Symbol("s")
_BITS = 500
_STEP = mpq(1, 10**40)
_ONE = "1"  # the key of a row's constant term
_FIRST_POINT = 1009  # of the interpolation; no circuit with round values has a pole there


def _with_losses_as_resistors(parts):
    for part in parts:
        if not part.loss:
            yield part
            continue
        inside = f"inside {part.name}"
        resistor = COMPONENTS["electrical"]["R"]
        yield part._replace(nodes=(part.nodes[0], inside))
        yield Part(f"loss of {part.name}", resistor, (inside, part.nodes[1]), part.loss)


def _voltage(high, low, factor=1):
    return [(("V", high), factor), (("V", low), -factor)]


def _law(part, value, s):
    """The terms of a part's own equation, whose sum is 0."""
    current = ("I", part.name)
    across = _voltage(*part.nodes[:2])
    match part.component.law:
        case Law.RESISTOR:
            return [*across, (current, -value)]
        case Law.INDUCTOR:
            return [*across, (current, -value * s)]
        case Law.CAPACITOR:
            return [*_voltage(*part.nodes, value * s), (current, -1)]
        case Law.WIRE:
            return across
        case Law.OPAMP:
            inverse_gain = 1 / value + s / mpq(math.tau * part.bandwidth)
            return [*across, (("V", part.nodes[2]), -inverse_gain)]
        case Law.AMPLIFIER:
            return across + _voltage(*part.nodes[2:], -value)
        case Law.TRANSCONDUCTOR:
            return [(current, 1), *_voltage(*part.nodes[2:], -value)]
        case Law.VOLTAGE_SOURCE:
            return [*across, (_ONE, -1)]
        case Law.CURRENT_SOURCE:
            return [(current, 1), (_ONE, -1)]
    raise NotImplementedError(part.component.law)


def _equations(netlist, s, raised=None):
    """Rows that map unknowns to coefficients. The part named `raised` has `_STEP` more value."""
    laws = []
    balances = {}
    for part in _with_losses_as_resistors(netlist.parts):
        value = mpq(part.value) * (1 + _STEP if part.name == raised else 1)
        laws.append(_law(part, value**part.component.exponent, s))
        ends = (part.nodes[2], GROUND) if part.component.law == Law.OPAMP else part.nodes[:2]
        for node, sign in zip(ends, (1, -1), strict=True):
            balances.setdefault(node, []).append((("I", part.name), sign))
    balances[GROUND] = [(("V", GROUND), 1)]

    rows = []
    for terms in [*laws, *balances.values()]:
        row = {}
        for unknown, coefficient in terms:
            row[unknown] = row.get(unknown, mpq(0)) + coefficient
        rows.append({unknown: value for unknown, value in row.items() if value != 0})
    return rows


def _solve(rows):
    """The determinant and the unknowns, by Gaussian elimination with the sparsest row first."""
    remaining = dict(enumerate(rows))
    steps = []
    determinant = mpq(1)
    while remaining:
        number = min(remaining, key=lambda each: len(remaining[each]))
        row = remaining.pop(number)
        unknowns = [unknown for unknown in row if unknown != _ONE]
        if not unknowns:
            raise ZeroDivisionError("the circuit has no unique solution")
        column = max(unknowns, key=lambda each: abs(row[each]))
        pivot = row.pop(column)
        determinant *= pivot
        row = {unknown: -value / pivot for unknown, value in row.items()}
        steps.append((number, column, row))
        for other in remaining.values():
            if column in other:
                _add(other, row, other.pop(column))

    solution = {_ONE: 1}
    for _, column, row in reversed(steps):
        solution[column] = sum(value * solution[unknown] for unknown, value in row.items())
    columns = np.array(["".join(column) for _, column, _ in sorted(steps)])
    inversions = np.triu(columns[:, np.newaxis] > columns).sum()
    return determinant * (-1) ** int(inversions), solution


def _add(target, row, factor):
    for unknown, value in row.items():
        target[unknown] = target.get(unknown, 0) + factor * value
        if target[unknown] == 0:
            del target[unknown]


def _sum(netlist, terms, solution, s):
    source = netlist.source
    if not terms:
        return s**-source.component.power
    total = 0
    for term in terms:
        if term.part is None:
            value = solution["V", term.high] - solution["V", term.low]
        elif term.part == source.name and source.component.law == Law.VOLTAGE_SOURCE:
            value = -solution["I", term.part]
        else:
            value = solution["I", term.part]
        total += mpq(term.coefficient) * value * s**term.power
    return total


def _interpolated(values):
    """Newton's polynomial through values at consecutive whole numbers from `_FIRST_POINT` on."""
    differences = list(values)
    for level in range(1, len(values)):
        differences[level:] = [(b - a) / level for a, b in pairwise(differences[level - 1 :])]
    coefficients = []
    for index in reversed(range(len(values))):
        shifted = zip([*coefficients, differences[index]], [0, *coefficients], strict=True)
        coefficients = [high - (_FIRST_POINT + index) * low for high, low in shifted]
    return sympy.Poly.from_list(coefficients, S, domain=sympy.QQ)


class ExactSignal:
    """One signal of a netlist. Raises `ZeroDivisionError` if the circuit has no solution."""

    def __init__(self, netlist, signal):
        self.netlist = netlist
        self.signal = signal
        dynamic = (Law.CAPACITOR, Law.INDUCTOR, Law.OPAMP)
        most_degree = sum(part.component.law in dynamic for part in netlist.parts) + 2
        samples = []
        for point in range(_FIRST_POINT, _FIRST_POINT + most_degree + 1):
            s = mpq(point)
            determinant, solution = _solve(_equations(netlist, s))
            above, below = self._sums(solution, s)
            # The factor s clears the 1 / s of a displacement.
            samples.append((determinant, determinant * above * s, determinant * below * s))
        polynomials = map(_interpolated, zip(*samples, strict=True))
        self.characteristic, self.numerator, self.denominator = polynomials

    def _sums(self, solution, s):
        sums = (self.signal.numerator, self.signal.denominator)
        return [_sum(self.netlist, terms, solution, s) for terms in sums]

    def _value(self, s, raised=None):
        _, solution = _solve(_equations(self.netlist, s, raised))
        above, below = self._sums(solution, s)
        return above / below

    def response(self, omega, names=()):
        """H(jω), d(log H) / d(log s), and d(log H) / d(log10 value) of each named part."""
        with gmpy2.context(precision=_BITS):
            s = mpc(0, omega)
            value = self._value(s)
            moved = [self._value(s * (1 + _STEP)), *(self._value(s, name) for name in names)]
            slopes = np.array([complex((each / value - 1) / _STEP) for each in moved])
        return complex(value), slopes[0], slopes[1:] * math.log(10)

    @cached_property
    def poles(self):
        """Those of the whole circuit."""
        return roots(self.characteristic)

    @cached_property
    def factored(self):
        """The zeros, the poles and the factor of the signal in its lowest terms."""
        _, above, below = self.numerator.cofactors(self.denominator)
        return roots(above), roots(below), float(above.LC() / below.LC())

    def sweep(self, omegas):
        """H(jω) and the group delay at many frequencies, in double precision."""
        zeros, poles, factor = self.factored
        s = 1j * np.asarray(omegas)[:, np.newaxis]
        values = factor * (s - zeros).prod(axis=1) / (s - poles).prod(axis=1)
        return values, (1 / (s - poles)).real.sum(axis=1) - (1 / (s - zeros)).real.sum(axis=1)


def is_hurwitz(polynomial):
    """Whether all roots lie strictly left of the imaginary axis, by Routh's table."""
    coefficients = polynomial.monic().rep.to_list()
    upper = coefficients[0::2]
    lower = coefficients[1::2]
    while lower:
        if lower[0] <= 0:
            return False
        ratio = upper[0] / lower[0]
        following = [a - ratio * b for a, b in zip(upper[1:], [*lower[1:], 0], strict=False)]
        upper, lower = lower, following
    return True


def roots(polynomial):
    """All roots, each as often as it is repeated. They are found to 50 digits, and then rounded."""
    found = []
    for factor, multiplicity in polynomial.sqf_list()[1]:
        coefficients = factor.monic().rep.to_list()
        if coefficients[-1] == 0:
            coefficients.pop()
            found += [0j] * multiplicity
        found += _simple_roots(coefficients) * multiplicity
    return np.array(found, complex)


def _simple_roots(coefficients):
    """Weierstrass's iteration on a monic polynomial."""
    with gmpy2.context(precision=_BITS):
        monic = [mpfr(coefficient) for coefficient in coefficients]
        guesses = _first_guesses(monic)
        for _ in range(5000):
            largest_step = 0
            for index, z in enumerate(guesses):
                value = 0
                for coefficient in monic:
                    value = value * z + coefficient
                others = guesses[:index] + guesses[index + 1 :]
                step = value / math.prod(z - other for other in others)
                guesses[index] = z - step
                largest_step = max(largest_step, abs(step / z))
            if largest_step < 1e-50:
                return [complex(z) for z in guesses]
    raise ArithmeticError("the oracle did not converge")


def _first_guesses(monic):
    """Each edge of the Newton polygon gives the size of some roots; their angles are spread."""
    guesses = []
    while (start := len(guesses)) < len(monic) - 1:
        ends = range(start + 1, len(monic))
        size, end = max((gmpy2.root(abs(monic[e] / monic[start]), e - start), e) for e in ends)
        guesses += [size * gmpy2.exp(mpc(0, 0.7 + 2.4 * index)) for index in range(start, end)]
    return guesses
