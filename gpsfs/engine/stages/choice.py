"""The stages that the loop is made of, and the one place where the settings choose them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from gpsfs.engine.archive import Archive
from gpsfs.engine.breeder import Breeder
from gpsfs.engine.generation import Generation, History
from gpsfs.engine.methods import Elitist, Generational
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.archiving import Archiver
from gpsfs.engine.stages.breeding import (
    FocusRule,
    breed,
    breed_reduced,
    breed_with_newcomers,
    create,
    random_individuals,
)
from gpsfs.engine.stages.migration import RouteExchange, RuleExchange, migrate, no_migration
from gpsfs.engine.stages.parsimony import Parsimony, RelativeParsimony
from gpsfs.engine.stages.ranking import (
    FitnessRule,
    PurgeRule,
    Ranker,
    Ranking,
    SharingRule,
    by_dominance,
    error_alone,
    named_sharing,
    no_purge,
    no_sharing,
)
from gpsfs.engine.stages.restarts import has_lost_patience, never_stuck
from gpsfs.engine.stages.scoring import Offspring, Scorer
from gpsfs.engine.stages.structure_sharing import StructureSharing
from gpsfs.engine.stages.survival import CandidateSharing, Competition, generational, unshared_cost
from gpsfs.engine.statistics import Statistics, updated_statistics
from gpsfs.engine.threads import ThreadTeam
from gpsfs.engine.tuning.cma.tuner import CmaTuner
from gpsfs.engine.tuning.least_squares.tuner import LeastSquaresTuner
from gpsfs.engine.tuning.settings import TuneMethod
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.objectives import AGE
from gpsfs.gp.problem import Problem
from gpsfs.sfs.control import draw_focus, no_focus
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
    # The generation after its subpopulations have exchanged individuals. If that has made new ones,
    # its `candidates` are its cohort, and otherwise they are none.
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
    archive: Callable[[Archive, Sequence[Cohort], int, int], Archive]


def choose_stages(
    settings: SearchSettings, problem: Problem, team: ThreadTeam, scorer: Scorer, archiver: Archiver
) -> Stages:
    """The stages that the settings ask for."""

    def summarise(before: Statistics, cohort: Cohort, census: Census) -> Statistics:
        return updated_statistics(before, cohort, census, scorer.collect_count())

    return Stages(
        is_stuck=_restart_rule(settings),
        create=partial(create, settings, problem.language, scorer),
        migrate=_migration(settings, problem, scorer),
        rank=_ranker(settings, problem).rank,
        breed=_breeding(settings, problem, team),
        score=scorer.score_offspring,
        improve=_local_search(settings, problem, team, scorer),
        survive=_survival(settings, problem),
        summarise=summarise,
        archive=archiver.update,
    )


def _restart_rule(settings: SearchSettings) -> Callable[[Generation], bool]:
    patience = settings.search_in_force().patience
    if not patience:
        return never_stuck
    return partial(has_lost_patience, patience)


def _migration(
    settings: SearchSettings, problem: Problem, scorer: Scorer
) -> Callable[[Generation], Generation]:
    # Migrants are ranked as if there were one subpopulation, and with no price on size.
    fitness_rule = _pareto_rule(settings, problem, subpops=1) or error_alone
    terms = settings.terms(problem)
    routes = settings.routes(len(problem.language.trees))
    if rule := settings.migration.rule:
        make_random = partial(random_individuals, settings, problem.language)
        exchange = RuleExchange(rule, fitness_rule, make_random, scorer, terms).exchange
    elif routes:
        exchange = RouteExchange(routes, fitness_rule, scorer, terms).exchange
    else:
        return no_migration
    return partial(migrate, exchange, settings.exchange_interval(), settings.random_seed)


def _ranker(settings: SearchSettings, problem: Problem) -> Ranker:
    terms = settings.terms(problem)
    sfs = _structure_sharing(settings)

    sharing_rule: SharingRule = no_sharing
    if settings.sharing:
        sharing_rule = partial(named_sharing, settings.sharing, terms, settings.random_seed)
    elif settings.sfs.enabled and settings.sfs.sharing:
        sharing_rule = sfs.share_among_parents

    purge_rule: PurgeRule = no_purge
    if settings.sfs.enabled:
        has_several = settings.has_several_objectives(problem)
        purge_rule = sfs.purge_by_rank if has_several else sfs.purge_by_error
    return Ranker(_fitness_rule(settings, problem), sharing_rule, purge_rule, terms)


def _structure_sharing(settings: SearchSettings) -> StructureSharing:
    sfs = settings.sfs
    n_sp = sfs.n_sp or (settings.individuals / sfs.n_s)
    return StructureSharing(n_sp, sfs.alpha, sfs.table_size, settings.multiple.subpops)


def _fitness_rule(settings: SearchSettings, problem: Problem) -> FitnessRule:
    if pareto_rule := _pareto_rule(settings, problem, settings.multiple.subpops):
        return pareto_rule
    search = settings.search_in_force()
    if settings.tune.method_for(problem) is TuneMethod.CMA:
        return RelativeParsimony(search, problem).fitness
    # A tuned run selects on the problem's `merit`, even if every price on size is 0.
    if settings.tune.enabled or search.prices_size():
        return Parsimony(search, problem).fitness
    return error_alone


def _pareto_rule(settings: SearchSettings, problem: Problem, subpops: int) -> FitnessRule | None:
    if not settings.has_several_objectives(problem):
        return None
    return partial(by_dominance, settings.search_objectives(problem), problem, subpops)


def _breeding(
    settings: SearchSettings, problem: Problem, team: ThreadTeam
) -> Callable[[Ranking, int], Offspring]:
    breeder = Breeder(settings, problem.language, team)
    stage = partial(breed, breeder, _focus_rule(settings), settings.random_seed)
    if AGE in settings.search_objectives(problem):
        make_random = partial(random_individuals, settings, problem.language)
        stage = partial(breed_with_newcomers, stage, make_random, settings)
    if settings.tune.method_for(problem) is TuneMethod.CMA:
        stage = partial(breed_reduced, stage, problem, settings.limits(problem.language))
    return stage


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


def _survival(
    settings: SearchSettings, problem: Problem
) -> Callable[[Ranking, Cohort, int], Cohort]:
    default = Elitist() if settings.has_several_objectives(problem) else Generational()
    rule = settings.survival or default
    if isinstance(rule, Generational):
        return generational  # which spares ranking the parents again

    share: CandidateSharing = unshared_cost
    if settings.sharing:
        share = settings.sharing.shared
    elif settings.sfs.enabled and settings.sfs.sharing:
        share = _structure_sharing(settings).share_among_candidates
    fitness_rule = _fitness_rule(settings, problem)
    terms = settings.terms(problem)
    return Competition(rule, fitness_rule, share, terms, settings.random_seed).survivors
