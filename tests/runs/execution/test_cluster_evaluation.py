"""One run's evaluations on a real Dask cluster."""

import os
import pickle
import re
import signal
import threading
from collections import Counter
from pathlib import Path

import cloudpickle
import distributed
import psutil
import pytest

import gpsfs
from gpsfs.runs.execution.problem_recipe import ProblemRecipe
from tests.dask_cluster import NANNY, ProcessCluster
from tests.runs.execution.slow_problems import is_running, logged_processes, simulated, stats
from tests.support import ROOT, assignments, cli, launch, lines_in, wait_until, write


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A cluster that no test harms, with one worker of two threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cluster"))
        cluster = ProcessCluster()
    cluster.add_worker(threads=2, script=NANNY)
    yield cluster
    cluster.close()


@pytest.fixture
def cluster():
    cluster = ProcessCluster()
    yield cluster
    cluster.close()


def wait_until_clean(cluster):
    """Until no process, plug-in or task of a run is left."""
    processes = logged_processes("calls") - {os.getpid()}
    wait_until(lambda: not any(map(is_running, processes)), cluster.processes[0])

    def on_scheduler(dask_scheduler):
        return [*dask_scheduler.plugins, *dask_scheduler.worker_plugins, *dask_scheduler.tasks]

    with distributed.Client(cluster.address, set_as_default=False) as client:
        names = [client.run_on_scheduler(on_scheduler)]
        names += client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    assert not re.search("gpsfs|score_chunk", str(names))


def hold_when_called(process):
    """Wait until an evaluation has begun, which then can't end."""
    Path("held").unlink(missing_ok=True)
    write("hold", "")
    wait_until(Path("held").exists, process)


def test_it_gives_the_local_result_with_few_set_ups_and_leaves_nothing(shared, capsys):
    keys = simulated(**{"breed[1].operator": "crossover, select=lexicase", "breed[1].rate": 1})
    write("invalid", "")
    local = gpsfs.run(keys, out="local", workers=1)
    for log in ("calls", "set-ups"):
        Path(log).unlink()

    write("hang", "")
    repeats = []

    def count_repeats(progress):
        calls = Counter(line.partition(" ")[2] for line in Path("calls").read_text().splitlines())
        repeats.append(max(calls.values()))
        Path("hang").unlink(missing_ok=True)
        Path("calls").write_text("" if progress.generation < 4 else Path("calls").read_text())

    there = gpsfs.run(
        keys, {"time_limit": 1.5}, scheduler=shared.address, on_progress=count_repeats
    )
    assert stats(there.folder) == stats("local")
    assert there.best == local.best
    assert repeats == [1] * 5
    assert "longer than the time_limit" in capsys.readouterr().err

    # One for each thread, one after the time limit, and a check of the data in the first process.
    remote_set_ups = [pid for pid in Path("set-ups").read_text().split() if int(pid) != os.getpid()]
    assert len(remote_set_ups) <= 5
    assert not any(map(is_running, logged_processes("simulators")))
    wait_until_clean(shared)


def test_an_error_or_a_crash_in_the_fitness_spares_the_workers_and_the_run(shared):
    gpsfs.run(simulated(), out="local", workers=1)
    keys = simulated(**{"checkpoint.interval": 0})
    with pytest.raises(gpsfs.UserCodeError, match=r'(?s)simulated.py", line 21.*no licence'):
        gpsfs.run(
            keys, out="out", scheduler=shared.address, on_progress=lambda _: write("raise", "")
        )
    Path("raise").rename("crash")

    workers = psutil.Process(shared.processes[1].pid).children()
    outcome = cli("resume", "out", "--scheduler", shared.address)
    assert outcome.exit_code == 1
    assert "a worker process died" in outcome.output
    assert all(is_running(worker.pid) for worker in workers)

    gpsfs.resume("out", workers=1, on_progress=lambda _: Path("crash").unlink(missing_ok=True))
    assert stats("out") == stats("local")


def test_a_batch_of_a_built_in_problem(shared):
    keys = {"problem": "ant", "pop_size": 50, "max_generations": 3}
    local = gpsfs.run_seeds(keys, seeds="1-2", out="local", workers=1)
    there = gpsfs.run_seeds(keys, seeds="1-2", out="there", workers=2, scheduler=shared.address)
    assert [stats(each.folder) for each in there] == [stats(each.folder) for each in local]


def test_several_objectives(shared):
    sources = (ROOT / "examples" / "detector.yaml", {"popsize": 40, "max_generations": 3})
    local = gpsfs.run_in_memory(*sources, workers=1)
    there = gpsfs.run_in_memory(*sources, scheduler=shared.address)
    assert there.files == local.files
    assert there.scores == local.scores


def test_plug_ins_stay_in_the_local_process(shared):
    lock = threading.Lock()  # which can't be pickled

    @gpsfs.hook
    def locked(group):
        return {"locked": int(lock.locked())}

    keys = simulated(hook=locked)
    local = gpsfs.run_in_memory(keys, workers=1)
    assert gpsfs.run_in_memory(keys, scheduler=shared.address).files == local.files
    assert "locked" in local.statistics()


def test_the_example_of_the_docs_passed_from_python(shared):
    page = (ROOT / "docs" / "slow-fitness.md").read_text(encoding="utf-8")
    problem, simulator = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    scope = {"__name__": "notebook"}
    exec(problem, scope)
    keys = {"problem": scope["heating"], "app.simulator": write("room.py", simulator)}
    keys |= {"pop_size": 6, "max_generations": 1}
    local = gpsfs.run_in_memory(keys, workers=1)
    assert gpsfs.run_in_memory(keys, scheduler=shared.address).files == local.files
    assert 0 < local.best.standardized < 1000


def test_a_file_that_a_worker_reads_otherwise_is_refused(shared):
    """The worker has another working folder."""
    text = Path(simulated()["problem"]).read_text()
    write(
        "reader.py", text.replace("compile=False", "compile=False, data=float(open('gain').read())")
    )
    write("gain", "1.5")
    write(shared.worker_folder / "gain", "2.5")
    with pytest.raises(gpsfs.InputError, match=r"worker tcp://.*the data of .*reader.py differs"):
        gpsfs.run_in_memory(simulated(problem="reader.py"), scheduler=shared.address)


def test_an_edited_problem_is_refused_where_it_is_loaded():
    recipe = cloudpickle.dumps(ProblemRecipe(gpsfs.load(simulated())))
    write("simulated.py", Path("simulated.py").read_text() + "# edited\n")
    with pytest.raises(gpsfs.InputError, match=r"simulated\.py.* has changed"):
        pickle.loads(recipe)


def test_a_batch_ends_at_once_without_a_scheduler(monkeypatch):
    monkeypatch.setattr("gpsfs.runs.execution.cluster.address._FILE_WAIT_SECONDS", 0)
    words = ("--seeds", "1-9", "--workers", 1, "--scheduler", "gone.json")
    outcome = cli("run", *assignments(simulated()), *words)
    assert outcome.exit_code == 2
    assert outcome.output.count("error: scheduler: there is no scheduler file") == 1


def test_a_run_outlives_a_worker_a_signal_its_client_and_the_scheduler(cluster):
    keys = simulated(max_generations=200, pop_size=20)
    gpsfs.run(keys, out="local", workers=1)
    Path("calls").unlink()
    there = ("--scheduler", cluster.address)

    def go_on(process):
        """Let the run go through two more generations, and hold it in the middle of one."""
        Path("hold").unlink(missing_ok=True)
        lines = max(lines_in("out/stats.csv"), 1)
        wait_until(lambda: lines_in("out/stats.csv") > lines + 1, process)
        hold_when_called(process)

    def lose(worker, process):
        worker.kill()
        assert any("no worker is left" in line for line in process.stdout)

    worker = cluster.add_worker()
    process = launch("run", *assignments(keys), "--out", "out", *there)
    go_on(process)
    lose(worker, process)
    worker = cluster.add_worker()
    go_on(process)
    lose(worker, process)
    process.send_signal(signal.SIGTERM)
    assert "To go on: gpsfs resume out" in process.communicate()[0]
    assert process.returncode == 128 + signal.SIGTERM

    cluster.add_worker()
    process = launch("resume", "out", *there)
    go_on(process)
    process.kill()
    process.communicate()
    wait_until_clean(cluster)

    process = launch("resume", "out", *there)
    go_on(process)
    cluster.processes[0].kill()
    output = process.communicate()[0]
    assert process.returncode == 1
    assert re.search("error: the .*scheduler.*\nTo go on: gpsfs resume out", output), output

    Path("hold").unlink()
    gpsfs.resume("out", workers=1)
    assert stats("out") == stats("local")
