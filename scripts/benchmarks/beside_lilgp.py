"""Time gpsfs beside lil-gp 1.0 on the workloads in benchmarks/lilgp, on one core.

Both programs have their default settings and are timed as whole processes. Their random numbers
differ, and so do the sizes of their trees, so the goals are for the time per node: the time of a
run over the mean size of its trees. The ratio of the plain times is printed too.

To repeat it, build lil-gp's five sample programs with `gcc -O3`, after making
`app_end_of_evaluation` in each `app.c` return 0, so that a solution does not end the run. Name them
ant, lawnmower, multiplexer, regression and twobox, and their folder in GPSFS_LILGP_PROGRAMS.

GPSFS_LILGP_WORKLOADS may name another folder of workloads, NAME.file, each with a `problem` key,
`stop_on_solution = off` and `output.basename = case`.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import ROOT, report, time_process, time_run

WORKLOADS = Path(__file__).with_name("lilgp")
BATCH_SEEDS = "1-10"
SEEDS = range(1, 11)  # of single runs; the sizes of trees differ tenfold between seeds
FEWER_SEEDS = {"multiplexer": (1, 2), "regression-1000": (1, 2, 3)}  # where lil-gp is slow
ALONE_GOAL = 3
BATCH_GOAL = 6
BATCH_GOALS = {"multiplexer": 80, "regression-1000": 30}
RUN_MEAN_SIZE = 14  # the column of .stt


class Cost(NamedTuple):
    """Of one run."""

    seconds: float
    tree_size: float

    @property
    def per_node(self) -> float:
        return self.seconds / self.tree_size

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.tree_size:.0f})"


def mean(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.fmean(cost.seconds for cost in costs),
        statistics.fmean(cost.tree_size for cost in costs),
    )


def time_lilgp(programs: Path, workload: Path, seed: int) -> Cost:
    settings = dict(re.findall(r"^(\w+) *= *(\w+)", workload.read_text(), re.MULTILINE))
    with tempfile.TemporaryDirectory() as scratch:
        for trail in (ROOT / "gpsfs" / "problems" / "ant").glob("*.trl"):
            shutil.copy(trail, scratch)
        program = (programs / settings["problem"]).resolve()
        command = [program, "-q", "-f", workload.resolve(), "-p", f"random_seed={seed}"]
        seconds = time_process(command, folder=Path(scratch)).seconds
        last = (Path(scratch) / "case.stt").read_text().splitlines()[-1].split()
    if last[0] != settings["max_generations"]:
        sys.exit(f"{program} stopped early, after generation {last[0]}\n\n{__doc__}")
    return Cost(seconds, float(last[RUN_MEAN_SIZE]))


def time_gpsfs(workload: Path, *options: object) -> Cost:
    timing, results = time_run(workload, *options)
    tree_size = statistics.fmean(result["mean_nodes"] for result in results)
    return Cost(timing.seconds / len(results), tree_size)


def judge(name: str, ours: Cost, theirs: Cost, goal: float) -> bool:
    speedup = theirs.per_node / ours.per_node
    measured = f"{speedup:5.1f} x, {theirs.seconds / ours.seconds:.1f} x: {ours}, {theirs}"
    return report(name, measured, f"{goal} x per node", speedup >= goal)


def compare(workload: Path, programs: Path) -> Iterator[bool]:
    name = workload.stem
    time_run(workload, "-p", "max_generations=1")  # fills the compile cache
    theirs = mean([time_lilgp(programs, workload, seed) for seed in FEWER_SEEDS.get(name, SEEDS)])
    alone = mean([time_gpsfs(workload, "--seed", seed) for seed in SEEDS])
    yield judge(f"{name}, one run with its start-up", alone, theirs, ALONE_GOAL)
    batch = time_gpsfs(workload, "--seeds", BATCH_SEEDS)
    yield judge(f"{name}, a batch of ten", batch, theirs, BATCH_GOALS.get(name, BATCH_GOAL))


def lilgp() -> Iterator[bool]:
    programs = os.environ.get("GPSFS_LILGP_PROGRAMS")
    workloads = sorted(Path(os.environ.get("GPSFS_LILGP_WORKLOADS", WORKLOADS)).glob("*.file"))
    if not (programs and workloads):
        yield report("lil-gp", "not run: see benchmarks/beside_lilgp.py", "", False)
        return
    print("speed-up per node, and in plain time: a run of gpsfs (mean tree size), one of lil-gp")
    for workload in workloads:
        yield from compare(workload, Path(programs))
