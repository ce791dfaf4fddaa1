"""lil-gp's five problems, against naive interpreters and known solutions."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.gp.sexpr import read_individual
from gpsfs.samples.ant.trail import read_trail
from tests.oracles.intervals import enclose
from tests.oracles.trees import ARITHMETIC, ant_food, evaluate, lawn_mown, multiplexer_hits, parse
from tests.support import ROOT, cli, evolved, refusal, write


def shipped(name):
    return ROOT / "params" / f"{name}.yaml"


def evolve_sample(name, size=150, **app_keys):
    """A sample problem, and (parsed trees, standardized, hits) for individuals of a short run."""
    keys = {"pop_size": size, "max_nodes": 200, "app": app_keys}
    problem, individuals = evolved(shipped(name), keys, generations=8)
    parsed = [(list(map(parse, trees)), error, hits) for trees, error, hits in individuals]
    return problem, parsed


@pytest.mark.parametrize(
    ("name", "maxtime", "food"), [("ant", 400, 89), ("ant-losaltos", 700, 156)]
)
def test_ant(name, maxtime, food):
    problem, individuals = evolve_sample(name, maxtime=maxtime)
    for (tree,), error, hits in individuals:
        assert hits == food - error == ant_food(tree, problem.food, maxtime)


def test_multiplexer():
    _, individuals = evolve_sample("multiplexer", size=12)
    for (tree,), error, hits in individuals:
        assert hits == 2048 - error == multiplexer_hits(tree)


@pytest.mark.parametrize(
    "keys", [{}, {"lawn_width": 11, "lawn_height": 3}, {"use_adfs": "no", "lawn_height": 20}]
)
def test_lawnmower(keys):
    width = keys.get("lawn_width", 8)
    height = keys.get("lawn_height", 8)
    _, individuals = evolve_sample("lawnmower", size=60, **keys)
    for trees, error, hits in individuals:
        assert hits == width * height - error == lawn_mown(trees, width, height)


@pytest.mark.parametrize("use_adfs", ["on", "off"])
def test_twobox(use_adfs):
    sides = np.random.default_rng(1).integers(1, 11, (10, 6)).astype(float).tolist()
    cases = []
    for row in sides:
        inputs = dict(zip(["L0", "W0", "H0", "L1", "W1", "H1"], row, strict=True))
        cases.append((inputs, math.prod(row[:3]) - math.prod(row[3:])))

    _, individuals = evolve_sample("twobox", use_adfs=use_adfs)
    for (main, *adfs), error, hits in individuals:
        errors = np.array(
            [abs(evaluate(main, ARITHMETIC, inputs, adfs) - wanted) for inputs, wanted in cases]
        )
        assert error == pytest.approx(errors.sum(), rel=1e-12)
        assert hits == (errors < 0.01).sum()


@pytest.mark.parametrize("cases", [20, 300])
def test_regression(cases):
    """Every tree's score lies within what rounding each of its nodes by 4 ulp could give."""
    problem, individuals = evolve_sample("regression", fitness_cases=cases, value_cutoff=50)
    xs = problem.cases.inputs[0, :cases]
    wanted = xs**4 + xs**3 + xs**2 + xs
    widths = []
    for (tree,), error, hits in individuals:
        low, high = enclose(tree, xs)
        least = np.clip(np.maximum(low - wanted, wanted - high) - 1e-14, 0, 50)
        most = np.clip(np.maximum(high - wanted, wanted - low) + 1e-14, 0, 50)
        assert least.sum() * (1 - 1e-13) <= error <= most.sum() * (1 + 1e-13)
        assert (most <= 0.01).sum() <= hits <= (least <= 0.01).sum()
        widths.append(most - least)
    # The bounds say something: they are wide only at a few points, as for the sine of a huge value.
    assert np.mean(np.array(widths) < 1e-9) > 0.97


def test_protected_operators_and_huge_angles():
    problem = gpsfs.load(shipped("regression")).make_problem()
    xs = [0.0, -0.0, -2.0, 1e300, 5e-324, 800.0]
    for text in ("(/ 3 X)", "(rlog X)", "(sin X)", "(cos (* X X))", "(exp X)", "(+ (sin 1) 2)"):
        formula = problem.formula(read_individual(problem.language, [text]))
        exact = [evaluate(parse(text), ARITHMETIC, {"X": x}) for x in xs]
        np.testing.assert_allclose(formula.predict(np.array([xs])), exact, rtol=1e-15)


MOW_A_ROW = "(prog2 (prog2 (prog2 mow mow) (prog2 mow mow)) (prog2 (prog2 mow mow) (prog2 mow (frog (1,0)))))"
KOZAS_ANT = (
    "(if-food-ahead move (progn3 left (progn2 (if-food-ahead move right) (progn2 right (progn2 left right)))"
    " (progn2 (if-food-ahead move left) move)))"
)


@pytest.mark.parametrize(
    ("name", "options", "trees", "hits"),
    [
        ("ant", ["-p", "app.maxtime=600"], [KOZAS_ANT], 89),
        (
            "multiplexer",
            [],
            ["(if a2 (if a1 (if a0 d7 d6) (if a0 d5 d4)) (if a1 (if a0 d3 d2) (if a0 d1 d0)))"],
            2048,
        ),
        ("regression", [], ["(+ X (* X (+ X (* X (+ X (* X X))))))"], 20),
        ("twobox", [], ["(- (ADF0 L0 W0 H0) (ADF0 L1 W1 H1))", "(* ARG0 (* ARG1 ARG2))"], 10),
        (
            "lawnmower",
            [],
            ["(ADF1 (ADF1 (ADF1 (ADF1 (ADF1 (ADF1 (ADF1 (ADF1 (0,0)))))))))", "mow", MOW_A_ROW],
            64,
        ),
    ],
)
def test_known_solutions_score_perfectly(name, options, trees, hits):
    tree_options = [f"--tree={tree}" for tree in trees]
    scored = json.loads(cli("eval", shipped(name), *options, *tree_options).stdout)
    assert (scored["hits"], scored["solved"]) == (hits, True)
    assert scored["standardized"] == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize(
    "text", ["4 2\n.#\n#..#\n", "\ufeff4 2\r\n #\r\n#  #", "\n4, 2\n.#......\n#xy#\n\n"]
)
def test_trails_as_people_save_them(text, tmp_path):
    assert read_trail(tmp_path / write("own.trl", text)).tolist() == [[0, 1, 0, 0], [1, 0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("My trail\n2 2\n#", "own.trl:1: app.trail: expected the width"),
        ("2 2\n..\n..#", "own.trl:3"),
        ("2 2\n..", "no food"),
        ("99999 99999\n#", "squares"),
    ],
)
def test_bad_trails_are_refused(text, cause):
    assert cause in refusal(shipped("ant"), {"app.trail": write("own.trl", text)})


def test_a_trail_beside_the_parameter_file_comes_before_the_shipped_one():
    write("work/santafe.trl", "3 1\n.##")
    file = write(
        "work/input.file",
        "problem = ant\napp.trail = santafe.trl\npop_size = 5\nmax_generations = 0",
    )
    assert gpsfs.evaluate(file, trees="move")["hits"] == 2


@pytest.mark.parametrize(
    ("name", "keys", "labels"),
    [
        ("ant", {}, ["TREE"]),
        ("multiplexer", {}, ["TREE"]),
        ("regression", {}, ["TREE"]),
        ("twobox", {}, ["RPB", "ADF0"]),
        ("lawnmower", {}, ["RPB", "ADF0", "ADF1"]),
        ("lawnmower", {"app.use_adfs": "no"}, ["TREE"]),
    ],
)
def test_trees_have_lilgps_labels(name, keys, labels):
    small = {"pop_size": 5, "max_generations": 0, "output.basename": "run"}
    gpsfs.run(shipped(name), small | keys, out="out")
    for file in ("out/run.bst", "out/run.his"):
        assert re.findall(r"^(\w+):$", Path(file).read_text(), re.MULTILINE) == labels
