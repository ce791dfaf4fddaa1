"""The rules for when a search gives up on its population, and starts afresh."""

from gpsfs.engine.generation import Generation


def never_stuck(last: Generation) -> bool:
    """The rule of a run without restarts."""
    return False


def has_lost_patience(patience: int, last: Generation) -> bool:
    """Whether an unsolved search has passed no `Milestone` for `patience` generations.

    A tenth of the generations so far is added to that, so that later attempts are given longer.
    """
    if last.archive.solved_at is not None:
        return False
    idle_generations = last.number - last.milestone.generation
    return idle_generations >= patience + last.number // 10
