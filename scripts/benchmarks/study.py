"""The paper's study on one core and on two, and a study of many tiny runs."""

import csv
import json
import tempfile
from pathlib import Path

from benchmarks.timing import ROOT, gpsfs, report, time_process, time_run

PAPER, EIG10 = ROOT / "experiments" / "paper.yaml", ROOT / "params" / "eig10.yaml"


def paper_study():
    time_run(EIG10, "-p", "max_generations=1")
    with tempfile.TemporaryDirectory() as scratch:
        two, one = (
            time_process(gpsfs("study", PAPER, "--out", Path(scratch, str(cores))), cores).seconds
            for cores in (2, 1)
        )
    yield report("the paper's study on two cores", f"{two:.0f} s", "600 s", two <= 600)
    yield report("a study, two cores against one", f"{one / two:.2f} x", "1.9 x", one >= 1.9 * two)


def tiny_runs():
    """On one core, so that all of the time outside the search counts."""
    time_run(EIG10, "-p", "max_generations=1")
    study = {"base": str(EIG10), "set": {"popsize": 20, "max_generations": 2}, "seeds": "1-20"}
    study["factors"] = {"max_nodes": list(range(500, 1000, 20)), "sfs.alpha": [0.5, 1, 1.5, 2]}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "tiny.yaml").write_text(json.dumps(study))
        whole = time_process(
            gpsfs("study", "tiny.yaml", "--out", "out"), folder=Path(scratch)
        ).seconds
        page = time_process(gpsfs("report", Path(scratch, "out"))).seconds
        with Path(scratch, "out", "results.csv").open() as file:
            searches = [float(row["seconds"]) for row in csv.DictReader(file)]
    extra = (whole - sum(searches)) / len(searches)
    measured = f"{extra * 1000:.0f} ms of {whole / len(searches) * 1000:.0f}, the report included"
    yield report(
        f"outside the search, for each of {len(searches):,} runs", measured, "50 ms", extra < 0.05
    )
    yield report("their report", f"{page:.1f} s", "30 s", page < 30)
