"""What the problems on bond graphs share: how trees become designs, and how those are shown.

A *design* is a circuit as users get it: a tidied bond graph with named parts.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError, Node
from gpsfs.circuits.bondgraph.notation import read_design
from gpsfs.circuits.exports.diagram import bond_graph_diagram
from gpsfs.circuits.exports.outline import outline
from gpsfs.circuits.exports.parts import parts_list
from gpsfs.circuits.exports.spice import Sweep, spice_netlist
from gpsfs.circuits.growth.development import Development
from gpsfs.circuits.growth.measures import count_added_parts, structure_hashes
from gpsfs.circuits.growth.settings import CircuitSettings
from gpsfs.circuits.growth.tidying import tidy_graph
from gpsfs.circuits.growth.tree_writing import tidied_trees
from gpsfs.circuits.netlist.from_graph import GRAPH_OUTPUT, netlist_of
from gpsfs.circuits.part_tolerance import (
    check_sample_count,
    inexact_graphs,
    parse_part_tolerance,
    yield_estimate,
)
from gpsfs.config.errors import InputError
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Assessment, Description, Problem, Table
from gpsfs.jit.policy import Array
from gpsfs.presentation.drawing import to_dot, to_svg
from gpsfs.presentation.json_text import to_json
from gpsfs.presentation.plots import plot_svg

DESIGN_FILE = "design.json"
RESUME_ADVICE = "To search on, give `gpsfs resume` this run's folder and a larger budget."


class CircuitProblem(Problem):
    """A problem whose trees grow circuits. A subclass adds the goal, and an `evaluator` for it."""

    files = (DESIGN_FILE,)
    size_name = "parts"
    summary_details: ClassVar[Mapping[str, str]] = {"parts": "parts"}
    pictures = ("plot", "schematic", "svg")
    shows_zeros = False  # whether a design keeps the eigenvalues at 0 that merging would remove
    settings: CircuitSettings

    def __init__(self, settings: CircuitSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.development = Development(settings)
        self.language = self.development.language

    @abstractmethod
    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        """A design's standardized fitness and hits."""

    @abstractmethod
    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], list[Table]]:
        """A design's results for `design.json`, and tables that set them beside the goal."""

    @abstractmethod
    def advise(self, graph: BondGraph) -> list[str]:
        """Lines on what to try, if a run ends with this design unsolved."""

    @abstractmethod
    def plot(self, graph: BondGraph, figure: Any) -> None:
        """Draw the design's behaviour against the goal, on a Matplotlib figure."""

    @abstractmethod
    def sweep(self, graph: BondGraph) -> Sweep:
        """What a simulator should show of a design."""

    def score_copy(self, graph: BondGraph) -> tuple[float, bool]:
        """The error of one built copy of a design, and whether it counts toward the yield."""
        error, hits = self.score_design(graph)
        return error, self.solved(error, hits)

    def sizes(self, population: Population) -> Array:
        """How many parts each individual adds to the embryo."""
        return count_added_parts(self.development.tables, population)

    def has_zero_target(self) -> bool:
        """Whether the goal asks for an eigenvalue at 0. If not, a reduced form is rid of them."""
        return False

    def reduced(self, population: Population) -> Unknowns:
        """Each individual as the tree of its tidied circuit, with one constant for each value."""
        return tidied_trees(self.development, population, self.has_zero_target())

    def structures(self, population: Population) -> Array:
        """A hash of each individual's tidied circuit, which different trees can have in common."""
        return structure_hashes(self.development.tables, population, self.has_zero_target())

    def design(self, individual: Population) -> BondGraph:
        """The circuit that is shown and exported: the grown one, with like parts merged."""
        return tidy_graph(self.development, individual, self.shows_zeros)

    def added_parts(self, graph: BondGraph) -> list[Node]:
        """The parts of a design that the embryo does not have."""
        given = {node.id for node in self.development.embryo.nodes}
        return [part for part in graph.parts() if part.id not in given]

    def range_advice(self, graph: BondGraph) -> list[str]:
        """A line that names the added or replaced parts at a bound of their range, if any are."""
        unchanged = set(self.development.embryo.nodes)
        chosen = [part for part in graph.parts() if part not in unchanged]
        at_bound = [part.id for part in chosen if self.settings.is_at_bound(part)]
        if not at_bound:
            return []
        return [f"A wider app.value_range may help: {', '.join(at_bound)} ended at a bound of it."]

    def describe(self, individual: Population) -> Description:
        return self.describe_design(self.design(individual))

    def describe_design(self, graph: BondGraph) -> Description:
        """A design's results, its tables, its `design.json` and, if it is unsolved, advice."""
        results, comparisons = self.analyse(graph)
        standardized, hits = self.score_design(graph)
        added = self.added_parts(graph)
        results["hits"] = hits
        results["parts"] = len(added)
        # A design from a file may have kinds or values that these settings don't allow.
        unavailable = [part.id for part in added if not self.settings.offers(part)]
        if unavailable:
            results["unavailable_parts"] = unavailable

        noun = "part" if len(added) == 1 else "parts"
        lines = [[line] for line in outline(graph, self.settings.domain)]
        drawing = Table(f"Design, with {len(added)} added {noun}", ["bond graph"], lines)
        return Description(
            details=results | {"design": graph.document()},
            tables=[drawing, *comparisons],
            files={DESIGN_FILE: to_json(graph.document() | results, unfold=list)},
            shows_answer=True,
            advice=[] if self.solved(standardized, hits) else self.advise(graph),
        )

    def assess_design(
        self, path: Path, part_tolerance: str | float | None, samples: int, seed: int
    ) -> Assessment:
        """Score a `design.json` and, given a part tolerance, so many random samples of it."""
        graph = read_design(path)
        standardized, hits = self.score_design(graph)
        details = dict(self.describe_design(graph).details)
        if part_tolerance is None:
            return Assessment(standardized, hits, details)

        tolerance = parse_part_tolerance(part_tolerance)
        check_sample_count(samples)
        copies = inexact_graphs(graph, self.development.embryo, tolerance, samples, seed)
        errors, are_good = zip(*map(self.score_copy, copies), strict=True)
        estimate = yield_estimate(tolerance, errors, sum(are_good))
        details.pop("yield", None)  # which is for the tolerance in the settings
        return Assessment(standardized, hits, details, leading_details=estimate)

    def exports(self) -> dict[str, Callable[[Population], str]]:
        embryo = self.development.embryo
        domain = self.settings.domain
        writers: dict[str, Callable[[BondGraph], str]] = {
            "design": lambda graph: self.describe_design(graph).files[DESIGN_FILE],
            "spice": lambda graph: spice_netlist(
                netlist_of(graph), [GRAPH_OUTPUT], self.sweep(graph)
            ),
            "statespace": _state_space_json,
            "bom": lambda graph: parts_list(graph, embryo, domain),  # the bill of materials
            "dot": lambda graph: to_dot(bond_graph_diagram(graph)),
            "svg": lambda graph: to_svg(bond_graph_diagram(graph)),
            "schematic": lambda graph: _schematic_svg(graph, domain),
            "plot": lambda graph: plot_svg(partial(self.plot, graph)),
        }
        return {name: partial(self._export, write) for name, write in writers.items()}

    def _export(self, write: Callable[[BondGraph], str], individual: Population) -> str:
        try:
            return write(self.design(individual))
        except GraphError as error:
            raise InputError(str(error)) from None


def _state_space_json(graph: BondGraph) -> str:
    from gpsfs.circuits.analysis.state_space import state_space  # no run needs it

    return to_json(state_space(graph)._asdict(), unfold=list)


def _schematic_svg(graph: BondGraph, domain: str) -> str:
    from gpsfs.circuits.exports.schematic import schematic  # schemdraw is slow to import

    return schematic(graph, domain)
