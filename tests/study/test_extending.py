"""A larger budget extends a study's runs, to the bytes of a study that always had it."""

import json
import shutil
import signal
from pathlib import Path

import pytest

import gpsfs
from gpsfs.runs.execution.control import ProgressListener, RunContext, SignalRequests
from gpsfs.runs.execution.resuming import extend_run
from gpsfs.runs.storage import protection
from gpsfs.runs.storage.result import finished_result
from tests.study.helpers import results, statuses, study, study_file
from tests.support import EIG10, ROOT, launch, lines_in, wait_until

pytestmark = pytest.mark.usefixtures("without_figures")

# Some of its runs are solved within the first budget, some within the second, and some never.
QUARTIC = f"""
base: {ROOT}/params/regression.yaml
set: {{app.use_ercs: off, app.functions: "+,*,-", pop_size: 60, max_generations: 4}}
seeds: 1-6
"""


def contents(folder):
    """What the runs have written, but for their checkpoints and seconds, which hold clock times."""
    found = {}
    for path in Path(folder).glob("**/seed-*/[!.]*.*"):
        content = path.read_bytes()
        if path.name == "result.json":
            content = json.loads(content) | {"seconds": 0}
        found[path.relative_to(folder)] = content
    assert found
    return found


def with_keys(*keys):
    return [word for key in keys for word in ("-p", key)]


def test_each_larger_budget_gives_the_study_that_had_it_from_the_start():
    file = study_file(text=QUARTIC)
    study(file, "--out", "out", "-p", "max_evaluations=150")
    longer = with_keys("max_generations=12")
    status = study(file, "--out", "out", "--status", *longer)
    assert "6 unfinished; 6 to be extended" in status

    study(file, "--out", "out", *longer, "--shard", "1/2")
    gpsfs.report("out")
    assert statuses("out") == ["finished", "unfinished"] * 3
    study(file, "--out", "out", *longer, "--shard", "2/2")
    study(file, "--out", "straight", *longer)
    assert contents("out") == contents("straight")
    assert results("out") == results("straight")
    assert {row["stop_reason"] for row in results("out")} == {"solved", "max_generations"}

    going_on = with_keys("max_generations=12", "stop_on_solution=off")
    study(file, "--out", "out", *going_on)
    study(file, "--out", "unstopped", *going_on)
    assert contents("out") == contents("unstopped")


@pytest.mark.parametrize(
    "key", ["max_generations=3", "max_evaluations=9999", "max_seconds=99", "stop_on_solution=on"]
)
def test_a_smaller_budget_is_refused_even_beside_a_larger_one(key):
    gpsfs.run(EIG10, {"popsize": 20, "max_generations": 4, "stop_on_solution": False}, out="run")
    shutil.copytree("run", "out/seed-1")
    Path("base.yaml").write_text(Path("run/params.yaml").read_text())
    file = study_file(text="base: base.yaml\nseeds: 1")
    output = study(file, "--out", "out", *with_keys("max_generations=9", key), status=2)
    assert f"{key.partition('=')[0]}: changed since" in output
    assert "can be extended, but not cut short" in output


def test_runs_without_checkpoints_are_refused_or_made_again():
    file = study_file(("1-6", "1-2"), ("size: 60", "size: 10"), text=QUARTIC)
    study(file, "--out", "out")
    shutil.rmtree("out/seed-2/checkpoints")
    before = contents("out")
    longer = ("--out", "out", "-p", "max_generations=6")
    assert "seed-2 has no checkpoint from which to extend" in study(file, *longer, status=2)
    assert contents("out") == before
    study(file, *longer, "--overwrite")
    assert [row["generations"] for row in results("out")] == ["6", "6"]


def test_no_moment_of_an_extension_passes_the_old_result_off_as_the_new(monkeypatch):
    folder = gpsfs.run(EIG10, {"popsize": 20, "max_generations": 2}, out="run").folder
    write_atomically = protection.write_atomically
    states = set()

    def write_and_look(*arguments, **options):
        write_atomically(*arguments, **options)
        result = finished_result(folder)
        is_raised = "max_generations: 5" in (folder / "params.yaml").read_text()
        states.add((is_raised, result and result.generations))

    monkeypatch.setattr(protection, "write_atomically", write_and_look)
    config = gpsfs.load(folder / "params.yaml", {"max_generations": 5})
    extend_run(config, folder, RunContext(1, SignalRequests(), ProgressListener()))
    assert states == {(False, 2), (False, None), (True, None), (True, 5)}


def test_a_kill_in_mid_extension_loses_nothing():
    file = study_file(text=f"base: {EIG10}\nset: {{popsize: 40, max_generations: 5}}\nseeds: 1-4")
    study(file, "--out", "out")
    longer = (*with_keys("max_generations=400"), "--workers", "1")
    process = launch("study", file, "--out", "out", *longer)
    wait_until(lambda: lines_in("out/seed-2/stats.csv") > 20, process)
    process.send_signal(signal.SIGKILL)
    process.communicate()

    assert "Not every run is finished" in gpsfs.report("out").read_text("utf-8")
    assert statuses("out")[::3] == ["finished", "unfinished"]
    assert {row["generations"] for row in results("out") if row["status"] == "finished"} == {"400"}
    study(file, "--out", "out", *longer)
    study(file, "--out", "straight", *longer)
    assert contents("out") == contents("straight")


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_study_of_an_earlier_version_is_extended(version):
    shutil.copytree(ROOT / "tests/fixtures" / version, ".", dirs_exist_ok=True)
    rows = gpsfs.run_study("study.yaml", {"max_generations": 12}, out="study")
    assert {(row["status"], row["generations"]) for row in rows} == {("finished", 12)}
    assert not list(Path("study").rglob("params.yaml.old*"))
