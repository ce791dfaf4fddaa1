"""Plug-ins beside the built-in methods that do the same, and NSGA-II's ranking beside pymoo's."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmarks.timing import PARAMS, ROOT, assignments, fill_compile_cache, report, time_run

METHODS = Path(__file__).with_name("plugin_methods.py")
WORKLOADS = {
    "eig10": (PARAMS / "eig10.yaml", {"max_generations": 300}),
    "ant": (PARAMS / "ant.yaml", {"max_generations": 300, "popsize": 1000}),
    "regression": (PARAMS / "regression.yaml", {"max_generations": 300, "popsize": 1000}),
    "parity": (ROOT / "examples/parity.yaml", {"max_generations": 60, "popsize": 4000}),
}
# Each plug-in as the run's only operator, and the built-in one that it stands for.
OPERATORS = {
    "crossover, select=numpy_tournament": "crossover",
    "crossover, select=looping_tournament": "crossover",
    "own_crossover": "crossover",
    "own_mutation": "mutation",
}
SEEDS = range(1, 4)


def _seconds(file: Path, keys: dict[str, object], operator: str) -> tuple[float, float]:
    """The mean time of the whole process, and of its search alone."""
    keys = keys | {
        "stop_on_solution": "off",
        "max_nodes": 300,
        "breed": f'[{{operator: "{operator}", rate: 1}}]',
        "breed_phases": 1,
    }
    if operator in OPERATORS:
        keys["plugins"] = METHODS
    fill_compile_cache(file, *assignments(keys))
    runs = [time_run(file, "--seed", seed, *assignments(keys)) for seed in SEEDS]
    whole = statistics.fmean(run.seconds for run in runs)
    return whole, statistics.fmean(run.result["seconds"] for run in runs)


def beside_built_in() -> Iterator[bool]:
    """Whole runs on one core."""
    for name, (file, keys) in WORKLOADS.items():
        built_in = {each: _seconds(file, keys, each) for each in set(OPERATORS.values())}
        for plugin, equal in OPERATORS.items():
            whole, search = _seconds(file, keys, plugin)
            ratio = whole / built_in[equal][0]
            search_ratio = search / built_in[equal][1]
            measured = f"{whole:.2f} s, {ratio:.2f} x; search alone {search_ratio:.2f} x"
            yield report(f"{name}, {plugin.split('=')[-1]}", measured, "3 x", ratio <= 3)


def beside_pymoo() -> Iterator[bool]:
    """The choice of half of some random individuals, by rank and crowding."""
    from pymoo.core.population import Population
    from pymoo.core.problem import Problem
    from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

    from gpsfs.engine.pareto.sorting import pareto_cost

    pareto_cost(np.zeros((2, 2)), subpops=1)  # compiles
    for objectives in (2, 3):
        for count in (2000, 20000):
            ours = []
            theirs = []
            for seed in range(5):
                values = np.random.default_rng(seed).random((count, objectives))
                population = Population.new(F=values)
                began = time.perf_counter()
                np.argsort(pareto_cost(values, subpops=1), kind="stable")
                between = time.perf_counter()
                RankAndCrowding().do(Problem(n_obj=objectives), population, n_survive=count // 2)
                ours.append(between - began)
                theirs.append(time.perf_counter() - between)
            ratio = statistics.median(theirs) / statistics.median(ours)
            measured = f"{1000 * statistics.median(ours):.1f} ms, {ratio:.1f} x as fast"
            yield report(f"{count:,} in {objectives} objectives", measured, "2 x", ratio >= 2)
