"""Time gpsfs beside lil-gp, on one core. Two environment variables name folders.

GPSFS_LILGP_PROGRAMS has lil-gp executables named ant, multiplexer, regression, twobox and
lawnmower, which run all generations even when they find a solution. GPSFS_LILGP_WORKLOADS has
lil-gp parameter files, NAME.file, each with a `problem` key, `stop_on_solution = off` and
`output.basename = case`.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import ROOT, report, time_process, time_run

GOALS = {"multiplexer": 50, "regression-1000": 10}


def time_lilgp(programs: Path, workload: Path, seed: int) -> tuple[float, float]:
    """Seconds, and the mean size of the trees."""
    settings = dict(re.findall(r"^(\w+) *= *(\w+)", workload.read_text(), re.MULTILINE))
    with tempfile.TemporaryDirectory() as scratch:
        for trail in (ROOT / "gpsfs" / "problems" / "ant").glob("*.trl"):
            shutil.copy(trail, scratch)
        program = (programs / settings["problem"]).resolve()
        command = [program, "-q", "-f", workload.resolve(), "-p", f"random_seed={seed}"]
        seconds = time_process(command, folder=Path(scratch)).seconds
        last = (Path(scratch) / "case.stt").read_text().splitlines()[-1].split()
    if last[0] != settings["max_generations"]:
        sys.exit(f"{program} stopped early, after generation {last[0]}")
    return seconds, float(last[14])


def compare(workload: Path, programs: Path) -> bool:
    time_run(workload, "-p", "max_generations=1")
    timing, results = time_run(workload, "--seeds", "1-10")
    ours, our_size = (
        timing.seconds / len(results),
        statistics.fmean(each["mean_nodes"] for each in results),
    )
    seeds = range(1, 3 if workload.stem == "multiplexer" else 11)  # lil-gp takes a minute on it
    runs = [time_lilgp(programs, workload, seed) for seed in seeds]
    theirs, their_size = map(statistics.fmean, zip(*runs, strict=True))
    goal = GOALS.get(workload.stem, 3)
    measured = f"{theirs / ours:5.1f} x: {ours:.2f} s ({our_size:.0f} nodes), "
    measured += f"{theirs:.2f} s ({their_size:.0f})"
    return report(workload.stem, measured, f"{goal} x", theirs / ours >= goal)


def lilgp():
    folders = [os.environ.get(f"GPSFS_LILGP_{name}") for name in ("PROGRAMS", "WORKLOADS")]
    if not (all(folders) and (workloads := sorted(Path(folders[1]).glob("*.file")))):
        yield report("lil-gp", "not run: see benchmarks/beside_lilgp.py", "", False)
        return
    print("speed-up: gpsfs a run (mean tree size), lil-gp a run (mean tree size)")
    for workload in workloads:
        yield compare(workload, Path(folders[0]))
