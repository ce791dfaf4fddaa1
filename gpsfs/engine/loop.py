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
    newborn = (*parents.newborn, children)
    return _with_records(stages, last, survivors, history)._replace(newborn=newborn)


def random_generation(stages: Stages, last: Generation) -> Generation:
    """Generation 0, or a restart: it inherits nothing from `last` but the run's records."""
    number = last.number + 1
    created = stages.create(number)
    improved, history = stages.improve(created, History.empty(), number)
    return _with_records(stages, last, improved, history)._replace(newborn=(improved,))


def _with_records(stages: Stages, last: Generation, cohort: Cohort, history: History) -> Generation:
    """The generation that `cohort` makes up, with the run's records brought up to date."""
    number = last.number + 1
    census = take_census(history.table, cohort.labels, cohort.scores.standardized, number)
    statistics = stages.summarise(last.statistics, cohort, census)
    archive = stages.archive(last.archive, cohort, number, statistics.total_evaluations)
    milestone = last.milestone.updated(statistics.least_error, number)
    return Generation(
        number, cohort, census, history.improver_state, statistics, archive, milestone
    )
