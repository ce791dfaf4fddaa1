"""The search for a circuit with given eigenvalues, which are called the targets.

This is the problem of "the paper", in which Hu et al. introduced SFS; see docs/paper.md.
"""

import math
from typing import Any

import numpy as np

from gpsfs.circuits.analysis.eigenvalues import eigenvalues
from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.eigenvalue_advice import (
    obstacle,
    rounding_advice,
    shortfall,
    tuned_command,
)
from gpsfs.circuits.exports.plots import plot_eigenvalues
from gpsfs.circuits.exports.spice import Sweep
from gpsfs.circuits.fitting.eigenvalue_fitting import EigenvalueFitting
from gpsfs.circuits.goals.eigenvalue_error import (
    EigenvalueScorer,
    error_and_hits,
    penalty,
    score_network,
)
from gpsfs.circuits.goals.misses import EigenvalueGoal, TargetOutcome, target_outcomes
from gpsfs.circuits.goals.pairing import FREE
from gpsfs.circuits.goals.root_table import root_rows
from gpsfs.circuits.goals.targets import Targets, show_miss
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.settings import CircuitSettings
from gpsfs.circuits.growth.tables import GraphBuffers, GrowthTables
from gpsfs.circuits.problem import RESUME_ADVICE, CircuitProblem
from gpsfs.config.settings import key, required
from gpsfs.config.values import Percentage
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.population import Population, fetch_ahead
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.jit.policy import Array, kernel

_EXACT_TOLERANCE = 1e-9  # the default where a part may have any value
_SERIES_TOLERANCE = 1e-2  # and where values come from a series such as E12
_CACHED_SCORES = 2**14  # for each thread


class EigenvalueSettings(CircuitSettings):
    """The keys under `app` for `problem: eigenvalue`."""

    targets: Targets = required(
        "The eigenvalues in rad/s, such as -0.1+-5j or -3; a complex one implies its conjugate."
    )
    tolerance: Percentage | None = key(
        None,
        "How far each target's real and imaginary part may be missed, relative to its own size; "
        "if not set, 1e-9, or 1% with app.series.",
    )

    def allowed_miss(self) -> float:
        """The tolerance, or its default if it is not set."""
        if self.tolerance is not None:
            return self.tolerance
        return _SERIES_TOLERANCE if self.series else _EXACT_TOLERANCE


class Eigenvalue(CircuitProblem):
    """The problem as the paper scores it, by the mean distance from the targets."""

    settings_model = EigenvalueSettings
    settings: EigenvalueSettings
    shows_zeros = True
    is_relative = False  # which of the two errors in `goals/eigenvalue_error.py` it has

    def __init__(self, settings: EigenvalueSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._seed = seed
        self.goal = EigenvalueGoal.of(settings.targets, settings.allowed_miss())

    def evaluator(self) -> Evaluator:
        tables = self.development.tables

        def workspace(tree_size: int) -> tuple[GrowthTables, GraphBuffers, EigenvalueScorer]:
            buffers = GraphBuffers.empty(tables, tree_size)
            graph_size = len(buffers.network)
            scorer = EigenvalueScorer.of(self.goal, self.is_relative, graph_size, _CACHED_SCORES)
            return tables, buffers, scorer

        return with_workspace(_evaluate, workspace)

    def solved(self, standardized: float, hits: int) -> bool:
        """Whether every target is met, and there is no further eigenvalue.

        A further one costs no hit, but adds its penalty to the error.
        """
        targets = self.settings.targets
        return hits == len(targets) and standardized < penalty(targets) / len(targets)

    def has_zero_target(self) -> bool:
        return 0 in self.settings.targets

    def for_tuning(self) -> "TunedEigenvalue":
        return TunedEigenvalue(self.settings, self._seed)

    def fitting(self) -> Fitting:
        return EigenvalueFitting(self.development, self.settings.targets, self.goal)

    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        scorer = EigenvalueScorer.of(self.goal, self.is_relative, len(graph.nodes))
        return score_network(graph.network(), scorer)

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], list[Table]]:
        order, values = eigenvalues(graph.network())
        outcomes = target_outcomes(self.goal, values)
        targets = []
        for target, outcome in zip(self.settings.targets, outcomes, strict=True):
            miss = outcome.miss if math.isfinite(outcome.miss) else None
            targets.append({"target": _as_list(target), "miss": miss, "met": outcome.is_met})

        results = {
            "order": order,
            "eigenvalues": [_as_list(value) for value in values.tolist()],
            "targets": targets,
        }
        return results, [self._comparison(values, outcomes)]

    def _comparison(self, values: Array, outcomes: list[TargetOutcome]) -> Table:
        """A row for each target with its eigenvalue, and then one for each extra eigenvalue."""
        rows = root_rows(self.settings.targets, values, outcomes)
        title = f"Eigenvalues (rad/s), with a tolerance of {show_miss(self.goal.tolerance)}"
        return Table(title, ["target", "eigenvalue", "miss", ""], rows)

    def advise(self, graph: BondGraph) -> list[str]:
        order, values = eigenvalues(graph.network())
        outcomes = target_outcomes(self.goal, values)
        diagnosis = shortfall(outcomes, order, self.goal.tolerance)
        cause = obstacle(self.settings, self.settings.targets)
        if cause is not None:
            return [diagnosis, cause]
        return [diagnosis, *self._remedies(graph, outcomes)]

    def _remedies(self, graph: BondGraph, outcomes: list[TargetOutcome]) -> list[str]:
        """What to try where nothing rules a solution out."""
        aim = "exactly" if self.goal.tolerance <= _EXACT_TOLERANCE else "within the tolerance"
        return [
            "The paper's method only evolves the values, and stalls short of the targets.",
            f"To fit them too, and meet the targets {aim} (`gpsfs init` writes params/):",
            f"  {tuned_command(self.settings, self.settings.targets)}",
        ]

    def plot(self, graph: BondGraph, figure: Any) -> None:
        _, values = eigenvalues(graph.network())
        plot_eigenvalues(figure, values, np.array(self.settings.targets))

    def sweep(self, graph: BondGraph) -> Sweep:
        """From a decade below the slowest target to a decade above the fastest, in Hz."""
        hertz = [abs(target) / math.tau for target in self.settings.targets if target != 0]
        return Sweep(min(hertz) / 10, max(hertz) * 10)


class TunedEigenvalue(Eigenvalue):
    """The problem scored by the relative error, so that the search aims at what is solved."""

    is_relative = True
    measure = "relative"

    def tolerance(self) -> float:
        return self.goal.tolerance

    def solved(self, standardized: float, hits: int) -> bool:
        """Whether the error is within the tolerance, as only that of a solution is."""
        return standardized <= self.tolerance()

    def _remedies(self, graph: BondGraph, outcomes: list[TargetOutcome]) -> list[str]:
        remedies = rounding_advice(self.settings.targets, outcomes) + self.range_advice(graph)
        all_have_partners = all(outcome.partner != FREE for outcome in outcomes)
        if self.settings.series:
            remedies.append("A finer app.series, or a wider app.tolerance, is easier to meet.")
        elif self.settings.embryo is not None and all_have_partners:
            remedies.append(
                "The embryo's given parts may allow no closer design; more sites, or a wider "
                "app.tolerance, would leave more room."
            )
        return [*remedies, RESUME_ADVICE]


def _as_list(value: complex) -> list[float]:
    """A complex number in the form that JSON can hold."""
    return [value.real, value.imag]


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    tables: GrowthTables,
    buffers: GraphBuffers,
    scorer: EigenvalueScorer,
) -> None:
    """Fill in the listed individuals' scores: grow each circuit, and score its eigenvalues."""
    for turn, individual in enumerate(individuals):
        following = individuals[min(turn + 1, len(individuals) - 1)]
        fetch_ahead(population, following)

        size = develop(tables, population, individual, buffers, rounds_to_series=True)
        error, hits = error_and_hits(buffers.network[:size], scorer)
        scores.standardized[individual] = error
        scores.hits[individual] = hits
