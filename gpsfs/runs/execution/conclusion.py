"""What a search amounts to when it has stopped: its answer, its outcome, and its closing files."""

from typing import NamedTuple

from gpsfs.engine.answer import answer_of, front_of
from gpsfs.engine.archive import Champion
from gpsfs.gp.problem import FRONT_FILE, Problem, Table, adjusted, named_scores
from gpsfs.gp.sexpr import show_individual
from gpsfs.runs.execution.session import Ending, Session
from gpsfs.runs.storage.front_csv import front_csv
from gpsfs.runs.storage.result import BestIndividual, Outcome, StopReason


class Conclusion(NamedTuple):
    """All that is said of a run at its end, whether or not it is then written to a folder."""

    outcome: Outcome
    answer: Champion
    answer_tables: list[Table]  # those of the outcome's tables that describe the answer
    # The text of the problem's own files and of `front.csv`, by name. A name that starts with a dot
    # is a suffix for `output.basename`.
    files: dict[str, str]


def conclude(session: Session, ending: Ending, parameter_files: dict[str, str]) -> Conclusion:
    """Choose and describe a run's answer. `parameter_files` has a SHA-256 for each path."""
    problem = session.problem
    settings = session.config.settings
    generation = ending.generation
    answer = answer_of(generation, problem)
    of_answer = problem.describe(answer.individual)
    of_front = problem.describe_front(answer.individual, front_of(generation))

    is_solved = bool(problem.solved(answer.standardized, answer.hits))
    solved_at = generation.archive.solved_at if is_solved else None
    reason = ending.reason
    if reason is StopReason.SOLVED and not is_solved:
        reason = StopReason.CHANCE_FIT
    needs_advice = not is_solved and reason is not StopReason.INTERRUPTED

    outcome = Outcome(
        problem=settings.problem,
        seed=settings.random_seed,
        solved=is_solved,
        stop_reason=reason.value,
        individuals=settings.individuals,
        generations=generation.number,
        evaluations=generation.statistics.total_evaluations,
        solved_generation=solved_at.generation if solved_at else None,
        solved_evaluations=solved_at.evaluations if solved_at else None,
        seconds=round(ending.seconds, 3),
        best=_scores_and_trees(answer, problem),
        details=dict(of_answer.details),
        inputs=parameter_files | dict(session.config.inputs.values()),
        tables=[*of_answer.tables, *of_front.tables],
        tree_names=[tree.name for tree in problem.language.trees],
        advice=list(of_answer.advice) if needs_advice else [],
        tables_show_answer=of_answer.shows_answer,
        measure=problem.measure,
        objectives=list(problem.objectives),
        scores=named_scores(problem, answer.individual),
    )
    files = {**of_answer.files, **of_front.files}
    if generation.archive.front:
        files[FRONT_FILE] = front_csv(problem, generation.archive.front)
    return Conclusion(outcome, answer, list(of_answer.tables), files)


def _scores_and_trees(answer: Champion, problem: Problem) -> BestIndividual:
    return BestIndividual(
        standardized=answer.standardized,
        adjusted=float(adjusted(answer.standardized)),
        raw=problem.raw(answer.standardized, answer.hits),
        hits=answer.hits,
        generation=answer.generation,
        nodes=int(answer.individual.sizes()[0]),
        depth=int(answer.individual.depths()[0]),
        trees=show_individual(problem.language, answer.individual),
    )
