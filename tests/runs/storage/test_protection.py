"""No result, and no file that gpsfs did not write, is replaced without --overwrite."""

import shutil
from pathlib import Path

import pytest

import gpsfs
from tests.runs.helpers import (
    REGRESSION,
    SUMS_KEYS,
    checkpoints,
    contents,
    extend,
    snapshot,
    with_file_size,
)
from tests.support import EIG10, SMALL, cli, lines_in, write


def test_a_run_is_replaced_only_on_request_and_the_users_files_stay(half_done):
    mine = [write(name, "mine") for name in ("out/notes.txt", "out/checkpoints/notes.txt")]
    before = contents("out")
    assert cli("run", REGRESSION, "--out", "out").exit_code == 2
    assert (
        cli("run", REGRESSION, "--out", "out", "--overwrite", "-p", "max_generations=1").exit_code
        == 0
    )
    assert contents("out") != before
    assert contents(".", *mine) == [b"mine"] * 2
    assert not any(Path("out").glob("eig10*"))
    assert not Path("out/design.json").exists()


def test_a_file_that_gpsfs_did_not_write_is_never_overwritten():
    shutil.copy(REGRESSION, "params.yaml")
    done = cli("run", "params.yaml", "--out", ".", "--overwrite")
    assert done.exit_code == 2
    assert "not from a gpsfs run" in done.stderr


@pytest.mark.parametrize(
    ("change", "status"),
    [("max_generations=3", 2), ("max_generations=30", 2), ("max_evaluations=300", 0)],
)
def test_a_finished_run_without_checkpoints_is_not_started_again(finished, change, status):
    shutil.rmtree("out/checkpoints")
    before = snapshot()
    assert cli("resume", "out", "-p", change).exit_code == status
    assert snapshot() == before
    assert gpsfs.resume("out", {"max_generations": 3}, overwrite=True).generations == 3


def test_going_back_needs_another_folder_or_overwrite(finished):
    before = snapshot()
    back = ("resume", "out/checkpoints/gp000005.ckp", "-p", "max_evaluations=750")
    refused = cli(*back)
    assert refused.exit_code == 2
    assert "--out" in refused.stderr
    assert cli(*back, "--out", "branch").exit_code == 0
    assert snapshot() == before
    assert cli(*back, "--overwrite").exit_code == 0
    after = snapshot()
    branch = snapshot("branch")
    assert after.keys() == branch.keys() | {f"checkpoints/gp00000{n}.ckp" for n in (0, 5)}
    assert after["stats.csv"] == branch["stats.csv"]
    assert lines_in("out/stats.csv") == 9


def test_no_budget_ends_a_run_before_the_generation_that_it_had_reached(finished):
    for name in ("checkpoints/gp000020.ckp", "checkpoints/gp000015.ckp", "result.json"):
        Path("out", name).unlink()
    assert gpsfs.resume("out", {"max_evaluations": 1200}).best == finished.best
    assert lines_in("out/stats.csv") == 22


@pytest.mark.parametrize("names", [["stats.csv"], ["design.json", "result.json"], ["eig10.stt"]])
def test_a_copy_of_the_parameters_does_not_make_other_files_the_runs(finished, names):
    for name in names:
        write(f"mine/{name}", "a,b\n1,2\n")
    shutil.copy("out/params.yaml", "mine")
    before = snapshot("mine")
    refused = cli("run", "mine/params.yaml", "--out", "mine", "--continue")
    assert refused.exit_code == 2
    assert names[0] in refused.stderr
    assert snapshot("mine") == before


def test_a_finished_run_is_left_as_it_is_even_on_a_full_disk(finished):
    write("out/design.json", "edited")
    before = snapshot()
    assert "is finished" in cli("resume", "out").stderr
    assert with_file_size(0, "resume", "out")[0] == 0
    assert with_file_size(0, "resume", "out", "-p", "max_generations=25")[0] == 1
    assert snapshot() == before


def test_an_extension_keeps_edited_files_and_no_others(finished):
    write("out/design.json", "edited")
    write("out/stats.csv", snapshot()["stats.csv"] + b"my note\n")
    write("out/checkpoints/gp000025.ckp", "mine")
    assert "design.json.old1" in cli("resume", "out", "-p", "max_generations=25").stderr
    kept = {name: text for name, text in snapshot().items() if ".old" in name}
    assert kept.keys() == {"design.json.old1", "stats.csv.old1", "checkpoints/gp000025.ckp.old1"}
    assert kept["design.json.old1"] == b"edited"
    assert kept["stats.csv.old1"].endswith(b"my note\n")
    gpsfs.run(EIG10, SMALL, {"max_generations": 25}, out="straight")
    for name in ("stats.csv", "design.json"):
        assert snapshot()[name] == snapshot("straight")[name]


def test_an_edited_log_is_kept_aside(half_done):
    write("out/stats.csv", "mine")
    assert "stats.csv.old1" in extend().stderr
    assert contents("out", "stats.csv.old1") == [b"mine"]


def test_another_programs_log_of_the_same_name_is_kept(finished):
    write("out/eig10.sys", "from lil-gp")
    gpsfs.resume("out", {"max_generations": 21})
    assert snapshot()["eig10.sys.old1"] == b"from lil-gp"


def test_a_folder_that_has_lost_its_parameters_gets_advice_that_works(finished):
    Path("out/params.yaml").unlink()
    for flag in ("--continue", "--overwrite"):
        assert "with --out goes on" in cli("run", EIG10, "--out", "out", flag).stderr
    assert gpsfs.resume("out", out="new").best == finished.best


def test_the_users_copies_of_checkpoints_are_left_alone(half_done):
    copies = [
        shutil.copy(checkpoints("out")[0], f"out/checkpoints/{name}")
        for name in ("keep.ckp", "gp000009.ckp.bak")
    ]
    assert "after generation 10" in extend().stderr
    assert all(Path(copy).exists() for copy in copies)


def test_a_folder_named_checkpoints_does_not_make_a_run_folder(half_done):
    shutil.copytree("out/checkpoints", "project/checkpoints")
    write("project/params.yaml", "mine")
    assert extend("project/checkpoints/gp000010.ckp").exit_code == 0
    assert extend("project").exit_code == 2
    assert contents("project", "params.yaml") == [b"mine"]


def test_a_link_in_a_sent_folder_is_not_written_through():
    gpsfs.run(SUMS_KEYS | {"problem": "twobox"}, out="sent")
    for name in (".report.html.gpsfs-partial", ".results.csv.gpsfs-partial"):
        Path("sent", name).symlink_to(Path(write("mine.txt", "mine")).absolute())
    gpsfs.report("sent")
    assert Path("mine.txt").read_text() == "mine"
