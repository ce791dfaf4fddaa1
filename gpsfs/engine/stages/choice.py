"""The stages that the loop is made of, and the one place where the settings choose them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from gpsfs.engine.archive import Archive
from gpsfs.engine.breeder import Breeder
from gpsfs.engine.cohort import Cohort
from gpsfs.engine.generation import Generation, History
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.archiving import Archiver, FrontArchiver
from gpsfs.engine.stages.breeding import FocusRule, breed, breed_reduced, create
from gpsfs.engine.stages.migration import migrate, no_migration
from gpsfs.engine.stages.parsimony import Parsimony, RelativeParsimony
from gpsfs.engine.stages.ranking import FitnessRule, Ranking, SharingRule, error_alone, rank
from gpsfs.engine.stages.restarts import has_lost_patience, never_stuck
from gpsfs.engine.stages.scoring import Offspring, Scorer
from gpsfs.engine.stages.survival import generational
from gpsfs.engine.statistics import Statistics, updated_statistics
from gpsfs.engine.threads import ThreadTeam
from gpsfs.engine.tuning.cma.tuner import CmaTuner
from gpsfs.engine.tuning.least_squares.tuner import LeastSquaresTuner
from gpsfs.engine.tuning.settings import TuneMethod
from gpsfs.gp.problem import Problem
from gpsfs.sfs.control import draw_focus, no_focus
from gpsfs.sfs.sharing import shared_pool, unshared_pool
from gpsfs.sfs.table import Census

Improve: TypeAlias = Callable[[Cohort, History, int], tuple[Cohort, History]]


class Stages(NamedTuple):
    """The loop's steps. None changes its arguments.

    Where a step takes an `int`, the first such is the number of the generation that is being made.
    """

    # Whether to give up on the population, and start afresh.
    is_stuck: Callable[[Generation], bool]
    # Random individuals, scored.
    create: Callable[[int], Cohort]
    # The generation after its subpopulations have exchanged individuals.
    migrate: Callable[[Generation], Generation]
    # Who can be a parent, and on what fitness.
    rank: Callable[[Generation], Ranking]
    # Children, by selection and the genetic operators.
    breed: Callable[[Ranking, int], Offspring]
    # The children with their scores and labels.
    score: Callable[[Offspring], Cohort]
    # The children after a local search on some of them.
    improve: Improve
    # The next population, from the ranked parents and the children.
    survive: Callable[[Ranking, Cohort, int], Cohort]
    # The statistics after a generation.
    summarise: Callable[[Statistics, Cohort, Census], Statistics]
    # The archive after a generation, at whose end the run has made so many evaluations.
    archive: Callable[[Archive, Cohort, int, int], Archive]


def choose_stages(
    settings: SearchSettings, problem: Problem, team: ThreadTeam, scorer: Scorer, champions: int
) -> Stages:
    """The stages that the settings ask for. The archive keeps so many `champions`."""

    def summarise(before: Statistics, cohort: Cohort, census: Census) -> Statistics:
        return updated_statistics(before, cohort, census, scorer.collect_count())

    subpops = settings.multiple.subpops
    return Stages(
        is_stuck=_restart_rule(settings),
        create=partial(create, settings, problem.language, scorer),
        migrate=_migration(settings, problem, scorer),
        rank=partial(rank, _fitness_rule(settings, problem), _sharing_rule(settings), subpops),
        breed=_breeding(settings, problem, team),
        score=scorer.score_offspring,
        improve=_local_search(settings, problem, team, scorer),
        survive=generational,
        summarise=summarise,
        archive=_archiver(settings, problem, champions).update,
    )


def _restart_rule(settings: SearchSettings) -> Callable[[Generation], bool]:
    patience = settings.search_in_force().patience
    if not patience:
        return never_stuck
    return partial(has_lost_patience, patience)


def _migration(
    settings: SearchSettings, problem: Problem, scorer: Scorer
) -> Callable[[Generation], Generation]:
    routes = settings.routes(len(problem.language.trees))
    if not routes:
        return no_migration
    return partial(migrate, routes, settings.exchange_interval(), settings.random_seed, scorer)


def _fitness_rule(settings: SearchSettings, problem: Problem) -> FitnessRule:
    search = settings.search_in_force()
    if settings.tune.method_for(problem) is TuneMethod.CMA:
        return RelativeParsimony(search, problem).fitness
    # A tuned run selects on the problem's `merit`, even if every price on size is 0.
    if settings.tune.enabled or search.prices_size():
        return Parsimony(search, problem).fitness
    return error_alone


def _sharing_rule(settings: SearchSettings) -> SharingRule:
    if not settings.sfs.enabled:
        return unshared_pool
    return partial(shared_pool, settings.sfs)


def _breeding(
    settings: SearchSettings, problem: Problem, team: ThreadTeam
) -> Callable[[Ranking, int], Offspring]:
    breeder = Breeder(settings, problem.language, team)
    plain = partial(breed, breeder, _focus_rule(settings), settings.random_seed)
    if settings.tune.method_for(problem) is TuneMethod.CMA:
        return partial(breed_reduced, plain, problem, settings.limits(problem.language))
    return plain


def _focus_rule(settings: SearchSettings) -> FocusRule:
    if not settings.sfs.enabled:
        return no_focus
    return partial(draw_focus, settings.sfs.structure_rate)


def _local_search(
    settings: SearchSettings, problem: Problem, team: ThreadTeam, scorer: Scorer
) -> Improve:
    method = settings.tune.method_for(problem)
    if method is TuneMethod.LEAST_SQUARES:
        return LeastSquaresTuner(settings, problem, team, scorer).improve
    if method is TuneMethod.CMA:
        return CmaTuner(settings, problem, scorer).improve
    return _no_local_search


def _no_local_search(children: Cohort, history: History, generation: int) -> tuple[Cohort, History]:
    return children, history


def _archiver(settings: SearchSettings, problem: Problem, champions: int) -> Archiver:
    if settings.asks_for_front() or problem.needs_front:
        return FrontArchiver(problem, champions, settings.pop_size)
    return Archiver(problem, champions, settings.pop_size)
