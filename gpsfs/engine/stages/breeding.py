"""The stages that make new individuals: at random, or from parents."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from gpsfs.engine.breeder import Breeder
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.ranking import Ranking
from gpsfs.engine.stages.scoring import Offspring, Scorer
from gpsfs.gp import initial
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.language import Language
from gpsfs.gp.limits import Limits
from gpsfs.gp.operators.lineage import Change
from gpsfs.gp.pedigree import Source, fresh_ids, without_parents
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.gp.randomness import Stream
from gpsfs.jit.policy import Array
from gpsfs.sfs.labels import fresh_labels

# For so many slots, gives the `Focus` of the operation that fills each one.
FocusRule: TypeAlias = Callable[[int, Stream], Array]
# Gives so many random individuals.
RandomIndividuals: TypeAlias = Callable[[int, Stream], Population]


def create(settings: SearchSettings, language: Language, scorer: Scorer, generation: int) -> Cohort:
    """A whole generation of random individuals, scored, each with a label of its own."""
    stream = Stream(settings.random_seed, generation)
    shape = (settings.multiple.subpops, settings.pop_size)
    population = initial.create_population(
        language, settings.init, limit_settings=settings, shape=shape, stream=stream
    )
    labels = fresh_labels(generation, settings.individuals)
    cohort = scorer.score(population, labels, slots=np.arange(settings.individuals))
    ids = fresh_ids(generation, settings.individuals)
    return cohort._replace(pedigree=without_parents(ids, generation, Source.RANDOM))


def random_individuals(
    settings: SearchSettings, language: Language, count: int, stream: Stream
) -> Population:
    """Newcomers to a search that is under way. They are drawn alone, so some may be alike."""
    init = settings.init.model_copy(update={"individuals": None})
    return initial.create_population(language, init, settings, shape=(count, 1), stream=stream)


def breed(
    breeder: Breeder, focus_rule: FocusRule, seed: int, ranking: Ranking, generation: int
) -> Offspring:
    """A child for each slot of the ranked parents."""
    parents = ranking.generation.cohort
    stream = Stream(seed, generation)
    focus = focus_rule(len(parents.labels), stream)
    return breeder.breed(parents, ranking.pool, ranking.unshared, focus, stream)


def breed_with_newcomers(
    breed_plainly: Callable[[Ranking, int], Offspring],
    make_random: RandomIndividuals,
    settings: SearchSettings,
    ranking: Ranking,
    generation: int,
) -> Offspring:
    """Children of which each subpopulation's last is random, as age needs to be an objective."""
    offspring = breed_plainly(ranking, generation)
    slots = np.arange(settings.pop_size - 1, settings.individuals, settings.pop_size)
    newcomers = make_random(len(slots), Stream(settings.random_seed, generation))

    pedigree = offspring.pedigree
    pedigree[slots] = without_parents(pedigree["id"][slots], generation, Source.RANDOM)
    offspring.lineage.changes[slots] = Change.STRUCTURE  # so that it is labelled and scored anew
    children = offspring.population.copy()
    return offspring._replace(population=children.with_replaced(slots, newcomers))


def breed_reduced(
    breed_plainly: Callable[[Ranking, int], Offspring],
    problem: Problem,
    limits: Limits,
    ranking: Ranking,
    generation: int,
) -> Offspring:
    """Children in their reduced forms, so that each is scored as the structure that it stands for.

    A mere copy stays as it is, since it keeps its parent's scores. So does a child whose reduced
    form is beyond the limits.
    """
    offspring = breed_plainly(ranking, generation)
    children = offspring.population.copy()
    reduced = problem.reduced(children).population
    is_reduced = (offspring.lineage.changes != Change.NONE.value) & limits.allow(reduced)
    slots = np.flatnonzero(is_reduced)
    return offspring._replace(population=children.with_replaced(slots, reduced.extract(slots)))
