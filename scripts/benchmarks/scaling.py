"""Time every problem and every command at the usual size and at ten times that, on one core.

The settings are ones that nothing was tuned to. The time of a search is the `seconds` of its
result, however its trees have grown. The time of a command is that of its process beyond the
start-up, which would otherwise hide any growth.
"""

import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.timing import (
    PARAMS,
    ROOT,
    TimedRun,
    assignments,
    gpsfs_command,
    report,
    time_process,
    time_run,
    write_table,
)

GROWTH_GOAL = 12  # ten times the size may take so many times as long
# Less work than this share of the start-up can't be timed, so a command counts as doing that much.
LEAST_WORK = 0.1

PROBLEMS = {
    "eig10": PARAMS / "eig10.yaml",
    "ant": PARAMS / "ant.yaml",
    "multiplexer": PARAMS / "multiplexer.yaml",
    "regression": PARAMS / "regression.yaml",
    "twobox": PARAMS / "twobox.yaml",
    "lawnmower": PARAMS / "lawnmower.yaml",
    "lowpass": PARAMS / "lowpass.yaml",
    "formula": PARAMS / "formula.yaml",
    "parity": ROOT / "examples" / "parity.yaml",
}
FIXED_LENGTH = {"stop_on_solution": "off", "max_generations": 20, "random_seed": 77}
SEARCH_SETTINGS = {
    "fitness-proportionate": {"breed": "[{operator: 'crossover, select=fitness', rate: 1}]"},
    "mutation alone": {"breed": "[{operator: 'mutation', rate: 1}]"},
    "30 subpopulations": {
        "multiple.subpops": 30,
        "migration.topology": "ring",
        "migration.interval": 2,
    },
    "its own breeding": {},
}


def report_growth(name: str, usual_seconds: float, large_seconds: float, note: str) -> bool:
    """Report how much longer something takes at ten times the size."""
    growth = large_seconds / usual_seconds
    measured = f"{growth:4.1f} x: {usual_seconds:.2f} s, {large_seconds:.2f} s{note}"
    return report(name, measured, f"{GROWTH_GOAL} x", growth <= GROWTH_GOAL)


def scale_search(name: str, file: Path, keys: dict[str, Any], size_key: str, size: int) -> bool:
    """Time a search with `size_key` set to `size`, and to ten times that.

    The growth of the trees is printed too, since larger trees take longer.
    """

    def run_with(value: int) -> TimedRun:
        return time_run(file, *assignments(FIXED_LENGTH | keys | {size_key: value}))

    attempts = [run_with(size), run_with(size)]  # the first may compile
    usual = min(attempts, key=lambda run: run.result["seconds"])
    large = run_with(10 * size)
    note = f"; trees {large.mean_nodes / usual.mean_nodes:.1f} x, {large.megabytes:.0f} MB"
    return report_growth(name, usual.result["seconds"], large.result["seconds"], note)


def searches() -> Iterator[bool]:
    """Scale the population of each problem under each setting, and then three cases further."""
    for problem, file in PROBLEMS.items():
        for setting, keys in SEARCH_SETTINGS.items():
            yield scale_search(f"{problem}, {setting}", file, keys, "popsize", size=1500)

    file = PROBLEMS["eig10"]
    yield scale_search("eig10, 100,000 individuals", file, {}, "popsize", size=10_000)
    yield scale_search("eig10, 5,000 generations", file, {}, "max_generations", size=500)
    file = PROBLEMS["regression"]
    yield scale_search("regression, 100,000 rows", file, {}, "app.fitness_cases", size=10_000)


def prepare_commands(folder: Path, scale: int) -> dict[str, list[Any]]:
    """Write the commands' input files into a folder, and return the commands by name.

    They must run in that folder, and in their order. The scale 10 is the usual size.
    """
    eig10 = PROBLEMS["eig10"]
    eig10_keys = FIXED_LENGTH | {"popsize": 100 * scale, "max_generations": 50}
    script = f"import gpsfs; gpsfs.run({str(eig10)!r}, {eig10_keys!r}, out='python')"

    depth = 50 * scale
    value = "(+ 0.001 " * depth + "0" + ")" * depth
    tree = f"(embryo (add_C {value} end_junction end_bond end_element) end_bond end_junction)"

    inputs = np.random.default_rng(scale).uniform(1, 3, (2000 * scale, 6))
    targets = inputs[:, 0] / np.sqrt(inputs[:, 1] + inputs[:, 2])
    table_keys = write_table(folder / "data.csv", inputs, targets)
    table_keys["max_generations"] = 3

    study = {
        "base": str(eig10),
        "set": {"popsize": 50, "max_generations": 5},
        "seeds": f"1-{scale}",
        "factors": {"sfs.alpha": [1, 2, 3]},
    }
    (folder / "study.yaml").write_text(json.dumps(study))

    return {
        "run": gpsfs_command("run", eig10, *assignments(eig10_keys), "--out", "run"),
        "resume": gpsfs_command("resume", "run", "-p", "max_generations=55"),
        "eval": gpsfs_command("eval", eig10, "--tree", tree),
        "export": gpsfs_command("export", "run", "--format", "spice"),
        "run on a table": gpsfs_command(
            "run", PROBLEMS["formula"], *assignments(table_keys), "--out", "formula"
        ),
        "predict": gpsfs_command("predict", "formula", "data.csv"),
        "study": gpsfs_command("study", "study.yaml", "--out", "study"),
        "report": gpsfs_command("report", "study"),
        "gpsfs.run from Python": [sys.executable, "-c", script],
    }


def commands() -> Iterator[bool]:
    """Time each command at the scales 1, 10 and 100, and compare the last two."""
    seconds: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for scale in (1, 10, 1, 10, 100):  # the least time counts, since the first round compiles
        with tempfile.TemporaryDirectory() as scratch:
            for name, command in prepare_commands(Path(scratch), scale).items():
                seconds[name][scale].append(time_process(command, folder=Path(scratch)).seconds)

    for name, by_scale in seconds.items():
        tiny = min(by_scale[1])
        usual = min(by_scale[10])
        large = min(by_scale[100])

        # The start-up is the time at the scale 0, on the line through the times at 1 and 10.
        slope = max(usual - tiny, 0) / (10 - 1)
        start_up = tiny - slope
        usual_work = max(usual - start_up, LEAST_WORK * start_up)
        large_work = max(large - start_up, 0)
        yield report_growth(name, usual_work, large_work, f" beyond {start_up:.2f} s of start-up")
