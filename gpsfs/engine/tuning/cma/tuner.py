"""A generation's work of CMA-ES: new searches start, all go on, and their gains join the children.

A search lasts for as many generations as it needs, so it is part of the `ImproverState`.
"""

import math

import numpy as np

from gpsfs.engine.generation import History, ImproverState
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.tuning.cma.effort import SEARCHED, newest, waiting_order
from gpsfs.engine.tuning.cma.searches import Searches, advance, start_searches
from gpsfs.gp.cohort import Cohort, first_occurrences
from gpsfs.gp.fitting import MAX_UNKNOWNS
from gpsfs.gp.pedigree import Source, without_parents
from gpsfs.gp.problem import Problem
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.ranking import Worst
from gpsfs.jit.policy import Array

_TABLE = "cma.table"  # its name in the `ImproverState`, and so in checkpoints


class CmaTuner:
    """Keeps up to `tune.searches` searches going in each subpopulation."""

    def __init__(self, settings: SearchSettings, problem: Problem, scorer: Scorer) -> None:
        self._tune = settings.tune
        self._seed = settings.random_seed
        self._subpops = settings.multiple.subpops
        self._subpop_size = settings.pop_size
        self._size_price = settings.search_in_force().parsimony or 0.0
        self._limits = settings.limits(problem.language)
        self._problem = problem
        self._scorer = scorer

        evaluations = self._tune.effort * settings.pop_size
        self._iterations = math.ceil(evaluations / (self._tune.searches * self._tune.samples))

    def improve(
        self, children: Cohort, history: History, generation: int
    ) -> tuple[Cohort, History]:
        """The children with the searches' gains in place of the worst, and the new history."""
        table, ongoing = self._unpack(history.improver_state)
        slots = self._choose(children, table, ongoing)
        searches = Searches.joined([ongoing, self._start(children, slots)])

        stream = Stream(self._seed, generation).for_purpose(Purpose.TUNE)
        leading_errors = children.scores.standardized.reshape(self._subpops, -1).min(axis=1)
        errors_before = searches.subjects["error"].copy()
        language = self._problem.language
        advance(searches, self._iterations, leading_errors, stream, language, self._scorer)
        has_gained = searches.subjects["error"] < errors_before

        is_over = searches.races["is_over"]
        table = newest(np.concatenate([table, _rows_of(searches)[is_over]]), self._tune.memory)
        state = {_TABLE: table} | searches.take(np.flatnonzero(~is_over)).as_arrays()

        children = self._with_gains(children, searches, np.flatnonzero(has_gained), stream)
        return children, History(history.table, state)

    def _unpack(self, state: ImproverState) -> tuple[Array, Searches]:
        """The table of the searches that have ended, and those that go on."""
        if _TABLE not in state:
            return np.empty(0, SEARCHED), self._no_searches()
        return state[_TABLE], Searches.from_arrays(state)

    def _no_searches(self) -> Searches:
        return Searches.none(len(self._problem.language.trees), self._tune.samples)

    def _choose(self, cohort: Cohort, table: Array, ongoing: Searches) -> Array:
        """A slot for each search that can start, subpopulation by subpopulation."""
        taken = np.bincount(ongoing.subjects["subpop"], minlength=self._subpops)
        vacancies = self._tune.searches - taken
        if not vacancies.any():
            return np.empty(0, np.int64)

        known = newest(np.concatenate([table, _rows_of(ongoing)]), self._tune.memory)
        queue = waiting_order(self._problem, cohort, known, self._size_price)
        queue = queue[self._is_searchable(cohort)[queue]]
        chosen = []
        for subpop in np.flatnonzero(vacancies):
            own = queue[queue // self._subpop_size == subpop]
            one_of_each_label = own[first_occurrences(cohort.labels[own])]
            chosen.append(one_of_each_label[: vacancies[subpop]])
        return np.concatenate(chosen)

    def _is_searchable(self, cohort: Cohort) -> Array:
        """Whether each individual's reduced form is within the limits, and has a free constant."""
        reduced = self._problem.reduced(cohort.population.copy())
        counts = reduced.population.constant_counts()
        owners = np.repeat(np.arange(len(counts)), counts)
        free_counts = np.bincount(owners[reduced.lower < reduced.upper], minlength=len(counts))
        is_within_limits = self._limits.allow(reduced.population) & (counts <= MAX_UNKNOWNS)
        return np.asarray(is_within_limits & (free_counts > 0))

    def _start(self, cohort: Cohort, slots: Array) -> Searches:
        """A search from the reduced form of the individual in each slot."""
        if len(slots) == 0:
            return self._no_searches()
        unknowns = self._problem.reduced(cohort.population.extract(slots))
        scored = self._scorer.score(unknowns.population, cohort.labels[slots], slots)
        subpops = slots // self._subpop_size
        language = self._problem.language
        return start_searches(unknowns, scored, subpops, self._tune.samples, language, self._scorer)

    def _with_gains(
        self, cohort: Cohort, searches: Searches, which: Array, stream: Stream
    ) -> Cohort:
        """The best individual of each listed search replaces one of its subpopulation's worst."""
        if len(which) == 0:
            return cohort
        which = which[np.argsort(searches.subjects["subpop"][which], kind="stable")]
        subjects = searches.subjects[which]
        everyone = SelectionPool.of(cohort.scores.standardized, self._subpops)
        slots = Worst().select(everyone, subjects["subpop"], stream)
        best = self._scorer.score(searches.individuals.extract(which), subjects["label"], slots)
        pedigree = without_parents(cohort.pedigree["id"][slots], stream.generation, Source.TUNING)
        # A search does not know its individual's age, and must not make an old one young.
        pedigree["origin"] = cohort.pedigree["origin"].min()
        return cohort.with_replaced(slots, best._replace(pedigree=pedigree))


def _rows_of(searches: Searches) -> Array:
    """The searches as rows of the table."""
    rows = np.empty(len(searches.subjects), SEARCHED)
    rows["label"] = searches.subjects["label"]
    rows["error"] = searches.subjects["error"]
    return rows
