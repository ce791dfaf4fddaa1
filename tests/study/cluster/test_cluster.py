"""Studies on a real Dask cluster."""

import shutil
import signal
import sys
import threading
import uuid
from pathlib import Path

import distributed
import pytest

import gpsfs
from gpsfs.runs.execution.cluster.requirements import WorkerRequirements
from gpsfs.runs.execution.control import ProgressListener, RunContext, SignalRequests
from gpsfs.study.cluster.cancellation import CancellationCheck
from gpsfs.study.cluster.client import connect
from gpsfs.version import __version__
from tests.dask_cluster import NANNY, WORKER, ProcessCluster
from tests.study.helpers import FRAGILE, FRAGILE_STUDY, LONGER, results, statuses, study, study_file
from tests.support import ROOT, launch, lines_in, wait_until, write

pytestmark = pytest.mark.usefixtures("without_figures")

ENDLESS = ("max_generations: 6", "max_generations: 1e8")


@pytest.fixture
def cluster():
    cluster = ProcessCluster()
    yield cluster
    cluster.close()


def test_the_results_are_those_of_a_local_study_even_if_a_worker_is_killed(cluster):
    file = study_file(LONGER, ("seeds: 1-3", "seeds: 1"))
    study(file, "--out", "local")
    first = cluster.add_worker()
    words = (file, "-p", "checkpoint.seconds=0")
    process = launch("study", *words, "--out", "out", "--scheduler", cluster.address)

    def is_in_mid_run():
        return any(20 < lines_in(path) < 200 for path in Path("out").glob("*/*/*/stats.csv"))

    wait_until(is_in_mid_run, process)
    first.kill()
    cluster.add_worker(threads=2)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert results("out") == results("local")


def test_plug_ins_from_files_and_from_python_give_the_local_results(cluster):
    @gpsfs.sharing
    def by_size(group, rng):
        return group.cost * group.nodes ** rng.random()

    keys = {
        "base": ROOT / "examples" / "plugins" / "together.yaml",
        "set": {"popsize": 80, "max_generations": 12},
        "seeds": "1",
        "factors": {"sharing": {"file": {}, "object": {"sharing": by_size}}},
    }
    cluster.add_worker()
    gpsfs.run_study(keys, out="local")
    gpsfs.run_study(keys, out="out", scheduler=cluster.address)
    for level in ("file", "object"):
        path = Path(f"sharing={level}/seed-1/lineage.csv")
        assert ("out" / path).read_bytes() == ("local" / path).read_bytes()


def test_runs_stop_with_their_client_and_a_lost_scheduler_is_no_failure_of_theirs(cluster):
    cluster.add_worker()
    words = ("study", study_file(ENDLESS), "--out", "out", "--scheduler", "scheduler.json")
    process = launch(*words)
    wait_until(lambda: any(Path("out").glob("*/*/*/stats.csv")), process)
    process.kill()
    process.communicate()
    wait_until(lambda: any(Path("out").glob("*/*/*/result.json")), cluster.processes[1])
    (stats,) = Path("out").glob("*/*/*/stats.csv")
    stopped_at = lines_in(stats)

    def is_running_again():
        run_folders = list(Path("out").glob("*/*/*"))
        return lines_in(stats) > stopped_at or len(run_folders) > 1

    process = launch(*words)
    wait_until(is_running_again, process)
    cluster.processes[0].kill()
    assert "the scheduler is gone" in process.communicate()[0]
    assert process.returncode == 1
    assert not list(Path("out").rglob("failure.txt"))


def test_ctrl_c_stops_every_run_of_a_worker_which_can_then_shut_down(cluster):
    worker = cluster.add_worker(threads=2, script=NANNY)
    process = launch("study", study_file(ENDLESS), "--out", "out", "--scheduler", cluster.address)

    def count(name):
        return len(list(Path("out").glob(f"*/*/*/{name}")))

    wait_until(lambda: count("stats.csv") == 2, process)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 128 + signal.SIGINT
    wait_until(lambda: count("result.json") == 2, worker)

    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.shutdown()
    assert worker.wait(60) == 0


def test_a_run_that_is_waited_for_is_not_taken_for_cancelled(cluster):
    """The run lasts for several of its questions to the scheduler."""
    cluster.add_worker()
    text = "set: {problem: twobox, pop_size: 20, max_generations: 1e8, max_seconds: 4}\nseeds: 1"
    file = study_file(text=text)
    study(file, "-p", "stop_on_solution=off", "--out", "out", "--scheduler", cluster.address)
    assert [row["stop_reason"] for row in results("out")] == ["max_seconds"]


def test_a_run_that_cannot_ask_the_scheduler_goes_on_and_says_so_once(monkeypatch, caplog):
    def lost_scheduler():
        raise OSError("no scheduler")

    monkeypatch.setattr("distributed.get_client", lost_scheduler)
    monkeypatch.setattr("gpsfs.study.cluster.cancellation._CHECK_SECONDS", 0)
    check = CancellationCheck(uuid.uuid4())
    assert not check.is_cancelled()
    assert not check.is_cancelled()
    assert caplog.text.count("no scheduler") == 1


def test_a_users_problem_fails_there_as_it_does_here(cluster):
    write("fragile.py", FRAGILE)
    cluster.add_worker(threads=2)
    file = study_file(text=FRAGILE_STUDY)
    study(file, "--out", "there", "--scheduler", cluster.address, status=1)
    study(file, "--out", "here", status=1)
    assert results("there") == results("here")


@pytest.mark.parametrize(("threads", "script"), [(1, NANNY), (2, WORKER)], ids=["nanny", "threads"])
def test_a_run_that_kills_its_process_fails_alone(cluster, threads, script):
    write("fragile.py", FRAGILE)
    file = study_file(("1-6", "1-3"), ("[none, raise]", "[crash]"), text=FRAGILE_STUDY)
    worker = cluster.add_worker(threads, script)
    for _ in range(2):
        study(file, "--out", "out", "--scheduler", cluster.address, status=1)
        assert statuses("out") == ["failed", "finished", "finished"]
    assert "has crashed" in results("out")[0]["failure"]
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.shutdown()
    assert worker.wait(60) == 0  # no idle child holds it back


def test_a_scheduler_file_is_waited_for_until_it_is_whole(cluster):
    class LateScheduler(ProgressListener):
        def notice(self, text):
            if "scheduler file" in text:
                write("late.json", '{"addr')
                threading.Timer(0.2, shutil.copy, ("scheduler.json", "late.json")).start()

    cluster.add_worker()
    with connect(
        "late.json", Path("out"), [], RunContext(1, SignalRequests(), LateScheduler())
    ) as reached:
        assert reached.client.scheduler_info()["address"] == cluster.address


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.json", "there is no scheduler file gone.json"),
        ("study.yaml", "holds no address"),
        (".", "can't read ."),
    ],
)
def test_a_scheduler_file_that_never_comes_is_named(monkeypatch, name, cause):
    monkeypatch.setattr("gpsfs.runs.execution.cluster.address._FILE_WAIT_SECONDS", 0)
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
    marker = Path(write("marker", "")).absolute()
    assert WorkerRequirements(__version__, marker, [str(marker)]).first_unmet() is None
    assert "not 0.0.1" in WorkerRequirements("0.0.1", marker, []).first_unmet()
    assert (
        "can't read data.csv" in WorkerRequirements(__version__, marker, ["data.csv"]).first_unmet()
    )
