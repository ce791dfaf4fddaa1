"""The algorithm. One population is one island, and plain GP is the same loop with SFS off."""

from typing import NamedTuple, Self

import numpy as np

from gpsfs.engine.breeder import Breeder
from gpsfs.engine.champions import Champion, update_champions
from gpsfs.engine.cohort import Cohort
from gpsfs.engine.exchange import exchange
from gpsfs.engine.scorer import Scorer
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.statistics import Statistics, gather
from gpsfs.engine.team import Team
from gpsfs.engine.tuning.front import update_front
from gpsfs.engine.tuning.tuner import Tuner, Tuning
from gpsfs.gp.initial import create
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.gp.randomness import Stream
from gpsfs.jit.policy import Array
from gpsfs.sfs.control import draw_focus
from gpsfs.sfs.labels import fresh_labels, inherit_labels
from gpsfs.sfs.sharing import parent_pool
from gpsfs.sfs.table import STRUCTURE, Census, take_census


class Moment(NamedTuple):
    generation: int
    evaluations: int


class Generation(NamedTuple):
    """All that the next generation depends on, besides the settings and the problem."""

    number: int
    cohort: Cohort
    census: Census
    statistics: Statistics
    champions: list[Champion]
    tuning: Tuning
    solved_at: Moment | None = None

    @property
    def best(self) -> Champion:
        """The best of the run; with a front, the smallest solution if there is one."""
        return self.tuning.front[-1].champion if self.tuning.front else self.champions[0]


class Evolution:
    """A generation's trees stay intact until its grandchildren are bred; champions are copies."""

    def __init__(
        self, settings: SearchSettings, problem: Problem, workers: int = 1, champions: int = 1
    ) -> None:
        self._settings, self._problem, self._champions = settings, problem, champions
        self._team = Team(workers)
        self._breeder = Breeder(settings, problem.language, self._team)
        self._scorer = Scorer(problem, self._team, settings.multiple.subpops, settings.pop_size)
        self._tuner = (
            Tuner(settings, problem, self._team, self._scorer) if settings.tune.enabled else None
        )
        self._cases = problem.fitness_cases * settings.selects_on_cases()
        self._routes = settings.routes(len(problem.language.trees))

    def first(self) -> Generation:
        return self._start(0, Statistics.empty(self._settings.multiple.subpops), [], Tuning())

    def _start(
        self, number: int, statistics: Statistics, champions: list[Champion], tuning: Tuning
    ) -> Generation:
        """A random generation, in a run that has come so far."""
        settings, total = self._settings, self._settings.individuals
        shape, stream = (
            (settings.multiple.subpops, settings.pop_size),
            Stream(settings.random_seed, number),
        )
        population = create(self._problem.language, settings.init, settings, shape, stream)
        cohort = Cohort(population, Scores.empty(total, self._cases), fresh_labels(number, total))
        self._score(cohort, np.ones(total, np.uint8))
        nobody = Census(np.empty(0, STRUCTURE), np.arange(0))
        return self._complete(
            Generation(number - 1, cohort, nobody, statistics, champions, tuning),
            cohort,
            nobody.table,
        )

    def after(self, last: Generation) -> Generation:
        settings, stream = self._settings, Stream(self._settings.random_seed, last.number + 1)
        is_solved = last.solved_at is not None
        if (
            self._tuner
            and not is_solved
            and last.tuning.is_stuck(settings.tune.patience, last.number)
        ):
            fresh = Tuning(front=last.tuning.front, gained_at=last.number)
            return self._start(stream.generation, last.statistics, last.champions, fresh)
        last = last._replace(cohort=self._scorer.with_errors(last.cohort, self._cases))
        parents, census = self._exchange(last, stream)
        unshared = (
            self._tuner.ranking(parents, is_solved, last.number)
            if self._tuner
            else parents.scores.standardized
        )
        pool, table = parent_pool(settings.sfs, unshared, census, settings.multiple.subpops)
        pool = pool._replace(sizes=parents.population.sizes(), errors=parents.scores.errors)
        focus = draw_focus(settings.sfs, settings.individuals, stream)
        children, lineage = self._breeder.breed(parents.population, pool, unshared, focus, stream)
        labels = inherit_labels(parents.labels, lineage, stream.generation)
        cohort = Cohort(children, parents.scores.take(lineage.parents), labels)
        self._score(cohort, lineage.changes)
        return self._complete(last, cohort, table)

    def _complete(self, last: Generation, cohort: Cohort, table: Array) -> Generation:
        """Count the structures of a scored generation, tune it, and take its statistics."""
        number, size, tuning = last.number + 1, self._settings.pop_size, last.tuning
        census = take_census(table, cohort.labels, cohort.scores.standardized, number)
        if self._tuner:
            stream = Stream(self._settings.random_seed, number)
            cohort, memory = self._tuner.tune(cohort, census, tuning.memory, stream, self._relabel)
            census = take_census(census.table, cohort.labels, cohort.scores.standardized, number)
            least = float(cohort.scores.standardized.min())
            tuning = tuning._replace(memory=memory).noting(least, number)
        if self._tuner or self._problem.needs_front:
            sizes = self._problem.sizes(cohort.population)
            front = update_front(tuning.front, self._problem, cohort, sizes, number, size)
            tuning = tuning._replace(front=front)
        statistics = gather(cohort, census, last.statistics, self._scorer.take_count())
        champions = update_champions(last.champions, self._champions, cohort, number, size)
        generation = Generation(
            number, cohort, census, statistics, champions, tuning, last.solved_at
        )
        if not last.solved_at and self._problem.solved(*generation.best[:2]):
            return generation._replace(solved_at=Moment(number, int(statistics.evaluations[0])))
        return generation

    def score_uncounted(self, population: Population) -> Scores:
        return self._scorer.uncounted(population)

    def _score(self, cohort: Cohort, wanted: Array) -> None:
        self._relabel(cohort)
        self._scorer.score(cohort, wanted)

    def _relabel(self, cohort: Cohort) -> None:
        if self._settings.sfs.labels == "canonical":
            cohort.labels[:] = self._problem.structures(cohort.population)

    def _exchange(self, last: Generation, stream: Stream) -> tuple[Cohort, Census]:
        if not (self._routes and last.number) or last.number % self._settings.exchange_interval():
            return last.cohort, last.census
        cohort = exchange(last.cohort, self._routes, self._settings.pop_size, stream, self._score)
        return cohort, take_census(
            last.census.table, cohort.labels, cohort.scores.standardized, last.number
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._team.close()
        self._problem.close()
