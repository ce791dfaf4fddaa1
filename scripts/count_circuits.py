"""Count the distinct circuits behind the labels of params/eig10.yaml, after its last generation.

    python scripts/count_circuits.py

Trees with different labels can grow the same circuit, once like parts are merged. The figures are
medians over ten seeds, for plain GP and for SFS.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import gpsfs
from gpsfs.engine.evolution import Evolution

EIG10 = Path(__file__).resolve().parents[1] / "params" / "eig10.yaml"
SEEDS = range(1, 11)


class Counts(NamedTuple):
    """What the last generation of one run holds."""

    labels: int
    circuits: int
    commonest: int  # how many individuals have the most frequent circuit


def count(seed: int, has_sfs: bool) -> Counts:
    """Make one run, and count the labels and circuits of its last generation."""
    config = gpsfs.load(EIG10, {"random_seed": seed, "sfs.enabled": has_sfs})
    problem = config.make_problem()
    with Evolution(config.settings, problem) as evolution:
        generation = evolution.first()
        for _ in range(config.settings.max_generations):
            generation = evolution.after(generation)

    labels = generation.cohort.labels
    everyone = generation.cohort.population.extract(np.arange(len(labels)))
    merged = problem.fitting().unknowns(everyone).population  # a fit starts by merging like parts
    _, members = np.unique(problem.structures(merged), return_counts=True)
    return Counts(labels=len(set(labels)), circuits=len(members), commonest=members.max())


def main() -> None:
    """Print the median counts of both methods."""
    for name, has_sfs in (("plain GP", False), ("SFS", True)):
        counts = [count(seed, has_sfs) for seed in SEEDS]
        labels, circuits, commonest = np.median(counts, axis=0)
        print(f"{name}: {labels:g} labels, {circuits:g} circuits, {commonest:g} in the commonest")


if __name__ == "__main__":
    main()
