"""Problems in plain Python, as their authors meet them: results, keys, mistakes and edits."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, NewType

import numpy as np
import pytest

import gpsfs
from tests.oracles.trees import evaluate, parse, split
from tests.support import ROOT, assignments, cli, evolved, launch, refusal, write

SMALL = {"pop_size": 60, "max_generations": 4, "max_nodes": 60, "stop_on_solution": "off"}
Level = NewType("Level", int)


def standardized(keys, trees):
    return gpsfs.evaluate(SMALL, keys, trees=trees)["standardized"]


def notices_of(problem):
    return gpsfs.load(SMALL, {"problem": problem}).make_problem().notices()


@dataclass
class Tally:
    total: int = 0


def tick(tally: Tally, amount: int) -> int:
    tally.total = (3 * tally.total + amount) % 1000
    return tally.total


def pick(level: Level, low: Callable[[], int], high: Callable[[], int]) -> int:
    return low() if level < 1 else (high() + high()) % 1000


def level_of(value: int, pair: tuple[int, bool]) -> Level:
    return Level((value + pair[0] * pair[1]) % 3)


class Start(NamedTuple):
    value: int


def tallied(program, start):
    tally = Tally()
    return program(tally, start.value) + 1000 * tally.total


@gpsfs.problem
def mixed(compiled: bool = True):
    basics = [tick, pick, level_of, gpsfs.Choice(range(5)), gpsfs.Choice([(1, True), (2, False)])]
    adf = gpsfs.Adf("ADF0", [int, Callable[[], int]], int, basics)
    return gpsfs.Task(
        primitives=[*basics, adf],
        inputs={"n": int},
        returns=int,
        state=Tally,
        fitness=tallied,
        data=Start(7),
        compile=compiled,
    )


PAIRS = {"T": (1, True), "F": (2, False)}  # the constant tuples, under names that `parse` reads


def naive_mixed(main, adf):
    """The fitness of the problem `mixed`, by recursion over parsed trees."""
    tally = Tally()

    def run(tree, terminals):
        name, children = split(tree)
        subtrees = [partial(run, child, terminals) for child in children]
        if name == "pick":
            level, low, high = subtrees
            return pick(level(), low, high)
        if name == "ADF0":
            eager, on_demand = subtrees
            first = eager()
            return run(adf, {"ARG0": lambda: first, "ARG1": on_demand})

        values = [subtree() for subtree in subtrees]
        if name == "tick":
            return tick(tally, *values)
        if name == "level_of":
            return level_of(*values)
        if name in terminals:
            return terminals[name]()
        return PAIRS[name] if name in PAIRS else int(name)

    return run(main, {"n": lambda: 7}) + 1000 * tally.total


@pytest.mark.parametrize("compiled", [True, False])
def test_types_state_constants_and_lazy_arguments_agree_with_a_naive_interpreter(compiled):
    problem, found = evolved(SMALL, {"problem": mixed, "app.compiled": compiled}, generations=6)
    assert ("runs compiled" in problem.notices()[0]) == compiled
    for trees, error, _ in found:
        main, adf = (tree.replace("(1,True)", "T").replace("(2,False)", "F") for tree in trees)
        assert error == naive_mixed(parse(main), parse(adf))


def test_mapping_over_a_table_agrees_with_a_naive_interpreter():
    _, found = evolved(ROOT / "examples" / "parity.yaml", SMALL, {"app.bits": 7}, generations=3)
    logic = {"and": min, "or": max, "not": lambda a: 1 - a}
    for trees, error, _ in found[::3]:
        main, *adfs = map(parse, trees)
        wrong = 0
        for bits in product([0, 1], repeat=7):
            inputs = {f"d{number}": bit for number, bit in enumerate(bits)}
            is_even = sum(bits) % 2 == 0
            if evaluate(main, logic, inputs, adfs) != is_even:
                wrong += 1
        assert error == wrong


@pytest.mark.parametrize(
    ("name", "way"),
    [
        ("parity", "runs compiled"),
        ("forager", "runs compiled"),
        ("density", "as Python in worker processes"),
        ("holdout", "runs compiled"),
    ],
)
def test_the_tutorials_examples_run_and_say_which_way(name, way):
    example = ROOT / "examples" / name
    assert example.with_suffix(".py").read_text() in (ROOT / "docs" / "own-problems.md").read_text()
    short = assignments({"max_generations": 3, "stop_on_solution": "off"})
    for workers in (1, 3):
        options = ["--workers", workers, "--out", workers]
        done = cli("run", example.with_suffix(".yaml"), *short, *options)
        assert done.exit_code == 0, done.output
        assert way in done.stderr
    assert Path("1/stats.csv").read_bytes() == Path("3/stats.csv").read_bytes()


def test_the_parity_example_is_short():
    assert len((ROOT / "examples" / "parity.py").read_text().splitlines()) <= 40


def test_objects_run_as_python_with_islands_and_sfs_in_a_batch_and_resume():
    def add(a: Fraction, b: Fraction) -> Fraction:
        return a + b

    @gpsfs.problem
    def fractions():
        parts = gpsfs.Choice([Fraction(1, n) for n in (2, 3, 7)])
        return gpsfs.Task(
            primitives=[add, parts], returns=Fraction, fitness=lambda program: abs(program() - 2)
        )

    keys = SMALL | {
        "problem": fractions,
        "sfs.enabled": True,
        "multiple.subpops": 2,
        "migration.topology": "ring",
    }
    first, _ = gpsfs.run_seeds(keys, seeds=[1, 2], workers=2)
    value = evaluate(parse(first.best.trees[0]), {"add": add}, {}, constant=Fraction)
    assert abs(value - 2) == pytest.approx(first.best.standardized)
    assert "passed from Python" in cli("resume", first.folder).stderr
    assert gpsfs.resume(first.folder, {"problem": fractions, "max_generations": 6}).generations == 6


SOURCE = """import os
import numpy as np
import gpsfs
TABLE = np.array([1.0, 2.0, 3.0])

def look(a: float) -> float:
    return TABLE[int(a) % 3] + a

def fitness(program):
    return abs(program(0.5) - 40)

@gpsfs.problem
def mine():
    return gpsfs.Task(primitives=[look], inputs={"x": float}, returns=float, fitness=fitness)
"""
OWN = assignments({"problem": "mine.py", "pop_size": 4, "max_generations": 3, "init.depth": "0-5"})


def score(tree="(look x)"):
    return json.loads(cli("eval", *OWN, "--tree", tree).stdout)["standardized"]


def test_an_edit_to_code_or_to_a_global_takes_effect_with_a_warm_cache():
    for old, new, expected in (("", "", 38.5), ("[1.0,", "[4.0,", 35.5), ("] + a", "] - a", 39.5)):
        write("mine.py", SOURCE.replace(old, new))
        assert score() == expected


def test_a_chain_5000_deep():
    write("mine.py", SOURCE.replace("TABLE[int(a) % 3]", "1"))
    assert score("(look " * 5000 + "x" + ")" * 5000) == 4960.5


@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        ("int(a) % 3", "int(a) + 3", 1, 'mine.py", line 7, in look\n    return TABLE'),
        ("TABLE[int(a) % 3] + a", "1 / (a - 0.5)", 1, "ZeroDivisionError"),
        ("abs(program(0.5) - 40)", "misspelt", 1, "line 10, in fitness"),
        ("abs(program(0.5) - 40)", "os.sys.exit(0)", 1, "SystemExit"),
        ("abs(program(0.5) - 40)", "3, 0.5", 1, "a whole number of hits"),
        ("return abs(", "abs(", 1, "the fitness returned None"),
        ("TABLE = ", "abs = np.random.default_rng()\nTABLE = ", 2, "random generator"),
        ("fitness=fitness", "fitness=fitness, solved=lambda error: True", 2, "solved and raw take"),
        ("a: float", "a", 2, "mine.py:6: the primitive look needs a type for a"),
        ("import os", "import os(", 2, 'mine.py", line 1'),
        ("@gpsfs.problem", "", 2, "needs one function marked @gpsfs.problem"),
        ("returns=float", "returns=bool", 2, "'bool'"),
    ],
)
def test_mistakes_are_shown_with_the_users_file_and_line(old, new, status, expected):
    write("mine.py", SOURCE.replace(old, new))
    done = cli("run", *OWN)
    assert done.exit_code == status, done.stderr
    assert expected in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("runs").exists()


def test_a_run_resumes_after_an_exception_but_not_in_silence_after_an_edit():
    failing = SOURCE.replace(
        "    return abs",
        "    assert not os.path.exists('bad') or not os.path.exists('out/stats.csv')\n    return abs",
    )
    write("mine.py", failing)
    assert cli("run", *OWN, "--out", "clean").exit_code == 0
    write("bad", "")
    failed = cli("run", *OWN, "--out", "out", "--workers", 2)
    assert failed.exit_code == 1
    assert "line 10" in failed.stderr
    assert "gpsfs resume out" in failed.stderr

    write("mine.py", SOURCE)
    assert "mine.py has changed" in cli("resume", "out").stderr
    assert cli("resume", "out", "--accept-edits").exit_code == 0
    assert Path("out/stats.csv").read_bytes() == Path("clean/stats.csv").read_bytes()


def test_a_project_that_was_moved_with_its_runs_resumes():
    write("old/mine.py", SOURCE)
    assert cli("run", *OWN, "-p", "problem=old/mine.py", "--out", "old/out").exit_code == 0
    shutil.move("old", "new")
    assert cli("resume", "new/out", "-p", "max_generations=5").exit_code == 0


def test_a_fitness_that_draws_random_numbers_is_repeatable():
    write("mine.py", SOURCE.replace("- 40)", "- np.random.random())"))
    assert score() == score()
    # This tree's result is larger by 2, so with the same draw its error would be too.
    assert score("(look (look x))") - 2 != score()


def test_a_problems_parameters_are_its_keys():
    seen = {}

    @gpsfs.problem
    def keyed(
        seed,
        table: Path,
        rate: Annotated[float, "How fast."] = 0.5,
        sizes: list[int] | None = None,
        mode: Literal["a", "b"] = "a",
    ):
        if sizes is None:
            sizes = [1]
        seen.update(seed=seed, table=table.name, rate=rate, sizes=sizes, mode=mode)
        return gpsfs.Task(
            primitives=[gpsfs.Uniform(0, 1)], returns=float, fitness=lambda program: 0
        )

    keys = SMALL | {"problem": keyed, "random_seed": 9}
    gpsfs.load(keys, {"app": {"table": write("t.csv", ""), "Rate": "1e-3", "sizes": "2, 3"}})
    assert seen == {"seed": 9, "table": "t.csv", "rate": 0.001, "sizes": [2, 3], "mode": "a"}
    causes = refusal(keys, {"app.rat": 1, "app.mode": "c"})
    assert "app.table: required" in causes
    assert "nearest is app.rate" in causes
    assert "app.mode: expected" in causes


def test_a_second_process_loads_the_compiled_problem():
    write("mine.py", SOURCE)
    first, _ = launch("run", *OWN, "--out", "first").communicate()
    second, _ = launch("run", *OWN, "--out", "second").communicate()
    assert "runs compiled" in first
    assert "runs compiled" in second
    assert "compiling" not in second


WEIGHT = 1.0


def weigh(a: float) -> float:
    return a * WEIGHT


@gpsfs.problem
def weighed():
    return gpsfs.Task(
        primitives=[weigh], inputs={"x": float}, returns=float, fitness=lambda program: program(1.0)
    )


def test_a_global_that_changes_within_one_process_takes_effect(monkeypatch):
    for weight in (1.0, 7.0):
        monkeypatch.setitem(globals(), "WEIGHT", weight)
        assert standardized({"problem": weighed}, "(weigh x)") == weight


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return 2 ** -int(4 * a)", 39.75),
        ("return a**2 + 2 ** int(6 * a)", 31.75),
        ("try:\n        return math.log(-a)\n    except Exception:\n        return 33.0", 7),
        ("return math.sqrt(8 * a) + math.pow(2.0, 4 * a)", 34),
    ],
)
def test_compiled_code_gives_pythons_results(body, expected):
    write("mine.py", "import math\n" + SOURCE.replace("return TABLE[int(a) % 3] + a", body))
    assert score() == expected
    assert notices_of("mine.py") == ["the problem runs compiled"]


def test_imported_modules_belong_to_their_problem_and_count_as_its_inputs():
    for name, goal in (("a", 100), ("b", 200)):
        write(f"{name}/goals.py", f"GOAL = {goal}")
        write(f"{name}/mine.py", "from goals import GOAL\n" + SOURCE.replace("40", "GOAL"))
        assert standardized({"problem": f"{name}/mine.py"}, "x") == goal - 0.5
    assert cli("run", *OWN, "-p", "problem=b/mine.py", "--out", "out").exit_code == 0
    write("b/goals.py", "GOAL = 300")
    assert "goals.py has changed" in cli("resume", "out").stderr


def test_a_module_that_cannot_be_pickled_runs_in_workers():
    write(
        "mine.py",
        "import ctypes\nLIBRARY = ctypes.CDLL(None)\n"
        + SOURCE.replace("40", "len(str(LIBRARY.abs(-40)))"),
    )
    assert cli("run", *OWN, "--workers", 2).exit_code == 0
    assert "2 of 2 runs finished" in cli("run", *OWN, "--workers", 2, "--seeds", "2-3").stdout


def test_constants_of_any_type_parse_back():
    def join(a: str, b: str) -> str:
        return a + b

    @gpsfs.problem
    def texts():
        return gpsfs.Task(
            primitives=[join, gpsfs.Choice(["a b", "(", "", "s", "it's"])],
            inputs={"s": str},
            returns=str,
            fitness=lambda program: len(program("long")),
        )

    _, found = evolved(SMALL, {"problem": texts, "pop_size": 10}, generations=0)
    for trees, error, _ in found:
        assert standardized({"problem": texts}, trees) == error


def test_a_state_may_have_a_factory():
    @dataclass
    class Log:
        calls: int = 0
        seen: np.ndarray = field(default_factory=lambda: np.zeros(4))

    def note(log: Log) -> int:
        log.seen[2] += 5
        return int(log.seen.sum())

    @gpsfs.problem
    def logs():
        return gpsfs.Task(
            primitives=[note], state=Log, returns=int, fitness=lambda program: program(Log())
        )

    assert standardized({"problem": logs}, "note") == 5
    assert notices_of(logs) == ["the problem runs compiled"]


@pytest.mark.parametrize(("is_given", "expected"), [(False, 1), (True, 4)])
def test_a_factory_that_cannot_be_compiled_never_leaves_its_field_none(is_given, expected):
    @dataclass
    class Log:
        seen: np.ndarray = field(default_factory=list)

    def note(log: Log) -> int:
        return 7 if log.seen is None else 1

    def with_default(program):
        return program(Log())

    def with_array(program):
        return program(Log(np.zeros(3))) + 3

    @gpsfs.problem
    def logs():
        fitness = with_array if is_given else with_default
        return gpsfs.Task(primitives=[note], state=Log, returns=int, fitness=fitness)

    assert standardized({"problem": logs}, "note") == expected
    assert (notices_of(logs) == ["the problem runs compiled"]) == is_given


@pytest.mark.parametrize("compiled", [True, False])
def test_deep_arguments_on_demand(compiled):
    chain = "(pick (level_of 0 (2,False)) " * 1200 + "n" + " 0)" * 1200
    assert standardized({"problem": mixed, "app.compiled": compiled}, [chain, "0"]) == 7


def test_a_task_with_residuals_gets_its_constants_fitted_but_not_its_choices():
    def scale(times: int, a: float, b: float) -> float:
        return times * a * b

    def errors(program):
        return program.map(np.array([[1.0], [2.0]])) - [2.718, 5.436]

    @gpsfs.problem
    def line():
        return gpsfs.Task(
            primitives=[scale, gpsfs.Uniform(0, 1), gpsfs.Choice([1, 2, 3])],
            inputs={"x": float},
            returns=float,
            fitness=lambda program: abs(errors(program)).sum(),
            residuals=errors,
            residual_count=2,
        )

    keys = {
        "problem": line,
        "pop_size": 1,
        "max_generations": 0,
        "tune.enabled": True,
        "init.individuals": "(scale 2 0.5 x)",
    }
    _, times, factor, _ = parse(gpsfs.run(keys).best.trees[0])
    assert times == "2"
    assert float(factor) == pytest.approx(1.359, abs=1e-10)
