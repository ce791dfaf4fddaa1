"""What the benchmarks share: timing whole processes on chosen cores, which needs Linux."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PARAMS = ROOT / "params"
CORES = sorted(os.sched_getaffinity(0))


class Timing(NamedTuple):
    """What one process took, and what it printed."""

    seconds: float
    megabytes: float  # at its peak
    output: str


class Cost(NamedTuple):
    """The time of one search, and the mean size of its individuals, on which that depends."""

    seconds: float
    mean_nodes: float

    @property
    def per_node(self) -> float:
        """The time, for comparing searches whose trees have grown differently."""
        return self.seconds / self.mean_nodes

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.mean_nodes:.0f})"


class TimedRun(NamedTuple):
    """One `gpsfs run` command, of one seed or of a batch."""

    seconds: float  # of the whole process
    megabytes: float
    results: list[dict[str, Any]]  # each seed's result.json, with `mean_nodes` added

    @property
    def result(self) -> dict[str, Any]:
        """The result of a command with only one seed."""
        (only,) = self.results
        return only

    @property
    def mean_nodes(self) -> float:
        """The mean size of an individual, over all seeds and generations."""
        return statistics.fmean(result["mean_nodes"] for result in self.results)

    @property
    def cost_per_seed(self) -> Cost:
        """The seeds of a batch share the start-up of its process."""
        return Cost(self.seconds / len(self.results), self.mean_nodes)


def mean_cost(costs: list[Cost]) -> Cost:
    """The mean time and the mean size of some searches."""
    return Cost(
        statistics.fmean(cost.seconds for cost in costs),
        statistics.fmean(cost.mean_nodes for cost in costs),
    )


def time_process(command: list[Any], cores: int = 1, folder: Path | None = None) -> Timing:
    """Run a command in a folder, on so many cores. Exits if it fails."""
    if cores > len(CORES):
        sys.exit(f"this part needs {cores} cores")
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=output,
            cwd=folder,
            preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
        )
        _, status, usage = os.wait4(process.pid, 0)  # unlike `wait`, this gives the peak memory
        seconds = time.perf_counter() - started

        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"failed: {command}")
        output.seek(0)
        megabytes = usage.ru_maxrss / 1024  # from kilobytes
        return Timing(seconds, megabytes, output.read().decode(errors="replace"))


def time_run(*arguments: Any, cores: int = 1) -> TimedRun:
    """Time `gpsfs run` with some arguments, in a scratch folder, with a worker for each core."""
    with tempfile.TemporaryDirectory() as scratch:
        command = gpsfs_command("run", *arguments, "--out", scratch, "--workers", cores)
        timing = time_process(command, cores)
        results = []
        for path in sorted(Path(scratch).rglob("result.json")):
            result = json.loads(path.read_text())
            result["mean_nodes"] = _mean_nodes(path.with_name("stats.csv"))
            results.append(result)
    return TimedRun(timing.seconds, timing.megabytes, results)


def _mean_nodes(stats_file: Path) -> float:
    """The mean over a run's generations. Subpopulation 0 stands for the whole population."""
    with stats_file.open() as file:
        rows = [row for row in csv.DictReader(file) if row["subpop"] == "0"]
    return statistics.fmean(float(row["mean_nodes"]) for row in rows)


def fill_compile_cache(parameter_file: Path, *arguments: Any) -> None:
    """Do a short run, so that those that are timed after it don't compile."""
    time_run(parameter_file, *arguments, "-p", "max_generations=1")


def gpsfs_command(*arguments: Any) -> list[Any]:
    """The words that start gpsfs, in this Python, with some arguments."""
    return [sys.executable, "-m", "gpsfs", *arguments]


def assignments(keys: dict[str, Any]) -> list[str]:
    """Keys as arguments: `-p key=value` for each."""
    arguments = []
    for key, value in keys.items():
        arguments += ["-p", f"{key}={value}"]
    return arguments


def write_table(path: Path, inputs: np.ndarray, targets: np.ndarray) -> dict[str, Any]:
    """Write a table with the columns x0, x1, ... and y. Returns the keys that search all of it."""
    names = [f"x{number}" for number in range(inputs.shape[1])]
    header = ",".join([*names, "y"])
    table = np.column_stack([inputs, targets])
    np.savetxt(path, table, fmt="%.17g", delimiter=",", header=header, comments="")
    return {"app.data": path, "app.target": "y", "app.holdout": 0}


def report(name: str, measured: str, goal: str, is_met: bool) -> bool:
    """Print a figure beside its goal, and return `is_met`."""
    verdict = "met" if is_met else "MISSED"
    print(f"{name:<44} {measured:<46} goal {goal:<14} {verdict}", flush=True)
    return is_met
