"""Predictions on new rows."""

import csv
import io
import math
from pathlib import Path

import numpy as np
import pandas
import pytest

import gpsfs
from tests.formulas.support import FORMULA, SHORT, A, B, run_module, write_table
from tests.support import cli, write


def test_inner_constants_are_found_and_the_run_outlives_its_data():
    result = gpsfs.run(FORMULA, write_table(a=A, b=B, y=3 * np.exp(-0.7 * A) + B))
    assert result.solved
    assert result.details["holdout_rmse"] < 1e-8
    Path("d.csv").unlink()

    write("new.csv", "other;B;a\nx;1;0\n\ny;0,5;10\n")
    printed = cli("predict", result.folder, "new.csv").stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [row["row"] for row in rows] == ["2", "4"]
    assert [float(row["prediction"]) for row in rows] == pytest.approx([4, 3 * math.exp(-7) + 0.5])

    table = {"a": A, "b": B}
    smallest = run_module(gpsfs.export(result.folder, "python", size=1))
    assert smallest["predict"](table) == pytest.approx(gpsfs.predict(result.folder, table, size=1))

    write("short.csv", "a\n1\n")
    assert "there is no column 'b'" in cli("predict", result.folder, "short.csv").output
    assert "Not drawn" in gpsfs.report(result.folder).read_text("utf-8")


def test_a_data_frame_gives_what_its_file_gives():
    rows = "".join(f"{a}, {a * a % 7}, {a + a * a % 7}\n" for a in range(30))
    keys = {"app.data": write("d.csv", "a, b, y\n" + rows), "app.target": "y"}
    result = gpsfs.run(FORMULA, keys, SHORT)

    frame = pandas.read_csv("d.csv")
    assert gpsfs.predict(result, frame) == pytest.approx(frame[" y"].tolist())
    assert gpsfs.predict(result, {"A": [1], "b ": [2]}) == pytest.approx([3])
    with pytest.raises(gpsfs.InputError, match="2 columns named 'b'"):
        gpsfs.predict(result, {"a": [1], " b": [2], "b ": [3]})


def test_predictions_from_python_need_numbers():
    result = gpsfs.run(FORMULA, write_table(x=A, y=2 * A), {"max_generations": 0})
    with pytest.raises(gpsfs.InputError, match="no column 'x'"):
        gpsfs.predict(result, {"z": [1]})
    with pytest.raises(gpsfs.InputError, match="dates"):
        gpsfs.predict(result, {"x": np.array(["2020"], "datetime64")})
