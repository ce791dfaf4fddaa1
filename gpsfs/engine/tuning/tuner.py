"""Which individuals are fitted in a generation, and what becomes of the results."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.scorer import Scorer
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.team import Share, Team
from gpsfs.engine.tuning.fitter import Fitter
from gpsfs.engine.tuning.front import Entry
from gpsfs.engine.tuning.memory import FITTED, fits_of, remember
from gpsfs.gp.fitting import Fitting, Unknowns
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.gp.randomness import Purpose, Stream, generator, start, uniform
from gpsfs.jit.policy import Array, kernel
from gpsfs.sfs.table import Census

_CYCLE = 16
_BATCH_RESIDUALS = 200_000  # bounds the memory of the Jacobians


class Tuning(NamedTuple):
    """What tuning carries from one generation to the next."""

    memory: Array = np.empty(0, FITTED)
    front: list[Entry] = []  # noqa: RUF012 (never changed in place)
    milestone: float = sys.float_info.max  # the error at the last real gain since a fresh start
    gained_at: int = 0

    def noting(self, error: float, generation: int) -> "Tuning":
        has_gained = error < 0.95 * self.milestone
        return self._replace(milestone=error, gained_at=generation) if has_gained else self

    def is_stuck(self, patience: int | None, generation: int) -> bool:
        return patience is not None and generation - self.gained_at >= patience + generation // 10


class Tuner:
    def __init__(
        self, settings: SearchSettings, problem: Problem, team: Team, scorer: Scorer
    ) -> None:
        self._settings, self._problem, self._team, self._scorer = settings, problem, team, scorer
        self._fittings = [fitting for _ in range(team.size) if (fitting := problem.fitting())]
        self._limits = settings.limits(problem.language)

    def ranking(self, cohort: Cohort, is_solved: bool, generation: int) -> Array:
        """The fitness that parents are chosen on: the error, and a price for size."""
        tune, problem = self._settings.tune, self._problem
        price = tune.parsimony
        if is_solved:
            # A steady high price starves the search, and a steady low one never strips a design.
            price = tune.shrink_parsimony * (generation % _CYCLE + 1) / _CYCLE
        sizes = problem.sizes(cohort.population)
        with np.errstate(over="ignore"):
            ranking = problem.merit(cohort.scores.standardized) + price * sizes
        if tune.size_crowding:
            order = np.lexsort((ranking, sizes))
            ranks = np.arange(len(order)) - sizes[order].searchsorted(sizes[order])
            ranking[order] += tune.size_crowding * np.log2(1 + ranks)
        return ranking

    def tune(
        self,
        cohort: Cohort,
        census: Census,
        memory: Array,
        stream: Stream,
        relabel: Callable[[Cohort], None],
    ) -> tuple[Cohort, Array]:
        """Each chosen structure's best member gives way to its fitted self, if that is no worse."""
        chosen, is_refit = self._choose(cohort, census, memory)
        met = cohort.labels[chosen]
        chosen, is_refit = self._without_repeats(cohort, chosen, is_refit, memory, relabel)
        if not len(chosen):
            return cohort, remember(memory, met, stream.generation, self._settings.tune.memory)
        population, used = self._fit(cohort.population, chosen, is_refit, stream.for_(Purpose.TUNE))
        fitted = Cohort(population, cohort.scores.take(chosen), cohort.labels[chosen])
        relabel(fitted)
        self._scorer.score_apart(fitted, chosen, used)
        good_enough = np.maximum(cohort.scores.standardized[chosen], self._problem.tolerance())
        is_kept = (fitted.scores.standardized <= good_enough) & self._limits.allow(population)
        labels = np.concatenate([met, fitted.labels])
        memory = remember(memory, labels, stream.generation, self._settings.tune.memory)
        return cohort.with_replaced(chosen[is_kept], fitted, np.flatnonzero(is_kept)), memory

    def _choose(self, cohort: Cohort, census: Census, memory: Array) -> tuple[Array, Array]:
        """New structures by the table's best fitness, and a few of the best old ones."""
        tune, table = self._settings.tune, census.table
        by_fitness = np.argsort(cohort.scores.standardized, kind="stable")
        leaders = by_fitness[np.unique(census.rows[by_fitness], return_index=True)[1]]
        rows = np.argsort(table["best"], kind="stable")
        fits = fits_of(memory, table["label"][rows])
        is_open = (
            (fits > 0)
            & (fits < tune.fits_per_structure)
            & (table["best"][rows] > self._problem.tolerance())
        )
        again = rows[is_open][: min(tune.refits, tune.structures)]
        rows = np.concatenate([again, rows[fits == 0]])[: tune.structures]
        return leaders[rows], np.arange(len(rows)) < len(again)

    def _without_repeats(
        self,
        cohort: Cohort,
        chosen: Array,
        is_refit: Array,
        memory: Array,
        relabel: Callable[[Cohort], None],
    ) -> tuple[Array, Array]:
        """A structure with redundant parts may turn out to be a known one once they are merged."""
        if not len(chosen):
            return chosen, is_refit
        tidy = self._fittings[0].unknowns(cohort.population.extract(chosen)).population
        labels = cohort.labels[chosen]
        relabel(Cohort(tidy, Scores.empty(0), labels))
        firsts = np.sort(np.unique(labels, return_index=True)[1])
        allowed = np.where(is_refit[firsts], self._settings.tune.fits_per_structure, 1)
        kept = firsts[fits_of(memory, labels[firsts]) < allowed]
        return chosen[kept], is_refit[kept]

    def _fit(
        self, population: Population, chosen: Array, is_refit: Array, stream: Stream
    ) -> tuple[Population, Array]:
        results: list[tuple[Array, Population, Array]] = []

        def fit_share(share: Share) -> None:
            fitting: Fitting = self._fittings[share.number]
            own = share.block(
                np.argsort(np.arange(len(chosen)) % 7, kind="stable")
            )  # evens out the costs
            size = max(_BATCH_RESIDUALS // fitting.residuals, 1)
            for batch in (own[first : first + size] for first in range(0, len(own), size)):
                unknowns = fitting.unknowns(population.extract(chosen[batch]))
                _scatter(unknowns, chosen[batch], is_refit[batch], stream, generator())
                used = Fitter(fitting, unknowns).fit(self._settings.tune.evaluations)
                results.append((batch, unknowns.population, used))

        self._team.run("tune", fit_share)
        batches, populations, used = zip(*results, strict=True)
        order = np.argsort(np.concatenate(batches))
        return Population.joined(populations).extract(order), np.concatenate(used)[order]


@kernel
def _scatter(unknowns: Unknowns, slots: Array, is_refit: Array, stream: Stream, rng: Array) -> None:
    """Move each constant of a refit by up to 1, and bring all constants within their bounds."""
    constants = unknowns.population.genes.constants
    for fit, spans in enumerate(unknowns.population.spans):
        start(rng, stream, slots[fit])
        for span in spans:
            for index in range(span.first_constant, span.first_constant + span.constants):
                moved = constants[index] + is_refit[fit] * (2 * uniform(rng) - 1)
                constants[index] = min(max(moved, unknowns.lower[index]), unknowns.upper[index])
