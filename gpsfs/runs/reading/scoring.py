"""The score of one given individual or design, as `gpsfs eval` prints it.

A design is an answer in its problem's own terms and not as trees, such as a circuit's design.json.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Assessment, Problem, adjusted
from gpsfs.gp.sexpr import read_individual
from gpsfs.gp.single_scores import further_scores_of, other_objectives_of, score_one
from gpsfs.runs.configuration.config import RunConfig


def score_trees(config: RunConfig, trees: Sequence[str]) -> dict[str, Any]:
    """The scores and details of the individual that has one s-expression for each tree."""
    problem = config.make_problem()
    individual = read_individual(problem.language, trees)
    standardized, hits = score_one(problem, individual)
    details = {
        **other_objectives_of(problem, individual),
        **further_scores_of(problem, individual, standardized),
        **problem.describe(individual).details,
    }
    return _report(problem, Assessment(standardized, hits, details))


def score_design(
    config: RunConfig, path: Path, part_tolerance: str | float | None, samples: int
) -> dict[str, Any]:
    """The scores and details of a design that is saved in a file of the problem's own format."""
    problem = config.make_problem()
    assessment = problem.assess_design(path, part_tolerance, samples, config.settings.random_seed)
    if assessment is None:
        name = config.settings.problem
        raise InputError(f"the {name} problem has no designs; give a tree instead")
    return _report(problem, assessment)


def _report(problem: Problem, assessment: Assessment) -> dict[str, Any]:
    standardized = float(assessment.standardized)
    if not math.isfinite(standardized):
        standardized = math.inf
    hits = int(assessment.hits)
    return {
        **assessment.leading_details,
        "raw": problem.raw(standardized, hits),
        "standardized": standardized,
        "adjusted": float(adjusted(standardized)),
        "hits": hits,
        "solved": bool(problem.solved(standardized, hits)),
        **assessment.details,
    }
