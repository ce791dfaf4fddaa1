"""Time gpsfs beside lil-gp, on one core. Exits with 1 if a goal is missed.

python scripts/benchmark_lilgp.py PROGRAMS WORKLOADS [--seeds N] [--peer-seeds N] [NAME ...]

PROGRAMS holds lil-gp executables named ant, multiplexer, regression, twobox and lawnmower, which
run all generations even when they find a solution. WORKLOADS holds lil-gp parameter files,
NAME.file, each with a `problem` key, `stop_on_solution = off` and `output.basename = case`.
"""

import argparse
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from timing import ROOT, report, time_process, time_run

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


def compare(workload: Path, options: argparse.Namespace) -> bool:
    time_run(workload, "-p", "max_generations=1")
    timing, results = time_run(workload, "--seeds", f"1-{options.seeds}")
    ours, our_size = (
        timing.seconds / len(results),
        statistics.fmean(each["mean_nodes"] for each in results),
    )
    runs = [time_lilgp(options.programs, workload, seed + 1) for seed in range(options.peer_seeds)]
    theirs, their_size = map(statistics.fmean, zip(*runs, strict=True))
    goal = GOALS.get(workload.stem, 3)
    measured = f"{theirs / ours:5.1f} x: {ours:.2f} s ({our_size:.0f} nodes), "
    measured += f"{theirs:.2f} s ({their_size:.0f})"
    return report(workload.stem, measured, f"{goal} x", theirs / ours >= goal)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("programs", type=Path)
    parser.add_argument("workloads", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--peer-seeds", type=int, default=10)
    options = parser.parse_intermixed_args()
    workloads = [
        path
        for path in sorted(options.workloads.glob("*.file"))
        if path.stem in (options.names or [path.stem])
    ]
    print("speed-up: gpsfs a run (mean tree size), lil-gp a run (mean tree size)")
    return int(sum(not compare(workload, options) for workload in workloads) > 0 or not workloads)


if __name__ == "__main__":
    sys.exit(main())
