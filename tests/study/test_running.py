import signal
import time
from pathlib import Path

import pytest

import gpsfs
from tests.study.helpers import (
    FRAGILE,
    FRAGILE_STUDY,
    LONGER,
    result_times,
    results,
    statuses,
    study,
    study_file,
)
from tests.support import EIG10, ROOT, cli, launch, lines_in, wait_until, write

pytestmark = pytest.mark.usefixtures("without_figures")


def test_each_run_is_the_one_that_gpsfs_run_makes():
    assert "12 runs: 12 finished" in study(study_file())
    rows = results("studies/study")
    assert [(row["order"], row["algorithm"], row["seed"]) for row in rows] == [
        (order, algorithm, seed)
        for order in ("eig6", "eig10")
        for algorithm in ("OneGP", "ONE.SFS")
        for seed in "123"
    ]
    assert rows[7]["folder"] == "algorithm=OneGP/order=eig10/seed-2"
    alone = gpsfs.run(EIG10, {"popsize": 40, "max_generations": 6, "sfs.enabled": False}, seed=2)
    inside = Path("studies/study", rows[7]["folder"])
    assert (inside / "stats.csv").read_bytes() == (alone.folder / "stats.csv").read_bytes()
    assert float(rows[7]["best"]) == alone.best.standardized
    assert int(rows[7]["best_parts"]) == alone.details["parts"]
    assert not list(inside.glob("*.stt"))


def test_more_seeds_and_levels_add_runs_and_rearranging_adds_none():
    study(study_file(), "--out", "out")
    before = result_times("out")
    order = '  order:\n    eig6: {app.targets: "-0.1±5j, -1±2j, -2±1j"}\n    eig10: {}\n'
    changes = (
        ("1-3", "[1, 2, 3, 4]"),
        (order, ""),
        ("compare", f"    half: {{sfs.alpha: 0.5}}\n{order}compare"),
    )
    assert "[12/12" in study(study_file(*changes, name="renamed.yaml"), "--out", "out")
    assert before.items() <= result_times("out").items()
    assert len(results("out")) == 24


def test_a_changed_setting_is_refused_by_name_or_replaces_only_its_runs():
    study(study_file(), "--out", "out")
    before = result_times("out")
    changed = study_file(("{sfs.enabled: off}", "{sfs.enabled: off, elitism: 1}"))
    for seeds in ("1-3", "7"):
        output = study(changed, "--out", "out", "--seeds", seeds, status=2)
        assert "study.yaml:10: elitism: changed" in output
        assert "6 run(s)" in output
    assert "6 finished, 6 changed" in study(changed, "--out", "out", "--status")
    assert result_times("out") == before
    study(changed, "--out", "out", "--overwrite")
    untouched = before.items() & result_times("out").items()
    assert {path.parts[1] for path, _ in untouched} == {"algorithm=ONE.SFS"}
    study(changed, "--out", "fresh")
    assert results("out") == results("fresh")


def test_another_problem_or_other_data_is_a_change_and_a_damaged_result_is_not():
    text = "set: {problem: twobox, pop_size: 20, max_generations: 2}\nseeds: 1-2"
    study(study_file(text=text))
    before = results("studies/study")
    write("studies/study/seed-1/result.json", "{")
    study("study.yaml")
    assert results("studies/study") == before
    assert "problem: changed" in study("study.yaml", "-p", "problem=multiplexer", status=2)

    data = ("-p", "problem=regression", "-p", "app.data=d.csv", "-p", "app.target=y", "--out=out")
    write("d.csv", "x,y\n1,2\n2,3\n")
    study("study.yaml", *data)
    config = gpsfs.load("out/seed-1/params.yaml")
    write("d.csv", "x,y\n1,2\n2,45\n")
    assert "d.csv has changed" in study("study.yaml", *data, status=2)
    with pytest.raises(gpsfs.InputError, match="has changed since the command started"):
        gpsfs.run(config, out="late")


def test_a_run_that_was_extended_by_hand_stays_out_of_the_report():
    study(study_file(), "--out", "out")
    gpsfs.resume("out/algorithm=OneGP/order=eig6/seed-1", {"max_generations": 9})
    gpsfs.report("out")
    extended = results("out")[0]
    assert extended["status"] == "changed"
    assert extended["best"] == ""


def test_failures_are_listed_stop_nothing_and_are_tried_again():
    write("fragile.py", FRAGILE)
    output = study(study_file(text=FRAGILE_STUDY), "--out", "out", status=1)
    assert "no licence for seed 1" in output
    assert "no licence for seed 2" in output
    assert statuses("out") == ["finished"] * 6 + ["failed"] * 2 + ["finished"] * 4
    assert "no licence" in results("out")[6]["failure"]
    assert "no licence" in Path("out/report.html").read_text("utf-8")
    assert "10 finished, 2 failed" in study("study.yaml", "--out", "out", "--status", status=1)
    before = result_times("out")
    write("mended", "")
    assert "[2/2" in study("study.yaml", "--out", "out")
    assert before.items() <= result_times("out").items()
    assert not list(Path("out").rglob("failure.txt"))
    write("fragile.py", FRAGILE + "# edited")
    assert "fragile.py has changed" in study("study.yaml", "--out", "out", status=2)


def test_a_run_that_kills_its_process_is_one_failure():
    write("fragile.py", FRAGILE)
    file = study_file(("none, raise", "crash"), ("1-6", "1-3"), text=FRAGILE_STUDY)
    study(file, "--workers", "1", status=1)
    assert statuses("studies/study") == ["failed", "finished", "finished"]


def test_shards_share_the_runs_and_the_last_one_reports():
    for number in (2, 3, 1):
        assert not Path("out/report.html").exists()
        assert "[4/4" in study(study_file(), "--out", "out", "--shard", f"{number}/3")
    rows = gpsfs.run_study("study.yaml", out="whole", workers=1)
    assert results("out") == results("whole")
    assert [str(row["best"]) for row in rows] == [row["best"] for row in results("out")]
    assert "from 1 to N" in study("study.yaml", "--shard", "0/3", status=2)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_stopped_study_goes_on_to_the_same_results(number):
    file = study_file(LONGER)
    words = (file, "-p", "checkpoint.seconds=0")
    process = launch("study", *words, "--out", "out")
    wait_until(lambda: lines_in("out/algorithm=OneGP/order=eig10/seed-2/stats.csv") > 20, process)
    process.send_signal(signal.SIGSTOP)
    assert "another gpsfs process" in study(*words, "--out", "out", status=2)
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    process.communicate()
    assert process.returncode in (-signal.SIGKILL, 128 + signal.SIGINT)
    time.sleep(0.1)
    before = {
        path: written
        for path, written in result_times("out").items()
        if b"interrupted" not in path.read_bytes()
    }
    assert "Not every run is finished" in gpsfs.report("out").read_text("utf-8")
    study(*words, "--out", "out")
    study(file, "--out", "straight")
    assert results("out") == results("straight")
    assert 0 < len(before) < 12
    assert before.items() <= result_times("out").items()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "{sfs.enabled: off}",
            "{sfs.enabeld: off}",
            "study.yaml:10: sfs.enabeld: unknown key; the nearest is sfs.enabled",
        ),
        (
            "{sfs.enabled: off}",
            "{multiple.subpops: 7}",
            "in the combination order = eig6, algorithm = OneGP",
        ),
        ("{sfs.enabled: off}", "{random_seed: 4}", "study.yaml:10: random_seed: a study sets it"),
        ("{sfs.enabled: off}", "off", "study.yaml:10: expected keys"),
        ("ONE.SFS", "onegp", "study.yaml:11: onegp: given twice"),
        ("compare: algorithm", "compare: method", "study.yaml:12: compare: 'method' is no factor"),
        ("seeds: 1-3", "seed: 1-3", "the nearest is seeds"),
        ("seeds: 1-3", "seeds: 3-1", "study.yaml:4: seeds: expected"),
        ("seeds: 1-3", "seeds: 1-60000", "240,000 runs; the limit"),
        ("  order:", "  best:", "rename the factor"),
        ("compare:", "  sfs.alpha: []\ncompare:", "a factor needs"),
        (
            "compare:",
            "  sfs.alpha: [1, -1]\ncompare:",
            "study.yaml:12: sfs.alpha: must be at least 0",
        ),
        ("compare:", "  app.targets: [[-1, -2]]\ncompare:", "give this level a name"),
        ("eig10.yaml", "eig11.yaml", "study.yaml:2: can't read"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(old, new, message):
    assert message in study(study_file((old, new)), status=2)
    assert not Path("studies").exists()


def test_the_two_kinds_of_file_are_told_apart():
    assert "is a parameter file" in study(EIG10, status=2)
    assert "run it with `gpsfs study`" in cli("run", study_file()).output


@pytest.mark.parametrize(("name", "runs"), [("paper", 120), ("ablation", 140), ("adfs", 120)])
def test_the_shipped_experiments_are_valid_and_their_levels_differ(name, runs):
    output = study(ROOT / "experiments" / f"{name}.yaml", "--status")
    assert output == f"studies/{name}: {runs} runs: {runs} waiting\n"
