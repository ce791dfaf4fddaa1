"""Measure the figures of docs/speed.md, on an idle Linux machine.

    python scripts/benchmark.py [PART ...] [--tasks twin-t,pulse] [--seeds 1-10]

Each figure is printed beside a goal, and the exit status is 1 if one is missed. All parts take
about two hours. The other tools need `pip install cmaes deap gplearn pymoo pyoperon`.
The options choose the runs of the part design-tasks, which needs ngspice.
"""

import argparse
import os
import pkgutil
import sys

# Each part is a function in benchmarks/, which prints its figures and yields whether each meets its
# goal. It is imported only if it is asked for, since some need other tools.
PARTS = {
    "eig10": "eig10:eig10",
    "compile": "eig10:first_compile",
    "searches": "scaling:searches",
    "commands": "scaling:commands",
    "lilgp": "beside_lilgp:lilgp",
    "deap": "beside_deap:deap",
    "design-paper": "design:paper_targets",
    "design-random": "design:random_eigenvalues",
    "design-filters": "design:filters",
    "design-ablation": "design:ablation",
    "design-tasks": "design_tasks:design_tasks",
    "nodal": "nodal:beside_numpy",
    "spectra": "spectra:families",
    "intervals": "spectra:intervals",
    "spectra-sizes": "spectra_cost:sizes",
    "impedance.py": "beside_impedance:given_circuits",
    "zth": "thermal:makers_terms",
    "cma-functions": "cma:beside_cmaes",
    "cma-eigenvalues": "cma:eigenvalues",
    "formula-recovery": "formula_recovery:recovery",
    "formula-noise": "formula_recovery:noisy_lines",
    "formula-rate": "formula_cost:rate",
    "formula-memory": "formula_cost:memory",
    "plugins": "plugins:beside_built_in",
    "nsga2": "plugins:beside_pymoo",
    "study-paper": "study:paper_study",
    "study-tiny": "study:tiny_runs",
}


def seed_range(text: str) -> range:
    """The seeds that `3` or `1-10` stands for."""
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise ValueError(text)
    return seeds


def main() -> None:
    parser = argparse.ArgumentParser(epilog=f"The parts are {', '.join(PARTS)}.")
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--tasks", type=lambda text: text.split(","), default=argparse.SUPPRESS)
    parser.add_argument("--seeds", type=seed_range, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    names = options.pop("parts") or list(PARTS)
    if any(name not in PARTS for name in names):
        sys.exit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

    goals_met = []
    for name in names:
        part = pkgutil.resolve_name(f"benchmarks.{PARTS[name]}")
        goals_met.extend(part(**options) if name == "design-tasks" else part())
    sys.exit(0 if all(goals_met) else 1)


if __name__ == "__main__":
    main()
