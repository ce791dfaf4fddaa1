"""What a search amounts to when it has stopped: its answer, its outcome, and its closing files."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.engine.answer import answer_of, front_of
from gpsfs.engine.archive import Archive, Champion
from gpsfs.engine.pareto.entries import RunFront
from gpsfs.gp.problem import FRONT_FILE, Problem, Table, adjusted
from gpsfs.gp.sexpr import show_individual
from gpsfs.gp.single_scores import further_scores_of, other_objectives_of
from gpsfs.runs.execution.session import Ending, Session
from gpsfs.runs.storage.front_csv import front_csv
from gpsfs.runs.storage.result import BestIndividual, Outcome, StopReason

_SHOWN_ENTRIES = 8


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
    front = RunFront(settings, problem)
    front_tables = of_front.tables
    if generation.archive.pareto_front is not None:
        front_tables = [_front_table(front, generation.archive)]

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
        tables=[*of_answer.tables, *front_tables],
        tree_names=[tree.name for tree in problem.language.trees],
        advice=list(of_answer.advice) if needs_advice else [],
        tables_show_answer=of_answer.shows_answer,
        measure=problem.measure,
        objectives=front.objectives,
        scores=_named_scores(problem, answer, generation.archive),
        hypervolume=_hypervolume(front, generation.archive),
        reference_point=front.reference_point,
    )
    files = {**of_answer.files, **of_front.files}
    if front_text := front_csv(problem, front, generation.archive):
        files[FRONT_FILE] = front_text
    return Conclusion(outcome, answer, list(of_answer.tables), files)


def _named_scores(problem: Problem, answer: Champion, archive: Archive) -> dict[str, float]:
    further_scores = further_scores_of(problem, answer.individual, answer.standardized)
    if not math.isfinite(answer.standardized):
        return further_scores
    # A Pareto front starts with the answer, which then needs no further evaluation.
    known = None if archive.pareto_front is None else archive.pareto_front.scores
    return other_objectives_of(problem, answer.individual, known) | further_scores


def _hypervolume(front: RunFront, archive: Archive) -> float | None:
    if not front.has_several_objectives:
        return None
    hypervolume = front.hypervolume(archive)
    return hypervolume if math.isfinite(hypervolume) else None


def _front_table(front: RunFront, archive: Archive) -> Table:
    """Some entries from all along a Pareto front, with their rows in `front.csv`."""
    entries = front.entries(archive)
    positions = np.linspace(0, len(entries) - 1, _SHOWN_ENTRIES).round().astype(int)
    rows = []
    for position in np.unique(positions).tolist():
        values = [f"{value:.4g}" for value in entries[position].values]
        rows.append([str(position + 1), *values])
    names = [objective.name for objective in front.objectives]
    return Table(f"Pareto front, of {len(entries)} in all", ["entry", *names], rows)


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
