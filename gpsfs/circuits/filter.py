"""A circuit whose gain stays within a mask."""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.folding import empty_folds
from gpsfs.circuits.bondgraph.fraction import Fraction
from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.bondgraph.response import gain, gain_slopes, gains, trace
from gpsfs.circuits.development import NONE, develop
from gpsfs.circuits.fitting import Bench, CircuitFitting
from gpsfs.circuits.mask import BAND, Bands, check_mask
from gpsfs.circuits.problem import MORE_TIME, CircuitProblem
from gpsfs.circuits.settings import CircuitSettings, Range
from gpsfs.config.settings import required
from gpsfs.gp.fitting import Fitting, Trial
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Evaluator, Scores, Table, with_workspace
from gpsfs.jit.lanes import WIDTH, aligned, load, store, where
from gpsfs.jit.policy import Array, kernel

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
        from_zero = [not band.start for _, band in sorted(settings.bands.items())]
        self._shown_starts = np.where(from_zero, 1e-4 * self.bands["end"], self.bands["start"])
        self._output = self.development.embryo.output_index()

    def evaluator(self) -> Evaluator:
        blueprint = self.development.blueprint
        evaluate = with_workspace(
            _evaluate,
            lambda size: (
                self.bands,
                np.empty(len(self.bands)),
                self._output,
                Bench.empty(blueprint, size),
            ),
        )

        return remembering(evaluate)

    def error_unit(self) -> float:
        return 5.0  # dB

    def fitting(self) -> Fitting:
        # Ripples crowd toward the edges of a band, and so do these points.
        places = (1 - np.cos(np.linspace(0, np.pi, _POINTS))) / 2
        columns = aligned(4, len(self.bands), _POINTS)
        for index, (start, end, floor, ceiling) in enumerate(self.bands.tolist()):
            lowest = self._shown_starts[index]
            omegas = np.r_[start, lowest * (end / lowest) ** places[1:]]
            margin = min(0.03 * (ceiling - floor), 0.02 if floor > -math.inf else 0.2)
            rows = (omegas, floor + margin, ceiling - margin, 1.0 if floor > -math.inf else 0.25)
            for column, row in zip(columns, rows, strict=True):
                column[index] = row
        samples = _Samples(self._output, *columns.reshape(4, -1))
        return CircuitFitting(self.development, len(samples.omegas), 1, _fill, samples)

    def _check(self, graph: BondGraph) -> tuple[tuple[float, int], Array]:
        fraction, violations = Fraction.empty(len(graph.nodes)), np.empty(len(self.bands))
        folds = empty_folds(len(fraction.terms))
        return _check_graph(
            graph.network(), graph.output_index(), fraction, folds, self.bands, violations
        ), violations

    def score_design(self, graph: BondGraph) -> tuple[float, int]:
        return self._check(graph)[0]

    def analyse(self, graph: BondGraph) -> tuple[dict[str, Any], Table]:
        rows, violations = [], self._check(graph)[1].tolist()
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

    def advise(self, graph: BondGraph) -> list[str]:
        (worst, hits), violations = self._check(graph)
        missed = len(self.bands) - hits
        advice = [
            f"The design misses {missed} of {len(self.bands)} bands, by up to {worst:.3g} dB."
        ]
        embryo = self.development.embryo
        for start, end, floor, _ in self.bands[violations > 0].tolist():
            hertz = np.geomspace(start, end, 100) / math.tau
            passed = gains(embryo.network(), self._output, hertz).max()
            if floor > passed > -math.inf:
                advice.append(
                    f"The mask asks for {floor:g} dB where the embryo alone passes {passed:.2f} "
                    "dB. Gains are output over source, so the loss in the given parts counts."
                )
                break
        return [*advice, *self.range_advice(graph), MORE_TIME]

    def hertz(self) -> tuple[float, float]:
        return self._shown_starts.min() / math.tau, self.bands["end"].max() / math.tau

    def plot(self, graph: BondGraph, figure: Any) -> None:
        """Where bands have both limits, a second panel shows them from close by."""
        hertz = np.geomspace(self.hertz()[0] / 1.5, self.hertz()[1] * 1.5, 4000)
        decibels = gains(graph.network(), graph.output_index(), hertz)
        limits = np.array([self.bands["floor"], self.bands["ceiling"]])
        given, corridors = limits[np.isfinite(limits)], limits[:, np.isfinite(limits).all(axis=0)]
        views = [(given.min() - 30, given.max() + 8)]
        if corridors.size:
            views.append(
                (corridors.min() - np.ptp(corridors) / 2, corridors.max() + np.ptp(corridors) / 2)
            )
        panels = figure.subplots(
            len(views), sharex=True, squeeze=False, height_ratios=[2, 1][: len(views)]
        )
        for axes, (low, high) in zip(panels[:, 0], views, strict=True):
            for start, end, floor, ceiling in self.bands.tolist():
                for pair in ((low, max(floor, low)), (min(ceiling, high), high)):
                    axes.fill_between(
                        [start / math.tau, end / math.tau], *pair, color="#e9b8b3", linewidth=0
                    )
            axes.semilogx(hertz, decibels, color="#1f4e8c")
            axes.set(ylabel="gain (dB)", xlim=hertz[[0, -1]], ylim=(low, high))
        panels[0, 0].set_title("Response; the mask forbids the shaded areas")
        panels[-1, 0].set_xlabel("frequency (Hz)")


@kernel
def _check_graph(
    network: Array, output: int, fraction: Fraction, folds: Array, bands: Array, violations: Array
) -> tuple[float, int]:
    return check_mask(trace(network, output, fraction, folds), bands, violations)


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    bands: Array,
    violations: Array,
    output: int,
    bench: Bench,
) -> None:
    for individual in individuals:
        tree = genes_of(population.genes, population.spans[individual, 0])
        network = bench.womb.network[: develop(bench.blueprint, tree, bench.womb, True)]
        circuit = trace(network, bench.womb.placed[output], bench.fraction, bench.folds)
        scores.standardized[individual], scores.hits[individual] = check_mask(
            circuit, bands, violations
        )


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
