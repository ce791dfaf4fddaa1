"""The design of a circuit of any topology, from a given netlist."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import xxhash

from gpsfs.circuits.design import report
from gpsfs.circuits.design.analysis import DesignAnalysis
from gpsfs.circuits.design.design_file import netlist_document, read_design, without_probes
from gpsfs.circuits.design.goal_problem import GoalProblem
from gpsfs.circuits.design.requirements import Requirements
from gpsfs.circuits.design.search_space import check_connect, opamp_of, search_space_of
from gpsfs.circuits.design.settings import DesignSettings
from gpsfs.circuits.exports.goal_plots import plot_goals, spice_sweep
from gpsfs.circuits.exports.parts import netlist_parts_list, netlist_parts_table
from gpsfs.circuits.exports.spice import spice_netlist
from gpsfs.circuits.fitting.goal_fitting import CircuitGrowth
from gpsfs.circuits.netlist.components import OPAMP, WIRE
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Role
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.circuits.nodal.parts import Circuits, Meters
from gpsfs.circuits.part_tolerance import check_sample_count, parse_part_tolerance, yield_estimate
from gpsfs.circuits.problem import DESIGN_FILE, RESUME_ADVICE
from gpsfs.circuits.specification.contradictions import passive_gain_faults
from gpsfs.circuits.specification.resolution import resolve_goals
from gpsfs.circuits.wiring.growth import NetlistGrowth
from gpsfs.config.entries import LocatedText
from gpsfs.config.errors import InputError, Origin, raise_faults
from gpsfs.config.sources import MAX_FILE_BYTES, decode_text, read_bytes
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Assessment, Description
from gpsfs.jit.policy import Array
from gpsfs.presentation.json_text import to_json
from gpsfs.presentation.plots import plot_svg

_REGIONS_PER_DECADE = 4
_BREAKS_A_RULE = "it has parts that the settings rule out, or an op-amp with no feedback at DC"


class NetlistDesign(GoalProblem):
    """Trees add parts to the netlist, and set the values of its free ones."""

    files = (DESIGN_FILE,)
    size_name = "parts"
    summary_details: ClassVar[Mapping[str, str]] = {"parts": "parts"}
    pictures = ("plot", "schematic")
    settings: DesignSettings

    def __init__(self, settings: DesignSettings, seed: int) -> None:
        super().__init__(settings, seed)
        connect = settings.connect or ()
        self.given = _given_netlist(settings)
        goals = resolve_goals(settings.goals, self.given, connect)
        requirements = Requirements.of(
            goals, self.given, settings.part_tolerance, settings.min_yield
        )
        requirements = replace(requirements, opamp_spread=settings.opamp.spread)
        self.search_space = search_space_of(settings, self.given, requirements.typical_omega)
        if all(choice.component != OPAMP for choice in self.search_space.kinds):
            raise_faults(passive_gain_faults(goals, self._with_free_parts_marked(), connect))

        meters = Meters(self.given, requirements.signals())
        self.wiring = NetlistGrowth(self.search_space, self.given, meters)
        self.language = self.wiring.language
        grids = self.wiring.rules.preferred_constants
        growth = CircuitGrowth(self.reduced, self.wiring.circuits, grids, has_all_columns=True)
        self.set_goals(requirements, meters, growth)

    def _with_free_parts_marked(self) -> Netlist:
        parts = [
            part._replace(role=Role.TUNED) if part.name in self.search_space.tuned else part
            for part in self.given.parts
        ]
        return Netlist(tuple(parts), self.given.domain)

    def reduced(self, population: Population) -> Unknowns:
        """Each individual as the tree of its tidied circuit."""
        return self.wiring.tidied(population).unknowns

    def structures(self, population: Population) -> Array:
        """A hash of each individual's tidied circuit.

        Where no part may be added, the region in which the values lie takes its place. So the
        search spreads over many regions, and fits from each.
        """
        tidied = self.wiring.tidied(population)
        if self.search_space.terminals:
            return tidied.hashes
        constants = tidied.unknowns.population.genes.constants.reshape(len(tidied.hashes), -1)
        regions = np.rint(constants * _REGIONS_PER_DECADE).astype(np.int64)
        return np.array([xxhash.xxh3_64_intdigest(row.tobytes()) >> 1 for row in regions], np.int64)

    def sizes(self, population: Population) -> Array:
        """How many parts each individual's tidied circuit adds."""
        return self.wiring.tidied(population).sizes

    def analyse(self, design: Netlist) -> DesignAnalysis:
        """What is found out about any netlist that has the nodes and parts which goals look at."""
        meters = Meters(design, self.requirements.signals())
        nodes = list(
            dict.fromkeys([*design.nodes(), *self.given.nodes(), *self.search_space.terminals])
        )
        return DesignAnalysis(self.requirements, meters, meters.parts(design, nodes))

    def describe(self, individual: Population) -> Description:
        design = self.wiring.netlist(individual)
        if design is None:
            return Description(advice=[f"The best individual is no circuit: {_BREAKS_A_RULE}."])
        return self._describe_design(design)

    def _describe_design(self, design: Netlist) -> Description:
        analysis = self.analyse(design)
        added = [p for p in design.parts if p.role == Role.ADDED and p.component != WIRE]
        results = report.goal_details(analysis) | {"parts": len(added)}
        shortfall = report.shortfall(analysis)
        return Description(
            details=results | {"design": netlist_document(design)},
            tables=[netlist_parts_table(design), *report.goal_tables(analysis)],
            files={DESIGN_FILE: to_json(netlist_document(design) | results, unfold=list)},
            shows_answer=True,
            advice=shortfall and [*shortfall, *self._remedies(design, len(added)), RESUME_ADVICE],
        )

    def _remedies(self, design: Netlist, added: int) -> list[str]:
        kinds = {choice.component: choice for choice in self.search_space.kinds}
        at_bound = []
        for part in design.parts:
            if part.role != Role.GIVEN and part.component.is_element:
                choice = self.search_space.tuned.get(part.name) or kinds.get(part.component)
                if choice and any(
                    math.isclose(part.value, end) for end in (choice.low, choice.high)
                ):
                    at_bound.append(part.name)

        remedies = []
        if at_bound:
            names = ", ".join(at_bound)
            remedies.append(f"A wider app.value_range may help: {names} ended at a bound of it.")
        if self.search_space.terminals and added == self.search_space.most_parts:
            remedies.append("It has as many parts as app.max_parts allows.")
        return remedies

    def assess_design(
        self, path: Path, part_tolerance: str | float | None, samples: int, seed: int
    ) -> Assessment:
        """Score a `design.json` or a SPICE file and, given a part tolerance, copies of it."""
        design = read_design(
            path, self.given, list(self.search_space.tuned), self.search_space.opamp
        )
        design = without_probes(design, [*self.given.nodes(), *self.search_space.terminals])
        _check_signals(path, design, self.requirements)
        analysis = self.analyse(design)
        checker = self.new_checker(analysis.meters)
        errors, hits = self.score_circuits(checker, Circuits.repeated(analysis.parts))
        details = dict(self._describe_design(design).details)
        assessment = Assessment(float(errors[0]), int(hits[0]), details)
        if part_tolerance is None:
            return assessment

        tolerance = parse_part_tolerance(part_tolerance)
        check_sample_count(samples)
        errors_of_copies = []
        good = 0
        for copies in analysis.inexact_circuits(tolerance, samples, seed):
            errors, are_good = self.score_copies(checker, copies)
            errors_of_copies += errors.tolist()
            good += int(are_good.sum())
        details.pop("yield", None)  # which is for the tolerance in the settings
        return assessment._replace(
            leading_details=yield_estimate(tolerance, errors_of_copies, good)
        )

    def exports(self) -> dict[str, Callable[[Population], str]]:
        writers: dict[str, Callable[[Netlist], str]] = {
            "design": lambda design: self._describe_design(design).files[DESIGN_FILE],
            "spice": self._spice,
            "bom": netlist_parts_list,  # the bill of materials
            "schematic": self._schematic,
            "plot": lambda design: plot_svg(partial(plot_goals, self.analyse(design))),
        }
        return {name: partial(self._export, write) for name, write in writers.items()}

    def _export(self, write: Callable[[Netlist], str], individual: Population) -> str:
        design = self.wiring.netlist(individual)
        if design is None:
            raise InputError(f"this individual is no circuit: {_BREAKS_A_RULE}")
        return write(design)

    def _spice(self, design: Netlist) -> str:
        sweep = spice_sweep(self.analyse(design))
        return spice_netlist(design, self.requirements.signals(), sweep)

    def _schematic(self, design: Netlist) -> str:
        from gpsfs.circuits.exports.drawing import netlist_schematic  # schemdraw is slow to import

        terms = [term for signal in self.requirements.signals() for term in signal.numerator]
        nodes = [node for term in terms if term.part is None for node in (term.high, term.low)]
        inputs = {GROUND, *design.source.nodes}
        outputs = [node for node in design.nodes() if node in nodes and node not in inputs]
        return netlist_schematic(design, outputs)


def _given_netlist(settings: DesignSettings) -> Netlist:
    netlist = settings.netlist
    if isinstance(netlist, Path):
        text = decode_text(read_bytes(netlist, MAX_FILE_BYTES), netlist)
        origin = Origin(str(netlist), 1)
    else:
        text = str(netlist)
        origin = netlist.origin if isinstance(netlist, LocatedText) else Origin("app.netlist")
        if origin.line is not None:  # the cards start below their key
            origin = origin._replace(line=origin.line + 1)
    read = partial(read_netlist, text, settings.domain, origin, opamp_of(settings))

    # A misspelt node in `connect` would otherwise be reported as a part that floats.
    check_connect(settings, read(connect=[*(settings.connect or ()), *text.split()]))
    return read(connect=settings.connect or ())


def _check_signals(path: Path, design: Netlist, requirements: Requirements) -> None:
    for signal in requirements.signals():
        for term in (*signal.numerator, *signal.denominator):
            if term.part is not None and design.part_named(term.part) is None:
                raise InputError(f"{path} has no part {term.part}, which {signal.text} needs")
            for node in (term.high, term.low):
                if term.part is None and node not in design.nodes():
                    raise InputError(f"{path} has no node {node}, which {signal.text} needs")
