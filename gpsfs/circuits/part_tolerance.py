"""How a design fares when its parts are not exact: a Monte Carlo estimate of its yield.

The yield is the share of the circuits built from such parts that still meet the goal.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gpsfs.circuits.bondgraph.graph import BondGraph, Node
from gpsfs.config.errors import InputError, quoted
from gpsfs.config.values import parse_fraction

MAX_SAMPLES = 1_000_000
_PERCENTILES = (5, 50, 95, 100)


def parse_part_tolerance(text: str | float) -> float:
    """The fraction that `5%` or `0.05` stands for. A plain 5 could mean either, and is refused."""
    refusal = f"the part tolerance is below 100%, as in 5% or 0.05, not {quoted(text)}"
    try:
        fraction = parse_fraction(text)
    except ValueError:
        raise InputError(refusal) from None
    if not 0 <= fraction < 1:
        raise InputError(refusal)
    return fraction


def estimate_yield(
    design: BondGraph,
    embryo: BondGraph,
    score: Callable[[BondGraph], tuple[float, int]],
    is_solved: Callable[[float, int], bool],
    *,
    tolerance: float,
    samples: int,
    seed: int,
) -> dict[str, Any]:
    """Score random samples of a design, and sum them up as `gpsfs eval` prints it.

    Each added part is uniform within the tolerance; the embryo's own values stay exact. `score`
    gives a graph's error and hits, and `is_solved` takes those two.
    """
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"the number of samples is from 1 to {MAX_SAMPLES:,}")

    exact = set(embryo.nodes)  # a replaced part has a new value or kind, so it is not among them
    rng = np.random.default_rng(seed)
    errors = np.empty(samples)
    solved = 0
    for sample in range(samples):
        factors = rng.uniform(1 - tolerance, 1 + tolerance, len(design.nodes))
        error, hits = score(_with_scaled_values(design, factors.tolist(), exact))
        errors[sample] = error
        if is_solved(error, hits):
            solved += 1

    errors.sort()
    percentiles = {str(rank): errors[(samples - 1) * rank // 100] for rank in _PERCENTILES}
    return {
        "part_tolerance": tolerance,
        "samples": samples,
        "yield": solved / samples,
        "error_percentiles": percentiles,
    }


def _with_scaled_values(graph: BondGraph, factors: list[float], exact: set[Node]) -> BondGraph:
    nodes = []
    for node, factor in zip(graph.nodes, factors, strict=True):
        if node.value is None or node in exact:
            nodes.append(node)
        else:
            nodes.append(node._replace(value=node.value * factor))
    return replace(graph, nodes=tuple(nodes))
