"""Hold the nodal analysis against exact arithmetic, on random netlists with loops and op-amps.

    python scripts/check_netlists.py [COUNT [FIRST_SEED]]

There are 3000 netlists by default. `tests.circuits.designs.random_design(seed)` gives any of them.
The exit status is 1 if an unstable one passes as stable. It needs the `test` extra.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.circuits.designs import random_design
from tests.circuits.nodal.comparison import pole_errors, response_errors, verdicts, zero_errors

RESPONSES = ("response", "slope by frequency", "slopes by values")
SHOWN_SEEDS = 8


def main(count: int = 3000, first_seed: int = 0) -> int:
    errors = defaultdict(dict)  # by quantity and seed
    outcomes = defaultdict(list)  # the seeds that had each
    for seed in range(first_seed, first_seed + count):
        design = random_design(seed)
        for name, error in zip(RESPONSES, response_errors(design, seed), strict=True):
            errors[name][seed] = error
        for name, found in (("poles", pole_errors(design)), ("zeros", zero_errors(design))):
            outcomes[f"{name}: {found.outcome}"].append(seed)
            if found.outcome == "right":
                errors[f"{name}, {'repeated' if found.are_repeated else 'simple'}"][seed] = (
                    found.error
                )
        outcomes["verdict: {}, {}".format(*verdicts(design))].append(seed)

    print(f"{'relative error':20}{'netlists':>10}{'median':>10}{'99%':>10}{'worst':>10}  seed")
    for name, by_seed in sorted(errors.items()):
        figures = np.quantile(list(by_seed.values()), [0.5, 0.99, 1], method="higher")
        columns = "".join(f"{figure:10.1e}" for figure in figures)
        print(f"{name:20}{len(by_seed):10}{columns}  {max(by_seed, key=by_seed.get)}")

    wrongly_passed = outcomes["verdict: unstable, passed"]
    print(f"\n{'outcome':30}{'netlists':>10}  first seeds")
    for name, seeds in sorted(outcomes.items()):
        print(f"{name:30}{len(seeds):10} ", *seeds[:SHOWN_SEEDS])
    return 1 if wrongly_passed else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
