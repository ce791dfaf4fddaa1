"""The forms that the table gives of each function are the same function."""

import math

import numpy as np
import pytest
import sympy

from gpsfs.formulas.exports.algebra import to_sympy
from gpsfs.formulas.exports.python import to_python
from gpsfs.formulas.formula import Formula, FormulaInput
from gpsfs.formulas.functions import FUNCTIONS
from tests.formulas.support import A, B, run_module


def formula_of_a_and_b(tree):
    inputs = [FormulaInput(name, name, is_positive=False) for name in ("a", "b")]
    return Formula("y", inputs, tree, offset=0.0, slope=1.0, scale=1.0)


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=lambda function: function.name)
def test_the_engine_the_python_export_and_sympy_agree(function):
    arguments = "a" if function.arity == 1 else "a b"
    formula = formula_of_a_and_b(f"({function.name} {arguments})")
    values = formula.predict(np.array([A, B]))

    exported = run_module(to_python(formula))["predict"]
    assert exported({"a": A, "b": B}) == pytest.approx(values, rel=1e-13)
    symbolic = sympy.lambdify(sympy.symbols("a b"), sympy.sympify(to_sympy(formula)))
    assert symbolic(A, B) == pytest.approx(values, rel=1e-13)


@pytest.mark.parametrize(
    ("tree", "values"),
    [
        ("(/ 3 a)", [1, -0.75, 3, 1]),
        ("(rlog a)", [0, math.log(4), 0, 0]),
        ("(sqrt a)", [0, 2, 1, 0]),
        ("(pow a -0.5)", [0, 0.5, 1, 0]),
        ("(- 1 (- (abs a) (square a)))", [1, 13, 1, 1]),
        ("(/ 1 0)", [1, 1, 1, 1]),
        ("(tanh (* a 1e-9))", [0, -4e-9, 1e-9, 0]),
        ("(+ 1 " * 5000 + "a" + ")" * 5000, [5000, 4996, 5001, 5000]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_protected_operators_in_the_engine_and_the_export(tree, values):
    formula = formula_of_a_and_b(tree).without_unused_inputs()
    a = np.array([0, -4, 1, -0.0])
    expected = pytest.approx(values, rel=1e-14, abs=0)
    assert formula.predict(np.array([a])) == expected
    assert run_module(to_python(formula))["formula"](a) == expected


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_huge_angles_in_any_lanes(name):
    angles = np.array([1e300, 0.5, -3e15, np.inf, 2e13, np.nan, -1.0] * 5)
    formula = formula_of_a_and_b(f"({name} a)").without_unused_inputs()
    with np.errstate(invalid="ignore"):
        expected = getattr(np, name)(angles)
    np.testing.assert_allclose(formula.predict(np.array([angles])), expected, rtol=1e-14)
