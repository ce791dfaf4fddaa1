"""No result, and no file that gpsfs did not write, is replaced without --overwrite."""

import errno
import fcntl
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import gpsfs
from gpsfs.runs.execution.batch import count_workers
from gpsfs.runs.storage import files, recovery
from tests.support import (
    EIG10,
    GPSFS,
    ROOT,
    SMALL,
    assignments,
    cli,
    launch,
    lines_in,
    wait_until,
    write,
)

LONG = {"popsize": 100, "max_generations": 1_000_000}
TINY = {"popsize": 20, "max_generations": 6}


def snapshot(folder="out"):
    paths = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def with_file_size(limit, *words):
    process = launch(
        *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    output = process.communicate()[0]
    return process.returncode, output


@pytest.fixture
def finished():
    return gpsfs.run(EIG10, SMALL, {"checkpoint.interval": 5}, out="out")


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


def test_edits_and_other_settings_are_noticed_without_a_checkpoint():
    keys = {"pop_size": 10, "max_generations": 1, "app.trail": write("own.trl", "3 3\n.#\n#")}
    gpsfs.run(ROOT / "params/ant.yaml", keys, out="out")
    shutil.rmtree("out/checkpoints")
    assert "pop_size: can't be changed" in cli("resume", "out", "-p", "pop_size=12").stderr
    write("own.trl", "3 3\n.#\n##")
    assert "own.trl has changed" in cli("resume", "out").stderr


def test_going_back_needs_another_folder_or_overwrite(finished):
    before = snapshot()
    back = ("resume", "out/checkpoints/gp000005.ckp", "-p", "max_evaluations=750")
    refused = cli(*back)
    assert (refused.exit_code, "--out" in refused.stderr) == (2, True)
    assert cli(*back, "--out", "branch").exit_code == 0
    assert snapshot() == before
    assert cli(*back, "--overwrite").exit_code == 0
    after, branch = snapshot(), snapshot("branch")
    assert after.keys() == branch.keys() | {f"checkpoints/gp00000{n}.ckp" for n in (0, 5)}
    assert (after["stats.csv"], lines_in("out/stats.csv")) == (branch["stats.csv"], 9)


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
    assert (refused.exit_code, names[0] in refused.stderr) == (2, True)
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
    assert kept["design.json.old1"] == b"edited" and kept["stats.csv.old1"].endswith(b"my note\n")
    gpsfs.run(EIG10, SMALL, {"max_generations": 25}, out="straight")
    for name in ("stats.csv", "design.json"):
        assert snapshot()[name] == snapshot("straight")[name]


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


def killed(command, operations):
    """Run a command in a copy of this process, which dies before its n-th operation on files."""
    if (child := os.fork()) == 0:

        def count(event, _):
            nonlocal operations
            if event in ("open", "os.rename", "os.remove", "os.truncate"):
                operations -= 1
                if not operations:
                    os._exit(0)

        sys.addaudithook(count)
        try:
            cli(*command)
        finally:
            os._exit(0)
    os.waitpid(child, 0)


def random_command(rng):
    budget = rng.choice(
        [[], ["-p", f"max_generations={rng.randrange(16)}"], ["-p", "max_evaluations=70"]]
    )
    run = ["run", EIG10, *assignments(TINY), "--out", "out"]
    checkpoints = sorted(Path("out/checkpoints").glob("*.ckp")) or ["out"]
    command = rng.choice(
        [
            run,
            [*run, "--continue"],
            ["run", "out/params.yaml", "--out", "out", "--continue"],
            ["resume", "out", *budget],
            ["resume", "out", *budget],
            ["resume", rng.choice(checkpoints), *budget],
        ]
    )
    return [*command, "--workers", "1"]


def meddle(rng, mine):
    """As a user might: delete, replace, extend or add a file."""
    names = ["stats.csv", "result.json", "design.json", "eig10.stt", "eig10.bst", "params.yaml"]
    names += [f"checkpoints/gp{rng.randrange(12):06d}.ckp" for _ in range(3)]
    path, note = Path("out", rng.choice(names)), f"# note {rng.random()}\n".encode()
    action = rng.choice(["delete", "delete checkpoints", "replace", "extend", "extend"])
    if action == "delete checkpoints":
        shutil.rmtree("out/checkpoints", ignore_errors=True)
    elif action == "delete":
        path.unlink(missing_ok=True)
    else:
        start = path.read_bytes() if action == "extend" and path.exists() else b""
        write(path, start + note)
        mine.append(note)


def generations_of_results(found):
    generations = [-1]
    for name, content in found.items():
        if name.startswith("result.json"):
            with suppress(ValueError):
                generations.append(json.loads(content)["generations"])
    return max(generations)


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("straight")
    return gpsfs.run(EIG10, TINY, {"max_generations": 15}, out=folder, workers=1).statistics()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GPSFS_TEST_SEQUENCES", 30))))
def test_no_sequence_of_commands_kills_and_edits_loses_anything(seed, straight):
    rng, mine = random.Random(seed), []
    for _ in range(25):
        if rng.random() < (0.3 if Path("out").exists() else 0.05):
            meddle(rng, mine)
            continue
        before, command = snapshot(), random_command(rng)
        if rng.random() < 0.35:
            killed(command, rng.randrange(1, 70))
        else:
            outcome = cli(*command)
            assert outcome.exit_code in (0, 2), (command, outcome.output)
            assert outcome.exit_code == 0 or snapshot() == before, command
        after = snapshot()

        for name, content in before.items():
            is_log = name in ("stats.csv", "eig10.stt", "eig10.his") or ".old" in name
            if is_log or any(note in content for note in mine):
                assert any(each.startswith(content) for each in after.values()), (command, name)
        assert generations_of_results(after) >= generations_of_results(before), command
        if after.get("result.json", b"") not in (b"", before.get("result.json")):
            result = gpsfs.read_result("out")
            assert result.best.standardized == straight["best_of_run"][result.generations]
            assert result.generations >= generations_of_results(
                {"result.json": before.get("result.json", b"")}
            )


def test_a_closed_pipe_does_not_end_the_search():
    words = ["run", EIG10, *assignments(SMALL), "--out", "out"]
    with subprocess.Popen(
        [*GPSFS, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        process.stdout.close()
    assert (process.returncode, gpsfs.read_result("out").generations) == (0, 20)


def test_a_closed_terminal_stops_the_run_at_a_checkpoint():
    terminal, its_end = os.openpty()
    words = ["run", EIG10, *assignments(LONG), "-p", "checkpoint.interval=0", "--out", "out"]
    with subprocess.Popen([*GPSFS, *words], stdout=its_end, stderr=its_end) as process:
        wait_until(lambda: lines_in("out/stats.csv") > 3, process)
        os.close(terminal)
        os.close(its_end)
        process.send_signal(signal.SIGHUP)
    result = gpsfs.read_result("out")
    assert (process.returncode, result.stop_reason) == (128 + signal.SIGHUP, "interrupted")
    assert Path(f"out/checkpoints/gp{result.generations:06d}.ckp").exists()


def test_under_nohup_the_run_goes_on():
    process = launch(
        *("run", EIG10, *assignments(LONG), "--out", "out"),
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )
    wait_until(lambda: lines_in("out/stats.csv") > 3, process)
    process.send_signal(signal.SIGHUP)
    later = lines_in("out/stats.csv") + 50
    wait_until(lambda: lines_in("out/stats.csv") > later, process)
    for _ in range(100):
        assert gpsfs.export("out", "sexpr").startswith("(embryo")
    process.terminate()
    process.communicate()
    assert process.returncode == 128 + signal.SIGTERM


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


def test_naming_a_damaged_checkpoint_names_the_sound_one(finished):
    write("out/checkpoints/gp000020.ckp", "damaged")
    refusal = cli("resume", "out/checkpoints/gp000020.ckp").stderr
    assert "gp000015.ckp" in refusal and "--overwrite" not in refusal
    assert gpsfs.resume("out/checkpoints/gp000015.ckp", {"max_generations": 21}).generations == 21


def test_init_on_a_full_disk_leaves_whole_files_or_none():
    assert with_file_size(400, "init", "full")[0] == 1
    assert all(text == (ROOT / name).read_bytes() for name, text in snapshot("full").items())
    assert "kept your" not in cli("init", "full").output


def test_more_workers_than_cores_are_not_started():
    threads = []
    gpsfs.run(
        EIG10, SMALL, workers=1024, on_progress=lambda _: threads.append(threading.active_count())
    )
    assert count_workers(1024) <= os.cpu_count() and max(threads) < os.cpu_count() + 10


@pytest.mark.parametrize("cause", [errno.ENOSYS, errno.ENOLCK])
def test_without_system_locks_a_run_goes_on_and_a_stale_lock_is_named(monkeypatch, cause):
    def no_flock(*_):
        raise OSError(cause, os.strerror(cause))

    held = {}

    def note_locks(_):
        held.update({path: path.read_text() for path in Path("out").glob(".gpsfs-lock*")})

    monkeypatch.setattr(fcntl, "flock", no_flock)
    gpsfs.run(EIG10, SMALL, out="out", on_progress=note_locks)
    for path, text in held.items():
        write(path, text.replace(os.uname().nodename, "another-host"))
    refusal = cli("resume", "out", "-p", "max_generations=21").stderr
    Path(refusal.rpartition("delete ")[2].strip()).unlink()
    assert gpsfs.resume("out", {"max_generations": 21}).generations == 21


def test_files_that_a_reader_holds_as_on_windows_delay_the_run_and_no_more(monkeypatch):
    replace, rng = Path.replace, random.Random(0)

    def unless_held(source, target):
        if rng.random() < 0.3:
            raise PermissionError(errno.EACCES, "in use by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_held)
    monkeypatch.setattr(files, "_READERS_BLOCK", True)
    monkeypatch.setattr(files, "_RENAME_PAUSE", 0)
    assert gpsfs.run(EIG10, SMALL, out="out").generations == 20
    assert len(list(Path("out/checkpoints").iterdir())) < 6


def test_macos_is_asked_to_flush_its_drive(monkeypatch):
    calls = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda _, command: calls.append(command))
        files.write_atomically(Path("file"), [b"text"])
    assert calls == [51, 51]  # the file, and its folder


def test_accepted_edits_judge_a_finished_run_and_its_whole_population_again():
    keys = {"problem": "ant", "pop_size": 200, "max_generations": 0, "app.maxtime": 12}
    keys |= {"app.trail": write("own.trl", "5 5\n.#")}
    assert gpsfs.run(keys, out="out").solved
    write("own.trl", "5 5\n\n#\n#\n##\n.#")
    fresh, again = gpsfs.run(keys, out="fresh"), gpsfs.resume("out", accept_edits=True)
    assert (again.best, again.solved) == (fresh.best, fresh.solved)
    assert json.loads(snapshot()["result.json.old1"])["best"]["trees"] != fresh.best.trees


def test_another_programs_log_of_the_same_name_is_kept(finished):
    write("out/eig10.sys", "from lil-gp")
    gpsfs.resume("out", {"max_generations": 21})
    assert snapshot()["eig10.sys.old1"] == b"from lil-gp"


def test_a_folder_that_has_lost_its_parameters_gets_advice_that_works(finished):
    Path("out/params.yaml").unlink()
    for flag in ("--continue", "--overwrite"):
        assert "with --out goes on" in cli("run", EIG10, "--out", "out", flag).stderr
    assert gpsfs.resume("out", out="new").best == finished.best
