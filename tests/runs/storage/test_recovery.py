"""Which checkpoints are kept, and which is used after damage."""

import resource
import shutil
from pathlib import Path

import pytest

import gpsfs
from gpsfs.runs.storage import recovery
from tests.runs.helpers import (
    checkpoints,
    contents,
    extend,
)
from tests.support import EIG10, SMALL, cli, launch, write


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({}, [19, 20]),
        ({"interval": 8}, [0, 8, 16, 20]),
        ({"interval": 8, "keep": 1}, [20]),
        ({"interval": 0}, [20]),
        ({"seconds": 1e6}, [20]),
    ],
)
def test_which_checkpoints_are_kept(keys, kept):
    result = gpsfs.run(EIG10, SMALL, {"checkpoint": keys | {"filename": "c%d.x"}})
    assert sorted(int(path.stem[1:]) for path in checkpoints(result.folder)) == kept


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: b"",
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
    ],
)
def test_a_damaged_checkpoint_is_passed_over_and_only_damaged_ones_are_an_error(half_done, damage):
    shutil.copytree("out", "hopeless")
    for path in [checkpoints("out")[-1], *checkpoints("hopeless")]:
        path.write_bytes(damage(path.read_bytes()))
    done = extend()
    refused = extend("hopeless")
    assert "gp000010.ckp can't be used" in done.stderr
    assert "after generation 9" in done.stderr
    assert contents("out") == contents("straight")
    assert refused.exit_code == 2
    assert "no sound checkpoint" in refused.stderr
    assert contents("straight")[0].startswith(contents("hopeless")[0])


def test_naming_a_damaged_checkpoint_names_the_sound_one(finished):
    write("out/checkpoints/gp000020.ckp", "damaged")
    refusal = cli("resume", "out/checkpoints/gp000020.ckp").stderr
    assert "gp000015.ckp" in refusal
    assert "--overwrite" not in refusal
    assert gpsfs.resume("out/checkpoints/gp000015.ckp", {"max_generations": 21}).generations == 21


def test_a_run_killed_before_its_first_checkpoint_starts_again_and_says_so(half_done):
    shutil.rmtree("out/checkpoints")
    for name in ("result.json", "design.json", "eig10-islands.bst"):
        Path("out", name).unlink()
    assert "starts again" in extend().stderr
    assert contents("out") == contents("straight")


def test_logs_cut_short_by_a_power_cut_send_the_resume_to_an_older_checkpoint(half_done):
    Path("out/stats.csv").write_bytes(contents("out")[0][:-30])
    assert "after generation 9" in extend().stderr
    assert contents("out") == contents("straight")


def test_a_write_that_fails_loses_nothing(half_done):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (18_000, 18_000))

    process = launch("resume", "out", "-p", "max_generations=20", "-q", preexec_fn=cap_file_size)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "File too large" in output
    assert "Traceback" not in output
    assert cli("resume", "out").exit_code == 0
    assert contents("out") == contents("straight")


def test_a_reader_looks_again_if_the_checkpoints_went_away_under_it(finished, monkeypatch):
    Path("out/result.json").unlink()
    shutil.move("out/checkpoints/gp000020.ckp", "later.ckp")
    read = recovery.read_checkpoint

    def read_too_late(path):
        if Path("later.ckp").exists():
            shutil.rmtree("out/checkpoints")
            write("out/checkpoints/gp000020.ckp", Path("later.ckp").read_bytes())
            Path("later.ckp").unlink()
        return read(path)

    monkeypatch.setattr(recovery, "read_checkpoint", read_too_late)
    assert gpsfs.export("out", "sexpr").strip() == finished.best.trees[0]
