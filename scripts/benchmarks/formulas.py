"""Formula recovery and evaluation speed, beside Operon and gplearn.

Each search has one core and SECONDS, on 200 exact rows. A formula counts as recovered if, on 1,000
new rows from ranges a quarter wider, the RMSE is below 1e-4 of the target's standard deviation,
which Operon's single precision allows. The seeds start at 101; settings were chosen below 10.
"""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
from benchmarks.formula_cases import FORMULAS, UNSEEN, sample
from benchmarks.timing import CORES, ROOT, report, time_run, write_table

SECONDS, SEEDS, FORMULA = 5, range(101, 106), ROOT / "params" / "formula.yaml"


def with_gpsfs(inputs, targets, new, seed, changes=()):
    import gpsfs

    with tempfile.TemporaryDirectory() as scratch:
        data = write_table(Path(scratch, "data.csv"), inputs, targets)
        keys = data | {"max_seconds": SECONDS, **dict(changes)}
        result = gpsfs.run(FORMULA, keys, seed=seed, out=Path(scratch, "run"), workers=1)
        return gpsfs.predict(
            result.folder, {f"x{number}": each for number, each in enumerate(new.T)}
        )


def with_operon(inputs, targets, new, seed):
    from pyoperon.sklearn import SymbolicRegressor

    return (
        SymbolicRegressor(
            allowed_symbols="add,sub,mul,div,sin,cos,exp,logabs,sqrtabs,square,constant,variable",
            optimizer_iterations=5,
            objectives=["nmse"],
            epsilon=1e-13,
            max_length=40,
            generations=10**6,
            max_evaluations=10**9,
            max_time=SECONDS,
            random_state=seed,
        )
        .fit(inputs, targets)
        .predict(new)
    )


def with_gplearn(inputs, targets, new, seed):
    from gplearn.functions import make_function
    from gplearn.genetic import SymbolicRegressor

    exp = make_function(
        function=lambda x: np.exp(np.minimum(x, 100)), name="exp", arity=1, wrap=False
    )
    square = make_function(function=np.square, name="square", arity=1, wrap=False)
    functions = ("add", "sub", "mul", "div", "sin", "cos", "log", "sqrt", exp, square)
    search = SymbolicRegressor(
        generations=0, function_set=functions, warm_start=True, random_state=seed
    )
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        search.set_params(generations=search.generations + 1).fit(inputs, targets)
    return search.predict(new)


TOOLS = {"gpsfs": with_gpsfs, "Operon": with_operon, "gplearn": with_gplearn}


def recovers(name, tool, seed, *changes):
    rng = np.random.default_rng(seed)
    (inputs, targets), (new, wanted) = sample(name, 200, rng), sample(name, 1000, rng, 1.25)
    with np.errstate(all="ignore"):
        errors = TOOLS[tool](inputs, targets, new, seed, *changes) - wanted
        return bool(np.sqrt(np.mean(errors**2)) < 1e-4 * wanted.std())


def recovery():
    trials = list(product(FORMULAS, TOOLS, SEEDS))
    with ProcessPoolExecutor(len(CORES)) as pool:
        found = np.array(list(pool.map(recovers, *zip(*trials, strict=True))))
    counts = found.reshape(len(FORMULAS), len(TOOLS), -1).sum(axis=2)
    print("| formula |", " | ".join(TOOLS), "|")
    for name, row in zip(FORMULAS, counts, strict=True):
        print(f"| {name}{' (unseen)' * (name in UNSEEN)} |", " | ".join(map(str, row)), "|")
    ours, operon, gplearn = counts.sum(axis=0)
    yield report("recovered, beside Operon", f"{ours} against {operon}", "1 x", ours >= operon)
    yield report(
        "recovered, beside gplearn", f"{ours} against {gplearn}", "2 x", ours >= 2 * gplearn
    )


def gives_a_line(seed):
    """Even seeds have 2x + 1 with a noise of 1, and odd ones any line, range and noise."""
    import gpsfs

    rng = np.random.default_rng(seed)
    rows = int(rng.integers(25, 41))
    x = rng.uniform(0, 10, rows)
    y = 2 * x + 1 + rng.normal(0, 1, rows)
    if seed % 2:
        low = rng.uniform(-5, 20)
        x = rng.uniform(low, low + 10 ** rng.uniform(-0.5, 2), rows)
        y = rng.normal(0, 3) * x + rng.normal(0, 10)
        y += rng.normal(0, y.std() * rng.uniform(0.02, 0.35), rows)
    with tempfile.TemporaryDirectory() as scratch:
        data = write_table(Path(scratch, "data.csv"), x[:, None], y)
        del data["app.holdout"]  # the file's own share stays held out
        result = gpsfs.run(FORMULA, data, seed=seed, out=Path(scratch, "run"), workers=1)
    return result.best.trees == ["x0"]


def noisy_lines():
    with ProcessPoolExecutor(len(CORES)) as pool:
        count = sum(pool.map(gives_a_line, range(1, 101)))
    yield report("noisy lines that give a line", f"{count} of 100", "95", count >= 95)


def random_tree(rng, nodes):
    """With lil-gp's eight functions, as an s-expression and as Operon's infix."""
    if nodes == 1:
        leaf = f"x{rng.integers(10)}" if rng.random() < 0.8 else f"{rng.random():.3f}"
        return leaf, leaf
    if nodes == 2 or rng.random() < 0.5:
        name, (ours, theirs) = (
            rng.choice(["sin", "cos", "exp", "rlog"]),
            random_tree(rng, nodes - 1),
        )
        return f"({name} {ours})", f"log(abs({theirs}))" if name == "rlog" else f"{name}({theirs})"
    name, size = rng.choice(list("+-*/")), rng.integers(1, nodes - 1)
    left, right = random_tree(rng, size), random_tree(rng, nodes - 1 - size)
    return f"({name} {left[0]} {right[0]})", f"({left[1]} {name} {right[1]})"


def rate(rows=100_000, count=500):
    """The same distinct trees on both sides, with the squared loss and linear scaling."""
    import pyoperon as operon

    import gpsfs
    from gpsfs.gp.population import Population
    from gpsfs.gp.problem import Scores
    from gpsfs.gp.sexpr import read_individual

    rng = np.random.default_rng(0)
    sizes, table = rng.integers(10, 51, count), rng.uniform(-2, 2, (rows, 11))
    ours, theirs = zip(*(random_tree(rng, size) for size in sizes), strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        data = write_table(Path(scratch, "data.csv"), table[:, :10], table[:, 10])
        problem = gpsfs.load(FORMULA, data).make_problem()
    dataset = operon.Dataset(np.asfortranarray(table, np.float32))
    population = Population.joined([read_individual(problem.language, [tree]) for tree in ours])
    hashes = {f"x{variable.Index}": variable.Hash for variable in dataset.Variables}
    trees = [operon.InfixParser.Parse(tree, hashes) for tree in theirs]
    span, their_nodes = operon.Range(0, rows), sum(tree.Length for tree in trees)  # rlog is two

    def evaluate_ours():
        problem.evaluator()(population, np.arange(count), Scores.empty(count))

    def evaluate_theirs():
        for tree in trees:
            operon.CalculateFitness(tree, dataset, span, "X11", "r2")

    def nanoseconds(evaluate, nodes):
        started = time.process_time()
        evaluate()
        return (time.process_time() - started) / nodes / rows * 1e9

    our_time, their_time = np.min(
        [
            [nanoseconds(evaluate_ours, sizes.sum()), nanoseconds(evaluate_theirs, their_nodes)]
            for _ in range(3)
        ],
        axis=0,
    )
    measured = f"{their_time / our_time:.1f} x: {our_time:.3f} ns against {their_time:.3f}"
    yield report("a node on a row, beside Operon", measured, "2 x", their_time >= 2 * our_time)


def memory():
    inputs = np.random.default_rng(0).uniform(1, 5, (1_000_000, 10))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "data.csv")
        write_table(path, inputs, inputs[:, 0] * np.sqrt(inputs[:, 1]) / (inputs[:, 2] + 0.7))
        words = ("-p", f"app.data={path}", "-p", "app.target=y", "-p", "max_generations=20")
        timing, _ = time_run(FORMULA, *words, cores=2)
    measured = f"{timing.megabytes:.0f} MB, {timing.seconds:.0f} s for 20 generations"
    yield report("a million rows by 10 columns", measured, "1,500 MB", timing.megabytes < 1500)
