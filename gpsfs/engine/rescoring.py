"""Scoring a checkpoint's generation again, where its saved scores are incomplete or out of date.

None of these evaluations is counted.
"""

import numpy as np

from gpsfs.engine.archive import (
    Archive,
    Champion,
    Front,
    Moment,
    front_among,
    updated_champions,
    updated_front,
)
from gpsfs.engine.generation import Generation, Milestone
from gpsfs.engine.stages.archiving import Archiver
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.gp.problem import Problem
from gpsfs.sfs.table import take_census


def with_case_errors(generation: Generation, scorer: Scorer) -> Generation:
    """The generation with the errors by case that selection needs, which checkpoints leave out."""
    cohort = generation.cohort
    if cohort.scores.errors.shape[1] == scorer.cases:
        return generation
    errors = scorer.score_uncounted(cohort.population).errors
    scores = cohort.scores._replace(errors=errors)
    return generation._replace(cohort=cohort._replace(scores=scores))


def rescored(old: Generation, problem: Problem, scorer: Scorer, archiver: Archiver) -> Generation:
    """The generation and its archive under a problem that may score them otherwise than before."""
    scores = scorer.score_uncounted(old.cohort.population)
    new = old._replace(cohort=old.cohort._replace(scores=scores))
    champions = _rescored_champions(new, scorer)
    front = _rescored_front(new, champions, problem, scorer)

    pareto_front = old.archive.pareto_front
    if pareto_front is not None:
        entries = pareto_front._replace(scores=scorer.score_uncounted(pareto_front.population))
        pareto_front = archiver.pareto_front(None, entries)
    pareto_front = archiver.pareto_front(pareto_front, new.cohort)

    archive = Archive(champions, front, solved_at=None, pareto_front=pareto_front)
    if problem.solved(archive.best.standardized, archive.best.hits):
        now = Moment(old.number, old.statistics.total_evaluations)
        archive = archive._replace(solved_at=old.archive.solved_at or now)
    new = new._replace(archive=archive)
    if _all_errors(new) == _all_errors(old):
        return new
    return _without_earlier_bests(new)


def _rescored_champions(generation: Generation, scorer: Scorer) -> list[Champion]:
    """The best of the old champions and of a cohort that has been scored again."""
    champions = [_scored_again(champion, scorer) for champion in generation.archive.champions]
    champions.sort(key=lambda champion: champion.standardized)
    return updated_champions(
        champions, len(champions), generation.cohort, generation.number, scorer.subpop_size
    )


def _rescored_front(
    generation: Generation, champions: list[Champion], problem: Problem, scorer: Scorer
) -> Front:
    """The front of the old one's entries, the champions and the cohort, if the run keeps one."""
    old_front = generation.archive.front
    if not (old_front or problem.needs_front):
        return {}
    candidates = [(size, _scored_again(entry, scorer)) for size, entry in old_front.items()]
    for champion in champions:
        size = int(problem.sizes(champion.individual)[0])
        candidates.append((size, champion))
    front = front_among(candidates, problem)
    return updated_front(front, problem, generation.cohort, generation.number, scorer.subpop_size)


def _scored_again(champion: Champion, scorer: Scorer) -> Champion:
    scores = scorer.score_uncounted(champion.individual)
    return champion._replace(standardized=float(scores.standardized[0]), hits=int(scores.hits[0]))


def _all_errors(generation: Generation) -> list[float]:
    """The standardized fitness of each individual of the cohort, and of each champion."""
    errors: list[float] = generation.cohort.scores.standardized.tolist()
    return errors + [champion.standardized for champion in generation.archive.champions]


def _without_earlier_bests(generation: Generation) -> Generation:
    """Forget the best errors of earlier generations, which the new scores might never beat."""
    cohort = generation.cohort
    table = generation.census.table.copy()
    table["best"] = np.inf
    census = take_census(table, cohort.labels, cohort.scores.standardized, generation.number)

    best = generation.archive.champions[0]
    run = generation.statistics.run.copy()
    run["best"] = np.inf
    run["best"][0] = best.standardized  # row 0 is the whole population
    run["best_hits"][0] = best.hits
    return generation._replace(
        census=census,
        improver_state={},
        statistics=generation.statistics._replace(run=run),
        milestone=Milestone(generation=generation.number),
    )
