"""When a run stops of its own accord."""

from gpsfs.engine.generation import Generation
from gpsfs.gp.problem import Problem
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.runs.storage.result import Result, StopReason


def stop_reason(
    settings: RunSettings,
    problem: Problem,
    generation: Generation,
    seconds: float,
    hook_stops: bool,
) -> StopReason | None:
    """Why the run ends with this generation, after so many seconds; None if it goes on."""
    evaluations = generation.statistics.total_evaluations
    solved_at = generation.archive.solved_at
    if settings.stop_on_solution and solved_at is not None:
        # A solved run may go on for so many evaluations, in search of a smaller solution.
        for_shrinking = settings.search_in_force().shrink_evaluations or 0
        if evaluations - solved_at.evaluations >= for_shrinking:
            return StopReason.SOLVED
    if settings.stop_on_solution and _has_settled(problem, generation):
        return StopReason.SETTLED
    if hook_stops:
        return StopReason.HOOK
    return spent_budget(settings, generation.number, evaluations, seconds)


def _has_settled(problem: Problem, generation: Generation) -> bool:
    if problem.settles_after is None or generation.archive.solved_at is not None:
        return False
    return generation.number - generation.milestone.generation >= problem.settles_after


def spent_budget(
    settings: RunSettings, generation: int, evaluations: int, seconds: float
) -> StopReason | None:
    """The first budget that a run has used up when it has come so far, if any."""
    if generation >= settings.max_generations:
        return StopReason.MAX_GENERATIONS
    if settings.max_evaluations is not None and evaluations >= settings.max_evaluations:
        return StopReason.MAX_EVALUATIONS
    if settings.max_seconds is not None and seconds >= settings.max_seconds:
        return StopReason.MAX_SECONDS
    return None


def is_final(result: Result, settings: RunSettings) -> bool:
    """Tell whether these settings leave a finished run nothing to add to its result."""
    if has_stopped_at_solution(result) and settings.stop_on_solution:
        return True
    if result.stop_reason == StopReason.HOOK:
        return True
    spent = spent_budget(settings, result.generations, result.evaluations, result.seconds)
    return spent is not None


def has_stopped_at_solution(result: Result) -> bool:
    """Tell whether the run ended since it had found what there is, whatever it then answered."""
    return result.stop_reason in (StopReason.SOLVED, StopReason.CHANCE_FIT, StopReason.SETTLED)
