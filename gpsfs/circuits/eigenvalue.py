"""The paper's problem: a circuit with given eigenvalues."""

import math
from typing import Any

import numpy as np

from gpsfs.circuits.bondgraph.eigenvalues import eigenvalues
from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.development import Blueprint, Womb, develop
from gpsfs.circuits.eigenvalue_advice import (
    beyond_floats,
    obstacle,
    shortfall,
    show_miss,
    tuned_command,
)
from gpsfs.circuits.eigenvalue_error import Judge, error_and_hits, penalty, score_network
from gpsfs.circuits.eigenvalue_fit import EigenvalueFitting
from gpsfs.circuits.misses import Goal, Outcome, outcomes
from gpsfs.circuits.pairing import FREE
from gpsfs.circuits.problem import MORE_TIME, CircuitProblem
from gpsfs.circuits.settings import CircuitSettings
from gpsfs.circuits.targets import Targets, show_eigenvalue
from gpsfs.config.settings import key, required
from gpsfs.config.values import Percentage
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.population import Population, fetch_ahead, genes_of
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.jit.policy import Array, kernel

_EXACT = 1e-9
_WITH_SERIES = 1e-2


class EigenvalueSettings(CircuitSettings):
    targets: Targets = required(
        "The eigenvalues in rad/s, such as -0.1+-5j or -3; a complex one implies its conjugate."
    )
    tolerance: Percentage | None = key(
        None,
        "How far each target's real and imaginary part may be missed, relative to its own size; "
        "if not set, 1e-9, or 1% with app.series.",
    )

    def allowed_miss(self) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return _WITH_SERIES if self.series else _EXACT


class Eigenvalue(CircuitProblem):
    """Scored by the paper's error, the mean distance from the targets."""

    settings_model = EigenvalueSettings
    settings: EigenvalueSettings
    counts_zeros = True
    is_relative = False

    def __init__(self, settings: EigenvalueSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._seed = seed
        self.goal = Goal.of(settings.targets, settings.allowed_miss())

    def evaluator(self) -> Evaluator:
        blueprint = self.development.blueprint

        def workspace(tree_size: int) -> tuple[Blueprint, Womb, Judge]:
            womb = Womb.empty(blueprint, tree_size)
            judge = Judge.of(self.goal, self.is_relative, len(womb.numbers), 1 << 14)
            return blueprint, womb, judge

        return with_workspace(_evaluate, workspace)

    def solved(self, standardized: float, hits: int) -> bool:
        """An extra eigenvalue costs no hit, and shows only in the error."""
        targets = self.settings.targets
        return hits == len(targets) and standardized < penalty(targets) / len(targets)

    def for_tuning(self) -> "TunedEigenvalue":
        return TunedEigenvalue(self.settings, self._seed)

    def fitting(self) -> Fitting:
        return EigenvalueFitting(self.development, self.settings.targets, self.goal)

    def hertz(self) -> tuple[float, float]:
        sizes = [abs(target) / math.tau for target in self.settings.targets if target]
        return min(sizes) / 10, max(sizes) * 10

    def plot(self, graph: BondGraph, figure: Any) -> None:
        axes = figure.add_subplot()
        targets, values = np.array(self.settings.targets), eigenvalues(graph.network())[1]
        shown = values[abs(values) <= 3 * abs(targets).max()]
        axes.plot(
            targets.real,
            targets.imag,
            "o",
            color="#c0392b",
            fillstyle="none",
            markersize=11,
            label="target",
        )
        axes.plot(shown.real, shown.imag, "x", color="#1f4e8c", label="eigenvalue")
        beyond = (
            f"; {len(values) - len(shown)} more far outside" if len(shown) < len(values) else ""
        )
        axes.set(
            xlabel="real part (rad/s)",
            ylabel="imaginary part (rad/s)",
            title=f"Eigenvalues{beyond}",
        )
        reach = 0.3 * abs(targets).max()  # the origin stays in view, so that tiny errors look tiny
        axes.update_datalim([(0, -reach), (0, reach)])
        axes.autoscale_view()
        axes.legend()

    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        return score_network(
            graph.network(), Judge.of(self.goal, self.is_relative, len(graph.nodes))
        )

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], Table]:
        order, values = eigenvalues(graph.network())
        found = outcomes(self.goal, values)
        rows = []
        listed = []
        for target, (partner, miss, is_met) in zip(self.settings.targets, found, strict=True):
            verdict = "met" if is_met else "not met"
            if partner == FREE:
                rows.append([show_eigenvalue(target), "none", "", verdict])
            else:
                rows.append(
                    [
                        show_eigenvalue(target),
                        show_eigenvalue(values[partner]),
                        show_miss(miss),
                        verdict,
                    ]
                )
            finite_miss = miss if math.isfinite(miss) else None
            listed.append({"target": _pair(target), "miss": finite_miss, "met": is_met})
        paired = {outcome.partner for outcome in found}
        for index, value in enumerate(values):
            if index not in paired:
                rows.append(["none", show_eigenvalue(value), "", "extra"])
        results = {
            "order": order,
            "eigenvalues": [_pair(value) for value in values.tolist()],
            "targets": listed,
        }
        title = f"Eigenvalues (rad/s), with a tolerance of {show_miss(self.goal.tolerance)}"
        return results, Table(title, ["target", "eigenvalue", "miss", ""], rows)

    def advise(self, graph: BondGraph) -> list[str]:
        order, values = eigenvalues(graph.network())
        found = outcomes(self.goal, values)
        cause = obstacle(self.settings, self.settings.targets)
        remedies = [cause] if cause else self._remedies(graph, found)
        return [shortfall(found, order, self.goal.tolerance), *remedies]

    def _remedies(self, graph: BondGraph, found: list[Outcome]) -> list[str]:
        aim = "exactly" if self.goal.tolerance <= _EXACT else "within the tolerance"
        return [
            "The paper's method only evolves the values, and stalls short of the targets.",
            f"To fit them too, and meet the targets {aim} (`gpsfs init` writes params/):",
            f"  {tuned_command(self.settings, self.settings.targets)}",
        ]


class TunedEigenvalue(Eigenvalue):
    """Scored by the relative error, so that the search aims at what counts as solved."""

    is_relative = True
    measure = "relative"

    def tolerance(self) -> float:
        return self.goal.tolerance

    def solved(self, standardized: float, hits: int) -> bool:
        return standardized <= self.tolerance()

    def _remedies(self, graph: BondGraph, found: list[Outcome]) -> list[str]:
        remedies = beyond_floats(self.settings.targets, found) + self.range_advice(graph)
        if self.settings.series:
            remedies.append("A finer app.series, or a wider app.tolerance, is easier to meet.")
        elif self.settings.embryo and all(outcome.partner != FREE for outcome in found):
            remedies.append(
                "The embryo's given parts may allow no closer design; more sites, or a wider "
                "app.tolerance, would leave more room."
            )
        return [*remedies, MORE_TIME]


def _pair(value: complex) -> list[float]:
    return [value.real, value.imag]


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    blueprint: Blueprint,
    womb: Womb,
    judge: Judge,
) -> None:
    for turn, individual in enumerate(individuals):
        fetch_ahead(population, individuals[min(turn + 1, len(individuals) - 1)])
        size = develop(
            blueprint, genes_of(population.genes, population.spans[individual, 0]), womb, True
        )
        error, hits = error_and_hits(womb.network[:size], judge)
        scores.standardized[individual], scores.hits[individual] = error, hits
