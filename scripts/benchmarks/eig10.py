"""Time params/eig10.yaml under default settings, and the compile before its first run.

A machine's speed drifts, so the time of an individual is divided by a yardstick that is measured
in turn with it: the time that `numpy.linalg.eigvals` takes for one random 10 by 10 matrix.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.timing import (
    PARAMS,
    TimedRun,
    fill_compile_cache,
    gpsfs_command,
    report,
    time_process,
    time_run,
)

EIG10 = PARAMS / "eig10.yaml"
SEEDS = range(1, 6)
ROUNDS = 3
START_UP_ROUNDS = 5
YARDSTICK_SCRIPT = """
import time, numpy
stack = numpy.random.default_rng(0).standard_normal((50_000, 10, 10))
started = time.perf_counter()
numpy.linalg.eigvals(stack)
print((time.perf_counter() - started) / len(stack))
"""


class SeedFigures(NamedTuple):
    """What is measured for one seed."""

    over_yardstick: float  # the time of an individual, divided by the yardstick
    two_core_speedup: float  # of the generation loop
    checkpoint_cost: float  # the share that a checkpoint in every generation adds
    megabytes: float


def fastest(runs: list[TimedRun]) -> TimedRun:
    """The least time is the truest, since other programs only ever add to it."""
    return min(runs, key=lambda run: run.seconds)


def measure(seed: int) -> SeedFigures:
    """Time the yardstick and three ways to run one seed, in turn, and print what they took."""
    yardsticks = []
    on_one_core = []
    on_two_cores = []
    with_rare_checkpoints = []
    for _ in range(ROUNDS):
        yardsticks.append(float(time_process([sys.executable, "-c", YARDSTICK_SCRIPT]).output))
        on_one_core.append(time_run(EIG10, "--seed", seed))
        on_two_cores.append(time_run(EIG10, "--seed", seed, cores=2))
        with_rare_checkpoints.append(time_run(EIG10, "--seed", seed, "-p", "checkpoint.seconds=10"))

    yardstick = min(yardsticks)
    run = fastest(on_one_core)
    rare_checkpoints_seconds = fastest(with_rare_checkpoints).seconds
    loop_on_one = run.result["seconds"]
    loop_on_two = fastest(on_two_cores).result["seconds"]
    print(
        f"seed {seed}: {run.mean_nodes:.0f} nodes a tree; {run.seconds:.2f} s, or "
        f"{rare_checkpoints_seconds:.2f} s with rare checkpoints; loop {loop_on_one:.2f} s on one "
        f"core and {loop_on_two:.2f} s on two; yardstick {yardstick * 1e6:.1f} us",
        flush=True,
    )

    generation_count = run.result["generations"] + 1  # the first is number 0
    individuals = run.result["individuals"] * generation_count
    return SeedFigures(
        over_yardstick=run.seconds / individuals / yardstick,
        two_core_speedup=loop_on_one / loop_on_two,
        checkpoint_cost=run.seconds / rare_checkpoints_seconds - 1,
        megabytes=run.megabytes,
    )


def eig10() -> Iterator[bool]:
    """The figures of whole runs, as medians over the seeds, and then those of the start-up."""
    fill_compile_cache(EIG10)
    by_seed = [measure(seed) for seed in SEEDS]

    ratios = [figures.over_yardstick for figures in by_seed]
    ratio = statistics.median(ratios)
    measured = f"{ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    yield report("time per individual / yardstick, median", measured, "0.3", ratio <= 0.3)

    speedup = statistics.median(figures.two_core_speedup for figures in by_seed)
    measured = f"{speedup:.2f} x"
    yield report("generation loop, two cores against one", measured, "1.6 x", speedup >= 1.6)

    cost = statistics.median(figures.checkpoint_cost for figures in by_seed)
    yield report("a checkpoint every generation adds", f"{cost:.0%}", "30%", cost <= 0.3)

    megabytes = max(figures.megabytes for figures in by_seed)
    yield report("peak memory", f"{megabytes:.0f} MB", "400 MB", megabytes < 400)

    short_runs = [time_run(EIG10, "-p", "max_generations=1") for _ in range(START_UP_ROUNDS)]
    seconds = statistics.median(run.seconds for run in short_runs)
    yield report("a one-generation run", f"{seconds:.2f} s", "1.5 s", seconds <= 1.5)

    help_calls = [time_process(gpsfs_command("--help")) for _ in range(START_UP_ROUNDS)]
    seconds = statistics.median(call.seconds for call in help_calls)
    yield report("gpsfs --help", f"{seconds:.2f} s", "0.2 s", seconds <= 0.2)


def first_compile() -> Iterator[bool]:
    """The time of `gpsfs compile` with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        command = ["env", f"GPSFS_CACHE_DIR={cache}", *gpsfs_command("compile", EIG10)]
        seconds = time_process(command).seconds
    yield report("the first run's compile", f"{seconds:.1f} s", "10 s", seconds <= 10)
