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


def equations(design, s):
    """Sparse rows over the unknowns ("e", bond) and ("f", bond), with the source at zero."""
    rows = []
    for node in design["nodes"]:
        into = [i for i, bond in enumerate(design["bonds"]) if bond[1] == node["id"]]
        out = [i for i, bond in enumerate(design["bonds"]) if bond[0] == node["id"]]
        kind, value = node["kind"], Fraction(node.get("value", 0))
        if kind in ("Se", "Sf"):
            rows.append({(kind[1], out[0]): 1})
        elif kind in ("0", "1"):
            common, summed = "ef" if kind == "0" else "fe"
            rows += [{(common, a): 1, (common, b): -1} for a, b in pairwise(into + out)]
            rows.append({(summed, i): 1 for i in into} | {(summed, i): -1 for i in out})
        else:
            e1, f1 = ("e", into[0]), ("f", into[0])
            e2, f2 = (("e", out[0]), ("f", out[0])) if out else (None, None)
            rows += {
                "R": [{e1: 1, f1: -value}],
                "I": [{e1: 1, f1: -value * s}],
                "C": [{f1: 1, e1: -value * s}],
                "TF": [{e1: 1, e2: -value}, {f2: 1, f1: -value}],
                "GY": [{e1: 1, f2: -value}, {e2: 1, f1: -value}],
            }[kind]
    return rows


def determinant(rows):
    columns = sorted({column for row in rows for column in row})
    rows = dict(enumerate({k: sympy.QQ.convert(v) for k, v in row.items()} for row in rows))
    product, pivots = sympy.QQ(1), {}
    while rows:
        number = min(rows, key=lambda n: len(rows[n]))
        row = rows.pop(number)
        if not row:
            return sympy.QQ(0)
        column, pivot = row.popitem()
        product *= pivot
        pivots[number] = columns.index(column)
        for other in rows.values():
            if column in other:
                factor = other.pop(column) / pivot
                for key, value in row.items():
                    other[key] = other.get(key, 0) - factor * value
                    if not other[key]:
                        del other[key]
    order = np.array([pivots[number] for number in sorted(pivots)])
    return product * (-1) ** int(np.triu(order[:, None] > order).sum())


def characteristic(design):
    """The exact polynomial, by Newton interpolation."""
    storage = sum(node["kind"] in ("C", "I") for node in design["nodes"])
    points = range(1, storage + 2)
    table = [determinant(equations(design, s)) for s in points]
    for level in range(1, len(table)):
        table[level:] = [(b - a) / level for a, b in pairwise(table[level - 1 :])]
    s = sympy.Symbol("s")
    polynomial = sympy.Poly(0, s, domain=sympy.QQ)
    for point, value in reversed(list(zip(points, table, strict=True))):
        polynomial = (polynomial * sympy.Poly(s - point, s, domain=sympy.QQ)).add_ground(value)
    return polynomial


def roots(polynomial):
    found = []
    for factor, multiplicity in polynomial.sqf_list()[1]:
        coefficients = factor.all_coeffs()
        if coefficients[-1] == 0:
            coefficients.pop()
            found += [0j] * multiplicity
        if len(coefficients) > 1:
            found += _simple_roots(coefficients) * multiplicity
    return np.array(found, complex)


def _simple_roots(rationals):
    """Weierstrass's iteration at 120 digits, from the polynomial's Newton polygon."""
    with mpmath.workdps(120):
        monic = [mpmath.mpf(c.p) / c.q for c in (c / rationals[0] for c in rationals)]
        zs, k = [], 0
        while k < len(monic) - 1:
            later = range(k + 1, len(monic))
            size, end = max(((monic[j] / monic[k]) ** (mpmath.mpf(1) / (j - k)), j) for j in later)
            zs += [size * mpmath.expj(0.7 + 2.4 * j) for j in range(k, end)]
            k = end
        for _ in range(5000):
            worst = 0
            for i, z in enumerate(zs):
                value = 0
                for coefficient in monic:
                    value = value * z + coefficient
                step = value / mpmath.fprod(z - w for j, w in enumerate(zs) if j != i)
                zs[i] = z - step
                worst = max(worst, abs(step / z))
            if worst < 1e-20:
                return [complex(z) for z in zs]
    raise ArithmeticError("the oracle did not converge")


def order_and_error(design, targets):
    polynomial = characteristic(design)
    order, wanted, penalty = polynomial.degree(), len(targets), 2 * max(map(abs, targets))
    if order > 3 * wanted:
        return order, penalty * order / wanted
    costs = np.minimum(abs(np.subtract.outer(np.array(targets), roots(polynomial))), penalty)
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
    return int((maximum_bipartite_matching(csr_array(meets)) >= 0).sum())


def hits_and_solved(design, targets, tolerance):
    values = roots(characteristic(design))
    hits = most_hits(values, targets, tolerance)
    return hits, hits == len(targets) == len(values)


def worst_relative_gap(found, exact):
    assert len(found) == len(exact)
    gaps = abs(np.subtract.outer(exact, found)) / np.maximum(abs(exact), 1e-100)[:, None]
    return gaps[linear_sum_assignment(np.minimum(gaps, 1))].max(initial=0)


def response(design, hertz):
    """The output's effort over the source, from all the bond equations at once."""
    output = next(("e", i) for i, bond in enumerate(design["bonds"]) if bond[1] == design["output"])
    found = []
    for s in 2j * np.pi * np.asarray(hertz):
        rows = equations(design, complex(s))
        columns = sorted({column for row in rows for column in row})
        matrix = np.array([[complex(row.get(column, 0)) for column in columns] for row in rows])
        found.append(np.linalg.solve(matrix, np.eye(len(rows))[0])[columns.index(output)])
    return np.array(found)
