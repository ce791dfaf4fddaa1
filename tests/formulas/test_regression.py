"""Whole runs on a table."""

import json
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from tests.formulas.support import FORMULA, NOISE, A, B, write_table
from tests.support import refusal, write


def test_a_line_is_recovered():
    result = gpsfs.run(FORMULA, write_table(x=A, y=2.718 * A + 0.577))
    assert result.solved
    assert result.best.nodes == 1
    assert gpsfs.predict(result.folder, {"x": [0, 1]}) == pytest.approx([0.577, 3.295], abs=1e-12)
    exported = gpsfs.export(result.folder, "sympy")
    assert exported.startswith("2.718*x + 0.577  # simplified for reading")


def test_the_held_out_rows_never_steer_the_search():
    short = {"max_generations": 5}
    y = A * A + np.sin(B) + NOISE
    keys = write_table(a=A, b=B, y=y)
    held_out = gpsfs.load(FORMULA, keys).make_problem().data.held_out
    assert held_out.rows == 60
    first = gpsfs.run(FORMULA, keys, short, out="first")

    spoiled_y = np.where(np.isin(y, held_out.targets), 1e6, y)
    keys = write_table(a=A, b=B, y=spoiled_y)
    second = gpsfs.run(FORMULA, keys, short, out="second")

    assert first.details["holdout_rmse"] < 10 < second.details["holdout_rmse"]
    assert Path("first/stats.csv").read_bytes() == Path("second/stats.csv").read_bytes()
    scores = gpsfs.evaluate(FORMULA, keys, trees=first.best.trees)
    assert scores["standardized"] == first.best.standardized


@pytest.mark.parametrize(
    "y",
    [np.full(300, 5.0), np.zeros(300), A[:1], A * 1e200, A * 1e-200],
    ids=["constant", "zero", "one row", "huge", "tiny"],
)
def test_extreme_targets_have_defined_scores(y):
    result = gpsfs.run(FORMULA, write_table(a=A[: len(y)], y=y), {"max_generations": 2})
    assert result.solved
    assert result.details["training_r2"] == pytest.approx(1)
    saved = json.loads((result.folder / "result.json").read_text())
    assert None not in saved["details"].values()
    assert gpsfs.predict(result.folder, "d.csv") == pytest.approx(y, rel=1e-9, abs=0)


@pytest.mark.parametrize(("unit", "cause"), [(1e-310, "vary by only"), (1e307, "reach")])
def test_targets_beyond_what_floats_can_scale_are_refused_with_the_cause(unit, cause):
    x = np.arange(1.0, 9)
    assert f"the values of 'y' {cause}" in refusal(FORMULA, write_table(x=x, y=x * unit))


def test_the_shipped_file_repeats_across_workers_and_resumes_and_is_reported():
    whole = gpsfs.run(FORMULA, {"max_generations": 12}, out="whole", workers=1)
    gpsfs.run(FORMULA, {"max_generations": 5}, out="parts", workers=2)
    gpsfs.resume("parts", {"max_generations": 12}, workers=2)
    for name in ("stats.csv", "front.csv", "formula.json"):
        assert Path("whole", name).read_bytes() == Path("parts", name).read_bytes()
    assert whole.details["holdout_r2"] > 0.99
    assert gpsfs.report("whole").read_text("utf-8").count('alt="The best individual"') == 3


def test_bad_settings():
    keys = write_table(a=A, y=B)
    no_target = "there is no column 'period'; row 1 has 'a', 'y'"
    assert no_target in refusal(FORMULA, {"app.data": "d.csv"})
    assert "not 'tan'" in refusal(FORMULA, {"app.functions": "+ tan"})
    assert "or the target" in refusal(FORMULA, keys, {"app.inputs": "a, y"})
    assert "no column is left" in refusal(FORMULA, keys, {"app.ignore": "a"})
    assert "needs app.target" in refusal(FORMULA, {"app.target": None})
    assert "quote" in refusal(write("f.yaml", "app:\n  functions: [+, -, *, /]\n"))


def test_functions_have_other_names_and_one_order():
    config = gpsfs.load(FORMULA, {"app.functions": "^ LN add div"})
    assert config.app.functions == ("/", "+", "rlog", "pow")
