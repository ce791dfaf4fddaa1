"""Every problem and every command, at the usual size and at ten times that, on one core.

The settings are ones that nothing was tuned to. Ten times the size may cost 12 times the time: for
a search the `seconds` of its result, and for a command that of its process.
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
    "checkpoint.seconds": 10,
    "random_seed": 77,
}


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
    "every checkpoint": {"checkpoint.seconds": 0},
}


def growth(name, small, large, note=""):
    measured = f"{large / small:4.1f} x: {small:.2f} s, {large:.2f} s{note}"
    return report(name, measured, "12 x", large <= 12 * small)


def search(name, file, keys, scaled, usual):
    """Trees grow by chance, so where the large run's are larger, its time is taken per node."""
    runs = [
        min(
            (time_run(file, *assignments(STEADY | keys | {scaled: size})) for _ in range(rounds)),
            key=lambda run: run[1][0]["seconds"],
        )
        for size, rounds in ((usual, 2), (10 * usual, 1))
    ]
    (_, (small,)), (timing, (large,)) = runs
    swelling = max(large["mean_nodes"] / small["mean_nodes"], 1)
    whole = large["seconds"] / small["seconds"]
    note = f" by node; {whole:.1f} x in all, trees {swelling:.1f} x, {timing.megabytes:.0f} MB"
    return growth(name, small["seconds"], large["seconds"] / swelling, note)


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
    rows = np.random.default_rng(scale).uniform(1, 3, (20_000 * scale, 6))
    data = write_table(folder / "data.csv", rows, rows[:, 0] / np.sqrt(rows[:, 1] + rows[:, 2]))
    eig10 = STEADY | {"popsize": 1000 * scale, "max_generations": 50}
    study = {"base": str(PROBLEMS["eig10"]), "set": {"popsize": 50, "max_generations": 5}}
    study |= {"seeds": f"1-{10 * scale}", "factors": {"sfs.alpha": [1, 2, 3]}}
    (folder / "study.yaml").write_text(json.dumps(study))
    number = "(+ 0.001 " * 500 * scale + "0" + ")" * 500 * scale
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
    times = {}
    for scale in (1, 1, 10):  # the first round fills the compile cache
        with tempfile.TemporaryDirectory() as scratch:
            for name, words in _commands(Path(scratch), scale).items():
                times.setdefault(name, {})[scale] = time_process(
                    words, folder=Path(scratch)
                ).seconds
    for name, seconds in times.items():
        yield growth(name, *seconds.values())


def first_run():
    with tempfile.TemporaryDirectory() as cache:
        words = ["env", f"GPSFS_CACHE_DIR={cache}", *gpsfs("compile", PROBLEMS["eig10"])]
        seconds = time_process(words).seconds
    yield report("the first run's compile", f"{seconds:.0f} s", "60 s", seconds <= 60)
