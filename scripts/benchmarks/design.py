"""Time tuned design runs as whole processes on two cores."""

import json
import math
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.design_cases import MASKS, random_targets
from benchmarks.timing import PARAMS, assignments, report, time_run

TUNED = PARAMS / "eig10-tuned.yaml"
LOWPASS = PARAMS / "lowpass.yaml"
SUSPENSION = PARAMS / "suspension.yaml"

FIRST_SEED = 101  # the shipped settings were chosen on seeds below 100
PAPER_PAIRS = ["-0.1+-5j", "-1+-2j", "-2+-1j", "-3+-0.7j", "-4+-0.4j"]
ABLATIONS = {
    "all": {},
    "without sharing": {"sfs.sharing": "off"},
    "without canonical labels": {"sfs.labels": "lineage"},
    "without either": {"sfs.sharing": "off", "sfs.labels": "lineage"},
    "without tuning": {"tune.enabled": "off", "sfs.structure_rate": 0.1},
}


class Goal(NamedTuple):
    """So many runs have to be solved, each within so many seconds."""

    solved: int
    seconds: float
    most_parts: float = math.inf  # a run with more does not count as solved
    median_parts: float = math.inf  # the most that the median of the solved runs may have


def time_designs(name: str, file: Path, cases: list[dict[str, Any]], goal: Goal) -> bool:
    """Run a parameter file once with each case's keys, each time with the next seed, and report."""
    time_run(file, "-p", "max_generations=3", cores=2)  # fills the compile cache

    seconds = []
    parts = []
    for seed, keys in enumerate(cases, FIRST_SEED):
        arguments = assignments(keys | {"max_seconds": goal.seconds})
        run = time_run(file, "--seed", seed, *arguments, cores=2)
        is_in_time = run.result["solved"] and run.seconds <= goal.seconds
        if is_in_time and run.result["details"]["parts"] <= goal.most_parts:
            seconds.append(run.seconds)
            parts.append(run.result["details"]["parts"])

    solved = len(seconds)
    median_seconds = statistics.median(seconds or [0])
    median_parts = statistics.median(parts or [0])
    measured = (
        f"{solved}/{len(cases)}; {median_seconds:.1f} s (most {max(seconds, default=0):.1f}), "
        f"{median_parts:g} parts"
    )
    is_met = solved >= goal.solved and median_parts <= goal.median_parts
    return report(name, measured, f"{goal.solved} in {goal.seconds} s", is_met)


def paper_targets() -> Iterator[bool]:
    """The paper's three sets of eigenvalues, a suspension, and eig10 with standard values."""
    for order, median_parts in ((6, 6), (8, 8), (10, 11)):
        keys = {"app.targets": ",".join(PAPER_PAIRS[: order // 2])}
        goal = Goal(solved=20, seconds=5, median_parts=median_parts)
        yield time_designs(f"eig{order}", TUNED, [keys] * 20, goal)

    goal = Goal(solved=20, seconds=5, median_parts=1)
    yield time_designs("suspension", SUSPENSION, [{}] * 20, goal)

    keys = {"app.series": "E24", "app.tolerance": "5%"}
    goal = Goal(solved=18, seconds=60)
    yield time_designs("eig10 with E24 values, within 5%", TUNED, [keys] * 20, goal)


def random_cases(orders: list[int]) -> list[dict[str, Any]]:
    """The keys for one set of random targets of each order."""
    return [
        {"app.targets": random_targets(order, seed)}
        for seed, order in enumerate(orders, FIRST_SEED)
    ]


def random_eigenvalues() -> Iterator[bool]:
    """Targets that no setting was chosen on, with other ones for each seed."""
    cases = random_cases(list(range(3, 13)) * 2)
    yield time_designs("random targets, orders 3 to 12", TUNED, cases, Goal(solved=19, seconds=30))

    cases = random_cases([20] * 20)
    yield time_designs("random targets, order 20", TUNED, cases, Goal(solved=16, seconds=120))


def filters() -> Iterator[bool]:
    """Four kinds of filter, all with the search settings of the low-pass one."""
    for name, bands in MASKS.items():
        most_parts = 8 if name == "low-pass" else math.inf
        goal = Goal(solved=9, seconds=60, most_parts=most_parts)
        yield time_designs(name, LOWPASS, [{"app.bands": json.dumps(bands)}] * 10, goal)


def worst_miss(result: dict[str, Any]) -> float:
    """A run's largest miss of a target. Unlike errors, misses compare with and without tuning."""
    misses = [target["miss"] for target in result["details"]["targets"]]
    return math.inf if None in misses else max(misses)


def ablation() -> Iterator[bool]:
    """What is lost without each ingredient, on equal budgets. There is no goal."""
    budget = {"max_evaluations": 500_000, "stop_on_solution": "off", "tune.patience": "none"}
    for name, keys in ABLATIONS.items():
        batch = time_run(TUNED, "--seeds", "101-120", *assignments(budget | keys), cores=2)
        parts = [result["details"]["parts"] for result in batch.results if result["solved"]]
        miss = statistics.median(worst_miss(result) for result in batch.results)

        line = f"{name}: {len(parts)}/20 solved; median worst miss {miss:.2g}"
        if parts:  # of which 10 is the least
            line += f"; parts: mean {statistics.fmean(parts):.1f}, 10 in {parts.count(10)}"
        print(line, flush=True)
        yield True
