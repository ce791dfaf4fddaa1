"""Time gpsfs against its goals, on an idle Linux machine. Exits with 1 if one is missed.

python scripts/benchmark.py [PART ...]

All parts take about an hour and a half. The peers need `pip install deap gplearn pyoperon`.
"""

import os
import pkgutil
import sys

PARTS = {
    "eig10": "eig10:eig10",
    "compile": "breadth:first_run",
    "searches": "breadth:searches",
    "commands": "breadth:commands",
    "lilgp": "beside_lilgp:lilgp",
    "deap": "beside_deap:deap",
    "design-paper": "design:design_paper",
    "design-random": "design:design_random",
    "design-filters": "design:design_filters",
    "design-ablation": "design:design_ablation",
    "formula-recovery": "formulas:recovery",
    "formula-noise": "formulas:noisy_lines",
    "formula-rate": "formulas:rate",
    "formula-memory": "formulas:memory",
    "study-paper": "study:paper_study",
    "study-tiny": "study:tiny_runs",
}

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    if set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")
    parts = (pkgutil.resolve_name(f"benchmarks.{PARTS[name]}") for name in sys.argv[1:] or PARTS)
    sys.exit(sum(not is_met for part in parts for is_met in part()) > 0)
