"""Kill runs and studies at random moments, and check that each ends as an undisturbed one does.

python scripts/kill_and_resume.py [KILLS [SEED]]
"""

import csv
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STUDY = {
    "base": str(ROOT / "params/eig6.yaml"),
    "set": {"popsize": 200, "max_generations": 150, "checkpoint.seconds": 0},
    "seeds": "1-4",
    "factors": {"sfs.enabled": ["on", "off"]},
}
JOBS = {
    "params/eig10.yaml": ["max_generations=400"],
    "params/eig10-islands.yaml": ["max_generations=300"],
    "params/eig10-tuned.yaml": ["max_generations=120"],
    "params/lowpass.yaml": ["max_generations=40", "app.series=E24"],
    "params/formula.yaml": ["max_generations=150"],
    "params/ant.yaml": ["max_generations=300"],
    "params/lawnmower.yaml": ["max_generations=150"],
    "params/multiplexer.yaml": ["popsize=500", "breed[1].operator.select=lexicase"],
    "examples/parity.yaml": ["max_generations=100"],
    "study": [],
}


def command(job, seed, folder):
    if job == "study":
        (folder.parent / "study.yaml").write_text(json.dumps(STUDY))
        words = ["study", folder.parent / "study.yaml"]
    else:
        keys = [*JOBS[job], "stop_on_solution=off", "checkpoint.seconds=0"]
        words = [
            "run",
            ROOT / job,
            "--continue",
            "--seed",
            seed,
            *(f"--param={key}" for key in keys),
        ]
    return [sys.executable, "-m", "gpsfs", *map(str, words), "-q", "--out", str(folder)]


def outcome(folder):
    """All that must not depend on kills."""
    names = ("stats.csv", "design.json", "front.csv", "formula.json", "*.stt", "*.bst", "*.his")
    found = {
        path.relative_to(folder): path.read_bytes() for name in names for path in folder.rglob(name)
    }
    for path in folder.rglob("result.json"):
        found[path.relative_to(folder)] = json.loads(path.read_bytes())["best"]
    for path in folder.glob("results.csv"):
        found["rows"] = [
            row | {"seconds": ""} for row in csv.DictReader(path.read_text().splitlines())
        ]
    return found


def try_job(job, seed, scratch, rng):
    """Returns how many kills it took."""
    straight, killed = scratch / "straight", scratch / "killed"
    subprocess.run(command(job, seed, straight), check=True)
    started = time.monotonic()
    subprocess.run(command(job, seed, straight), check=True)
    idle = min(time.monotonic() - started, 1)  # how long it takes to find that nothing is left
    for kills in itertools.count():
        with subprocess.Popen(command(job, seed, killed), stderr=subprocess.PIPE) as process:
            try:
                errors = process.communicate(timeout=idle * rng.uniform(0.8, 1.6) + kills / 20)[1]
                break
            except subprocess.TimeoutExpired:
                process.kill()
    if process.returncode or not outcome(straight) or outcome(killed) != outcome(straight):
        sys.exit(f"{job}, seed {seed}: differs after {kills} kills\n{errors.decode()}")
    return kills


def main(wanted=200, seed=0):
    rng, kills = random.Random(seed), 0
    for number, job in enumerate(itertools.cycle(JOBS), seed + 1):
        with tempfile.TemporaryDirectory() as scratch:
            kills += try_job(job, number, Path(scratch), rng)
        print(f"{job}: the same; {kills} kills so far", flush=True)
        if kills >= wanted:
            return


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
