"""The paper's problem: a circuit with given eigenvalues."""

from typing import Any

from gpsfs.bondgraph.eigenvalues import eigenvalues
from gpsfs.bondgraph.graph import BondGraph
from gpsfs.config.settings import key, required
from gpsfs.config.values import Weight
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.jit.policy import Array, kernel
from gpsfs.problems.circuits.development import Blueprint, Womb, develop
from gpsfs.problems.circuits.eigenvalue_error import Judge, error_and_hits, partners, score_network
from gpsfs.problems.circuits.pairing import FREE
from gpsfs.problems.circuits.problem import CircuitProblem
from gpsfs.problems.circuits.settings import CircuitSettings
from gpsfs.problems.circuits.targets import Targets


class EigenvalueSettings(CircuitSettings):
    targets: Targets = required(
        "The eigenvalues in rad/s, such as -0.1+-5j or -3; a complex one implies its conjugate."
    )
    tolerance: Weight = key(
        1e-9, "The error that counts as solved, as a fraction of the largest target's magnitude."
    )


class Eigenvalue(CircuitProblem):
    settings_model = EigenvalueSettings
    settings: EigenvalueSettings

    def evaluator(self) -> Evaluator:
        blueprint = self.development.blueprint

        def workspace(tree_size: int) -> tuple[Blueprint, Womb, Judge]:
            womb = Womb.empty(blueprint, tree_size)
            return blueprint, womb, Judge.of(self.settings.targets, len(womb.numbers))

        return with_workspace(_evaluate, workspace)

    def solved(self, standardized: float, hits: int) -> bool:
        return standardized <= self.settings.tolerance * max(map(abs, self.settings.targets))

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
    for individual in individuals:
        size = develop(blueprint, genes_of(population.genes, population.spans[individual, 0]), womb)
        error, hits = error_and_hits(womb.network[:size], judge)
        scores.standardized[individual], scores.hits[individual] = error, hits
