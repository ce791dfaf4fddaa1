"""What the tests of runs share."""

import resource
from pathlib import Path

from tests.support import ROOT, cli, launch

LONG = {"popsize": 100, "max_generations": 1_000_000}


REGRESSION = ROOT / "params" / "regression.yaml"


# A user's problem, which leaves a file named "ran" whenever it is loaded.
SUMS_PROBLEM = """
import gpsfs

open("ran", "w").close()

def add(a: float, b: float) -> float:
    return a + b

def residuals(program):
    return [program(1.0) - 7.5, program(2.0) - 11.5]

def fitness(program):
    return sum(abs(miss) for miss in residuals(program)) + 1

@gpsfs.problem
def sums():
    adf = gpsfs.Adf("TWICE", [float], float, [add])
    return gpsfs.Task(
        inputs={"x": float}, returns=float, primitives=[add, adf, gpsfs.Uniform(0, 1)],
        fitness=fitness, residuals=residuals, residual_count=2, compile=False,
    )
"""


SUMS_KEYS = {"pop_size": 12, "max_generations": 2, "init.depth": "1-2"}


def contents(folder, *names):
    """The bytes of some of a folder's files; by default of stats.csv."""
    return [Path(folder, name).read_bytes() for name in names or ["stats.csv"]]


def checkpoints(folder):
    return sorted(Path(folder, "checkpoints").iterdir())


def extend(path="out", *options):
    """Resume a run up to generation 20."""
    return cli("resume", path, "-p", "max_generations=20", *options)


def snapshot(folder="out"):
    """The bytes of every file that is not hidden, by its path within the folder."""
    paths = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def with_file_size(limit, *words):
    """The exit status and the output of a command that can write no file above `limit` bytes."""
    process = launch(
        *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    output = process.communicate()[0]
    return process.returncode, output
