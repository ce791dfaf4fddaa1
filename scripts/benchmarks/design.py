"""Time tuned design runs as whole processes on two cores.

The seeds start at 101; the shipped settings were chosen on seeds below 100.
"""

import json
import math
import statistics

from benchmarks.design_cases import MASKS, random_targets
from benchmarks.timing import ROOT, report, time_run

TUNED, LOWPASS, SUSPENSION = (
    ROOT / "params" / f"{name}.yaml" for name in ("eig10-tuned", "lowpass", "suspension")
)
PAPER = ["-0.1+-5j", "-1+-2j", "-2+-1j", "-3+-0.7j", "-4+-0.4j"]
ABLATIONS = {
    "all": [],
    "without sharing": ["sfs.sharing=off"],
    "without canonical labels": ["sfs.labels=lineage"],
    "without either": ["sfs.sharing=off", "sfs.labels=lineage"],
    "without tuning": ["tune.enabled=off", "sfs.structure_rate=0.1"],
}


def options(*assignments):
    return [word for assignment in assignments for word in ("-p", assignment)]


def trial(name, file, cases, seconds, needed, most_parts=999):
    """A case is a list of assignments. Returns if enough were solved, and median time and size."""
    times, parts = [], []
    time_run(file, "-p", "max_generations=3", cores=2)
    for seed, case in enumerate(cases, 101):
        timing, (result,) = time_run(
            file, "--seed", seed, *options(*case, f"max_seconds={seconds}"), cores=2
        )
        if (
            result["solved"]
            and timing.seconds <= seconds
            and result["details"]["parts"] <= most_parts
        ):
            times.append(timing.seconds)
            parts.append(result["details"]["parts"])
    time, size = (statistics.median(values or [0]) for values in (times, parts))
    measured = f"{len(times)}/{len(cases)}; {time:.1f} s (most {max(times, default=0):.1f}), "
    measured += f"{size:g} parts"
    return report(name, measured, f"{needed} in {seconds} s", len(times) >= needed), time, size


def design_paper():
    for order, parts in ((6, 6), (8, 8), (10, 11)):
        cases = [[f"app.targets={','.join(PAPER[: order // 2])}"]] * 20
        is_met, _, size = trial(f"eig{order}", TUNED, cases, 5, 20)
        yield is_met and size <= parts
    is_met, _, size = trial("suspension", SUSPENSION, [[]] * 20, 5, 20)
    yield is_met and size <= 1
    cases = [["app.series=E24", "app.tolerance=5%"]] * 20
    yield trial("eig10 with E24 values, within 5%", TUNED, cases, 60, 18)[0]


def design_random():
    for name, orders, seconds, needed in (
        ("orders 3 to 12", [*range(3, 13)] * 2, 30, 19),
        ("order 20", [20] * 20, 120, 16),
    ):
        cases = [
            [f"app.targets={random_targets(order, seed)}"] for seed, order in enumerate(orders, 101)
        ]
        yield trial(f"random targets, {name}", TUNED, cases, seconds, needed)[0]


def design_filters():
    for name, bands in MASKS.items():
        yield trial(
            name,
            LOWPASS,
            [[f"app.bands={json.dumps(bands)}"]] * 10,
            60,
            9,
            8 if name == "low-pass" else 999,
        )[0]


def worst_miss(result):
    """Tuned and untuned runs have errors of different kinds, but the same misses."""
    misses = [target["miss"] for target in result["details"]["targets"]]
    return math.inf if None in misses else max(misses)


def design_ablation():
    budget = options("max_evaluations=500000", "stop_on_solution=off", "tune.patience=none")
    for name, assignments in ABLATIONS.items():
        _, results = time_run(TUNED, "--seeds", "101-120", *budget, *options(*assignments), cores=2)
        parts = [each["details"]["parts"] for each in results if each["solved"]]
        miss = statistics.median(map(worst_miss, results))
        sizes = (
            f"; parts: mean {statistics.fmean(parts):.1f}, 10 in {parts.count(10)}" if parts else ""
        )
        print(f"{name}: {len(parts)}/20 solved; median worst miss {miss:.2g}{sizes}", flush=True)
        yield True
