import csv
from pathlib import Path

from tests.support import EIG10, write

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


def study_file(*replacements, name="study.yaml", text=SMALL_STUDY):
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return write(name, text)


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def results(folder):
    """Times aside."""
    return [row | {"seconds": ""} for row in table(Path(folder, "results.csv"))]


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("result.json")}
