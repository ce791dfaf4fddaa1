"""The filter problem, a short form of `problem: circuit`: a bond graph's gain within a mask.

A mask is a list of bands of frequencies, each with a floor for the gain, a ceiling, or both. A
band's violation is by how many dB the gain leaves those limits at most.
"""

from typing import Any

import numpy as np

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.design.graph_problem import GraphDesign
from gpsfs.circuits.goals.mask import Bands
from gpsfs.circuits.growth.settings import PracticalSettings
from gpsfs.circuits.specification.settings import GoalSettings
from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import required
from gpsfs.gp.problem import Problem, Table
from gpsfs.jit.policy import Array

_DECIBELS_PER_PART = 5.0  # about how much of a violation one useful part removes


class FilterSettings(PracticalSettings):
    """The keys under `app` for `problem: filter`."""

    bands: Bands = required("")  # the keys of a band have the help


class Filter(GraphDesign):
    """The error is the worst violation of the mask in dB or 0, and a hit is a band that is met."""

    settings_model = FilterSettings

    def __init__(self, settings: FilterSettings, seed: int) -> None:
        goals = {
            number: GoalSettings.model_validate(band.model_dump(by_alias=True, exclude_none=True))
            for number, band in settings.bands.items()
        }
        try:
            super().__init__(settings, seed, goals)
        except InputError as error:
            raise InputError(*map(_in_terms_of_bands, error.faults)) from None
        self._decibels = np.array([goal.violation_unit for goal in self.requirements.goals])

    def errors(self, by_goal: Array, worst: Array) -> Array:
        return np.asarray((by_goal * self._decibels).max(axis=1, initial=0.0))

    def error_unit(self) -> float:
        return _DECIBELS_PER_PART

    def merit(self, standardized: Array) -> Array:
        return Problem.merit(self, standardized)

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], list[Table]]:
        details, tables = super().analyse(graph)
        violations = [max(-finding.margin, 0.0) for finding in self.analysis_of(graph).findings]
        return {"violations_db": violations} | details, tables

    def advise(self, graph: BondGraph) -> list[str]:
        shortfall, *remedies = super().advise(graph)
        return [shortfall, *self._embryo_loss_advice(graph), *remedies]

    def _embryo_loss_advice(self, graph: BondGraph) -> list[str]:
        """A line on the first missed band that asks for more gain than the embryo passes."""
        of_embryo = self.analysis_of(self.development.embryo).findings
        for finding, alone in zip(self.analysis_of(graph).findings, of_embryo, strict=True):
            floor = finding.goal.knots["floor"][0]
            if not finding.is_met and alone.highest < floor:
                return [
                    f"The mask asks for {floor:g} dB where the embryo alone passes "
                    f"{alone.highest:.2f} dB. Gains are output over source, so the loss in the "
                    "given parts counts."
                ]
        return []


def _in_terms_of_bands(fault: Fault) -> Fault:
    key = fault.key and fault.key.replace("app.goals", "app.bands")
    return fault._replace(cause=fault.cause.replace("goal", "band"), key=key)
