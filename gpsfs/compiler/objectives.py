"""A task's objectives and the names of its further scores, checked."""

from collections.abc import Mapping, Sequence

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.task import Task
from gpsfs.config.errors import InputError, quoted
from gpsfs.gp.objectives import AGE, ERROR, SIZE, Objective

MAX_OBJECTIVES = 10

_RAISED_FITNESS = Objective("fitness", maximize=True)
_DIRECTIONS = ("min", "max")

# An objective or a score becomes a column under its own name, beside these.
_TAKEN_NAMES = frozenset(
    (
        # Of a population, and of front.csv.
        *(SIZE.name, AGE.name, "nodes", "depth", "hits", "solved", "generation", "standardized"),
        *("adjusted", "raw", "trees", "tree", "subpop", "label", "id", "operator"),
        *("born", "parent", "mate"),
        # Of stats.csv.
        *("evaluations", "best", "best_of_run", "mean_adjusted", "best_hits", "mean_nodes"),
        *("mean_depth", "structures", "largest_structure", "invalid", "true_structures"),
        *("largest_true_structure", "hypervolume"),
        # Of results.csv.
        *("seed", "status", "stop_reason", "generations", "seconds", "solved_generation"),
        *("solved_evaluations", "best_generation", "best_nodes", "best_depth", "failure", "folder"),
    )
)


def objectives_of(task: Task) -> tuple[Objective, ...]:
    """The objectives that a task's fitness gives. Raises InputError if they are ill declared."""
    try:
        objectives = _declared_objectives(task)
        _check_names(objectives, task.scores)
    except ValueError as error:
        raise InputError(f"{location_prefix(task.fitness)}{error}") from None
    return objectives


def _declared_objectives(task: Task) -> tuple[Objective, ...]:
    if not isinstance(task.maximize, bool):
        raise ValueError(f"maximize is True or False, not {quoted(task.maximize)}")
    if not isinstance(task.objectives, Mapping):
        raise ValueError('objectives is a dictionary, such as {"error": "min", "speed": "max"}')
    if not task.objectives:
        return (_RAISED_FITNESS,) if task.maximize else (ERROR,)

    if task.maximize:
        raise ValueError('leave out maximize, since objectives says "min" or "max" for each')
    if len(task.objectives) > MAX_OBJECTIVES:
        count = len(task.objectives)
        raise ValueError(f"the task has {count} objectives; the limit is {MAX_OBJECTIVES}")

    objectives = []
    for name, direction in task.objectives.items():
        if direction not in _DIRECTIONS:
            raise ValueError(
                f'the objective {quoted(name)} needs "min" or "max", not {quoted(direction)}'
            )
        objectives.append(Objective(name, maximize=direction == "max"))
    return tuple(objectives)


def _check_names(objectives: Sequence[Objective], scores: object) -> None:
    if not isinstance(scores, Mapping):
        raise ValueError('scores is a dictionary, such as {"test_error": function}')

    names = [objective.name for objective in objectives]
    names.extend(scores)
    seen = set()
    for name in names:
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(
                f"{quoted(name)} can't name an objective or a score; "
                "use letters, digits and _, as in test_error"
            )
        _check_is_free(name)
        if name.lower() in seen:  # keys and their values may be written in any case
            raise ValueError(f"{name} names two of the task's objectives and scores")
        seen.add(name.lower())


def _check_is_free(name: str) -> None:
    column = name.lower()
    if column not in _TAKEN_NAMES:
        return
    cause = f"{name} can't name an objective or a score, since gpsfs has such a column itself"
    if column in (SIZE.name, AGE.name, "nodes"):
        ready = AGE.name if column == AGE.name else SIZE.name
        cause += f"; to make {ready} an objective, set the key `objectives: [error, {ready}]`"
    raise ValueError(cause)
