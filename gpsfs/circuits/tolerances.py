"""How many copies of a design meet the goal when its parts are not exact."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.problem import CircuitProblem
from gpsfs.config.errors import InputError, quoted
from gpsfs.config.values import parse_fraction

MAX_SAMPLES = 1_000_000


def parse_part_tolerance(text: str | float) -> float:
    """`5%` or `0.05`. A plain 5 could mean either, and is refused."""
    try:
        fraction = parse_fraction(text)
    except ValueError:
        fraction = -1
    if not 0 <= fraction < 1:
        raise InputError(f"the part tolerance is below 100%, as in 5% or 0.05, not {quoted(text)}")
    return fraction


def monte_carlo(
    problem: CircuitProblem, graph: BondGraph, tolerance: float, samples: int, seed: int
) -> dict[str, Any]:
    """Each added part is uniform within the tolerance; the embryo's own values stay exact."""
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"the number of samples is from 1 to {MAX_SAMPLES:,}")
    exact, rng, scores = set(problem.development.embryo.nodes), np.random.default_rng(seed), []
    for _ in range(samples):
        factors = rng.uniform(1 - tolerance, 1 + tolerance, len(graph.nodes)).tolist()
        nodes = (
            node
            if node.value is None or node in exact
            else node._replace(value=node.value * factor)
            for node, factor in zip(graph.nodes, factors, strict=True)
        )
        scores.append(problem.score_design(replace(graph, nodes=tuple(nodes))))
    errors = np.sort([error for error, _ in scores])
    return {
        "part_tolerance": tolerance,
        "samples": samples,
        "yield": sum(problem.solved(*score) for score in scores) / samples,
        "error_percentiles": {
            str(rank): errors[(samples - 1) * rank // 100] for rank in (5, 50, 95, 100)
        },
    }
