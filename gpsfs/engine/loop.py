"""The algorithm. Plain GP, islands, SFS and tuning differ only in the stages that it is given."""

from gpsfs.engine.generation import Generation, History
from gpsfs.engine.stages.choice import Stages
from gpsfs.gp.cohort import Cohort
from gpsfs.sfs.table import take_census


def next_generation(stages: Stages, last: Generation) -> Generation:
    """The generation that follows `last`, which is left as it is."""
    if stages.is_stuck(last):
        return random_generation(stages, last.before_restart())
    number = last.number + 1
    parents = stages.migrate(last)
    ranking = stages.rank(parents)
    children = stages.score(stages.breed(ranking, number))
    children, history = stages.improve(children, ranking.history, number)
    survivors = stages.survive(ranking, children, number)
    return _with_records(stages, last, (*parents.candidates, children), survivors, history)


def random_generation(stages: Stages, last: Generation) -> Generation:
    """Generation 0, or a restart: it inherits nothing from `last` but the run's records."""
    number = last.number + 1
    improved, history = stages.improve(stages.create(number), History.empty(), number)
    return _with_records(stages, last, (improved,), improved, history)


def _with_records(
    stages: Stages, last: Generation, made: tuple[Cohort, ...], cohort: Cohort, history: History
) -> Generation:
    """The generation that `cohort` makes up. The archive takes in all that were `made` for it."""
    number = last.number + 1
    census = take_census(history.table, cohort.labels, cohort.scores.standardized, number)
    statistics = stages.summarise(last.statistics, cohort, census)
    archive = stages.archive(last.archive, made, number, statistics.total_evaluations)
    milestone = last.milestone.updated(statistics.least_error, number)
    state = history.improver_state
    return Generation(number, cohort, census, state, statistics, archive, milestone, made)
