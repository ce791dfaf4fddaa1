"""Time the paper's study on one core and on two, and a study of many tiny runs."""

import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import PARAMS, ROOT, fill_compile_cache, gpsfs_command, report, time_process

PAPER_STUDY = ROOT / "experiments" / "paper.yaml"
EIG10 = PARAMS / "eig10.yaml"
TINY_STUDY = {  # 25 x 4 cells of 20 seeds
    "base": str(EIG10),
    "set": {"popsize": 20, "max_generations": 2},
    "seeds": "1-20",
    "factors": {"max_nodes": list(range(500, 1000, 20)), "sfs.alpha": [0.5, 1, 1.5, 2]},
}


def time_paper_study(cores: int) -> float:
    """The seconds that the whole study takes, with its report."""
    with tempfile.TemporaryDirectory() as scratch:
        command = gpsfs_command("study", PAPER_STUDY, "--out", Path(scratch, "out"))
        return time_process(command, cores).seconds


def paper_study() -> Iterator[bool]:
    """The study's time on two cores, and what the second core gains."""
    fill_compile_cache(EIG10)
    on_two = time_paper_study(cores=2)
    on_one = time_paper_study(cores=1)
    yield report("the paper's study on two cores", f"{on_two:.0f} s", "600 s", on_two <= 600)

    speedup = on_one / on_two
    yield report("a study, two cores against one", f"{speedup:.2f} x", "1.9 x", speedup >= 1.9)


def tiny_runs() -> Iterator[bool]:
    """What a study spends on each run besides its search. On one core, so that all of it counts."""
    fill_compile_cache(EIG10)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "tiny.yaml").write_text(json.dumps(TINY_STUDY))
        study_command = gpsfs_command("study", "tiny.yaml", "--out", "out")
        study_seconds = time_process(study_command, folder=folder).seconds
        report_seconds = time_process(gpsfs_command("report", folder / "out")).seconds
        with (folder / "out" / "results.csv").open() as file:
            search_seconds = [float(row["seconds"]) for row in csv.DictReader(file)]

    runs = len(search_seconds)
    whole_ms = 1000 * study_seconds / runs
    outside_ms = 1000 * (study_seconds - sum(search_seconds)) / runs
    name = f"outside the search, for each of {runs:,} runs"
    measured = f"{outside_ms:.0f} ms of {whole_ms:.0f}, the report included"
    yield report(name, measured, "50 ms", outside_ms < 50)
    yield report("their report", f"{report_seconds:.1f} s", "30 s", report_seconds < 30)
