"""The score of one given individual or design."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.config.errors import InputError, Origin
from gpsfs.config.sources import read_bytes
from gpsfs.config.validation import validate
from gpsfs.gp.problem import Description, Problem, Scores, adjusted
from gpsfs.gp.sexpr import read_individual
from gpsfs.runs.config import RunConfig

MAX_DESIGN_BYTES = 20_000_000


def score_trees(config: RunConfig, trees: Sequence[str]) -> dict[str, Any]:
    problem, scores = config.make_problem(), Scores.empty(1)
    individual = read_individual(problem.language, trees)
    problem.evaluator()(individual, np.arange(1), scores)
    return _report(problem, scores.standardized[0], scores.hits[0], problem.describe(individual))


def score_design(
    config: RunConfig, path: Path, part_tolerance: str | float | None, samples: int
) -> dict[str, Any]:
    from gpsfs.problems.circuits.problem import CircuitProblem
    from gpsfs.problems.circuits.settings import DesignFile
    from gpsfs.problems.circuits.tolerances import monte_carlo, parse_part_tolerance

    problem = config.make_problem()
    if not isinstance(problem, CircuitProblem):
        raise InputError(
            f"the {config.settings.problem} problem has no designs; give a tree instead"
        )
    content = read_bytes(path, MAX_DESIGN_BYTES)
    try:
        graph = validate(DesignFile, json.loads(content), ["id", "kind", "value"]).graph()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except InputError as error:
        raise InputError(
            *(fault._replace(origin=Origin(str(path))) for fault in error.faults)
        ) from None
    report = _report(problem, *problem.score_design(graph), problem.describe_design(graph))
    if part_tolerance is None:
        return report
    return (
        monte_carlo(
            problem,
            graph,
            parse_part_tolerance(part_tolerance),
            samples,
            config.settings.random_seed,
        )
        | report
    )


def _report(
    problem: Problem, standardized: float, hits: int, description: Description
) -> dict[str, Any]:
    standardized = float(standardized) if np.isfinite(standardized) else np.inf
    return {
        "raw": problem.raw(standardized, int(hits)),
        "standardized": standardized,
        "adjusted": adjusted(standardized),
        "hits": int(hits),
        "solved": bool(problem.solved(standardized, int(hits))),
        **description.details,
    }
