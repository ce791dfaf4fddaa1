"""Check that a change leaves results and speed as they were.

    git worktree add ../before main
    python3 scripts/in_venv.py python scripts/compare_versions.py ../before

Each run is made with the code of this checkout and with that of the other. Their `stats.csv` must
have the same text in all the columns that both have. A time is the least of the repeats, for whole
processes with warm caches.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SLOWEST_RATIO = 1.1

Columns = dict[str, list[str]]

# The arguments of `gpsfs run`, and then those of each `gpsfs resume` that follows it.
RUNS = {
    "eigenvalue": ["params/eig10.yaml -p max_generations=800"],
    "islands": ["params/eig10-islands.yaml -p max_generations=500 -p sfs.labels=canonical"],
    "tuned": ["params/eig10-tuned.yaml --seed 3"],
    "rounded": ["params/eig10-tuned.yaml -p app.series=E24 -p max_generations=60"],
    "filter": ["params/lowpass.yaml -p max_generations=25"],
    "suspension": ["params/suspension.yaml --seed 2"],
    "formula": ["params/formula.yaml -p max_generations=60"],
    "quartic": ["params/regression.yaml -p pop_size=5000 -p stop_on_solution=off"],
    "lexicase": [
        "params/regression.yaml -p pop_size=2000 -p stop_on_solution=off -p max_generations=30"
        " -p 'breed[1].operator=crossover, select=epsilon_lexicase'"
    ],
    "ant": ["params/ant.yaml -p pop_size=5000 -p stop_on_solution=off"],
    "multiplexer": ["params/multiplexer.yaml -p stop_on_solution=off"],
    "twobox": ["params/twobox.yaml -p stop_on_solution=off"],
    "lawnmower": ["params/lawnmower.yaml -p pop_size=3000 -p stop_on_solution=off"],
    "parity": ["examples/parity.yaml -p stop_on_solution=off"],
    "forager": ["examples/forager.yaml"],
    "density": ["examples/density.yaml"],
    "resumed": ["params/eig10-islands.yaml -p max_generations=155", "-p max_generations=400"],
    "resumed-tuned": [
        "params/formula.yaml --seed 5 -p max_generations=20 -p tune.patience=5"
        " -p multiple.subpops=2 -p migration.topology=ring",
        "-p max_generations=50",
    ],
}


def run_once(checkout: Path, commands: list[str], workers: int) -> tuple[Columns, float]:
    """The columns of `stats.csv`, and the seconds that the commands took."""
    first, *later = commands
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "run"
        calls = [["run", *shlex.split(first), "--out", str(folder)]]
        calls += [["resume", str(folder), *shlex.split(command)] for command in later]
        started = time.perf_counter()
        for call in calls:
            words = [sys.executable, "-m", "gpsfs", *call, "--workers", str(workers)]
            done = subprocess.run(words, cwd=checkout, env=environment, capture_output=True)
            if done.returncode:
                sys.exit(f"{checkout}: {shlex.join(call)} failed:\n{done.stderr.decode()}")
        seconds = time.perf_counter() - started
        return read_columns(folder / "stats.csv"), seconds


def read_columns(path: Path) -> Columns:
    """The cells of a CSV file as they are written, by the name of their column."""
    rows = csv.reader(path.read_text().splitlines())
    return {name: cells for name, *cells in zip(*rows, strict=True)}


def compare(name: str, other: Path, repeats: int, workers: int) -> bool:
    """Print one line on a run, and return whether it is as it was."""
    before, _ = run_once(other, RUNS[name], workers)  # these two fill the compile caches
    after, _ = run_once(ROOT, RUNS[name], workers)
    is_same = all(before[column] == after[column] for column in before.keys() & after.keys())
    line = f"{name:<14} {'same' if is_same else 'DIFFERENT':<9}"
    if not repeats:
        print(line, flush=True)
        return is_same

    seconds_before = []
    seconds_after = []
    for _ in range(repeats):
        seconds_before.append(run_once(other, RUNS[name], workers)[1])
        seconds_after.append(run_once(ROOT, RUNS[name], workers)[1])
    ratio = min(seconds_after) / min(seconds_before)
    print(
        f"{line} {min(seconds_before):6.2f} s {min(seconds_after):6.2f} s {ratio:5.2f}", flush=True
    )
    return is_same and ratio <= SLOWEST_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, help="another checkout of gpsfs")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(RUNS)}")
    parser.add_argument("--repeats", type=int, default=5, help="0 compares only the results")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_intermixed_args()
    other = options.other.resolve()
    names = options.names or list(RUNS)
    verdicts = [compare(name, other, options.repeats, options.workers) for name in names]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
