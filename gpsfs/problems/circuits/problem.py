"""What the circuit problems have in common."""

import json
from abc import abstractmethod
from typing import Any

from gpsfs.bondgraph.graph import BondGraph
from gpsfs.bondgraph.outline import outline
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Description, Problem, Table
from gpsfs.jit.policy import Array
from gpsfs.problems.circuits.development import Development
from gpsfs.problems.circuits.measures import added_parts, structures
from gpsfs.problems.circuits.settings import CircuitSettings


class CircuitProblem(Problem):
    files = ("design.json",)
    size_name = "parts"

    def __init__(self, settings: CircuitSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.development = Development(settings)
        self.language = self.development.language

    @abstractmethod
    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        """Standardized fitness and hits."""

    @abstractmethod
    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], Table]:
        """Results for `design.json`, and a table that sets them beside the goal."""

    @abstractmethod
    def plot(self, graph: BondGraph, axes: Any) -> None:
        """Draw the design's behaviour against the goal, on Matplotlib axes."""

    def sizes(self, population: Population) -> Array:
        return added_parts(self.development.blueprint, population)

    def structures(self, population: Population) -> Array:
        return structures(self.development.blueprint, population)

    def describe(self, individual: Population) -> Description:
        return self.describe_design(self.development.graph(individual.tree(0, 0)))

    def describe_design(self, graph: BondGraph) -> Description:
        results, comparison = self.analyse(graph)
        parts = len(graph.parts()) - len(self.development.embryo.parts())
        results |= {"parts": parts}
        drawing = Table(
            f"Design, with {parts} added parts", ["bond graph"], [[line] for line in outline(graph)]
        )
        return Description(
            details=results | {"design": graph.document()},
            tables=[drawing, comparison],
            files={"design.json": _one_item_a_line(graph.document() | results)},
        )


def _one_item_a_line(document: dict[str, Any]) -> str:
    def show(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    return (
        "{\n"
        + ",\n".join(f'  "{name}": {show(value)}' for name, value in document.items())
        + "\n}\n"
    )
