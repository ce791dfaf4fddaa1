"""Designs from SPICE text, each beside its exact analysis."""

import random
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpsfs.circuits.checking.checker import GoalChecker
from gpsfs.circuits.design.analysis import DesignAnalysis
from gpsfs.circuits.design.requirements import Requirements
from gpsfs.circuits.netlist.netlist import OpampModel, Role
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.circuits.nodal.parts import Circuits, Meters
from gpsfs.circuits.specification.resolution import resolve_goals
from gpsfs.config.errors import InputError, Origin
from tests.circuits.specification.helpers import settings
from tests.oracles.netlists import ExactSignal
from tests.oracles.random_netlists import FAMILIES, random_netlist


class Design:
    """A netlist whose elements are all tuned. Semicolons may stand between its cards."""

    def __init__(self, text, signal="V(out)", domain="electrical"):
        self.text = text
        self.signal_text = signal
        cards = "* title\n" + text.replace("; ", "\n")
        self.given = read_netlist(cards, domain, Origin("test"), OpampModel(1e5, 1e7))
        parts = [part._replace(role=Role.TUNED) for part in self.given.parts]
        self.netlist = replace(self.given, parts=tuple(parts))
        self.tuned_names = [part.name for part in parts if part.component.is_element]
        self.plain = self.analysis("at: 1, max: 1")
        self.signal = self.plain.requirements.goals[0].signal

    def __repr__(self):
        return f"Design({'; '.join(self.text.splitlines())!r}, {self.signal_text!r})"

    @cached_property
    def exact(self):
        return ExactSignal(self.netlist, self.signal)

    def analysis(self, keys):
        """For one goal on the signal, which is written as between YAML's braces."""
        if not keys.startswith("poles"):
            keys += f', of: "{self.signal_text}"'
        goals = resolve_goals(settings(keys).goals, self.given)
        requirements = Requirements.of(goals, self.given)
        meters = Meters(self.netlist, requirements.signals())
        return DesignAnalysis(requirements, meters, meters.parts(self.netlist, self.given.nodes()))

    def finding(self, keys):
        return self.analysis(keys).findings[0]

    def passes_as_stable(self):
        rows = checker_of(self.plain).violations(Circuits.repeated(self.plain.parts))
        return not np.isnan(rows[0, 0])


def checker_of(analysis):
    requirements = analysis.requirements
    return GoalChecker(requirements.goals, analysis.meters, requirements.span())


def random_design(seed):
    """One that has a solution, and a signal that is not 0. The families take turns."""
    rng = random.Random(seed)
    while True:
        try:
            design = Design(*random_netlist(rng, family_of(seed)))
            if not design.exact.numerator.is_zero and not design.exact.denominator.is_zero:
                return design
        except (InputError, ZeroDivisionError):
            continue


def family_of(seed):
    """Every other netlist has values from many decades, or from within a factor of 25."""
    turns = (*FAMILIES, "wide", "narrow")
    return turns[seed % len(turns)]
