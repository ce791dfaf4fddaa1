"""Whole runs with CMA-ES: the shipped files, the choice of the method, and repeatability."""

import json
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from tests.support import ROOT, assignments, launch, lines_in, refusal, wait_until, write

COMMON = ROOT / "params" / "common" / "cma.yaml"
EIG10 = ROOT / "params" / "eig10-cma.yaml"
ISLANDS = {"multiple.subpops": 4, "migration.topology": "ring", "migration.interval": 3}
LINE = """
import gpsfs

def add(a: float, b: float) -> float:
    return a + b

def multiply(a: float, b: float) -> float:
    return a * b

def miss(program):
    return max(abs(program(float(x)) - (2.718 * x + 0.577)) for x in range(4))

@gpsfs.problem
def line():
    return gpsfs.Task(
        inputs={"x": float}, returns=float, primitives=[add, multiply, gpsfs.Uniform(-4, 4)],
        fitness=miss, solved=lambda error, hits: error < 1e-8, compile=False,
    )
"""


def stats(folder):
    return Path(folder, "stats.csv").read_bytes()


def test_the_papers_targets_are_met_as_numpy_finds_them():
    result = gpsfs.run(EIG10, seed=3)
    assert result.solved and result.measure == "standard"
    matrix = np.array(json.loads(gpsfs.export(result, "statespace"))["A"])
    pairs = np.array([-0.1 + 5j, -1 + 2j, -2 + 1j, -3 + 0.7j, -4 + 0.4j])
    wanted = np.sort_complex(np.concatenate([pairs, pairs.conj()]))
    assert np.sort_complex(np.linalg.eigvals(matrix)) == pytest.approx(wanted, rel=2e-6)


def test_parts_stay_within_their_range():
    result = gpsfs.run(EIG10, {"app.value_range": "0.1, 3", "max_evaluations": 20_000})
    added = [node for node in result.details["design"]["nodes"] if node["id"] not in ("Rs", "RL")]
    values = [node["value"] for node in added if "value" in node]
    assert len(values) >= 8 and min(values) >= 0.1 and max(values) <= 3


@pytest.mark.parametrize("name", ["controller", "network"])
def test_an_example_compiles_and_is_solved(name):
    file = ROOT / "examples" / f"{name}.yaml"
    assert gpsfs.load(file).make_problem().notices() == ["the problem runs compiled"]
    assert any(gpsfs.run_in_memory(file, seed=seed).solved for seed in range(1, 6))


def test_the_minimax_example_compiles_and_is_solved():
    """Many short runs come to a solution sooner than a few long ones."""
    file = ROOT / "examples" / "minimax.yaml"
    assert gpsfs.load(file).make_problem().notices() == ["the problem runs compiled"]
    runs = (gpsfs.run_in_memory(file, {"max_evaluations": 3e5}, seed=seed) for seed in range(1, 13))
    assert any(run.solved for run in runs)


def test_a_fitness_in_python_is_tuned_by_default_and_alike_in_worker_processes():
    keys = {"problem": write("line.py", LINE), "pop_size": 50, "max_generations": 60}
    keys |= {"tune.enabled": "on", "init.depth": "1-3", "max_nodes": 20}
    results = [gpsfs.run(keys, out=f"w{workers}", workers=workers) for workers in (1, 2)]
    assert results[0].solved
    assert stats("w1") == stats("w2")


def test_a_formulas_constants_may_leave_the_range_that_they_are_drawn_from():
    write("line.csv", "x,y\n" + "".join(f"{x},{271.8 * x + 57.7}\n" for x in range(12)))
    keys = {"problem": "regression", "app.data": "line.csv", "app.target": "y"}
    result = gpsfs.run(COMMON, keys, {"app.functions": "+ *", "max_evaluations": 30_000})
    closest = Path(result.folder, "front.csv").read_text().splitlines()[-1].split(",")
    words = closest[-1].replace(")", "").split()
    assert max(abs(float(word)) for word in words if word[-1].isdigit()) > 50
    assert float(closest[1]) < 0.01


@pytest.mark.parametrize("keys", [{}, ISLANDS | {"tune.searches": 3}, {"sfs.labels": "lineage"}])
def test_workers_and_resumes_change_nothing(keys):
    keys = keys | {"stop_on_solution": "off", "tune.patience": 6}
    straight = gpsfs.run(EIG10, keys, {"max_generations": 45}, out="straight", workers=1)
    gpsfs.run(EIG10, keys, {"max_generations": 0}, out="resumed", workers=2)
    for generations in (1, 2, 7, 8, 20, 33, 45):
        resumed = gpsfs.resume("resumed", {"max_generations": generations}, workers=2)
    assert stats("resumed") == stats("straight")
    assert resumed.best.trees == straight.best.trees


def test_kills_change_nothing():
    keys = {"stop_on_solution": "off", "max_generations": 400, "checkpoint.seconds": 0}
    gpsfs.run(EIG10, keys, out="straight")
    command = ["run", EIG10, *assignments(keys), "--out", "killed", "--continue"]
    for lines in (20, 130, 250):
        process = launch(*command)
        wait_until(lambda lines=lines: lines_in("killed/stats.csv") > lines, process)
        process.kill()
        process.communicate()
    launch(*command).communicate()
    assert stats("killed") == stats("straight")


@pytest.mark.parametrize(
    ("text", "measure"),
    [("CMA-ES", "standard"), ("cma_es", "standard"), ("Least Squares", "relative"), (None, "relative")],
)  # fmt: skip
def test_the_method_is_chosen_by_name_or_by_the_residuals(text, measure):
    assert gpsfs.load(EIG10, {"tune.method": text}).make_problem().measure == measure


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"problem": "ant"}, "tune.enabled: this problem has no constants to tune"),
        ({"problem": "regression", "tune.method": "newton"}, "'least_squares' or 'cma'"),
        ({"problem": "regression", "tune.searches": 101}, "tune.searches: more than the 100"),
        ({"problem": "regression", "tune.samples": 3}, "tune.samples"),
        ({"problem": "regression", "tune.samples": 2000, "tune.searches": 51}, "102,000 in all searches"),
    ],
)  # fmt: skip
def test_refusals(keys, message):
    assert message in refusal(COMMON, keys)


def test_a_key_of_the_other_method_gets_a_warning():
    assert not gpsfs.load(EIG10, {"tune.samples": 30}).warnings
    with pytest.warns(UserWarning, match="evaluations is for least_squares"):
        gpsfs.load(EIG10, {"tune.evaluations": 50})
    with pytest.warns(UserWarning, match="effort is for cma"):
        gpsfs.load(EIG10, {"tune.method": None, "tune.effort": 2})


def test_an_edit_that_changes_the_method_is_resumed():
    residuals = "residuals=lambda program: [program(1.0) - 3.295], residual_count=1, compile"
    keys = {"problem": write("line.py", LINE.replace("compile", residuals)), "pop_size": 20}
    gpsfs.run(keys, {"tune.enabled": "on", "max_generations": 1, "max_nodes": 20}, out="run")
    write("line.py", LINE)
    assert gpsfs.resume("run", {"max_generations": 3}, accept_edits=True).generations == 3


@pytest.mark.parametrize(
    "keys",
    [
        {"problem": "filter", "app.bands": [{"from": 1, "to": 100, "min_db": -1}, {"from": 900, "to": 9000, "max_db": -30}]},
        {"problem": "eigenvalue", "app.targets": "-1+-2j", "app.series": "E96", "app.tolerance": "5%"},
        {"problem": "eigenvalue", "app.targets": "0, -1+-2j", "app.tolerance": 1e-6},
    ],
)  # fmt: skip
def test_other_circuit_goals_are_met(keys):
    assert gpsfs.run(COMMON, keys, {"max_evaluations": 200_000}).solved
