"""The design of a circuit for a list of goals, from a given bond graph."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import Kind, is_part
from gpsfs.circuits.design import report
from gpsfs.circuits.design.analysis import DesignAnalysis
from gpsfs.circuits.design.goal_problem import GoalProblem
from gpsfs.circuits.design.requirements import Requirements
from gpsfs.circuits.exports.goal_plots import plot_goals, spice_sweep
from gpsfs.circuits.exports.spice import Sweep
from gpsfs.circuits.fitting.goal_fitting import CircuitGrowth
from gpsfs.circuits.goals.goal import Goal
from gpsfs.circuits.growth.lowering import lowered_network, lowered_trees
from gpsfs.circuits.growth.settings import CircuitSettings
from gpsfs.circuits.netlist.from_graph import GRAPH_OUTPUT, netlist_of
from gpsfs.circuits.nodal.parts import NONE, Circuits, Meters
from gpsfs.circuits.problem import RESUME_ADVICE, CircuitProblem
from gpsfs.circuits.specification.resolution import resolve_goals
from gpsfs.circuits.specification.settings import GoalSettings
from gpsfs.config.errors import Fault, InputError, raise_faults
from gpsfs.gp.problem import Table


class GraphDesign(GoalProblem, CircuitProblem):
    """Trees grow the embryo, and the goals look at its output, which they call `out`."""

    def __init__(
        self,
        settings: CircuitSettings,
        seed: int,
        goals: dict[int, GoalSettings],
        part_tolerance: float = 0.0,
        min_yield: float = 0.99,
    ) -> None:
        super().__init__(settings, seed)
        given = netlist_of(self.development.embryo)
        resolved = resolve_goals(goals, given)
        raise_faults(_faults_of_other_signals(resolved))
        requirements = Requirements.of(resolved, given, part_tolerance, min_yield)

        # Through a two-port, one value scales many parts. Such fits find slopes by differences.
        has_two_ports = not {Kind.TF, Kind.GY}.isdisjoint(settings.added_kinds())
        if has_two_ports and part_tolerance > 0:
            cause = "is not for designs that may add TF or GY; try those with `gpsfs eval`"
            raise InputError(Fault(cause, "app.part_tolerance"))
        growth = CircuitGrowth(
            reduced=self.reduced,
            circuits=partial(lowered_trees, self.development),
            grids=self.development.tables.series_exponents,
            has_all_columns=not has_two_ports,
        )
        self.set_goals(requirements, Meters(given, requirements.signals()), growth)
        self._design_checker = self.new_checker()

    def analysis_of(self, graph: BondGraph) -> DesignAnalysis:
        """What is found out about a design. Its parts that the embryo lacks may be inexact."""
        exact = set(self.development.embryo.nodes)
        is_chosen = np.array([is_part(node.kind) and node not in exact for node in graph.nodes])
        columns = np.where(is_chosen, np.cumsum(is_chosen) - 1, NONE)
        parts = lowered_network(graph.network(), graph.output_index(), columns)
        return DesignAnalysis(self.requirements, self.meters, parts)

    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        circuit = Circuits.repeated(self.analysis_of(graph).parts)
        errors, hits = self.score_circuits(self._design_checker, circuit)
        return float(errors[0]), int(hits[0])

    def score_copy(self, graph: BondGraph) -> tuple[float, bool]:
        circuit = Circuits.repeated(self.analysis_of(graph).parts)
        errors, are_good = self.score_copies(self._design_checker, circuit)
        return float(errors[0]), bool(are_good[0])

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], list[Table]]:
        analysis = self.analysis_of(graph)
        return report.goal_details(analysis), report.goal_tables(analysis)

    def advise(self, graph: BondGraph) -> list[str]:
        shortfall = report.shortfall(self.analysis_of(graph))
        return shortfall and [*shortfall, *self.range_advice(graph), RESUME_ADVICE]

    def plot(self, graph: BondGraph, figure: Any) -> None:
        plot_goals(self.analysis_of(graph), figure)

    def sweep(self, graph: BondGraph) -> Sweep:
        return spice_sweep(self.analysis_of(graph))


def _faults_of_other_signals(goals: Sequence[Goal]) -> list[Fault]:
    """Only the output is sure to be the same quantity in every graph that grows."""
    (output,) = GRAPH_OUTPUT.numerator
    faults = []
    for goal in goals:
        terms = (*goal.signal.numerator, *goal.signal.denominator)
        if any(term._replace(coefficient=1.0) != output for term in terms):
            cause = f"an embryo has only the signal {GRAPH_OUTPUT.text}; give a netlist for others"
            faults.append(Fault(cause, f"app.goals[{goal.number}].of"))
    return faults
