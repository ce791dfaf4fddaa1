"""Whole processes, timed on chosen cores. Linux only, since it pins them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CORES = sorted(os.sched_getaffinity(0))


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def time_process(command: list[Any], cores: int = 1, folder: Path | None = None) -> Timing:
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
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"failed: {command}")
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss / 1024, output.read().decode(errors="replace"))


def gpsfs(*words: Any) -> list[Any]:
    return [sys.executable, "-m", "gpsfs", *words]


def assignments(keys: dict[str, Any]) -> list[str]:
    return [word for key, value in keys.items() for word in ("-p", f"{key}={value}")]


def write_table(path: Path, inputs: Any, targets: Any) -> dict[str, Any]:
    """Returns the keys that search on all of it."""
    header = ",".join([*(f"x{number}" for number in range(inputs.shape[1])), "y"])
    np.savetxt(path, np.c_[inputs, targets], "%.17g", ",", header=header, comments="")
    return {"app.data": path, "app.target": "y", "app.holdout": 0}


def time_run(*words: Any, cores: int = 1) -> tuple[Timing, list[dict[str, Any]]]:
    """Time `gpsfs run`; also returns each seed's result, with the mean size of its trees."""
    with tempfile.TemporaryDirectory() as scratch:
        timing = time_process(gpsfs("run", *words, "--out", scratch, "--workers", cores), cores)
        results = []
        for path in sorted(Path(scratch).rglob("result.json")):
            header, *rows = (
                line.split(",") for line in path.with_name("stats.csv").read_text().split()
            )
            sizes = [float(row[header.index("mean_nodes")]) for row in rows if row[1] == "0"]
            results.append(json.loads(path.read_text()) | {"mean_nodes": sum(sizes) / len(sizes)})
    return timing, results


def report(name: str, measured: str, goal: str, is_met: bool) -> bool:
    print(f"{name:<44} {measured:<46} goal {goal:<14} {'met' if is_met else 'MISSED'}", flush=True)
    return is_met
