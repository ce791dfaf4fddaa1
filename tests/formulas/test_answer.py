"""A run's formula is the one that the data supports, wherever it is shown."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
import sympy
from scipy import stats

import gpsfs
from gpsfs.formulas.noise import noise_level
from gpsfs.presentation.markup import can_typeset, latex_symbol
from tests.formulas.test_formulas import FORMULA, data, module
from tests.support import ROOT, cli, refusal, write

SHORT = {"max_generations": 25}
X = sympy.Symbol("x")


def noisy(law, seed, rows=40, noise=0.15):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0.1, 10, rows)
    return x, law(x) + rng.normal(0, noise * law(x).std(), rows)


def line(x):
    return 2 * x + 1


def test_the_summary_the_result_predictions_exports_and_the_report_give_one_line():
    x, y = noisy(line, 0)
    data(x=x, y=y)
    keys = ["app.data=d.csv", "app.target=y", "app.holdout=0", "max_generations=25"]
    summary = cli("run", FORMULA, *(f"-p{key}" for key in keys), "--out", "out").stdout
    slope, offset = np.polyfit(x, y, 1)
    text, result = f"{slope:.6g} * x + {offset:.6g}", gpsfs.read_result("out")
    front = list(csv.DictReader(Path("out/front.csv").read_text().splitlines()))
    assert float(front[-1]["standardized"]) < 0.95 * result.best.standardized  # it fits the noise

    assert f"y = {text}\n" in summary and "1 *" in summary
    assert (result.details["formula"], result.best.trees) == (text, ["x"])
    assert gpsfs.predict("out", "d.csv") == pytest.approx(slope * x + offset)
    assert module(gpsfs.export("out", "python"))["formula"](x) == pytest.approx(slope * x + offset)
    simplified = sympy.Poly(sympy.sympify(gpsfs.export("out", "sympy")), X)
    assert list(map(float, simplified.all_coeffs())) == pytest.approx([slope, offset])
    assert gpsfs.export("out", "latex").endswith(f"y = {slope:.6g} \\cdot x + {offset:.6g}\n")
    drawn = re.findall(r'label="(.*)"', gpsfs.export("out", "dot"))
    assert drawn == ["+", "*", f"{slope:.4g}", "x", f"{offset:.4g}"]
    assert f"y = {text}" in gpsfs.report("out").read_text("utf-8")
    largest = gpsfs.predict("out", "d.csv", size=int(front[-1]["size"]))
    assert np.std(largest - y) / y.std() == pytest.approx(float(front[-1]["standardized"]))

    Path("out/result.json").unlink()  # as while it runs
    assert gpsfs.predict("out", "d.csv") == pytest.approx(slope * x + offset)
    assert gpsfs.export("out", "sexpr") == "x\n"


@pytest.mark.parametrize("seed", range(1, 9))
def test_a_noisy_line_is_a_line(seed):
    x, y = noisy(line, seed, rows=24 + 2 * seed)
    loss = {"app.loss": "absolute" if seed % 4 == 0 else "squared"}
    assert gpsfs.run(FORMULA, data(x=x, y=y), SHORT, loss).best.trees == ["x"]


@pytest.mark.parametrize("seed", range(3))
def test_an_outlier_gets_no_pole_of_its_own(seed):
    x, y = noisy(line, seed, noise=0.05)
    y[0] += 8
    assert gpsfs.run(FORMULA, data(x=x, y=y), SHORT, {"app.holdout": 0}).best.trees == ["x"]


@pytest.mark.parametrize("noise", [stats.norm(0, 0.1), stats.t(3, 0, 0.1)], ids=["normal", "t"])
def test_the_noise_level_is_that_of_normal_noise_with_the_same_entropy(noise):
    level = noise_level(noise.rvs(50_000, random_state=0))
    assert stats.norm(scale=level).entropy() == pytest.approx(noise.entropy(), abs=0.02)


@pytest.mark.parametrize(
    "law", [X**2, sympy.log(X), sympy.sin(X), 1 / X, X * sympy.cos(X)], ids=str
)
def test_a_noisy_curve_is_that_curve(law):
    curve = sympy.lambdify(X, law)
    x, y = noisy(curve, 1, noise=0.03)
    result = gpsfs.run(FORMULA, data(x=x, y=y), SHORT)
    outside = np.linspace(0.05, 20, 50)
    predicted = gpsfs.predict(result, {"x": outside})
    assert np.corrcoef(predicted, curve(outside))[0, 1] == pytest.approx(1, abs=1e-12)


def test_a_run_without_tuning_has_the_same_kind_of_answer():
    x, y = noisy(line, 2)
    keys = {"app.linear_scaling": True, "app.loss": "squared", "max_generations": 15}
    result = gpsfs.run(ROOT / "params/regression.yaml", data(x=x, y=y), keys)
    assert result.best.trees == ["x"]
    assert result.statistics()["best_of_run"][-1] < result.best.standardized


def test_noise_alone_and_a_constant_target_give_the_constant():
    x, y = np.random.default_rng(3).normal(5, 1, (2, 40))
    result = gpsfs.run(FORMULA, data(x=x, y=y), SHORT, {"app.holdout": 0}, out="noise")
    assert result.details["formula"] == f"{y.mean():.6g}"
    assert gpsfs.predict(result, {"x": [0, 1e9]}) == pytest.approx([y.mean()] * 2)
    result = gpsfs.run(FORMULA, data(x=x, y=np.ones(40)), SHORT, out="constant")
    assert (result.details["formula"], result.solved) == ("1", True)
    assert gpsfs.export(result, "latex").endswith("y = 1\n")
    assert module(gpsfs.export(result, "python"))["formula"](x).tolist() == [1] * 40


def test_meeting_a_few_rows_with_as_many_constants_is_no_solution():
    keys = data(x=[1, 2, 3, 4], y=[2.9, 5.2, 6.8, 9.1]) | {"app.holdout": 0}
    result = gpsfs.run(FORMULA, keys)
    assert result.statistics()["best_of_run"][-1] < 1e-9
    assert (result.best.trees, result.solved, result.solved_generation) == (["x"], False, None)
    assert result.stop_reason == "chance_fit"


@pytest.mark.parametrize(("unit", "cause"), [(1e-310, "vary by only"), (1e307, "reach")])
def test_targets_beyond_what_floats_can_scale_are_refused_with_the_cause(unit, cause):
    x = np.arange(1.0, 9)
    assert f"the values of 'y' {cause}" in refusal(FORMULA, data(x=x, y=x * unit))


def test_a_data_frame_gives_what_its_file_gives():
    rows = "".join(f"{a}, {a * a % 7}, {a + a * a % 7}\n" for a in range(30))
    keys = {"app.data": write("d.csv", "a, b, y\n" + rows), "app.target": "y"}
    result = gpsfs.run(FORMULA, keys, SHORT)
    frame = pandas.read_csv("d.csv")
    assert gpsfs.predict(result, frame) == pytest.approx(frame[" y"].tolist())
    assert gpsfs.predict(result, {"A": [1], "b ": [2]}) == pytest.approx([3])
    with pytest.raises(gpsfs.InputError, match="2 columns named 'b'"):
        gpsfs.predict(result, {"a": [1], " b": [2], "b ": [3]})


def test_a_symbol_in_a_sent_formula_does_not_become_code():
    result = gpsfs.run(FORMULA, data(x=[1, 2, 3, 4], y=[1, 1, 1, 1]), SHORT)
    document = json.loads((result.folder / "formula.json").read_text())
    document["inputs"][0]["symbol"] = "x=exit()"
    write(result.folder / "formula.json", json.dumps(document))
    assert "is damaged" in cli("export", result.folder, "--format", "python").stderr


NAMES = {
    **{name: rf"\text{{{name}}}" for name in ("kcal", "mbar", "dBm", "Tabs", "xdot", "°C", "Höhe")},
    **{"θ": r"\theta", "theta": r"\theta", "x": "x", "v0": "v_{0}", "ω12": r"\omega_{12}"},
    **{"Δt": r"\text{$\Delta$t}", "R (kΩ)": r"\text{R (k$\Omega$)}", "a_b": r"\text{a\_b}"},
}


def latex_of_a_sum(names):
    columns = dict(zip(names, np.random.default_rng(0).random((len(names), 30)), strict=True))
    keys = data(**columns, y=sum(columns.values()))
    symbols = [each.name for each in gpsfs.load(FORMULA, keys).make_problem().language.primitives]
    *firsts, last = symbols[-1 - len(names) : -1]
    tree = "".join(f"(+ {symbol} " for symbol in firsts) + last + ")" * len(firsts)
    keys |= {"init.individuals": [tree], "max_generations": 0}
    return gpsfs.export(gpsfs.run(FORMULA, keys), "latex")


def test_latex_has_the_columns_names():
    *comments, equation = latex_of_a_sum([*NAMES, "温度"]).splitlines()
    assert sorted(equation[4:].split(" + ")) == sorted([*NAMES.values(), r"\mathsf{v}_{1}"])
    assert comments[1] == r"% \mathsf{v}_{1} is '温度'"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles():
    characters = filter(can_typeset, map(chr, range(0x2200)))
    symbols = "\n\n".join(
        f"${latex_symbol(each)}^2 {latex_symbol('a' + each)}$" for each in characters
    )
    formula = latex_of_a_sum([*NAMES, "温度", "5% & #1 {$^~\\"])
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    write("page.tex", f"{start}\n\\[\n{formula}\\]\n{symbols}\n\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "page.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", input="")
    assert done.returncode == 0, done.stdout[-1000:]
