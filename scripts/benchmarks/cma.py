"""Tuning by CMA-ES: the strategy beside the `cmaes` package, and whole runs on eigenvalues."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

from benchmarks import standard_functions as standard
from benchmarks.design import PAPER_PAIRS
from benchmarks.design_cases import random_targets
from benchmarks.timing import PARAMS, assignments, report, time_run

EIG10_CMA = PARAMS / "eig10-cma.yaml"
SEEDS = range(1, 31)  # the shipped settings were chosen on seeds above 100, and on other targets
FUNCTION_SEEDS = range(15)


def beside_cmaes() -> Iterator[bool]:
    """Median evaluations on each standard function, and the time of one beside the package's."""
    standard.our_evaluations(standard.sphere, standard.one_strategy([1.0]), seed=0)  # compiles
    for unknowns in (5, 20):
        for function in standard.FUNCTIONS:
            ours = []
            theirs = []
            speed_ups = []
            for seed in FUNCTION_SEEDS:
                turned, start = standard.rotated(function, unknowns, seed)
                began = time.perf_counter()
                ours.append(standard.our_evaluations(turned, standard.one_strategy(start), seed))
                between = time.perf_counter()
                theirs.append(standard.packages_evaluations(turned, start, seed))
                speed_ups.append((time.perf_counter() - between) / (between - began))

            our_median = statistics.median(ours)
            their_median = statistics.median(theirs)
            speed_up = statistics.median(speed_ups)
            measured = f"{our_median:,} against {their_median:,}; {speed_up:.0f} x as fast"
            is_met = our_median <= 1.2 * their_median and speed_up >= 2
            yield report(f"{function.__name__}, {unknowns}", measured, "1.2 x; 2 x", is_met)


def _solve(name: str, cases: list[dict[str, Any]], least_solved: int) -> bool:
    """Run eig10-cma.yaml on two cores with each case's keys, each time with the next seed."""
    time_run(EIG10_CMA, "-p", "max_generations=3", cores=2)  # fills the compile cache
    runs = [
        time_run(EIG10_CMA, "--seed", seed, *assignments(keys), cores=2)
        for seed, keys in zip(SEEDS, cases, strict=True)
    ]
    solved = sum(run.result["solved"] for run in runs)
    evaluations = [run.result["evaluations"] for run in runs]
    seconds = statistics.median(run.seconds for run in runs)
    parts = statistics.median(run.result["details"]["parts"] for run in runs)
    measured = (
        f"{solved}/{len(runs)}; {statistics.median(evaluations):,.0f} evaluations "
        f"(most {max(evaluations):,}), {seconds:.2f} s, {parts:g} parts"
    )
    return report(name, measured, f"{least_solved} solved", solved >= least_solved)


def eigenvalues() -> Iterator[bool]:
    """The paper's three sets of targets, and another random set of order 14 for each seed."""
    for order in (6, 8, 10):
        keys = {"app.targets": ",".join(PAPER_PAIRS[: order // 2])}
        yield _solve(f"eig{order}", [keys] * len(SEEDS), least_solved=28)

    cases = [{"app.targets": random_targets(14, seed), "max_evaluations": 3e6} for seed in SEEDS]
    yield _solve("random targets, order 14", cases, least_solved=20)
