"""How a design fares when its parts are not exact: a Monte Carlo estimate of its yield.

The yield is the share of the circuits built from such parts that still meet the goal.
"""

from collections.abc import Iterator, Sequence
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
    refusal = f"the part tolerance must be below 100%, as in 5% or 0.05, not {quoted(text)}"
    try:
        fraction = parse_fraction(text)
    except ValueError:
        raise InputError(refusal) from None
    if not 0 <= fraction < 1:
        raise InputError(refusal)
    return fraction


def check_sample_count(samples: int) -> None:
    """Raise `InputError` for a number of copies that can't be tried."""
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"the number of samples is from 1 to {MAX_SAMPLES:,}")


def yield_estimate(tolerance: float, errors: Sequence[float], good: int) -> dict[str, Any]:
    """What `gpsfs eval` prints of some copies' errors, of which so many met the goal."""
    rising = sorted(errors)
    percentiles = {str(rank): rising[(len(rising) - 1) * rank // 100] for rank in _PERCENTILES}
    return {
        "part_tolerance": tolerance,
        "samples": len(rising),
        "yield": good / len(rising),
        "error_percentiles": percentiles,
    }


def inexact_graphs(
    design: BondGraph, embryo: BondGraph, tolerance: float, count: int, seed: int
) -> Iterator[BondGraph]:
    """Copies in which each added part is uniform within the tolerance. The embryo's stay exact."""
    exact = set(embryo.nodes)  # a replaced part has a new value or kind, so it is not among them
    rng = np.random.default_rng(seed)
    for _ in range(count):
        factors = rng.uniform(1 - tolerance, 1 + tolerance, len(design.nodes))
        yield _with_scaled_values(design, factors.tolist(), exact)


def _with_scaled_values(graph: BondGraph, factors: list[float], exact: set[Node]) -> BondGraph:
    nodes = []
    for node, factor in zip(graph.nodes, factors, strict=True):
        if node.value is None or node in exact:
            nodes.append(node)
        else:
            nodes.append(node._replace(value=node.value * factor))
    return replace(graph, nodes=tuple(nodes))
