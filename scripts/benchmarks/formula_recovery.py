"""How often gpsfs finds the true formula: in exact rows beside Operon and gplearn, and in noise.

A formula counts as recovered if it predicts new rows, from ranges a quarter wider than those that
the search saw, with an RMSE below `TOLERANCE` of the targets' standard deviation.
"""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
from benchmarks.formula_cases import FORMULAS, UNSEEN, Sample, sample
from benchmarks.timing import CORES, PARAMS, report, write_table

FORMULA = PARAMS / "formula.yaml"
SECONDS = 5  # for each search, on one core
SEEDS = range(101, 106)  # the settings were chosen on seeds below 10
TOLERANCE = 1e-4  # as much as Operon's single precision allows


def predict_with_gpsfs(training: Sample, new_inputs: np.ndarray, seed: int) -> np.ndarray:
    """Search for a formula, and return its values on the new inputs."""
    import gpsfs

    with tempfile.TemporaryDirectory() as scratch:
        keys = write_table(Path(scratch, "data.csv"), training.inputs, training.targets)
        keys["max_seconds"] = SECONDS
        result = gpsfs.run(FORMULA, keys, seed=seed, out=Path(scratch, "run"), workers=1)
        columns = {f"x{number}": column for number, column in enumerate(new_inputs.T)}
        return gpsfs.predict(result.folder, columns)


def predict_with_operon(training: Sample, new_inputs: np.ndarray, seed: int) -> np.ndarray:
    """The same with Operon. Its other budgets are so large that only the time ends it."""
    from pyoperon.sklearn import SymbolicRegressor

    search = SymbolicRegressor(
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
    search.fit(training.inputs, training.targets)
    return search.predict(new_inputs)


def predict_with_gplearn(training: Sample, new_inputs: np.ndarray, seed: int) -> np.ndarray:
    """The same with gplearn. It has no limit on time, so it is run a generation at a time."""
    from gplearn.functions import make_function
    from gplearn.genetic import SymbolicRegressor

    def finite_exp(x: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(x, 100))

    exp = make_function(function=finite_exp, name="exp", arity=1, wrap=False)
    square = make_function(function=np.square, name="square", arity=1, wrap=False)
    functions = ("add", "sub", "mul", "div", "sin", "cos", "log", "sqrt", exp, square)
    search = SymbolicRegressor(
        generations=0, function_set=functions, warm_start=True, random_state=seed
    )

    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        search.set_params(generations=search.generations + 1)
        search.fit(training.inputs, training.targets)
    return search.predict(new_inputs)


TOOLS = {
    "gpsfs": predict_with_gpsfs,
    "Operon": predict_with_operon,
    "gplearn": predict_with_gplearn,
}


def recovers(name: str, tool: str, seed: int) -> bool:
    """Whether one search by a tool recovers a formula."""
    rng = np.random.default_rng(seed)
    training = sample(name, rows=200, rng=rng)
    new = sample(name, rows=1000, rng=rng, stretch=1.25)
    with np.errstate(all="ignore"):
        errors = TOOLS[tool](training, new.inputs, seed) - new.targets
        rmse = np.sqrt(np.mean(errors**2))
        return bool(rmse < TOLERANCE * new.targets.std())


def recovery() -> Iterator[bool]:
    """Print how many seeds recover each formula with each tool, and compare the totals."""
    with ProcessPoolExecutor(len(CORES)) as pool:
        searches = [pool.submit(recovers, *trial) for trial in product(FORMULAS, TOOLS, SEEDS)]
        is_recovered = np.array([search.result() for search in searches])
    counts = is_recovered.reshape(len(FORMULAS), len(TOOLS), len(SEEDS)).sum(axis=2)

    print(f"| formula | {' | '.join(TOOLS)} |")
    for name, row in zip(FORMULAS, counts, strict=True):
        label = f"{name} (unseen)" if name in UNSEEN else name
        print(f"| {label} | {' | '.join(map(str, row))} |")

    ours, operon, gplearn = counts.sum(axis=0)
    yield report("recovered, beside Operon", f"{ours} against {operon}", "1 x", ours >= operon)
    measured = f"{ours} against {gplearn}"
    yield report("recovered, beside gplearn", measured, "2 x", ours >= 2 * gplearn)


def noisy_line(seed: int) -> Sample:
    """25 to 40 points along a line.

    Even seeds have 2x + 1 with a noise of 1. Odd ones have any line and range, with a noise from
    2 to 35% of the targets' spread.
    """
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(25, 41))
    x = rng.uniform(0, 10, rows)
    y = 2 * x + 1 + rng.normal(0, 1, rows)
    if seed % 2 == 1:
        low = rng.uniform(-5, 20)
        width = 10 ** rng.uniform(-0.5, 2)
        x = rng.uniform(low, low + width, rows)
        slope = rng.normal(0, 3)
        offset = rng.normal(0, 10)
        y = slope * x + offset
        noise = y.std() * rng.uniform(0.02, 0.35)
        y += rng.normal(0, noise, rows)
    return Sample(x[:, np.newaxis], y)


def answers_with_a_line(seed: int) -> bool:
    """Whether a full run takes noisy points along a line for just that, and fits no noise."""
    import gpsfs

    points = noisy_line(seed)
    with tempfile.TemporaryDirectory() as scratch:
        keys = write_table(Path(scratch, "data.csv"), points.inputs, points.targets)
        del keys["app.holdout"]  # the parameter file's own share stays held out
        result = gpsfs.run(FORMULA, keys, seed=seed, out=Path(scratch, "run"), workers=1)
    return result.best.trees == ["x0"]  # linear scaling adds the slope and the offset


def noisy_lines() -> Iterator[bool]:
    """How many of 100 seeds answer with a line."""
    with ProcessPoolExecutor(len(CORES)) as pool:
        count = sum(pool.map(answers_with_a_line, range(1, 101)))
    yield report("noisy lines that give a line", f"{count} of 100", "95", count >= 95)
