"""A real scheduler and real workers, in processes of their own on 127.0.0.1."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import distributed
import pytest

from gpsfs.runs.execution.control import Context, Observer, Requests
from gpsfs.study.cluster import connect
from gpsfs.study.cluster_worker import Needs
from gpsfs.version import __version__
from tests.study.helpers import results, study_file
from tests.study.test_running import FRAGILE, FRAGILE_STUDY, LONGER, study
from tests.support import launch, lines_in, wait_until, write

SCHEDULER = """
import asyncio, distributed
async def serve():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0", scheduler_file="scheduler.json") as scheduler:
        await scheduler.finished()
asyncio.run(serve())
"""
WORKER = """
import asyncio, distributed, sys
async def serve():
    async with distributed.Worker(sys.argv[1], host="127.0.0.1", nthreads=int(sys.argv[2]), dashboard=False, dashboard_address="127.0.0.1:0", local_directory=".") as worker:
        await worker.finished()
asyncio.run(serve())
"""


# As `dask worker` starts one: in a daemon process, under a nanny.
NANNY = WORKER.replace("distributed.Worker", "distributed.Nanny")


class Cluster:
    def __init__(self):
        self.processes = []
        scheduler = self._start(SCHEDULER)
        wait_until(lambda: lines_in("scheduler.json") > 3, scheduler)
        self.address = json.loads(Path("scheduler.json").read_text())["address"]

    def _start(self, *words):
        Path("elsewhere").mkdir(exist_ok=True)
        folder = "elsewhere" if self.processes else "."
        self.processes.append(subprocess.Popen([sys.executable, "-c", *words], cwd=folder))
        return self.processes[-1]

    def add_worker(self, threads=1, script=WORKER):
        return self._start(script, self.address, str(threads))


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_the_results_are_those_of_a_local_study_even_if_a_worker_is_killed(cluster):
    words = (study_file(LONGER), "-p", "checkpoint.seconds=0")
    study(*words, "--out", "local")
    first = cluster.add_worker()
    process = launch("study", *words, "--out", "out", "--scheduler", cluster.address)

    def is_in_mid_run():
        under_way = (
            path for path in Path("out").glob("*/*/*/stats.csv") if 20 < lines_in(path) < 200
        )
        return any(under_way)

    wait_until(is_in_mid_run, process)
    first.kill()
    cluster.add_worker(threads=2)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert results("out") == results("local")


def test_runs_stop_with_their_client_and_a_lost_scheduler_is_no_failure_of_theirs(cluster):
    cluster.add_worker()
    words = (
        "study",
        study_file(("max_generations: 6", "max_generations: 1e8")),
        "--out",
        "out",
        "--scheduler",
        "scheduler.json",
    )
    process = launch(*words)
    wait_until(lambda: any(Path("out").glob("*/*/*/stats.csv")), process)
    process.kill()
    process.communicate()
    wait_until(lambda: any(Path("out").glob("*/*/*/result.json")), cluster.processes[1])
    (stats,) = Path("out").glob("*/*/*/stats.csv")
    stopped_at = lines_in(stats)
    process = launch(*words)
    wait_until(
        lambda: lines_in(stats) > stopped_at or len(list(Path("out").glob("*/*/*"))) > 1, process
    )
    cluster.processes[0].kill()
    assert "the scheduler is gone" in process.communicate()[0]
    assert process.returncode == 1 and not list(Path("out").rglob("failure.txt"))


def test_a_users_problem_fails_there_as_it_does_here(cluster):
    write("fragile.py", FRAGILE)
    cluster.add_worker(threads=2)
    study(
        study_file(text=FRAGILE_STUDY), "--out", "there", "--scheduler", cluster.address, status=1
    )
    study("study.yaml", "--out", "here", status=1)
    assert results("there") == results("here")


@pytest.mark.parametrize(("threads", "script"), [(1, NANNY), (2, WORKER)], ids=["nanny", "threads"])
def test_a_run_that_kills_its_process_fails_alone(cluster, threads, script):
    write("fragile.py", FRAGILE)
    file = study_file(("1-6", "1-3"), ("[none, raise]", "[crash]"), text=FRAGILE_STUDY)
    worker = cluster.add_worker(threads, script)
    for _ in range(2):
        study(file, "--out", "out", "--scheduler", cluster.address, status=1)
        assert [row["status"] for row in results("out")] == ["failed", "finished", "finished"]
    assert "has crashed" in results("out")[0]["failure"]
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.shutdown()
    assert worker.wait(60) == 0  # no idle child holds it back


def test_a_scheduler_file_is_waited_for_until_it_is_whole(cluster):
    class LateScheduler(Observer):
        def notice(self, text):
            if "scheduler file" in text:
                write("late.json", '{"addr')
                threading.Timer(0.2, shutil.copy, ("scheduler.json", "late.json")).start()

    cluster.add_worker()
    with connect("late.json", Path("out"), [], Context(1, Requests(), LateScheduler())) as reached:
        assert reached.client.scheduler.address == cluster.address


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.json", "there is no scheduler file gone.json"),
        ("study.yaml", "holds no address"),
        (".", "can't read ."),
    ],
)
def test_a_scheduler_file_that_never_comes_is_named(monkeypatch, name, cause):
    monkeypatch.setattr("gpsfs.study.cluster._FILE_SECONDS", 0)
    assert cause in study(study_file(), "--scheduler", name, status=2)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_worker_without_the_folder_is_refused_at_the_start(cluster):
    """/proc/self/cwd is one path, but another folder for each process."""
    cluster.add_worker()
    output = study(
        study_file(), "--out", "/proc/self/cwd/new/out", "--scheduler", cluster.address, status=2
    )
    assert "does not share /proc/self/cwd/new/out" in output
    assert not Path("new").exists()


def test_a_worker_needs_the_version_and_the_input_files():
    token = Path(write("token", "")).absolute()
    assert Needs(__version__, token, [str(token)]).lack() is None
    assert "not 0.0.1" in Needs("0.0.1", token, []).lack()
    assert "can't read data.csv" in Needs(__version__, token, ["data.csv"]).lack()
