"""Count the distinct circuits behind the labels of params/eig10.yaml, after its last generation.

python scripts/count_circuits.py
"""

from pathlib import Path

import numpy as np

import gpsfs
from gpsfs.engine.evolution import Evolution

EIG10 = Path(__file__).resolve().parents[1] / "params" / "eig10.yaml"


def count(seed, has_sfs):
    """The labels, the circuits once like parts are merged, and the members of the commonest."""
    config = gpsfs.load(EIG10, {"random_seed": seed, "sfs.enabled": has_sfs})
    problem = config.make_problem()
    with Evolution(config.settings, problem) as evolution:
        generation = evolution.first()
        for _ in range(config.settings.max_generations):
            generation = evolution.after(generation)
    population, _, labels = generation.cohort
    merged = problem.fitting().unknowns(population.extract(np.arange(len(labels)))).population
    _, members = np.unique(problem.structures(merged), return_counts=True)
    return len(set(labels)), len(members), members.max()


if __name__ == "__main__":
    for name, has_sfs in (("plain GP", False), ("SFS", True)):
        counts = [count(seed, has_sfs) for seed in range(1, 11)]
        labels, circuits, commonest = np.median(counts, axis=0)
        print(f"{name}: {labels:g} labels, {circuits:g} circuits, {commonest:g} in the commonest")
