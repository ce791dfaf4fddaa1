"""A circuit whose gain stays within a mask."""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.bondgraph.folding import empty_folds
from gpsfs.bondgraph.fraction import Fraction
from gpsfs.bondgraph.graph import BondGraph
from gpsfs.bondgraph.network import Kind
from gpsfs.bondgraph.response import gain, gain_slopes, gains, trace
from gpsfs.config.settings import required
from gpsfs.gp.fitting import Fitting, Trial
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.jit.lanes import WIDTH, aligned, load, store, where
from gpsfs.jit.policy import Array, kernel
from gpsfs.problems.circuits.development import NONE, develop
from gpsfs.problems.circuits.fitting import Bench, CircuitFitting
from gpsfs.problems.circuits.mask import BAND, Bands, worst_violation
from gpsfs.problems.circuits.problem import CircuitProblem
from gpsfs.problems.circuits.settings import CircuitSettings, Range

_POINTS = 3 * WIDTH  # in each band, for fitting


class FilterSettings(CircuitSettings):
    default_ranges = {Kind.R: Range(1, 1e6), Kind.C: Range(1e-12, 1e-3), Kind.I: Range(1e-7, 100)}  # noqa: RUF012
    bands: Bands = required("")


class _Samples(NamedTuple):
    """Where the fit looks, and the mask there, drawn in a little so that it holds in between."""

    output: int
    omegas: Array
    floors: Array
    ceilings: Array
    weights: Array


class Filter(CircuitProblem):
    settings_model = FilterSettings
    settings: FilterSettings

    def __init__(self, settings: FilterSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.bands = np.array([band.row() for _, band in sorted(settings.bands.items())], BAND)
        self._output = self.development.embryo.output_index()

    def evaluator(self) -> Evaluator:
        blueprint = self.development.blueprint
        return with_workspace(
            _evaluate, lambda size: (self.bands, self._output, Bench.empty(blueprint, size))
        )

    def error_unit(self) -> float:
        return 5.0  # dB

    def fitting(self) -> Fitting:
        # Ripples crowd toward the edges of a band, and so do these points.
        places = (1 - np.cos(np.linspace(0, np.pi, _POINTS))) / 2
        columns = aligned(4, len(self.bands), _POINTS)
        for index, (start, end, floor, ceiling) in enumerate(self.bands.tolist()):
            omegas = start * (end / start) ** places
            margin = min(0.03 * (ceiling - floor), 0.02 if floor > -math.inf else 0.2)
            rows = (omegas, floor + margin, ceiling - margin, 1.0 if floor > -math.inf else 0.25)
            for column, row in zip(columns, rows, strict=True):
                column[index] = row
        samples = _Samples(self._output, *columns.reshape(4, -1))
        return CircuitFitting(self.development, len(samples.omegas), 1, _fill, samples)

    def _violations(self, graph: BondGraph) -> Array:
        fraction, found = Fraction.empty(len(graph.nodes)), np.empty(len(self.bands))
        _check_bands(
            graph.network(),
            graph.output_index(),
            fraction,
            empty_folds(len(fraction.terms)),
            self.bands,
            found,
        )
        return found

    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        violations = self._violations(graph)
        return float(violations.max()), int((violations == 0).sum())

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], Table]:
        rows, violations = [], self._violations(graph).tolist()
        for (start, end, floor, ceiling), violation in zip(
            self.bands.tolist(), violations, strict=True
        ):
            decibels = gains(
                graph.network(), graph.output_index(), np.geomspace(start, end, 4000) / math.tau
            )
            hertz, wanted = (
                f"{start / math.tau:g} to {end / math.tau:g}",
                f"{floor:g} to {ceiling:g}",
            )
            verdict = f"missed by {violation:.3g} dB" if violation else "met"
            rows.append([hertz, wanted, f"{decibels.min():.2f} to {decibels.max():.2f}", verdict])
        return {"violations_db": violations}, Table(
            "Bands", ["Hz", "mask (dB)", "response (dB)", ""], rows
        )

    def hertz(self) -> tuple[float, float]:
        return self.bands["start"].min() / math.tau, self.bands["end"].max() / math.tau

    def plot(self, graph: BondGraph, axes: Any) -> None:
        hertz = np.geomspace(self.hertz()[0] / 1.5, self.hertz()[1] * 1.5, 4000)
        decibels = gains(graph.network(), graph.output_index(), hertz)
        limits = np.r_[self.bands["floor"], self.bands["ceiling"]]
        low, high = limits[np.isfinite(limits)].min() - 30, limits[np.isfinite(limits)].max() + 8
        for start, end, floor, ceiling in self.bands.tolist():
            for pair in ((low, max(floor, low)), (min(ceiling, high), high)):
                axes.fill_between(
                    [start / math.tau, end / math.tau], *pair, color="#e9b8b3", linewidth=0
                )
        axes.semilogx(hertz, decibels, color="#1f4e8c")
        axes.set(xlabel="frequency (Hz)", ylabel="gain (dB)", xlim=hertz[[0, -1]], ylim=(low, high))
        axes.set_title("Response; the mask forbids the shaded areas")


@kernel
def _check_bands(
    network: Array, output: int, fraction: Fraction, folds: Array, bands: Array, found: Array
) -> None:
    circuit = trace(network, output, fraction, folds)
    for index in range(len(bands)):
        found[index] = worst_violation(circuit, bands[index:])


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    bands: Array,
    output: int,
    bench: Bench,
) -> None:
    for individual in individuals:
        tree = genes_of(population.genes, population.spans[individual, 0])
        network = bench.womb.network[: develop(bench.blueprint, tree, bench.womb, True)]
        circuit = trace(network, bench.womb.placed[output], bench.fraction, bench.folds)
        worst, hits = 0.0, 0
        for index in range(len(bands)):
            violation = worst_violation(circuit, bands[index:])
            worst, hits = max(worst, violation), hits + (violation == 0)
        scores.standardized[individual], scores.hits[individual] = worst, hits


@kernel
def _fill(samples: _Samples, trial: Trial, bench: Bench) -> None:
    for fit in trial.active:
        tree = genes_of(trial.population.genes, trial.population.spans[fit, 0])
        network = bench.womb.network[: develop(bench.blueprint, tree, bench.womb, False)]
        circuit = trace(network, bench.womb.placed[samples.output], bench.fraction, bench.folds)
        residuals, jacobian = trial.residuals[fit], trial.jacobian[fit]
        for start in range(0, len(residuals), WIDTH):
            omega = load(samples.omegas, start)
            decibels, floor, ceiling = (
                gain(circuit, omega),
                load(samples.floors, start),
                load(samples.ceilings, start),
            )
            excess = where(
                decibels > ceiling,
                decibels - ceiling,
                where(decibels < floor, decibels - floor, 0.0),
            )
            store(residuals, start, excess * load(samples.weights, start))
            gain_slopes(circuit, omega, bench.slopes)
            for row in range(start, start + WIDTH):
                factor = 20 * samples.weights[row] * (residuals[row] != 0)
                for node, column in enumerate(bench.womb.numbers[: len(network)]):
                    if column != NONE:
                        jacobian[row, column] = factor * bench.slopes[node, row - start]
