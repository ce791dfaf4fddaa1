import json
import resource
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gpsfs
from tests.support import EIG10, ISLANDS, ROOT, SMALL, assignments, cli, launch, write

REGRESSION = ROOT / "params" / "regression.yaml"


def contents(folder, *names):
    return [Path(folder, name).read_bytes() for name in names or ["stats.csv"]]


def checkpoints(folder):
    return sorted(Path(folder, "checkpoints").iterdir())


@pytest.fixture
def half_done():
    """Twenty generations straight through, and ten of them in `out`."""
    gpsfs.run(ISLANDS, SMALL, {"migration.count": 2}, out="straight")
    return gpsfs.run(ISLANDS, SMALL, {"migration.count": 2, "max_generations": 10}, out="out")


def extend(path="out", *options):
    return cli("resume", path, "-p", "max_generations=20", *options)


def test_a_moved_run_extends_across_an_exchange_to_the_same_files(half_done):
    shutil.move("out", "moved")
    assert extend("moved").exit_code == 0
    names = [
        "stats.csv",
        "params.yaml",
        "design.json",
        *(f"eig10-islands.{x}" for x in ("stt", "his", "bst")),
    ]
    assert contents("moved", *names) == contents("straight", *names)


def test_the_best_found_before_the_checkpoint_survives():
    keys = {
        "pop_size": 20,
        "max_generations": 5,
        "breed": [{"operator": "mutation, select=worst", "rate": 1}],
    }
    before = gpsfs.run(REGRESSION, keys)
    after = gpsfs.resume(before.folder, {"max_generations": 6})
    assert after.best == before.best
    assert after.statistics()["best"][-1] > after.best.standardized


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
    done, refused = extend(), extend("hopeless")
    assert "gp000010.ckp can't be used" in done.stderr
    assert "after generation 9" in done.stderr
    assert contents("out") == contents("straight")
    assert (refused.exit_code, "no sound checkpoint" in refused.stderr) == (2, True)
    assert contents("straight")[0].startswith(contents("hopeless")[0])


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


def test_an_edited_log_is_kept_aside(half_done):
    write("out/stats.csv", "mine")
    assert "stats.csv.old1" in extend().stderr
    assert contents("out", "stats.csv.old1") == [b"mine"]


def test_a_checkpoint_holds_all_that_a_resume_needs(half_done):
    shutil.copy(checkpoints("out")[0], "lone.ckp")
    assert extend("lone.ckp", "--out", "alone").exit_code == 0
    assert (
        cli(
            "run", "-c", checkpoints("out")[0], "-p", "max_generations=20", "--out", "branch"
        ).exit_code
        == 0
    )
    assert contents("alone", "design.json") == contents("straight", "design.json")
    assert contents("branch") == contents("straight")
    assert gpsfs.read_result("out").generations == 10


def test_a_write_that_fails_loses_nothing(half_done):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (18_000, 18_000))

    process = launch("resume", "out", "-p", "max_generations=20", "-q", preexec_fn=cap_file_size)
    output = process.communicate()[0]
    assert (process.returncode, "File too large" in output, "Traceback" in output) == (
        1,
        True,
        False,
    )
    assert cli("resume", "out").exit_code == 0
    assert contents("out") == contents("straight")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("sfs.alpha=2", "sfs.alpha: can't be changed"),
        ("max_generations=3", "already reached generation 10"),
    ],
)
def test_a_resume_refuses_other_settings(half_done, change, cause):
    before = contents("out", "stats.csv", "params.yaml", "result.json")
    done = cli("resume", "out", "-p", change)
    assert (done.exit_code, cause in done.stderr) == (2, True)
    assert contents("out", "stats.csv", "params.yaml", "result.json") == before


def test_an_edited_data_file_is_refused_by_name():
    keys = {"pop_size": 10, "max_generations": 1, "app.trail": write("own.trl", "3 3\n.#\n#")}
    gpsfs.run(ROOT / "params/ant.yaml", keys, out="out")
    write("own.trl", "3 3\n.#\n##")
    assert "own.trl has changed" in extend().stderr
    with pytest.raises(gpsfs.InputError, match=r"own\.trl has changed"):
        gpsfs.run(ROOT / "params/ant.yaml", keys, out="out", existing="continue")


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
    assert (done.exit_code, "not from a gpsfs run" in done.stderr) == (2, True)


def test_continue_starts_resumes_skips_and_refuses_changes_by_name():
    command = [
        "run",
        EIG10,
        *assignments(SMALL),
        "--out",
        "out",
        "--workers",
        1,
        "--continue",
        "--seeds",
    ]
    assert cli(*command, "1-2").exit_code == 0
    whole, stamp = contents("out/seed-2"), Path("out/seed-1/result.json").stat().st_mtime_ns
    for path in (checkpoints("out/seed-2")[-1], Path("out/seed-2/result.json")):
        path.unlink()
    assert "3 of 3 runs finished" in cli(*command, "1-3").stdout
    assert (contents("out/seed-2"), Path("out/seed-1/result.json").stat().st_mtime_ns) == (
        whole,
        stamp,
    )
    refused = cli(*command, "3-4", "-p", "sfs.alpha=1")
    assert (
        refused.exit_code,
        "sfs.alpha: changed" in refused.stderr,
        Path("out/seed-4").exists(),
    ) == (2, True, False)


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


def test_budgets_are_summed_over_resumes():
    first = gpsfs.run(EIG10, SMALL, {"max_evaluations": 450})
    second = gpsfs.resume(first.folder, {"max_evaluations": 650})
    assert [(each.stop_reason, each.generations) for each in (first, second)] == [
        ("max_evaluations", 4),
        ("max_evaluations", 6),
    ]
    (first.folder / "result.json").unlink()
    third = gpsfs.resume(
        first.folder, {"max_evaluations": "none", "max_seconds": second.seconds / 2}
    )
    assert (third.stop_reason, third.generations) == ("max_seconds", 6)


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


def test_lilgps_files():
    keys = {"pop_size": 30, "max_generations": 4, "multiple.subpops": 2, "stop_on_solution": "off"}
    result = gpsfs.run(
        REGRESSION,
        keys,
        {"output": {"basename": "=x", "detail": 90, "digits": 9, "bestn": 3, "stt_interval": 2}},
    )
    stt, columns = np.loadtxt(result.folder / "=x.stt"), result.statistics()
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
    assert (text["bst"].count("adjusted fitness"), result.best.trees[0] in text["bst"]) == (3, True)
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
    assert (extend("project/checkpoints/gp000010.ckp").exit_code, extend("project").exit_code) == (
        0,
        2,
    )
    assert contents("project", "params.yaml") == [b"mine"]
