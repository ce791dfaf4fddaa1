import os
import random
import signal
import time
from pathlib import Path

import pytest

import gpsfs
from tests.support import EIG10, ISLANDS, SMALL, assignments, launch, lines_in, wait_until

LONG = {"popsize": 100, "max_generations": 1_000_000}


def stats(folder):
    return Path(folder, "stats.csv").read_bytes()


@pytest.mark.parametrize("file", [EIG10, ISLANDS])
def test_workers_batches_and_hash_seeds_change_nothing(file):
    keys = {"popsize": 500, "max_generations": 25}
    results = [
        gpsfs.run(file, keys, seed=17, out=f"w{workers}", workers=workers) for workers in (1, 2, 7)
    ]
    for hash_seed in "12":
        options = [
            "--seeds",
            "16-18",
            "--workers",
            hash_seed,
            "--out",
            hash_seed,
            *assignments(keys),
        ]
        process = launch("run", file, *options, env=os.environ | {"PYTHONHASHSEED": hash_seed})
        assert "3 of 3 runs finished" in process.communicate()[0]
        results.append(gpsfs.read_result(f"{hash_seed}/seed-17"))
    results.append(gpsfs.run("w1/params.yaml", out="again"))
    assert len({(stats(result.folder), result.best.trees[0]) for result in results}) == 1
    assert stats("1/seed-16") != stats("1/seed-17")


def test_twenty_kills_at_random_moments():
    keys, moments = {"popsize": 200, "max_generations": 900}, random.Random(1)
    straight = gpsfs.run(ISLANDS, keys, {"checkpoint.interval": 0}, out="straight")
    command = ["run", ISLANDS, *assignments(keys), "--out", "killed"]
    for kill in range(20):
        process = launch(*command)
        goal = lines_in("killed/stats.csv") + moments.randrange(60) * bool(kill)
        wait_until(lambda goal=goal: lines_in("killed/stats.csv") > goal, process)
        time.sleep(moments.uniform(0, 0.02))
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
        command = ["resume", "killed"]
    assert gpsfs.resume("killed").best == straight.best
    for name in ("stats.csv", "design.json", "eig10-islands.stt", "eig10-islands.his"):
        assert Path("killed", name).read_bytes() == Path("straight", name).read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_run_at_a_checkpoint(number):
    process = launch(
        "run", EIG10, *assignments(LONG), "-p", "checkpoint.interval=0", "--out", "my run"
    )
    wait_until(lambda: lines_in("my run/stats.csv") > 3, process)
    process.send_signal(number)
    assert "gpsfs resume 'my run'" in process.communicate()[0]
    result = gpsfs.read_result("my run")
    assert (process.returncode, result.stop_reason) == (128 + number, "interrupted")
    assert [path.name for path in Path("my run/checkpoints").iterdir()] == [
        f"gp{result.generations:06d}.ckp"
    ]
    assert lines_in("my run/stats.csv") == result.generations + 2


def test_sigusr1_checkpoints_and_goes_on_while_a_second_launch_is_refused():
    process = launch(
        "run", EIG10, *assignments(LONG), "-p", "checkpoint.interval=0", "--out", "out"
    )
    try:
        wait_until(lambda: lines_in("out/stats.csv") > 3, process)
        process.send_signal(signal.SIGUSR1)
        wait_until(lambda: any(Path("out/checkpoints").glob("*.ckp")), process)
        for attempt in (
            lambda: gpsfs.resume("out"),
            lambda: gpsfs.run(EIG10, SMALL, out="out", existing="overwrite"),
        ):
            with pytest.raises(gpsfs.InputError, match="another gpsfs process"):
                attempt()
        assert process.poll() is None
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_batch_leaves_no_process_behind(number):
    process = launch(
        "run", EIG10, *assignments(LONG), "--seeds", "1-3", "--workers", 2, "--out", "out"
    )
    wait_until(lambda: min(lines_in(f"out/seed-{seed}/stats.csv") for seed in (1, 2)) > 3, process)
    process.send_signal(number)
    output = process.communicate(timeout=120)[0]  # ends only when every process has closed the pipe
    assert not Path("out/seed-3").exists()
    if number == signal.SIGTERM:
        assert (process.returncode, "--continue" in output) == (143, True)
        assert {gpsfs.read_result(f"out/seed-{seed}").stop_reason for seed in (1, 2)} == {
            "interrupted"
        }
