"""Every problem and every command, at the usual size and at ten times that, on one core.

The settings are ones that nothing was tuned to. Ten times the size may cost 12 times the time. For
a search, that is the `seconds` of its result, however its trees have grown. For a command, it is
the time of its process beyond the start-up, which would otherwise hide any growth.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from benchmarks.timing import ROOT, assignments, gpsfs, report, time_process, time_run, write_table

PARAMS = ROOT / "params"
PROBLEMS = {
    name: PARAMS / f"{name}.yaml"
    for name in (
        "eig10",
        "ant",
        "multiplexer",
        "regression",
        "twobox",
        "lawnmower",
        "lowpass",
        "formula",
    )
}
PROBLEMS["parity"] = ROOT / "examples" / "parity.yaml"
STEADY = {
    "stop_on_solution": "off",
    "max_generations": 20,
    "random_seed": 77,
}
GROWTH_GOAL = 12
COMPILE_GOAL = 10  # seconds
NOISE = 0.1  # of the start-up; a command's work counts as at least this, since less can't be timed


def breeding(operator):
    return {"breed": f"[{{operator: '{operator}', rate: 1}}]"}


SETTINGS = {
    "fitness-proportionate": breeding("crossover, select=fitness"),
    "mutation alone": breeding("mutation"),
    "30 subpopulations": {
        "multiple.subpops": 30,
        "migration.topology": "ring",
        "migration.interval": 2,
    },
    "its own breeding": {},
}


def growth(name, small, large, note=""):
    measured = f"{large / small:4.1f} x: {small:.2f} s, {large:.2f} s{note}"
    return report(name, measured, f"{GROWTH_GOAL} x", large <= GROWTH_GOAL * small)


def search(name, file, keys, scaled, usual):
    """The growth of the trees is printed, since it explains many a miss, but excuses none."""

    def run(size):
        timing, (result,) = time_run(file, *assignments(STEADY | keys | {scaled: size}))
        return result | {"megabytes": timing.megabytes}

    small = min(run(usual), run(usual), key=lambda result: result["seconds"])  # one may compile
    large = run(10 * usual)
    note = f"; trees {large['mean_nodes'] / small['mean_nodes']:.1f} x, {large['megabytes']:.0f} MB"
    return growth(name, small["seconds"], large["seconds"], note)


def searches():
    for problem, file in PROBLEMS.items():
        for setting, keys in SETTINGS.items():
            yield search(f"{problem}, {setting}", file, keys, "popsize", 1500)
    yield search("eig10, 100,000 individuals", PROBLEMS["eig10"], {}, "popsize", 10_000)
    yield search("eig10, 5,000 generations", PROBLEMS["eig10"], {}, "max_generations", 500)
    yield search(
        "regression, 100,000 rows", PROBLEMS["regression"], {}, "app.fitness_cases", 10_000
    )


def _commands(folder, scale):
    """Each command's words, in an order in which they build on one another."""
    rows = np.random.default_rng(scale).uniform(1, 3, (2000 * scale, 6))
    data = write_table(folder / "data.csv", rows, rows[:, 0] / np.sqrt(rows[:, 1] + rows[:, 2]))
    eig10 = STEADY | {"popsize": 100 * scale, "max_generations": 50}
    study = {"base": str(PROBLEMS["eig10"]), "set": {"popsize": 50, "max_generations": 5}}
    study |= {"seeds": f"1-{scale}", "factors": {"sfs.alpha": [1, 2, 3]}}
    (folder / "study.yaml").write_text(json.dumps(study))
    number = "(+ 0.001 " * 50 * scale + "0" + ")" * 50 * scale
    tree = f"(embryo (add_C {number} end_junction end_bond end_element) end_bond end_junction)"
    python = f"import gpsfs; gpsfs.run({str(PROBLEMS['eig10'])!r}, {eig10!r}, out='python')"
    return {
        "run": gpsfs("run", PROBLEMS["eig10"], *assignments(eig10), "--out", "run"),
        "resume": gpsfs("resume", "run", "-p", "max_generations=55"),
        "eval": gpsfs("eval", PROBLEMS["eig10"], "--tree", tree),
        "export": gpsfs("export", "run", "--format", "spice"),
        "run on a table": gpsfs(
            "run",
            PROBLEMS["formula"],
            *assignments(data | {"max_generations": 3}),
            "--out",
            "formula",
        ),
        "predict": gpsfs("predict", "formula", "data.csv"),
        "study": gpsfs("study", "study.yaml", "--out", "study"),
        "report": gpsfs("report", "study"),
        "gpsfs.run from Python": [sys.executable, "-c", python],
    }


def commands():
    """The line through the times at the scales 1 and 10 gives the start-up, at the scale 0."""
    times = {}
    for scale in (1, 10, 1, 10, 100):  # the least counts, as the first round compiles
        with tempfile.TemporaryDirectory() as scratch:
            for name, words in _commands(Path(scratch), scale).items():
                seconds = time_process(words, folder=Path(scratch)).seconds
                times.setdefault(name, {}).setdefault(scale, []).append(seconds)
    for name, by_scale in times.items():
        tiny, usual, large = map(min, by_scale.values())
        start_up = tiny - max(usual - tiny, 0) / 9
        work = max(usual - start_up, NOISE * start_up)
        note = f" beyond {start_up:.2f} s of start-up"
        yield growth(name, work, max(large - start_up, 0), note)


def first_run():
    with tempfile.TemporaryDirectory() as cache:
        words = ["env", f"GPSFS_CACHE_DIR={cache}", *gpsfs("compile", PROBLEMS["eig10"])]
        seconds = time_process(words).seconds
    yield report(
        "the first run's compile", f"{seconds:.1f} s", f"{COMPILE_GOAL} s", seconds <= COMPILE_GOAL
    )
