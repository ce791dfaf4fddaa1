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
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import (
    ROOT,
    Cost,
    fill_compile_cache,
    mean_cost,
    report,
    time_process,
    time_run,
)

WORKLOADS = Path(__file__).with_name("lilgp")
ANT_TRAILS = sorted((ROOT / "gpsfs" / "samples" / "ant").glob("*.trl"))

BATCH_SEEDS = "1-10"
SEEDS = range(1, 11)  # of single runs; the sizes of trees differ tenfold between seeds
FEWER_SEEDS = {"multiplexer": (1, 2), "regression-1000": (1, 2, 3)}  # where lil-gp is slow

# Speed-ups per node.
SINGLE_RUN_GOAL = 3
BATCH_GOAL = 6
HIGHER_BATCH_GOALS = {"multiplexer": 80, "regression-1000": 30}

# Columns of lil-gp's .stt file, which has a line for each generation.
GENERATION_COLUMN = 0
MEAN_NODES_COLUMN = 14  # over the run so far


def time_lilgp(programs: Path, workload: Path, seed: int) -> Cost:
    """Run a workload with lil-gp's program for its problem, from the folder `programs`."""
    settings = dict(re.findall(r"^(\w+) *= *(\w+)", workload.read_text(), re.MULTILINE))
    program = (programs / settings["problem"]).resolve()
    command = [program, "-q", "-f", workload.resolve(), "-p", f"random_seed={seed}"]
    with tempfile.TemporaryDirectory() as scratch:
        for trail in ANT_TRAILS:
            shutil.copy(trail, scratch)
        seconds = time_process(command, folder=Path(scratch)).seconds
        last_line = Path(scratch, "case.stt").read_text().splitlines()[-1]

    columns = last_line.split()
    last_generation = columns[GENERATION_COLUMN]
    if last_generation != settings["max_generations"]:
        sys.exit(f"{program} stopped early, after generation {last_generation}\n\n{__doc__}")
    return Cost(seconds, float(columns[MEAN_NODES_COLUMN]))


def report_speedup(name: str, ours: Cost, theirs: Cost, goal: float) -> bool:
    """Report how many times as fast gpsfs is, per node and in plain time."""
    per_node = theirs.per_node / ours.per_node
    plain = theirs.seconds / ours.seconds
    measured = f"{per_node:5.1f} x, {plain:.1f} x: {ours}, {theirs}"
    return report(name, measured, f"{goal} x per node", per_node >= goal)


def compare(workload: Path, programs: Path) -> Iterator[bool]:
    """Compare lil-gp on one workload with single runs of gpsfs, and then with a batch."""
    name = workload.stem
    fill_compile_cache(workload)
    lilgp_seeds = FEWER_SEEDS.get(name, SEEDS)
    theirs = mean_cost([time_lilgp(programs, workload, seed) for seed in lilgp_seeds])

    single = mean_cost([time_run(workload, "--seed", seed).cost_per_seed for seed in SEEDS])
    yield report_speedup(f"{name}, one run with its start-up", single, theirs, SINGLE_RUN_GOAL)

    batch = time_run(workload, "--seeds", BATCH_SEEDS).cost_per_seed
    goal = HIGHER_BATCH_GOALS.get(name, BATCH_GOAL)
    yield report_speedup(f"{name}, a batch of ten", batch, theirs, goal)


def lilgp() -> Iterator[bool]:
    """Compare the two on every workload."""
    programs = os.environ.get("GPSFS_LILGP_PROGRAMS")
    folder = Path(os.environ.get("GPSFS_LILGP_WORKLOADS", WORKLOADS))
    workloads = sorted(folder.glob("*.file"))
    if not programs or not workloads:
        yield report("lil-gp", "not run: see benchmarks/beside_lilgp.py", goal="", is_met=False)
        return

    print("speed-up per node, and in plain time: a run of gpsfs (mean tree size), one of lil-gp")
    for workload in workloads:
        yield from compare(workload, Path(programs))
