"""Slow, exact eigenvalues of a `design.json` document. Shares no code or method with gpsfs.

Every bond gets an effort and a flow, every node its defining equations, and det(M(s)) is
interpolated from exact rational determinants. mpmath finds the roots of its square-free factors.
"""

from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import sympy
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

EFFORT = "e"
FLOW = "f"


def equations(design, s):
    """The rows of M(s), with the source at zero. Its own equation is the first.

    A row maps unknowns, (EFFORT, bond) or (FLOW, bond), to their coefficients.
    """
    rows = []
    for node in design["nodes"]:
        into = [bond for bond, (_, far) in enumerate(design["bonds"]) if far == node["id"]]
        out = [bond for bond, (near, _) in enumerate(design["bonds"]) if near == node["id"]]
        kind = node["kind"]
        if kind == "Se":
            rows.append({(EFFORT, out[0]): 1})
        elif kind == "Sf":
            rows.append({(FLOW, out[0]): 1})
        elif kind == "0":
            rows += _junction_rows(into, out, common=EFFORT, summed=FLOW)
        elif kind == "1":
            rows += _junction_rows(into, out, common=FLOW, summed=EFFORT)
        else:
            rows += _part_rows(kind, Fraction(node["value"]), into, out, s)
    return rows


def _junction_rows(into, out, common, summed):
    equalities = [{(common, a): 1, (common, b): -1} for a, b in pairwise(into + out)]
    balance = {(summed, bond): 1 for bond in into} | {(summed, bond): -1 for bond in out}
    return [*equalities, balance]


def _part_rows(kind, value, into, out, s):
    e1 = (EFFORT, into[0])
    f1 = (FLOW, into[0])
    if kind == "R":
        return [{e1: 1, f1: -value}]
    if kind == "I":
        return [{e1: 1, f1: -value * s}]
    if kind == "C":
        return [{f1: 1, e1: -value * s}]

    e2 = (EFFORT, out[0])
    f2 = (FLOW, out[0])
    if kind == "TF":
        return [{e1: 1, e2: -value}, {f2: 1, f1: -value}]
    assert kind == "GY"
    return [{e1: 1, f2: -value}, {e2: 1, f1: -value}]


def _unknowns(rows):
    return sorted({unknown for row in rows for unknown in row})


def determinant(rows):
    """The exact determinant, by Gaussian elimination that takes the sparsest row first."""
    columns = _unknowns(rows)
    remaining = {}
    for number, row in enumerate(rows):
        remaining[number] = {column: sympy.QQ.convert(value) for column, value in row.items()}

    product = sympy.QQ(1)
    pivot_columns = np.empty(len(rows), int)
    while remaining:
        number = min(remaining, key=lambda each: len(remaining[each]))
        row = remaining.pop(number)
        if not row:
            return sympy.QQ(0)
        column, pivot = row.popitem()
        product *= pivot
        pivot_columns[number] = columns.index(column)
        for other in remaining.values():
            if column in other:
                _subtract(other, row, factor=other.pop(column) / pivot)

    inversions = np.triu(pivot_columns[:, np.newaxis] > pivot_columns).sum()
    return product * (-1) ** int(inversions)


def _subtract(target, row, factor):
    for column, value in row.items():
        target[column] = target.get(column, 0) - factor * value
        if not target[column]:
            del target[column]


def characteristic(design):
    """The exact polynomial det(M(s)), by Newton's interpolation at s = 1, 2, 3 and so on."""
    storage = [node for node in design["nodes"] if node["kind"] in ("C", "I")]
    points = range(1, len(storage) + 2)
    differences = [determinant(equations(design, s)) for s in points]
    for level in range(1, len(differences)):
        differences[level:] = [(b - a) / level for a, b in pairwise(differences[level - 1 :])]

    s = sympy.Symbol("s")
    polynomial = sympy.Poly(0, s, domain=sympy.QQ)
    for point, difference in zip(reversed(points), reversed(differences), strict=True):
        polynomial *= sympy.Poly(s - point, s, domain=sympy.QQ)
        polynomial = polynomial.add_ground(difference)
    return polynomial


def roots(polynomial):
    """All roots of an exact polynomial, each as often as it is repeated."""
    found = []
    _, factors = polynomial.sqf_list()
    for factor, multiplicity in factors:
        coefficients = factor.all_coeffs()
        if coefficients[-1] == 0:
            coefficients.pop()
            found += [0j] * multiplicity
        if len(coefficients) > 1:
            found += _simple_roots(coefficients) * multiplicity
    return np.array(found, complex)


def _simple_roots(coefficients):
    """Weierstrass's iteration at 120 digits. The coefficients are rational, the highest first."""
    with mpmath.workdps(120):
        ratios = [coefficient / coefficients[0] for coefficient in coefficients]
        monic = [mpmath.mpf(ratio.p) / ratio.q for ratio in ratios]
        guesses = _first_guesses(monic)
        for _ in range(5000):
            largest_step = 0
            for index, z in enumerate(guesses):
                value = 0
                for coefficient in monic:
                    value = value * z + coefficient
                others = guesses[:index] + guesses[index + 1 :]
                step = value / mpmath.fprod(z - other for other in others)
                guesses[index] = z - step
                largest_step = max(largest_step, abs(step / z))
            if largest_step < 1e-20:
                return [complex(z) for z in guesses]
    raise ArithmeticError("the oracle did not converge")


def _first_guesses(monic):
    """Each edge of the Newton polygon gives the size of some roots; their angles are spread."""
    guesses = []
    start = 0
    while start < len(monic) - 1:
        edges = []
        for end in range(start + 1, len(monic)):
            size = (monic[end] / monic[start]) ** (mpmath.mpf(1) / (end - start))
            edges.append((size, end))
        size, end = max(edges)
        guesses += [size * mpmath.expj(0.7 + 2.4 * index) for index in range(start, end)]
        start = end
    return guesses


def order_and_error(design, targets):
    """A design's order, and the paper's error."""
    polynomial = characteristic(design)
    order = polynomial.degree()
    wanted = len(targets)
    penalty = 2 * max(abs(target) for target in targets)
    if order > 3 * wanted:
        return order, penalty * order / wanted

    distances = abs(np.subtract.outer(np.array(targets), roots(polynomial)))
    costs = np.minimum(distances, penalty)
    paired = costs[linear_sum_assignment(costs)].sum()
    return order, (paired + penalty * abs(order - wanted)) / wanted


def most_hits(values, targets, tolerance):
    """How many targets can each have an eigenvalue of their own, with both parts in tolerance."""
    meets = np.zeros((len(targets), len(values)), bool)
    for row, target in enumerate(targets):
        gaps = np.asarray(values) - target
        is_near_in_real = abs(gaps.real) <= tolerance * (abs(target.real) or abs(target))
        is_near_in_imaginary = abs(gaps.imag) <= tolerance * (abs(target.imag) or abs(target))
        meets[row] = is_near_in_real & is_near_in_imaginary
    partners = maximum_bipartite_matching(csr_array(meets))
    return np.count_nonzero(partners >= 0)


def hits_and_solved(design, targets, tolerance):
    """How many targets a design meets, and whether that is all, with no eigenvalue to spare."""
    values = roots(characteristic(design))
    hits = most_hits(values, targets, tolerance)
    return hits, hits == len(targets) == len(values)


def worst_relative_gap(found, exact):
    """The largest relative distance, when two sets of eigenvalues are paired as well as can be."""
    assert len(found) == len(exact)
    sizes = np.maximum(abs(exact), 1e-100)
    gaps = abs(np.subtract.outer(exact, found)) / sizes[:, np.newaxis]
    return gaps[linear_sum_assignment(np.minimum(gaps, 1))].max(initial=0)


def response(design, hertz):
    """The output's effort over the source, from all the bond equations at once."""
    far_ends = [far for _, far in design["bonds"]]
    output = (EFFORT, far_ends.index(design["output"]))
    found = []
    for s in 2j * np.pi * np.asarray(hertz):
        rows = equations(design, complex(s))
        columns = _unknowns(rows)
        matrix = np.array([[complex(row.get(column, 0)) for column in columns] for row in rows])
        unit_source = np.zeros(len(rows))
        unit_source[0] = 1
        found.append(np.linalg.solve(matrix, unit_source)[columns.index(output)])
    return np.array(found)
