"""A resumed run ends as one that was never stopped."""

import json
import shutil
from pathlib import Path

import gpsfs
from tests.runs.helpers import (
    REGRESSION,
    checkpoints,
    contents,
    extend,
    snapshot,
)
from tests.support import (
    EIG10,
    ROOT,
    SMALL,
    assignments,
    cli,
    write,
)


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
    whole = contents("out/seed-2")
    stamp = Path("out/seed-1/result.json").stat().st_mtime_ns
    for path in (checkpoints("out/seed-2")[-1], Path("out/seed-2/result.json")):
        path.unlink()
    assert "3 of 3 runs finished" in cli(*command, "1-3").stdout
    assert contents("out/seed-2") == whole
    assert Path("out/seed-1/result.json").stat().st_mtime_ns == stamp
    refused = cli(*command, "3-4", "-p", "sfs.alpha=1")
    assert refused.exit_code == 2
    assert "sfs.alpha: changed" in refused.stderr
    assert not (Path("out/seed-4").exists())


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
    assert third.stop_reason == "max_seconds"
    assert third.generations == 6


def test_accepted_edits_are_scored_and_the_earlier_result_is_kept():
    rows = "".join(f"{x},{x * x + x % 3}\n" for x in range(40))
    keys = {"app.data": write("d.csv", "x,y\n" + rows), "app.target": "y"}
    first = gpsfs.run(ROOT / "params/formula.yaml", keys, {"max_generations": 6}, out="out")
    write("d.csv", "x,y\n" + "".join(f"{x},{x * 7 % 11}\n" for x in range(40)))
    second = gpsfs.resume("out", {"max_generations": 7}, accept_edits=True)
    again = gpsfs.evaluate("out/params.yaml", trees=second.best.trees)
    assert second.best.standardized == again["standardized"] > 10 * first.best.standardized
    assert second.statistics()["best_of_run"][-1] > 10 * first.best.standardized
    assert json.loads(snapshot()["result.json.old1"])["best"]["trees"] == first.best.trees


def test_accepted_edits_score_a_finished_run_and_its_whole_population_again():
    keys = {"problem": "ant", "pop_size": 200, "max_generations": 0, "app.maxtime": 12}
    keys |= {"app.trail": write("own.trl", "5 5\n.#")}
    assert gpsfs.run(keys, out="out").solved
    write("own.trl", "5 5\n\n#\n#\n##\n.#")
    fresh = gpsfs.run(keys, out="fresh")
    again = gpsfs.resume("out", accept_edits=True)
    assert again.best == fresh.best
    assert again.solved == fresh.solved
    assert json.loads(snapshot()["result.json.old1"])["best"]["trees"] != fresh.best.trees
