"""A problem whose fitness misbehaves on demand, for the tests of time limits and of clusters."""

from pathlib import Path

import psutil

from tests.support import write

# Files beside it steer it, since a run's keys can't change. Each call is logged in `calls`.
SIMULATED = """
import os, subprocess, sys, time
from pathlib import Path
import gpsfs

HERE = Path(__file__).parent

def log(name, text):
    with open(HERE / name, "a") as file:
        file.write(f"{text}\\n")

def add(a: float, b: float) -> float:
    return a + b

def fitness(program, data, errors):
    log("calls", f"{os.getpid()} {program}")
    while (HERE / "hold").exists():
        (HERE / "held").touch()
        time.sleep(0.01)
    if (HERE / "raise").exists():
        raise KeyError("no licence")
    if (HERE / "crash").exists():
        os._exit(1)
    if str(program) == "(add x x)" and (HERE / "hang").exists():
        log("simulators", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True).pid)
        log("simulators", os.getpid())
        9 ** 9 ** (9 + len(program))  # which holds the GIL
    if str(program) == "(add x x)" and (HERE / "invalid").exists():
        errors[:] = float("inf")
        return float("inf")
    misses = [abs(program(x) - 9.3 * x - 1) for x in (1.0, 2.0)]
    if len(errors):
        errors[:] = misses
    return sum(misses), int(misses[0] < 3)

@gpsfs.problem
def simulated():
    log("set-ups", os.getpid())
    return gpsfs.Task(inputs={"x": float}, returns=float, primitives=[add, gpsfs.Choice([0.5, 2.0])], fitness=fitness, fitness_cases=2, compile=False)
"""


def simulated(**keys):
    """Write the problem, and return a small run's keys."""
    write("simulated.py", SIMULATED)
    small = {"pop_size": 30, "max_generations": 4, "init.depth": "1-3", "random_seed": 3}
    return {"problem": "simulated.py", **small, **keys}


def stats(folder):
    return Path(folder, "stats.csv").read_bytes()


def logged_processes(name):
    return {int(line.split()[0]) for line in Path(name).read_text().splitlines()}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
