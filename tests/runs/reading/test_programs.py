"""A run's program outside the run: loaded, exported, and chosen from the front."""

import pickle
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from tests.runs.helpers import SUMS_KEYS, SUMS_PROBLEM
from tests.support import ROOT, cli, write
from tests.test_docs import blocks


def sums_run(**keys):
    return gpsfs.run(SUMS_KEYS, {"problem": write("sums.py", SUMS_PROBLEM)}, keys, out="out")


def error_of(program):
    return abs(program(1.0) - 7.5) + abs(program(2.0) - 11.5) + 1


def exported(*arguments, **options):
    source = gpsfs.export("out", "python", *arguments, **options)
    return runpy.run_path(write("exported.py", source))["program"]


def test_the_pages_example(monkeypatch):
    keys = [ROOT / "examples" / "holdout.yaml", {"max_generations": 5, "pop_size": 100}]
    result = gpsfs.run(*keys, out="fit")
    write("evolved.py", cli("export", "fit", "--format", "python").stdout)
    monkeypatch.syspath_prepend(Path.cwd())
    scope = {}
    exec(blocks(ROOT / "docs" / "programs.md", "python")[0], scope)
    del sys.modules["evolved"]

    program = scope["program"]
    best = result.best
    assert (str(program), len(program), program.depth) == (best.trees[0], best.nodes, best.depth)
    inputs, wanted = gpsfs.load(*keys, {"random_seed": result.seed}).make_problem().task.data
    assert np.mean((program.map(inputs) - wanted) ** 2) == best.standardized
    assert [scope["evolved"].program(x) for (x,) in inputs] == program.map(inputs).tolist()
    assert program.map({"y": wanted, "x": inputs[:, 0]}).tolist() == program.map(inputs).tolist()
    assert program(x=0.5) == program(0.5)


def test_an_export_runs_nothing_and_a_loaded_program_is_the_one_that_was_scored():
    result = sums_run()
    Path("ran").unlink()
    assert error_of(exported()) == pytest.approx(result.best.standardized, rel=1e-15)
    assert not Path("ran").exists()

    program = gpsfs.load_program(result)
    assert error_of(program) == error_of(exported())
    assert error_of(pickle.loads(pickle.dumps(program))) == error_of(program)
    with pytest.raises(TypeError, match=r"expected program\(x\)"):
        program(1.0, 2.0)


def test_an_edited_problem_has_to_be_named():
    before = error_of(gpsfs.load_program(sums_run()))
    write("sums.py", SUMS_PROBLEM + "# edited")
    with pytest.raises(gpsfs.InputError, match=r"sums\.py has changed"):
        gpsfs.load_program("out")
    assert error_of(gpsfs.load_program("out", {"problem": "sums.py"})) == before
    assert error_of(exported()) == before


def negate(a: float) -> float:
    return -a


@gpsfs.problem
def from_python():
    return gpsfs.Task(
        primitives=[negate],
        inputs={"x": float},
        returns=float,
        fitness=lambda program: program(2.0),
        compile=False,
    )


def test_a_problem_from_python_has_to_be_passed_again():
    gpsfs.run(SUMS_KEYS, {"problem": from_python, "pop_size": 3}, out="out")
    with pytest.raises(gpsfs.InputError, match="pass it again"):
        gpsfs.load_program("out")
    program = gpsfs.load_program("out", {"problem": from_python})
    assert pickle.loads(pickle.dumps(program))(2.0) == exported()(2.0) == -2


def test_a_folder_without_the_record():
    result = sums_run()
    expected = error_of(exported())
    Path("out/primitives.json").write_text("{}")
    assert "primitives.json is damaged" in cli("export", "out", "--format", "python").stderr

    Path("out/primitives.json").unlink()
    assert "-p problem=FILE" in cli("export", "out", "--format", "python").stderr
    assert error_of(exported({"problem": "sums.py"})) == expected

    gpsfs.resume(result, {"max_generations": 3})
    assert error_of(exported()) <= expected


def test_entries_of_the_front():
    sums_run(search={"front": True})
    header, first, *others = Path("out/front.csv").read_text().splitlines()
    size = int(first.split(",")[0])
    assert len(gpsfs.load_program("out", entry=1)) == size
    assert gpsfs.export("out", "python", entry=1) == gpsfs.export("out", "python", size=size)

    twin = first.replace(first.split(",")[-1], "0.25 ARG0")
    write("out/front.csv", "\n".join([header, first, twin, *others]))
    assert exported(entry=2)(1.0) == 0.25
    assert cli("export", "out", "--entry", 2).stdout == "0.25\nARG0\n"
    assert "entries 1, 2 all have the size" in cli("export", "out", "--size", size).stderr
    assert "its entries are 1 to" in cli("export", "out", "--entry", 0).stderr
    assert "not both" in cli("export", "out", "--entry", 1, "--size", size).stderr

    Path("out/result.json").unlink()
    assert "written when the run stops" in cli("export", "out", "--entry", 1).stderr
    assert len(gpsfs.load_program("out", size=size)) == size


def test_a_formula_is_called_by_its_columns_names():
    rows = "".join(f"{x},{x % 7},{x * x + x % 7}\n" for x in range(30))
    keys = {"app.data": write("d.csv", "x,z,y\n" + rows), "app.target": "y", "max_generations": 1}
    result = gpsfs.run(ROOT / "params/formula.yaml", keys, {"popsize": 100}, out="out")
    Path("d.csv").unlink()

    table = {"x": [1.0, 2.5], "z": [3.0, 3.0]}
    expected = gpsfs.predict("out", table).tolist()
    program = gpsfs.load_program("out")
    assert (len(program), program.depth) == (result.best.nodes, result.best.depth)
    assert program.map(table).tolist() == program(x=table["x"], z=3).tolist() == expected
    assert pickle.loads(pickle.dumps(program))(x=2.5, z=3) == expected[1]
    with pytest.raises(TypeError, match="by their columns' names"):
        program(2.5, 3)

    first = gpsfs.load_program("out", entry=1)
    by_size = gpsfs.predict("out", table, size=len(first))
    assert gpsfs.predict("out", table, entry=1).tolist() == by_size.tolist()


def test_built_in_problems():
    keys = {"pop_size": 20, "max_generations": 0}
    gpsfs.run(keys, {"problem": "twobox"}, out="out")
    sides = (1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
    assert gpsfs.load_program("out")(*sides) == exported()(*sides)

    gpsfs.run(keys, {"problem": "ant"}, out="ant")
    with pytest.raises(gpsfs.InputError, match="no function that can be called"):
        gpsfs.load_program("ant")
