"""Time tuned design runs as whole processes on two cores.

The seeds start at 101; the shipped settings were chosen on seeds below 10.
"""

import json
import statistics

from benchmarks.design_cases import MASKS, random_targets
from benchmarks.timing import ROOT, report, time_run

TUNED, LOWPASS = (ROOT / "params" / f"{name}.yaml" for name in ("eig10-tuned", "lowpass"))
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
    """Each case is one assignment. Returns whether enough were solved, the times and the sizes."""
    times, parts = [], []
    time_run(file, "-p", "max_generations=3", cores=2)
    for seed, case in enumerate(cases, 101):
        timing, (result,) = time_run(
            file, "--seed", seed, *options(case, f"max_seconds={seconds}"), cores=2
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
    for order in (6, 8, 10):
        is_met, time, size = trial(
            f"eig{order}", TUNED, [f"app.targets={','.join(PAPER[: order // 2])}"] * 20, 60, 20
        )
        yield is_met and time <= 5 and size <= 11


def design_random():
    for name, orders, seconds, needed in (
        ("orders 3 to 12", [*range(3, 13)] * 2, 30, 19),
        ("order 20", [20] * 20, 120, 16),
    ):
        cases = [
            f"app.targets={random_targets(order, seed)}" for seed, order in enumerate(orders, 101)
        ]
        yield trial(f"random targets, {name}", TUNED, cases, seconds, needed)[0]


def design_filters():
    for name, bands in MASKS.items():
        yield trial(
            name,
            LOWPASS,
            [f"app.bands={json.dumps(bands)}"] * 10,
            60,
            9,
            8 if name == "low-pass" else 999,
        )[0]


def design_ablation():
    budget = options("max_evaluations=500000", "stop_on_solution=off", "tune.patience=none")
    for name, assignments in ABLATIONS.items():
        _, results = time_run(TUNED, "--seeds", "101-120", *budget, *options(*assignments), cores=2)
        parts = [each["details"]["parts"] for each in results if each["solved"]]
        error = statistics.median(each["best"]["standardized"] for each in results)
        sizes = (
            f"; parts: mean {statistics.fmean(parts):.1f}, 10 in {parts.count(10)}" if parts else ""
        )
        print(f"{name}: {len(parts)}/20 solved; median error {error:.2g}{sizes}", flush=True)
        yield True
