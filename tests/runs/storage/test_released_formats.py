"""Folders written by each format open, whole. A fixture is never written again.

In each, `run` is a tuned circuit on two islands and `formula` a regression, both stopped at
generation 4; the study has one finished run, one without its result, and two not yet begun. From
format 3 on, `objectives` is a run of a user's problem that has two.
"""

import json
import shutil
from operator import attrgetter
from pathlib import Path

import pytest
import xxhash

import gpsfs
from tests.support import ROOT, cli


@pytest.fixture(
    autouse=True,
    params=sorted((ROOT / "tests/fixtures").glob("format-*")),
    ids=lambda path: path.name,
)
def released(request, in_scratch_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["run", "formula"])
def test_a_run_is_read_exported_and_extended(name):
    before = {file: Path(name, file).read_bytes() for file in ("stats.csv", "front.csv")}
    old = gpsfs.read_result(name)
    assert gpsfs.export(name, "sexpr").strip() == old.best.trees[0]
    Path(name, "result.json").unlink()
    again = gpsfs.resume(name)
    for facts in ("solved", "evaluations", "best.trees", "best.hits", "best.generation"):
        assert attrgetter(facts)(again) == attrgetter(facts)(old)
    # A circuit's errors are found again on a new scale, and its earlier front is kept beside them.
    assert before["front.csv"] in map(Path.read_bytes, Path(name).glob("front.csv*"))
    trees = (line.split(b",")[-1] for line in Path(name, "front.csv").read_bytes().splitlines())
    assert all(tree in before["front.csv"] for tree in trees)
    score = gpsfs.evaluate(Path(name, "params.yaml"), trees=old.best.trees)
    assert score["standardized"] == pytest.approx(old.best.standardized, abs=1e-9)
    assert gpsfs.resume(name, {"max_generations": 8}).generations == 8
    assert Path(name, "stats.csv").read_bytes().startswith(before["stats.csv"])


@pytest.mark.parametrize("name", ["run", "formula"])
def test_a_finished_run_stays_as_it_was_written(name):
    before = {path: path.read_bytes() for path in Path(name).glob("[!.]*.*")}
    assert gpsfs.resume(name).best == gpsfs.read_result(name).best
    assert {path: path.read_bytes() for path in Path(name).glob("[!.]*.*")} == before


@pytest.mark.parametrize("name", ["run", "formula"])
def test_the_last_population_is_read(name):
    result = gpsfs.read_result(name)
    population = result.population()
    assert len(population["tree"]) == result.individuals
    assert set(population["age"]) == {result.generations}


def test_a_pareto_front_is_kept_through_a_resume():
    if not Path("objectives").exists():
        pytest.skip("this format has no such runs")
    before = gpsfs.read_result("objectives")
    assert "def program(heat, noise)" in gpsfs.export("objectives", "python", entry=2)
    lineage = Path("objectives/lineage.csv").read_bytes()
    assert gpsfs.resume("objectives", {"max_generations": 6}).hypervolume >= before.hypervolume
    assert Path("objectives/lineage.csv").read_bytes().startswith(lineage)


def test_a_formula_predicts():
    assert gpsfs.predict("formula", {"x": [3]}) == pytest.approx([2 * 3 * 3 + 1])


def test_a_study_is_reported_and_finished():
    assert "1 finished, 1 unfinished, 2 waiting" in cli("report", "study").output
    finished = Path("study/sfs.enabled=on/seed-1/result.json").read_bytes()
    output = cli("study", "study.yaml", "--out", "study").output
    assert "starts again" not in output
    assert "[3/3" in output
    assert "4 runs: 4 finished" in output
    assert Path("study/sfs.enabled=on/seed-1/result.json").read_bytes() == finished


def test_a_key_that_the_old_version_lacked_has_its_default():
    for path in Path("study").rglob("params.yaml"):
        path.write_text(path.read_text().replace("  alpha: 1.5\n", ""))
    assert cli("study", "study.yaml", "--out", "study").exit_code == 0


def test_a_later_format_is_refused():
    Path("study/study.json").write_text(json.dumps({"gpsfs_study": 999}))
    assert "needs a newer gpsfs" in cli("report", "study").output


def test_a_study_json_that_lacks_any_key_is_damaged():
    path = Path("study/study.json")
    whole = json.loads(path.read_bytes())
    cell = whole["cells"][0]
    optional = ("scores", "smaller_budgets")  # which earlier versions did not write
    damaged = [_without(whole, key) for key in whole if key not in optional]
    damaged += [whole | {"cells": [_without(cell, key)]} for key in cell if key not in optional]
    for manifest in damaged:
        path.write_text(json.dumps(manifest))
        outcome = cli("report", "study")
        assert outcome.exit_code == 2, outcome.output
        assert f"{path} is damaged" in outcome.output


def _without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


def test_a_header_that_belies_its_arrays_is_damage_even_under_a_sound_checksum():
    (path,) = Path("run/checkpoints").iterdir()
    content = path.read_bytes()[:-16]
    for old, new in ((b'"|u1"', b'"<u2"'), (b'"<f8"', b'"(8,"'), (b'"marks"', b'"m"')):
        changed = content.replace(old, new, 1)
        path.write_bytes(changed + xxhash.xxh3_128(changed).digest())
        assert "its header does not describe" in cli("resume", "run").output


def test_older_runs_are_scored_again_before_newer_ones_join_their_study():
    shutil.copytree("run", "mixed/seed-1")
    text = Path("run/params.yaml").read_text().replace("random_seed: 1\n", "")
    Path("base.yaml").write_text(text)
    Path("mixed.yaml").write_text("base: base.yaml\nseeds: 1")
    gpsfs.run_study("mixed.yaml", out="mixed")
    assert Path("mixed/seed-1/result.json").read_bytes() == Path("run/result.json").read_bytes()
    gpsfs.run_study("mixed.yaml", out="mixed", seeds="1-2")
    assert {gpsfs.read_result(f"mixed/seed-{seed}").measure for seed in (1, 2)} == {"relative"}
    assert not list(Path("mixed").rglob("params.yaml.old*"))
