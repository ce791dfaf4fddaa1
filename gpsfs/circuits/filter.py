"""The filter problem: a circuit whose gain stays within a mask.

A mask is a list of bands of frequencies, each with a floor for the gain, a ceiling, or both. A
band's violation is by how many dB the gain leaves those limits at most.
"""

import math
from typing import Any, ClassVar

import numpy as np

from gpsfs.circuits.analysis.response import gains, transfer_function
from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.exports.plots import plot_response
from gpsfs.circuits.fitting.base import CircuitBuffers
from gpsfs.circuits.fitting.mask_residuals import MaskFitting
from gpsfs.circuits.goals.mask import Bands, mask_array
from gpsfs.circuits.goals.mask_sweep import band_violations, check_mask
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.settings import CircuitSettings, ValueRange
from gpsfs.circuits.problem import RESUME_ADVICE, CircuitProblem
from gpsfs.config.settings import required
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.gp.score_cache import with_score_cache
from gpsfs.jit.policy import Array, kernel

_DECIBELS_PER_PART = 5.0  # about how much of a violation one useful part removes
_SHOWN_POINTS = 4000  # the frequencies of a plot, and of a band in the table
_ADVICE_POINTS = 100  # those at which the embryo alone is tried in a band
_PLOT_MARGIN = 1.5  # the factor by which a plot goes beyond the mask's frequencies


class FilterSettings(CircuitSettings):
    """The keys under `app` for `problem: filter`."""

    default_ranges: ClassVar[dict[Kind, ValueRange]] = {
        Kind.R: ValueRange(1, 1e6),
        Kind.C: ValueRange(1e-12, 1e-3),
        Kind.I: ValueRange(1e-7, 100),
    }

    bands: Bands = required("")  # the keys of a band have the help


class Filter(CircuitProblem):
    """The error is the worst violation of the mask in dB, and a hit is a band that is met."""

    settings_model = FilterSettings
    settings: FilterSettings

    def __init__(self, settings: FilterSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.bands = mask_array(settings.bands)  # in rad/s, whereas users write and read Hz

    def evaluator(self) -> Evaluator:
        given_output = self.development.embryo.output_index()

        def workspace(tree_size: int) -> tuple[Array, Array, int, CircuitBuffers]:
            violations = np.empty(len(self.bands))
            buffers = CircuitBuffers.empty(self.development.tables, tree_size)
            return self.bands, violations, given_output, buffers

        return with_score_cache(with_workspace(_evaluate, workspace))

    def error_unit(self) -> float:
        return _DECIBELS_PER_PART

    def fitting(self) -> Fitting:
        return MaskFitting(self.development, self.bands)

    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        worst, hits, _ = band_violations(graph.network(), graph.output_index(), self.bands)
        return worst, hits

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], Table]:
        _, _, violations = band_violations(graph.network(), graph.output_index(), self.bands)
        rows = []
        for band, violation in zip(self.bands, violations, strict=True):
            decibels = _gains_in_band(graph, band, _SHOWN_POINTS)
            hertz = f"{band['start'] / math.tau:g} to {band['end'] / math.tau:g}"
            mask = f"{band['floor']:g} to {band['ceiling']:g}"
            response = f"{decibels.min():.2f} to {decibels.max():.2f}"
            verdict = "met" if violation == 0 else f"missed by {violation:.3g} dB"
            rows.append([hertz, mask, response, verdict])

        table = Table("Bands", ["Hz", "mask (dB)", "response (dB)", ""], rows)
        return {"violations_db": violations.tolist()}, table

    def advise(self, graph: BondGraph) -> list[str]:
        worst, hits, violations = band_violations(graph.network(), graph.output_index(), self.bands)
        missed = len(self.bands) - hits
        return [
            f"The design misses {missed} of {len(self.bands)} bands, by up to {worst:.3g} dB.",
            *self._embryo_loss_advice(self.bands[violations > 0]),
            *self.range_advice(graph),
            RESUME_ADVICE,
        ]

    def _embryo_loss_advice(self, missed_bands: Array) -> list[str]:
        """A line on the first band that asks for more gain than the embryo passes, if one does."""
        for band in missed_bands:
            passed = _gains_in_band(self.development.embryo, band, _ADVICE_POINTS).max()
            if passed < band["floor"]:
                return [
                    f"The mask asks for {band['floor']:g} dB where the embryo alone passes "
                    f"{passed:.2f} dB. Gains are output over source, so the loss in the given "
                    "parts counts."
                ]
        return []

    def plot(self, graph: BondGraph, figure: Any) -> None:
        lowest, highest = self.frequency_range()
        hertz = np.geomspace(lowest / _PLOT_MARGIN, highest * _PLOT_MARGIN, _SHOWN_POINTS)
        decibels = gains(graph.network(), graph.output_index(), hertz)
        plot_response(figure, hertz, decibels, self.bands)

    def frequency_range(self) -> tuple[float, float]:
        return self.bands["shown_start"].min() / math.tau, self.bands["end"].max() / math.tau


def _gains_in_band(graph: BondGraph, band: Any, points: int) -> Array:
    """A graph's gain in dB at so many frequencies across a band."""
    hertz = np.geomspace(band["start"], band["end"], points) / math.tau
    return gains(graph.network(), graph.output_index(), hertz)


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    bands: Array,
    violations: Array,
    given_output: int,
    buffers: CircuitBuffers,
) -> None:
    """Fill in the listed individuals' scores: grow each one's circuit, and sweep its response.

    `violations` is working memory, and `given_output` is the output's index in the embryo.
    """
    graph = buffers.graph
    for individual in individuals:
        size = develop(buffers.tables, population, individual, graph, rounds_to_series=True)
        network = graph.network[:size]
        output = graph.index_of_given[given_output]
        transfer = transfer_function(network, output, buffers.fraction, buffers.term_values)
        worst, hits = check_mask(transfer, bands, violations)
        scores.standardized[individual] = worst
        scores.hits[individual] = hits
