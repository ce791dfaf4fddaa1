"""What the files of a run folder hold."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gpsfs
from tests.runs.helpers import (
    REGRESSION,
)
from tests.support import (
    ISLANDS,
    SMALL,
    write,
)


def test_lilgps_files():
    keys = {"pop_size": 30, "max_generations": 4, "multiple.subpops": 2, "stop_on_solution": "off"}
    result = gpsfs.run(
        REGRESSION,
        keys,
        {"output": {"basename": "=x", "detail": 90, "digits": 9, "bestn": 3, "stt_interval": 2}},
    )
    stt = np.loadtxt(result.folder / "=x.stt")
    columns = result.statistics()
    assert stt[:, :2].tolist() == [
        [generation, row] for generation in (0, 2, 4) for row in (1, 2, 0)
    ]
    whole = {name: column[columns["subpop"] == 0] for name, column in columns.items()}
    expected = {
        2: whole["mean_adjusted"][-1],
        3: 1 / (1 + whole["best"][-1]),
        11: whole["mean_adjusted"].mean(),
        12: result.best.adjusted,
    }
    assert stt[-1, list(expected)] == pytest.approx(list(expected.values()), abs=1e-9)
    assert stt[-1, [5, 14, 16, 17]] == pytest.approx(
        [whole["mean_nodes"][-1], whole["mean_nodes"].mean(), result.best.nodes, result.best.depth],
        abs=1e-3,
    )
    text = {
        suffix: (result.folder / f"=x.{suffix}").read_text()
        for suffix in ("bst", "his", "gen", "prg", "sys")
    }
    assert text["bst"].count("adjusted fitness") == 3
    assert result.best.trees[0] in text["bst"]
    assert [
        text["his"].count("BEST-OF-RUN"),
        text["gen"].count("GENERATION"),
        text["prg"].count("GENERATION"),
    ] == [5] * 3
    assert "max_generations: 4" in text["sys"]
    assert np.loadtxt(result.folder / "=x.fn").shape == (201, 2)


def test_the_result_file_names_its_inputs_and_is_strict_json():
    result = gpsfs.run(ISLANDS, SMALL, {"output.lilgp_files": "off"})
    document = json.loads((result.folder / "result.json").read_text(), parse_constant=pytest.fail)
    assert {Path(name).name for name in document["inputs"]} == {"eig10.yaml", "eig10-islands.yaml"}
    assert gpsfs.read_result(result.folder).best == result.best
    assert result.folder == Path("runs/eig10-islands/seed-1")
    assert {path.name for path in result.folder.glob("[!.]*")} == {
        "params.yaml",
        "stats.csv",
        "result.json",
        "design.json",
        "checkpoints",
    }


def test_a_chain_5000_deep_evaluates_prints_checkpoints_and_exports():
    chain = "(+ 1e-09 " * 5000 + "(+ X (* X (+ X (* X (+ X (* X X))))))" + ")" * 5000
    keys = {
        "pop_size": 4,
        "max_depth": "none",
        "max_generations": 1,
        "stop_on_solution": "off",
        "breed": [{"operator": "reproduction", "rate": 1}],
    }
    first = gpsfs.run(REGRESSION, keys, {"init.individuals": write("start.sexpr", chain)})
    assert first.best.depth > 5000
    assert gpsfs.resume(first.folder, {"max_generations": 3}).best.depth > 5000
    assert gpsfs.evaluate(REGRESSION, trees=chain)["standardized"] == pytest.approx(1e-4, rel=1e-4)
    assert (
        len(ElementTree.fromstring(gpsfs.export(first.folder, "svg")).findall(".//{*}text"))
        > 10_000
    )
