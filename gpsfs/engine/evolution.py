"""The algorithm. One population is one island, and plain GP is the same loop with SFS off."""

from typing import NamedTuple, Self

import numpy as np

from gpsfs.engine.breeder import Breeder
from gpsfs.engine.champions import Champion, update_champions
from gpsfs.engine.cohort import Cohort
from gpsfs.engine.exchange import exchange
from gpsfs.engine.scorer import Scorer
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.statistics import SUMMARY, Statistics, gather
from gpsfs.engine.team import Team
from gpsfs.gp.initial import create
from gpsfs.gp.problem import Problem, Scores
from gpsfs.gp.randomness import Stream
from gpsfs.sfs.control import draw_focus
from gpsfs.sfs.labels import fresh_labels, inherit_labels
from gpsfs.sfs.sharing import parent_pool
from gpsfs.sfs.table import STRUCTURE, Census, take_census


class Generation(NamedTuple):
    """All that the next generation depends on, besides the settings and the problem."""

    number: int
    cohort: Cohort
    census: Census
    statistics: Statistics
    champions: list[Champion]


class Evolution:
    """A generation's trees stay intact until its grandchildren are bred; champions are copies."""

    def __init__(
        self, settings: SearchSettings, problem: Problem, workers: int = 1, champions: int = 1
    ) -> None:
        self._settings, self._language, self._champions = settings, problem.language, champions
        self._problem, self._team = problem, Team(workers)
        self._breeder = Breeder(settings, problem.language, self._team)
        self._scorer = Scorer(problem, self._team, settings.multiple.subpops)
        self._routes = settings.routes(len(problem.language.trees))

    def first(self) -> Generation:
        settings, total = self._settings, self._settings.individuals
        shape = (settings.multiple.subpops, settings.pop_size)
        population = create(self._language, settings.init, settings, shape, settings.random_seed)
        cohort = Cohort(population, Scores.empty(total), fresh_labels(0, total))
        self._scorer.score(cohort, np.ones(total, np.uint8))
        census = take_census(np.empty(0, STRUCTURE), cohort.labels, cohort.scores.standardized, 0)
        statistics = gather(
            cohort, census, np.zeros(shape[0] + 1, SUMMARY), self._scorer.take_count()
        )
        champions = update_champions([], self._champions, cohort, 0, settings.pop_size)
        return Generation(0, cohort, census, statistics, champions)

    def after(self, last: Generation) -> Generation:
        settings, number = self._settings, last.number + 1
        stream = Stream(settings.random_seed, number)
        parents, census = self._exchange(last, stream)

        unshared = parents.scores.standardized
        pool, table = parent_pool(settings.sfs, unshared, census, settings.multiple.subpops)
        focus = draw_focus(settings.sfs, settings.individuals, stream)
        children, lineage, borders = self._breeder.breed(
            parents.population, pool, unshared, focus, stream
        )

        scores = parents.scores.take(lineage.parents)
        cohort = Cohort(children, scores, inherit_labels(parents.labels, lineage, number))
        self._scorer.score(cohort, lineage.changes, borders)
        census = take_census(table, cohort.labels, scores.standardized, number)

        evaluations = last.statistics.evaluations[1:] + self._scorer.take_count()
        statistics = gather(cohort, census, last.statistics.run, evaluations)
        champions = update_champions(
            last.champions, self._champions, cohort, number, settings.pop_size
        )
        return Generation(number, cohort, census, statistics, champions)

    def _exchange(self, last: Generation, stream: Stream) -> tuple[Cohort, Census]:
        if not (self._routes and last.number) or last.number % self._settings.exchange_interval():
            return last.cohort, last.census
        size = self._settings.pop_size
        cohort = exchange(last.cohort, self._routes, size, stream, self._scorer.score)
        fitness = cohort.scores.standardized
        return cohort, take_census(last.census.table, cohort.labels, fitness, last.number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._team.close()
        self._problem.close()
