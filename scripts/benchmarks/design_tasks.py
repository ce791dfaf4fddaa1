"""Time the tasks of params/design until they are met, and confirm each design by ngspice."""

import csv
import math
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.design_checks import TASKS, Task, added_parts, shortfalls
from benchmarks.timing import PARAMS, assignments, gpsfs_command, report, time_process, time_run

HOOK = Path(__file__).with_name("design_hook.py")
MOST_SECONDS = 60
CORES = 2


class Outcome(NamedTuple):
    """One run. The time is that of its whole process, without the confirmation."""

    seconds: float
    parts: int  # of the largest design that was checked
    faults: list[str]


def confirm(task: Task, run: Path) -> tuple[int, list[str]]:
    """The added parts of a finished run's design, and the ways in which it fails its task."""
    with (run / "front.csv").open() as file:
        sizes = [int(row["size"]) for row in csv.DictReader(file)]
    parts = 0
    faults = []
    for most_parts in task.checks:
        arguments: list[Any] = []
        if task.is_on_front:
            size = max((size for size in sizes if size <= most_parts), default=None)
            if size is None:
                faults.append(f"the front has nothing with {most_parts} parts")
                continue
            arguments = ["--size", size]
        command = gpsfs_command("export", run, "--format", "spice", *arguments)
        netlist = time_process(command).output
        parts = max(parts, len(added_parts(task, netlist)))
        faults += shortfalls(task, most_parts, netlist)
    return parts, faults


def _arguments(name: str) -> list[Any]:
    """The task's own file, and the keys that end a run as soon as the task is met."""
    keys: dict[str, Any] = {"tune.shrink_evaluations": 0}
    if TASKS[name].is_on_front:
        keys |= {"plugins": HOOK, "hook": f"known_front, task={name}"}
    return [PARAMS / "design" / f"{name}.yaml", *assignments(keys)]


def _run(name: str, seed: int) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        arguments = [*_arguments(name), "--seed", seed, "--out", scratch, "--workers", CORES]
        seconds = time_process(gpsfs_command("run", *arguments), CORES).seconds
        parts, faults = confirm(TASKS[name], Path(scratch))
    if seconds > MOST_SECONDS:
        faults.append("too late")
    verdict = f"MISSED: {'; '.join(faults)}" if faults else "met"
    print(f"{name:<15} seed {seed:<3} {seconds:5.1f} s {parts:3} parts  {verdict}", flush=True)
    return Outcome(seconds, parts, faults)


def _report(name: str, outcomes: list[Outcome]) -> bool:
    """The times are of all runs, and the parts of those that met the task."""
    seconds = [outcome.seconds for outcome in outcomes]
    parts = [outcome.parts for outcome in outcomes if not outcome.faults]
    measured = f"{len(parts)}/{len(outcomes)}; {statistics.median(seconds):.1f} s"
    measured += f" (most {max(seconds):.1f})"
    if parts:
        measured += f", {statistics.median(parts):g} parts (most {max(parts)})"
    needed = math.ceil(len(outcomes) * 9 / 10)
    return report(name, measured, f"{needed} in {MOST_SECONDS} s", len(parts) >= needed)


def design_tasks(
    tasks: Sequence[str] = tuple(TASKS), seeds: Sequence[int] = range(1, 11)
) -> Iterator[bool]:
    """A line for each run as it ends, and then one for each task."""
    if not set(tasks) <= set(TASKS):
        sys.exit(f"the tasks are {', '.join(TASKS)}")
    if not shutil.which("ngspice"):
        sys.exit("this part needs ngspice")

    outcomes = {}
    for name in tasks:
        time_run(*_arguments(name), "-p", "max_generations=3", cores=CORES)  # to compile
        outcomes[name] = [_run(name, seed) for seed in seeds]
    print()
    for name, runs in outcomes.items():
        yield _report(name, runs)
