"""A formula as text, Python, SymPy and LaTeX."""

import json
import shutil
import subprocess

import numpy as np
import pytest
import sympy

import gpsfs
from gpsfs.formulas.exports.algebra import to_latex, to_sympy
from gpsfs.formulas.exports.notation import to_text
from gpsfs.formulas.exports.python import to_python
from gpsfs.formulas.formula import Formula
from gpsfs.formulas.vocabulary import symbols_for
from gpsfs.gp.sexpr import read_individual
from gpsfs.presentation.latex import can_typeset, latex_symbol
from tests.formulas.support import (
    ALL_FUNCTIONS,
    FORMULA,
    NO_HOLDOUT,
    SHORT,
    UNSCALED,
    A,
    B,
    formula_of,
    root_mean_square,
    run_module,
    write_table,
)
from tests.support import cli, evolved, write

ODD_NAMES = ["N", "E", "lambda", "sin", "flow rate", "T (K)", "1st", "Δt", '=a"b\\$<i>']
LATEX_NAMES = {
    "kcal": r"\text{kcal}",
    "mbar": r"\text{mbar}",
    "dBm": r"\text{dBm}",
    "Tabs": r"\text{Tabs}",
    "xdot": r"\text{xdot}",
    "°C": r"\text{°C}",
    "Höhe": r"\text{Höhe}",
    "θ": r"\theta",
    "theta": r"\theta",
    "x": "x",
    "v0": "v_{0}",
    "ω12": r"\omega_{12}",
    "Δt": r"\text{$\Delta$t}",
    "R (kΩ)": r"\text{R (k$\Omega$)}",
    "a_b": r"\text{a\_b}",
}


def test_exports_of_random_trees_with_odd_names_give_the_engines_values():
    columns = np.random.default_rng(2).uniform(-2, 2, (len(ODD_NAMES), 40))
    table = dict(zip(ODD_NAMES, columns, strict=True))
    first_row = {sympy.Symbol(name): column[0] for name, column in table.items()}
    y = A[:40]
    keys = write_table(**table, y=y) | ALL_FUNCTIONS | NO_HOLDOUT
    keys |= {"popsize": 60, "init.depth": "1-3", "tune.enabled": False}
    problem, individuals = evolved(FORMULA, keys, generations=0)

    for trees, standardized, _ in individuals:
        formula = problem.formula(read_individual(problem.language, trees))
        exported = run_module(to_python(formula))["predict"](table)
        assert exported == pytest.approx(formula.predict(columns), rel=1e-7, abs=1e-7)
        assert root_mean_square(exported - y) / y.std() == pytest.approx(standardized)

        at_first_row = sympy.sympify(to_sympy(formula)).subs(first_row)
        assert float(at_first_row) == pytest.approx(exported[0], rel=1e-6, abs=1e-6)

        latex = to_latex(formula)
        assert latex.startswith("% simplified for reading")
        assert "<i>" not in latex


@pytest.mark.parametrize("constant", [0.1 + 0.2, 4e-5, 1e-300, -0.0])
def test_constants_are_exported_exactly(constant):
    formula = formula_of(f"(* {constant!r} a)", write_table(a=A, y=B), UNSCALED)
    assert f"= {constant!r} * a" in to_python(formula)


def test_a_printed_formula_has_the_digits_that_it_needs():
    t = 1.7e9 + 1000 * A
    formula = formula_of("(+ t 0.123456789)", write_table(t=t, y=0.00123456789 * t - 2098745.4))
    as_printed = eval(to_text(formula), {"t": t})
    assert as_printed == pytest.approx(formula.predict(np.array([t])), abs=1e-4)

    assert to_text(formula_of("a", write_table(a=A, y=A / 3 + 1))) == "0.333333 * a + 1"


def test_a_constant_that_rounding_left_just_below_zero_is_printed_as_zero():
    formula = Formula("y", inputs=[], tree="1.0", offset=-1e-17, slope=0.0, scale=1.0)
    assert to_text(formula) == "0"


def test_a_symbol_in_a_sent_formula_does_not_become_code():
    result = gpsfs.run(FORMULA, write_table(x=[1, 2, 3, 4], y=[1, 1, 1, 1]), SHORT)
    document = json.loads((result.folder / "formula.json").read_text())
    document["inputs"][0]["symbol"] = "x=exit()"
    write(result.folder / "formula.json", json.dumps(document))
    assert "is damaged" in cli("export", result.folder, "--format", "python").stderr


def latex_of_a_sum(names):
    """The export of a run whose target is the sum of columns with these names."""
    columns = np.random.default_rng(0).random((len(names), 30))
    keys = write_table(**dict(zip(names, columns, strict=True)), y=sum(columns))

    symbols = symbols_for(names)
    tree = symbols.pop()
    for symbol in reversed(symbols):
        tree = f"(+ {symbol} {tree})"
    keys |= {"init.individuals": [tree], "max_generations": 0}
    return gpsfs.export(gpsfs.run(FORMULA, keys), "latex")


def test_latex_has_the_columns_names():
    *comments, equation = latex_of_a_sum([*LATEX_NAMES, "温度"]).splitlines()
    terms = equation.removeprefix("y = ").split(" + ")
    assert sorted(terms) == sorted([*LATEX_NAMES.values(), r"\mathsf{v}_{1}"])
    assert comments[1] == r"% \mathsf{v}_{1} is '温度'"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles():
    characters = filter(can_typeset, map(chr, range(0x2200)))
    symbols = "\n\n".join(
        f"${latex_symbol(each)}^2 {latex_symbol('a' + each)}$" for each in characters
    )
    formula = latex_of_a_sum([*LATEX_NAMES, "温度", "5% & #1 {$^~\\"])
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    write("page.tex", f"{start}\n\\[\n{formula}\\]\n{symbols}\n\\end{{document}}\n")

    command = ["pdflatex", "-halt-on-error", "-draftmode", "page.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", input="")
    assert done.returncode == 0, done.stdout[-1000:]
