"""A seed gives the same run, however the work is shared and however often it is killed."""

import os
import random
import signal
import threading
import time
from pathlib import Path

import pytest

import gpsfs
from gpsfs.runs.execution.batch import count_workers
from tests.support import EIG10, ISLANDS, SMALL, assignments, launch, lines_in, wait_until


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


def test_more_workers_than_cores_are_not_started():
    threads = []
    gpsfs.run(
        EIG10, SMALL, workers=1024, on_progress=lambda _: threads.append(threading.active_count())
    )
    assert count_workers(1024) <= os.cpu_count()
    assert max(threads) < os.cpu_count() + 10


def test_twenty_kills_at_random_moments():
    keys = {"popsize": 200, "max_generations": 900}
    moments = random.Random(1)
    straight = gpsfs.run(ISLANDS, keys, {"checkpoint.interval": 0}, out="straight")
    command = ["run", ISLANDS, *assignments(keys), "--out", "killed"]
    for kill in range(20):
        process = launch(*command)
        further_lines = moments.randrange(60)
        if kill == 0:
            further_lines = 0  # as soon as the run has begun
        goal = lines_in("killed/stats.csv") + further_lines
        wait_until(lambda goal=goal: lines_in("killed/stats.csv") > goal, process)
        time.sleep(moments.uniform(0, 0.02))
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
        command = ["resume", "killed"]
    assert gpsfs.resume("killed").best == straight.best
    for name in ("stats.csv", "design.json", "eig10-islands.stt", "eig10-islands.his"):
        assert Path("killed", name).read_bytes() == Path("straight", name).read_bytes()
