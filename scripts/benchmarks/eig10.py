"""Time params/eig10.yaml against numpy.linalg.eigvals, under default settings."""

import statistics
import sys

from benchmarks.timing import ROOT, gpsfs, report, time_process, time_run

EIG10 = ROOT / "params" / "eig10.yaml"
ROUNDS = 3
RARE_CHECKPOINTS = ("-p", "checkpoint.seconds=10")
YARDSTICK = """
import time, numpy
stack = numpy.random.default_rng(0).standard_normal((50_000, 10, 10))
started = time.perf_counter()
numpy.linalg.eigvals(stack)
print((time.perf_counter() - started) / len(stack))
"""


def measure(seed: str) -> tuple[float, float, float, float]:
    """Each time is the least of a few, taken in turn, since other programs only ever add to it."""
    rounds = [
        (
            float(time_process([sys.executable, "-c", YARDSTICK]).output),
            time_run(EIG10, "--seed", seed),
            time_run(EIG10, "--seed", seed, cores=2),
            time_run(EIG10, "--seed", seed, *RARE_CHECKPOINTS),
        )
        for _ in range(ROUNDS)
    ]
    yardstick, (one, (result,)), (_, (on_two,)), (rare, _) = map(min, zip(*rounds, strict=True))
    print(
        f"seed {seed}: {result['mean_nodes']:.0f} nodes a tree; {one.seconds:.2f} s, or "
        f"{rare.seconds:.2f} s with rare checkpoints; loop {result['seconds']:.2f} s on one "
        f"core and {on_two['seconds']:.2f} s on two; yardstick {yardstick * 1e6:.1f} us",
        flush=True,
    )
    individuals = result["individuals"] * (result["generations"] + 1)
    ratio = one.seconds / individuals / yardstick
    speedup = result["seconds"] / on_two["seconds"]
    return ratio, speedup, one.seconds / rare.seconds - 1, one.megabytes


def eig10():
    time_run(EIG10, "-p", "max_generations=1")
    ratios, speedups, costs, memory = zip(*map(measure, "12345"), strict=True)
    ratio, speedup, cost = map(statistics.median, (ratios, speedups, costs))
    start = statistics.median(
        time_run(EIG10, "-p", "max_generations=1")[0].seconds for _ in range(5)
    )
    helping = statistics.median(time_process(gpsfs("--help")).seconds for _ in range(5))
    spread = f"{ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    yield from [
        report("time per individual / yardstick, median", spread, "0.3", ratio <= 0.3),
        report(
            "generation loop, two cores against one", f"{speedup:.2f} x", "1.6 x", speedup >= 1.6
        ),
        report("a checkpoint every generation adds", f"{cost:.0%}", "30%", cost <= 0.3),
        report("peak memory", f"{max(memory):.0f} MB", "400 MB", max(memory) < 400),
        report("a one-generation run", f"{start:.2f} s", "1.5 s", start <= 1.5),
        report("gpsfs --help", f"{helping:.2f} s", "0.2 s", helping <= 0.2),
    ]
