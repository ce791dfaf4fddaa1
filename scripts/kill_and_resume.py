"""Kill runs and studies at random moments, and check that each ends as an undisturbed one does.

    python scripts/kill_and_resume.py [KILLS [SEED]]

Each job is done once undisturbed. Then it is started in another folder, killed, and started again,
until it ends by itself. The jobs take turns until there have been KILLS kills, 200 by default.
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

# Each parameter file that is run, with the keys that make its run short.
RUNS = {
    "params/eig10.yaml": ["max_generations=400"],
    "params/eig10-islands.yaml": ["max_generations=300"],
    "params/eig10-tuned.yaml": ["max_generations=120"],
    "params/lowpass.yaml": ["max_generations=40", "app.series=E24"],
    "params/formula.yaml": ["max_generations=150"],
    "params/ant.yaml": ["max_generations=300"],
    "params/lawnmower.yaml": ["max_generations=150"],
    "params/multiplexer.yaml": ["popsize=500", "breed[1].operator.select=lexicase"],
    "examples/parity.yaml": ["max_generations=100"],
    "examples/detector.yaml": ["max_generations=300", "objectives=caught,false_alarms,age"],
    "examples/plugins/together.yaml": ["max_generations=100"],
}
KEYS_OF_ALL_RUNS = ["stop_on_solution=off", "checkpoint.seconds=0"]
STUDY = {
    "base": str(ROOT / "params/eig6.yaml"),
    "set": {"popsize": 200, "max_generations": 150, "checkpoint.seconds": 0},
    "seeds": "1-4",
    "factors": {"sfs.enabled": ["on", "off"]},
}
JOBS = [*RUNS, "study"]

# Kills must not change a byte of these.
REPEATABLE_FILES = [
    "stats.csv",
    "design.json",
    "front.csv",
    "lineage.csv",
    "formula.json",
    "*.stt",
    "*.bst",
    "*.his",
]

# A try is killed after a random multiple, in this range, of the time that it takes to start.
LIFETIME_RANGE = (0.8, 1.6)
LONGEST_START_SECONDS = 1
# Each try lives a little longer than the last, so that even a slow job ends.
EXTRA_SECONDS_PER_KILL = 0.05


def command_for(job, seed, folder):
    """The command that starts a job in a folder, or goes on with it. A study's file is written."""
    if job == "study":
        study_file = folder.parent / "study.yaml"
        study_file.write_text(json.dumps(STUDY))  # JSON is YAML too
        words = ["study", str(study_file)]
    else:
        words = ["run", str(ROOT / job), "--continue", "--seed", str(seed)]
        words += [f"--param={key}" for key in RUNS[job] + KEYS_OF_ALL_RUNS]
    return [sys.executable, "-m", "gpsfs", *words, "-q", "--out", str(folder)]


def repeatable_output(folder):
    """All that a job wrote and that must not depend on kills, by its path within the folder."""
    output = {}
    for pattern in REPEATABLE_FILES:
        for path in folder.rglob(pattern):
            output[path.relative_to(folder)] = path.read_bytes()

    # These two also hold times, which do differ.
    for path in folder.rglob("result.json"):
        output[path.relative_to(folder)] = json.loads(path.read_bytes())["best"]
    for path in folder.glob("results.csv"):
        rows = csv.DictReader(path.read_text().splitlines())
        output[path.relative_to(folder)] = [row | {"seconds": ""} for row in rows]
    return output


def time_to_start(finished_command):
    """How many seconds a job's command takes to find that nothing is left to do."""
    started = time.monotonic()
    subprocess.run(finished_command, check=True)
    return min(time.monotonic() - started, LONGEST_START_SECONDS)


def kill_until_it_ends(command, start_seconds, rng):
    """Start and kill a command until a try ends by itself. Gives the kills, and that try."""
    kills = 0
    while True:
        lifetime = start_seconds * rng.uniform(*LIFETIME_RANGE) + kills * EXTRA_SECONDS_PER_KILL
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            try:
                _, errors = process.communicate(timeout=lifetime)
            except subprocess.TimeoutExpired:
                process.kill()
                kills += 1
            else:
                return kills, subprocess.CompletedProcess(command, process.returncode, None, errors)


def check_job(job, seed, scratch, rng):
    """Do a job with kills and without, and exit if the two differ. Gives the number of kills."""
    undisturbed_folder = scratch / "undisturbed"
    undisturbed_command = command_for(job, seed, undisturbed_folder)
    subprocess.run(undisturbed_command, check=True)
    start_seconds = time_to_start(undisturbed_command)
    expected = repeatable_output(undisturbed_folder)

    killed_folder = scratch / "killed"
    kills, last_try = kill_until_it_ends(command_for(job, seed, killed_folder), start_seconds, rng)
    if last_try.returncode != 0 or not expected or repeatable_output(killed_folder) != expected:
        sys.exit(f"{job}, seed {seed}: differs after {kills} kills\n{last_try.stderr.decode()}")
    return kills


def main(wanted_kills=200, seed=0):
    """Check one job after another, each under a new seed, until there have been enough kills."""
    rng = random.Random(seed)
    kills = 0
    for job_seed, job in enumerate(itertools.cycle(JOBS), start=seed + 1):
        with tempfile.TemporaryDirectory() as scratch:
            kills += check_job(job, job_seed, Path(scratch), rng)
        print(f"{job}: the same; {kills} kills so far", flush=True)
        if kills >= wanted_kills:
            return


if __name__ == "__main__":
    main(*[int(word) for word in sys.argv[1:]])
