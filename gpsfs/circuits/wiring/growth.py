"""Growing netlists from trees, as a problem needs it."""

from functools import partial

import numpy as np

from gpsfs.circuits.netlist.components import Component, Law
from gpsfs.circuits.netlist.netlist import Netlist, Part, Role
from gpsfs.circuits.nodal.parts import EXTENT, PART, Circuits, Meters
from gpsfs.circuits.wiring.development import TidiedTrees, tidy_all, wire_all
from gpsfs.circuits.wiring.edit_operator import edit_all
from gpsfs.circuits.wiring.language import FIRST_KIND_OPCODE, wiring_primitives
from gpsfs.circuits.wiring.naming import UNNAMED, named_in_order
from gpsfs.circuits.wiring.part_list import PartList
from gpsfs.circuits.wiring.rules import SearchSpace, WiringRules, pin_count
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.operators.edit import EditableLanguage
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.jit.policy import Array

_LEAST_OPCODES_PER_PART = 3


class NetlistGrowth:
    """The language of trees that add parts to a given netlist, and what they stand for."""

    def __init__(self, search_space: SearchSpace, given: Netlist, meters: Meters) -> None:
        self._search_space = search_space
        self._given = given
        self._meters = meters
        self._nodes = list(dict.fromkeys([*given.nodes(), *search_space.terminals]))
        self.rules = WiringRules.of(search_space, given, self._nodes, meters)
        primitives, tree = wiring_primitives(search_space)
        self.language = EditableLanguage(primitives, [tree], partial(edit_all, self.rules))

    def tidied(self, population: Population) -> TidiedTrees:
        """Each individual as the tree of its tidied circuit. None is larger than it was."""
        count = len(population.spans)
        constants = int(population.spans["constants"].sum())
        genes = Genes.empty(int(population.spans["size"].sum()), constants)
        spans = np.zeros((count, 1), SPAN)
        bounds = (np.empty(constants), np.empty(constants), np.empty(constants, np.int64))
        tidied = TidiedTrees(
            Unknowns(Population(genes, spans), *bounds), *np.empty((2, count), int)
        )
        tidy_all(self.rules, population, PartList.empty(self.rules), tidied)

        constants = int(spans["constants"].sum())
        written = Genes(genes.opcodes[: spans["size"].sum()], genes.constants[:constants])
        unknowns = Unknowns(Population(written, spans), *(each[:constants] for each in bounds))
        return tidied._replace(unknowns=unknowns)

    def circuits(self, tidied: Population, which: Array, rounds_to_series: bool) -> Circuits:
        """The circuits of the listed individuals, which are tidied already."""
        most_added = int(tidied.spans["size"][which].sum()) // _LEAST_OPCODES_PER_PART
        parts = np.empty(len(which) * len(self.rules.given) + most_added, PART)
        circuits = Circuits(parts, np.zeros(len(tidied.spans), EXTENT))
        wire_all(self.rules, tidied, which, rounds_to_series, PartList.empty(self.rules), circuits)
        return circuits

    def netlist(self, individual: Population) -> Netlist | None:
        """An individual's whole circuit, with names for all it adds. None if it breaks a rule."""
        tidied = self.tidied(individual).unknowns.population
        records = self.circuits(tidied, np.arange(1), rounds_to_series=True).parts_of(0)
        if len(records) == 0:
            return None

        parts = []
        for part in self._given.parts:
            if part.name in self._search_space.tuned:
                record = records[self._meters.place_of(part.name)]
                value = _own_value(record, part.component)
                part = part._replace(value=value, role=Role.TUNED, loss=float(record["loss"]))
            parts.append(part)

        kinds = tidied.genes.opcodes.astype(int) - FIRST_KIND_OPCODE
        kinds = kinds[(kinds >= 0) & (kinds < self.rules.kinds)]
        added = [
            self._added_part(record, self._search_space.kinds[kind].component)
            for record, kind in zip(records[len(self.rules.given) :], kinds, strict=True)
        ]
        return Netlist((*parts, *named_in_order(added, self._given)), self._given.domain)

    def _added_part(self, record: np.void, component: Component) -> Part:
        """A part without a name, and with a mark and a number for each of its inner nodes."""
        numbers = record["nodes"][: pin_count(component)].tolist()
        nodes = [self._nodes[n] if n < len(self._nodes) else f"{UNNAMED}{n}" for n in numbers]
        part = Part("", component, tuple(nodes), role=Role.ADDED)
        if component.law == Law.OPAMP:
            return part._replace(
                value=self._search_space.opamp.gain, bandwidth=self._search_space.opamp.bandwidth
            )
        if component.law == Law.WIRE:
            return part
        return part._replace(value=_own_value(record, component), loss=float(record["loss"]))


def _own_value(record: np.void, component: Component) -> float:
    """A spring's value has been inverted twice by now, which 15 digits hide."""
    return float(f"{record['value'] ** component.exponent:.15g}")
