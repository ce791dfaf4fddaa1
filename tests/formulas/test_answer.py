"""A run's formula is the one that the data supports, wherever it is shown."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
import sympy
from scipy import stats

import gpsfs
from gpsfs.least_squares.noise import noise_level
from tests.formulas.support import FORMULA, NO_HOLDOUT, SHORT, run_module, write_table
from tests.support import ROOT, cli

X = sympy.Symbol("x")


def noisy(law, seed, rows=40, noise=0.15):
    """Random x, and the law's values there with normal noise of a share of their spread."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0.1, 10, rows)
    return x, law(x) + rng.normal(0, noise * law(x).std(), rows)


def line(x):
    return 2 * x + 1


def test_the_summary_the_result_predictions_exports_and_the_report_give_one_line():
    x, y = noisy(line, 0)
    write_table(x=x, y=y)
    keys = ["app.data=d.csv", "app.target=y", "app.holdout=0", "max_generations=25"]
    summary = cli("run", FORMULA, *(f"-p{key}" for key in keys), "--out", "out").stdout
    slope, offset = np.polyfit(x, y, 1)
    text = f"{slope:.6g} * x + {offset:.6g}"
    result = gpsfs.read_result("out")
    front = list(csv.DictReader(Path("out/front.csv").read_text().splitlines()))
    assert float(front[-1]["standardized"]) < 0.95 * result.best.standardized  # it fits the noise

    assert f"y = {text}\n" in summary
    assert "1 *" in summary
    assert (result.details["formula"], result.best.trees) == (text, ["x"])
    assert gpsfs.predict("out", "d.csv") == pytest.approx(slope * x + offset)
    exported = run_module(gpsfs.export("out", "python"))
    assert exported["formula"](x) == pytest.approx(slope * x + offset)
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
    assert gpsfs.run(FORMULA, write_table(x=x, y=y), SHORT, loss).best.trees == ["x"]


@pytest.mark.parametrize("seed", range(3))
def test_an_outlier_gets_no_pole_of_its_own(seed):
    x, y = noisy(line, seed, noise=0.05)
    y[0] += 8
    assert gpsfs.run(FORMULA, write_table(x=x, y=y), SHORT, NO_HOLDOUT).best.trees == ["x"]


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
    result = gpsfs.run(FORMULA, write_table(x=x, y=y), SHORT)
    outside = np.linspace(0.05, 20, 50)
    predicted = gpsfs.predict(result, {"x": outside})
    assert np.corrcoef(predicted, curve(outside))[0, 1] == pytest.approx(1, abs=1e-12)


def test_a_run_without_tuning_has_the_same_kind_of_answer():
    x, y = noisy(line, 2)
    keys = {"app.linear_scaling": True, "app.loss": "squared", "max_generations": 15}
    result = gpsfs.run(ROOT / "params/regression.yaml", write_table(x=x, y=y), keys)
    assert result.best.trees == ["x"]
    assert result.statistics()["best_of_run"][-1] < result.best.standardized


def test_noise_alone_and_a_constant_target_give_the_constant():
    x, y = np.random.default_rng(3).normal(5, 1, (2, 40))
    result = gpsfs.run(FORMULA, write_table(x=x, y=y), SHORT, NO_HOLDOUT, out="noise")
    assert result.details["formula"] == f"{y.mean():.6g}"
    assert gpsfs.predict(result, {"x": [0, 1e9]}) == pytest.approx([y.mean()] * 2)

    result = gpsfs.run(FORMULA, write_table(x=x, y=np.ones(40)), SHORT, out="constant")
    assert (result.details["formula"], result.solved) == ("1", True)
    assert gpsfs.export(result, "latex").endswith("y = 1\n")
    assert run_module(gpsfs.export(result, "python"))["formula"](x).tolist() == [1] * 40


def test_meeting_a_few_rows_with_as_many_constants_is_no_solution():
    keys = write_table(x=[1, 2, 3, 4], y=[2.9, 5.2, 6.8, 9.1]) | NO_HOLDOUT
    result = gpsfs.run(FORMULA, keys)
    assert result.statistics()["best_of_run"][-1] < 1e-9
    assert (result.best.trees, result.solved, result.solved_generation) == (["x"], False, None)
    assert result.stop_reason == "chance_fit"
