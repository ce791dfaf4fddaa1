import csv
import io
import json
import math
from pathlib import Path

import numpy as np
import pytest
import sympy
from scipy import optimize

import gpsfs
from gpsfs.engine.tuning.fitter import Fitter
from gpsfs.formulas.algebra import to_latex, to_sympy
from gpsfs.formulas.notation import to_python, to_text
from gpsfs.gp.sexpr import read_individual, show_individual
from tests.support import ROOT, cli, evolved, refusal, write

FORMULA = ROOT / "params" / "formula.yaml"
ALL = {"app.functions": "+ - * / sin cos exp rlog sqrt square abs tanh pow"}
ODD_NAMES = ["N", "E", "lambda", "sin", "flow rate", "T (K)", "1st", "Δt", '=a"b\\$<i>']
RNG = np.random.default_rng(0)
A, B = RNG.uniform(-2, 2, (2, 300))
PLAIN = {"app.linear_scaling": False, "app.holdout": 0}


def data(name="d.csv", **columns):
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *np.array([*columns.values()], float).T.tolist()])
    return {"app.data": write(name, text.getvalue()), "app.target": "y"}


def formula(tree, *sources):
    problem = gpsfs.load(FORMULA, ALL, *sources).make_problem()
    return problem.formula(read_individual(problem.language, [tree]))


def module(source):
    scope = {}
    exec(source, scope)
    return scope


def test_a_line_is_recovered():
    result = gpsfs.run(FORMULA, data(x=A, y=2.718 * A + 0.577))
    assert result.solved and result.best.nodes == 1
    assert gpsfs.predict(result.folder, {"x": [0, 1]}) == pytest.approx([0.577, 3.295], abs=1e-12)
    assert gpsfs.export(result.folder, "sympy").startswith(
        "2.718*x + 0.577  # simplified for reading"
    )


def test_inner_constants_are_found_and_the_run_outlives_its_data():
    result = gpsfs.run(FORMULA, data(a=A, b=B, y=3 * np.exp(-0.7 * A) + B))
    assert result.solved and result.details["holdout_rmse"] < 1e-8
    Path("d.csv").unlink()
    write("new.csv", "other;B;a\nx;1;0\n\ny;0,5;10\n")
    rows = list(csv.DictReader(io.StringIO(cli("predict", result.folder, "new.csv").stdout)))
    assert [row["row"] for row in rows] == ["2", "4"]
    assert [float(row["prediction"]) for row in rows] == pytest.approx([4, 3 * math.exp(-7) + 0.5])
    smallest = module(gpsfs.export(result.folder, "python", size=1))
    assert smallest["predict"]({"a": A, "b": B}) == pytest.approx(
        gpsfs.predict(result.folder, {"a": A, "b": B}, size=1)
    )
    assert (
        "there is no column 'b'"
        in cli("predict", result.folder, write("short.csv", "a\n1\n")).output
    )
    assert "Not drawn" in gpsfs.report(result.folder).read_text("utf-8")


@pytest.mark.parametrize("loss", ["absolute", "squared"])
def test_scores_against_numpy(loss):
    y = A * B + RNG.normal(size=300)
    keys, values = data(a=A, b=B, y=y) | {"app.loss": loss, "app.holdout": 0}, np.tanh(A) * B
    size = (
        (lambda errors: abs(errors).mean())
        if loss == "absolute"
        else (lambda errors: np.sqrt((errors**2).mean()))
    )
    unit = size(y - (np.median(y) if loss == "absolute" else y.mean()))
    plain = gpsfs.evaluate(FORMULA, ALL, keys, PLAIN, trees="(* (tanh a) b)")
    assert (plain["raw"], plain["standardized"]) == pytest.approx(
        (size(values - y), size(values - y) / unit)
    )
    least = optimize.minimize(
        lambda line: size(line[0] + line[1] * values - y), [0, 1], method="Nelder-Mead", tol=1e-12
    ).fun
    scaled = gpsfs.evaluate(FORMULA, ALL, keys, trees="(* (tanh a) b)")
    assert scaled["raw"] == pytest.approx(least, rel=1e-3 if loss == "absolute" else 1e-9)
    assert scaled["training_r2"] == pytest.approx(1 - scaled["training_rmse"] ** 2 / y.var())


def test_the_held_out_rows_never_steer_the_search():
    y, short = A * A + np.sin(B) + RNG.normal(size=300), {"max_generations": 5}
    keys = data(a=A, b=B, y=y)
    held = gpsfs.load(FORMULA, keys).make_problem().data.held_out
    first = gpsfs.run(FORMULA, keys, short, out="first")
    second = gpsfs.run(
        FORMULA, data(a=A, b=B, y=np.where(np.isin(y, held.targets), 1e6, y)), short, out="second"
    )
    assert held.rows == 60 and first.details["holdout_rmse"] < 10 < second.details["holdout_rmse"]
    assert Path("first/stats.csv").read_bytes() == Path("second/stats.csv").read_bytes()
    assert (
        gpsfs.evaluate(FORMULA, keys, trees=first.best.trees)["standardized"]
        == first.best.standardized
    )


@pytest.mark.parametrize("is_scaled", [False, True])
def test_fitted_constants_against_scipy(is_scaled):
    y = 2 * np.sin(1.3 * A) + 4000 * np.exp(B * 1e-3) + RNG.normal(size=300) / 10
    problem = gpsfs.load(
        FORMULA, data(a=A, b=B * 1e3, y=y), PLAIN, {"app.linear_scaling": is_scaled}
    ).make_problem()
    start = read_individual(
        problem.language, ["(+ (* 1 (sin (* (+ 0.5 0.5) a))) (+ (* 0.001 b) 1))"]
    )
    unknowns = problem.fitting().unknowns(start)
    assert show_individual(problem.language, unknowns.population) == [
        "(+ (* 1.0 (sin (* 1.0 a))) (+ (* 0.001 b) 1.0))"
    ]
    Fitter(problem.fitting(), unknowns).fit(500)
    theirs = optimize.least_squares(
        lambda c: c[0] * np.sin(c[1] * A) + c[2] * B + c[3] - y, [2, 1.3, 4, 4000]
    ).fun
    assert problem.describe(unknowns.population).details["training_rmse"] == pytest.approx(
        np.sqrt(np.mean(theirs**2)), rel=1e-6
    )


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
    found, a = formula(tree, data(a=A, y=B), PLAIN), np.array([0, -4, 1, -0.0])
    assert found.predict(a[None]) == pytest.approx(values, rel=1e-14, abs=0)
    assert module(to_python(found))["formula"](a) == pytest.approx(values, rel=1e-14, abs=0)


def test_exports_of_random_trees_with_odd_names_give_the_engines_values():
    table = dict(zip(ODD_NAMES, RNG.uniform(-2, 2, (9, 40)), strict=True))
    keys = (
        data(**table, y=A[:40])
        | ALL
        | {"app.holdout": 0, "popsize": 60, "init.depth": "1-3", "tune.enabled": False}
    )
    problem, found = evolved(FORMULA, keys, generations=0)
    for trees, standardized, _ in found:
        each = problem.formula(read_individual(problem.language, trees))
        exported = module(to_python(each))["predict"](table)
        assert exported == pytest.approx(
            each.predict(np.array([*table.values()])), rel=1e-7, abs=1e-7
        )
        assert np.sqrt(np.mean((exported - A[:40]) ** 2)) / A[:40].std() == pytest.approx(
            standardized
        )
        simplified = sympy.sympify(to_sympy(each))
        at_first_row = simplified.subs(
            {sympy.Symbol(name): column[0] for name, column in table.items()}
        )
        assert float(at_first_row) == pytest.approx(exported[0], rel=1e-6, abs=1e-6)
        assert "<i>" not in to_latex(each) and to_latex(each).startswith("% simplified for reading")


@pytest.mark.parametrize("constant", [0.1 + 0.2, 4e-5, 1e-300, -0.0])
def test_constants_are_exported_exactly(constant):
    found = formula(f"(* {constant!r} a)", data(a=A, y=B), PLAIN)
    assert f"= {constant!r} * a" in to_python(found)


@pytest.mark.parametrize(
    "y",
    [np.full(300, 5.0), np.zeros(300), A[:1], A * 1e200, A * 1e-200],
    ids=["constant", "zero", "one row", "huge", "tiny"],
)
def test_extreme_targets_have_defined_scores(y):
    result = gpsfs.run(FORMULA, data(a=A[: len(y)], y=y), {"max_generations": 2})
    assert result.solved and result.details["training_r2"] == pytest.approx(1)
    assert None not in json.loads((result.folder / "result.json").read_text())["details"].values()
    assert gpsfs.predict(result.folder, "d.csv") == pytest.approx(y, rel=1e-9, abs=0)


def test_a_formula_that_overflows_on_a_row_is_invalid():
    assert (
        gpsfs.evaluate(FORMULA, data(a=[1, 2, 1000], y=[1, 2, 3]), trees="(exp a)")["standardized"]
        == math.inf
    )


def test_the_shipped_file_repeats_across_workers_and_resumes_and_is_reported():
    whole = gpsfs.run(FORMULA, {"max_generations": 12}, out="whole", workers=1)
    gpsfs.run(FORMULA, {"max_generations": 5}, out="parts", workers=2)
    gpsfs.resume("parts", {"max_generations": 12}, workers=2)
    for name in ("stats.csv", "front.csv", "formula.json"):
        assert Path("whole", name).read_bytes() == Path("parts", name).read_bytes()
    assert whole.details["holdout_r2"] > 0.99
    assert gpsfs.report("whole").read_text("utf-8").count('alt="The best individual"') == 3


def test_bad_settings():
    keys = data(a=A, y=B)
    assert "there is no column 'period'; row 1 has 'a', 'y'" in refusal(
        FORMULA, {"app.data": "d.csv"}
    )
    assert "not 'tan'" in refusal(FORMULA, {"app.functions": "+ tan"})
    assert "or the target" in refusal(FORMULA, keys, {"app.inputs": "a, y"})
    assert "no column is left" in refusal(FORMULA, keys, {"app.ignore": "a"})
    assert "needs app.target" in refusal(FORMULA, {"app.target": None})
    assert "quote" in refusal(write("f.yaml", "app:\n  functions: [+, -, *, /]\n"))


def test_a_printed_formula_has_the_digits_that_it_needs():
    t = 1.7e9 + 1000 * A
    found = formula("(+ t 0.123456789)", data(t=t, y=0.00123456789 * t - 2098745.4))
    assert eval(to_text(found), {"t": t}) == pytest.approx(found.predict(t[None]), abs=1e-4)
    assert to_text(formula("a", data(a=A, y=A / 3 + 1))) == "0.333333 * a + 1"


def test_predictions_from_python_need_numbers():
    result = gpsfs.run(FORMULA, data(x=A, y=2 * A), {"max_generations": 0})
    for table, message in (
        ({"z": [1]}, "no column 'x'"),
        ({"x": np.array(["2020"], "datetime64")}, "dates"),
    ):
        with pytest.raises(gpsfs.InputError, match=message):
            gpsfs.predict(result, table)
