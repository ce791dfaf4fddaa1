"""Small studies, and ways to run them and to read what they wrote."""

import csv
from pathlib import Path

from tests.support import EIG10, cli, write

SMALL_STUDY = f"""
base: {EIG10}
set: {{popsize: 40, max_generations: 6}}
seeds: 1-3
factors:
  order:
    eig6: {{app.targets: "-0.1±5j, -1±2j, -2±1j"}}
    eig10: {{}}
  algorithm:
    OneGP: {{sfs.enabled: off}}
    ONE.SFS:
compare: algorithm
"""

# A replacement for `study_file`, for runs that last long enough to be stopped.
LONGER = ("max_generations: 6", "max_generations: 400")

# A user's problem whose first seeds raise an exception, or crash Python, as `app.fault` says.
FRAGILE = """
import os
import gpsfs

@gpsfs.problem
def fragile(seed, fault: str = "none", size: int = 1):
    def one() -> float:
        return 1.0

    def add(a: float, b: float) -> float:
        return a + b

    def fitness(program):
        if fault == "raise" and seed < 3 and not os.path.exists("mended"):
            raise RuntimeError(f"no licence for seed {seed}")
        if fault == "crash" and seed == 1:
            os._exit(9)
        return abs(program() - 1000.5)

    return gpsfs.Task(primitives=[one, add], returns=float, fitness=fitness)
"""
FRAGILE_STUDY = """
set: {problem: fragile.py, pop_size: 20, max_generations: 3}
seeds: 1-6
factors:
  app.fault: [none, raise]
"""


def study_file(*replacements, name="study.yaml", text=SMALL_STUDY):
    """Write a study file, with each pair of an old and a new text replaced, and give its name."""
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return write(name, text)


def study(*words, status=0):
    """Run `gpsfs study`, check its exit status, and give its output."""
    outcome = cli("study", *words)
    assert outcome.exit_code == status, outcome.output
    return outcome.output


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def results(folder):
    """The rows of a study's results.csv, without the seconds, which differ from run to run."""
    return [row | {"seconds": ""} for row in read_csv(Path(folder, "results.csv"))]


def statuses(folder):
    return [row["status"] for row in results(folder)]


def result_times(folder):
    """When each result.json was last written, which shows whether its run was done again."""
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("result.json")}
