"""The paper's problem: a circuit with given eigenvalues."""

import math
from typing import Any

import numpy as np

from gpsfs.bondgraph.eigenvalues import eigenvalues
from gpsfs.bondgraph.graph import BondGraph
from gpsfs.config.settings import key, required
from gpsfs.config.values import Percentage
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.population import Population, fetch_ahead, genes_of
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.jit.policy import Array, kernel
from gpsfs.problems.circuits.development import Blueprint, Womb, develop
from gpsfs.problems.circuits.eigenvalue_error import Judge, error_and_hits, partners, score_network
from gpsfs.problems.circuits.eigenvalue_fit import eigenvalue_fitting
from gpsfs.problems.circuits.pairing import FREE
from gpsfs.problems.circuits.problem import CircuitProblem
from gpsfs.problems.circuits.settings import CircuitSettings
from gpsfs.problems.circuits.targets import Targets

_EXACT = 1e-9


class EigenvalueSettings(CircuitSettings):
    targets: Targets = required(
        "The eigenvalues in rad/s, such as -0.1+-5j or -3; a complex one implies its conjugate."
    )
    tolerance: Percentage | None = key(
        None,
        "The error that counts as solved, as a fraction of the largest target's magnitude; "
        "if not set, 1e-9, or 1e-2 with app.series.",
    )


class Eigenvalue(CircuitProblem):
    settings_model = EigenvalueSettings
    settings: EigenvalueSettings

    def evaluator(self) -> Evaluator:
        blueprint = self.development.blueprint

        def workspace(tree_size: int) -> tuple[Blueprint, Womb, Judge]:
            womb = Womb.empty(blueprint, tree_size)
            return blueprint, womb, Judge.of(self.settings.targets, len(womb.numbers), 1 << 14)

        return with_workspace(_evaluate, workspace)

    def tolerance(self) -> float:
        """A k-fold target can only be met to the k-th root of what counts as exact."""
        targets, fraction = self.settings.targets, self.settings.tolerance
        if fraction is None:
            fraction = 1e-2 if self.settings.series else _EXACT
        rounding, most = min(fraction, _EXACT), 1 / len(targets)  # half the cost of a missing one
        roots = [
            min(rounding ** (1 / targets.count(target)), most) if target else 0
            for target in targets
        ]
        return float(
            max(map(abs, targets)) * sum(max(fraction, root) for root in roots) / len(targets)
        )

    def notices(self) -> list[str]:
        allowed, targets = self.tolerance() * len(self.settings.targets), self.settings.targets
        if allowed < (slowest := min(map(abs, filter(None, targets)))):
            return []
        return [
            f"a solved design may miss one target by {allowed:.3g}, and the slowest is only "
            f"{slowest:.3g}; lower app.tolerance if that one matters"
        ]

    def error_unit(self) -> float:
        """The cost of one missing eigenvalue."""
        return 2 * max(map(abs, self.settings.targets)) / len(self.settings.targets)

    def fitting(self) -> Fitting:
        return eigenvalue_fitting(self.development, self.settings.targets)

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
        beyond = f"; {len(values) - len(shown)} more far outside" * (len(shown) < len(values))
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
        return score_network(graph.network(), Judge.of(self.settings.targets, len(graph.nodes)))

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], Table]:
        order, values = eigenvalues(graph.network())
        targets, rows = self.settings.targets, []
        paired = partners(targets, values)
        for target, index in zip(targets, paired, strict=True):
            distance = "" if index == FREE else f"{abs(values[index] - target):.3g}"
            rows.append(
                [_show(target), "none" if index == FREE else _show(values[index]), distance]
            )
        rows += [["none", _show(value), ""] for i, value in enumerate(values) if i not in paired]
        results = {"order": order, "eigenvalues": [[z.real, z.imag] for z in values.tolist()]}
        return results, Table("Eigenvalues (rad/s)", ["target", "eigenvalue", "distance"], rows)


def _show(value: complex) -> str:
    return f"{value.real:.6g}{value.imag:+.6g}j" if value.imag else f"{value.real:.6g}"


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
