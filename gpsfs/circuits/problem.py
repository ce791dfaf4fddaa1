"""What the circuit problems have in common."""

import json
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError, Node
from gpsfs.circuits.bondgraph.outline import outline
from gpsfs.circuits.bondgraph.parts import parts_list
from gpsfs.circuits.bondgraph.spice import netlist
from gpsfs.circuits.development import Development
from gpsfs.circuits.exports import (
    bond_graph_diagram,
    schematic_svg,
    state_space_json,
)
from gpsfs.circuits.measures import added_parts, structures
from gpsfs.circuits.settings import CircuitSettings, DesignFile
from gpsfs.circuits.tidying import tidy_graph
from gpsfs.config.errors import InputError, Origin
from gpsfs.config.sources import read_bytes
from gpsfs.config.validation import validate
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Assessment, Description, Problem, Table
from gpsfs.jit.policy import Array
from gpsfs.presentation.drawing import plot_svg, to_dot, to_svg
from gpsfs.presentation.json_text import to_json

MAX_DESIGN_BYTES = 20_000_000
MORE_TIME = "To search on, give `gpsfs resume` this run's folder and a larger budget."


class CircuitProblem(Problem):
    files = ("design.json",)
    size_name = "parts"
    pictures = ("plot", "schematic", "svg")
    counts_zeros = False  # whether eigenvalues at 0 matter, which merging parts can remove
    settings: CircuitSettings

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
    def advise(self, graph: BondGraph) -> list[str]:
        """What to try, if a run ends with this design unsolved."""

    @abstractmethod
    def plot(self, graph: BondGraph, figure: Any) -> None:
        """Draw the design's behaviour against the goal, on a Matplotlib figure."""

    @abstractmethod
    def hertz(self) -> tuple[float, float]:
        """The frequencies between which the design is of interest."""

    def design(self, individual: Population) -> BondGraph:
        """The circuit that is shown and exported: the grown one, with like parts merged."""
        return tidy_graph(self.development, individual.tree(0, 0), self.counts_zeros)

    def added(self, graph: BondGraph) -> list[Node]:
        given = {node.id for node in self.development.embryo.nodes}
        return [node for node in graph.parts() if node.id not in given]

    def range_advice(self, graph: BondGraph) -> list[str]:
        """A replaced part is held to the range too."""
        given = set(self.development.embryo.nodes)
        chosen = (node for node in graph.parts() if node not in given)
        pressed = ", ".join(node.id for node in chosen if self.settings.is_at_bound(node))
        if not pressed:
            return []
        return [f"A wider app.value_range may help: {pressed} ended at a bound of it."]

    def exports(self) -> dict[str, Callable[[Population], str]]:
        embryo, domain = self.development.embryo, self.settings.domain
        writers: dict[str, Callable[[BondGraph], str]] = {
            "design": lambda graph: self.describe_design(graph).files["design.json"],
            "spice": lambda graph: netlist(graph, *self.hertz()),
            "statespace": state_space_json,
            "bom": lambda graph: parts_list(graph, embryo, domain),
            "dot": lambda graph: to_dot(bond_graph_diagram(graph)),
            "svg": lambda graph: to_svg(bond_graph_diagram(graph)),
            "schematic": lambda graph: schematic_svg(graph, domain),
            "plot": lambda graph: plot_svg(partial(self.plot, graph)),
        }
        return {name: partial(self._export, write) for name, write in writers.items()}

    def _export(self, write: Callable[[BondGraph], str], individual: Population) -> str:
        try:
            return write(self.design(individual))
        except GraphError as error:
            raise InputError(str(error)) from None

    def sizes(self, population: Population) -> Array:
        return added_parts(self.development.blueprint, population)

    def structures(self, population: Population) -> Array:
        return structures(self.development.blueprint, population)

    def assess_design(
        self, path: Path, part_tolerance: str | float | None, samples: int, seed: int
    ) -> Assessment:
        from gpsfs.circuits.tolerances import monte_carlo, parse_part_tolerance

        graph = read_design(path)
        standardized, hits = self.score_design(graph)
        details = dict(self.describe_design(graph).details)
        if part_tolerance is not None:
            tolerance = parse_part_tolerance(part_tolerance)
            details = monte_carlo(self, graph, tolerance, samples, seed) | details
        return Assessment(standardized, hits, details)

    def describe(self, individual: Population) -> Description:
        return self.describe_design(self.design(individual))

    def describe_design(self, graph: BondGraph) -> Description:
        results, comparison = self.analyse(graph)
        standardized, hits = self.score_design(graph)
        added = self.added(graph)
        results |= {"hits": hits, "parts": len(added)}
        if unavailable := [node.id for node in added if not self.settings.offers(node)]:
            results |= {"unavailable_parts": unavailable}
        drawing = Table(
            f"Design, with {len(added)} added {'part' if len(added) == 1 else 'parts'}",
            ["bond graph"],
            [[line] for line in outline(graph, self.settings.domain)],
        )
        return Description(
            details=results | {"design": graph.document()},
            tables=[drawing, comparison],
            files={"design.json": to_json(graph.document() | results, unfold=list)},
            shows_answer=True,
            advice=[] if self.solved(standardized, hits) else self.advise(graph),
        )


def read_design(path: Path) -> BondGraph:
    content = read_bytes(path, MAX_DESIGN_BYTES)
    try:
        return validate(DesignFile, json.loads(content), ["id", "kind", "value"]).graph()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except InputError as error:
        raise InputError(
            *(fault._replace(origin=Origin(str(path))) for fault in error.faults)
        ) from None
