"""The answer of a group's best run, as the report shows it: pictures, tables and trees."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Problem, Table
from gpsfs.runs.reading.saved_run import SavedRun
from gpsfs.runs.storage.result import saved_result
from gpsfs.study.combinations import Levels
from gpsfs.study.records import RunRecord
from gpsfs.study.report.front import size_front_svg
from gpsfs.study.statistics.history import RunHistory
from gpsfs.study.statistics.panels import LevelRuns

_LARGEST_PICTURE = 300_000  # characters of SVG; a larger one is left out of the page


class BestRun(NamedTuple):
    """The best run of one group, and what there is to show of its answer."""

    levels: Levels  # the group's
    record: RunRecord
    trees: list[str]  # as s-expressions
    tables: list[Table]  # those of the run's closing summary
    pictures: list[str]  # as SVG
    why_not_drawn: str = ""  # the error's message, if drawing failed


def best_run_of(runs: LevelRuns) -> BestRun:
    """Find the best of some runs, of which at least one has a history, and draw its answer.

    Drawing needs the run's input files. If they have been edited or moved, there is only the text.
    """
    levels = runs.group.levels
    record = min(runs.histories, key=_sort_key).record
    trees = record.result.best.trees if record.result else []
    tables = record.result.tables if record.result else []

    try:
        run = SavedRun(record.folder)
        trees = run.export("sexpr").splitlines()  # this works for an unfinished run too
        pictures = _draw_answer(run, record.folder)
    except InputError as error:
        return BestRun(levels, record, trees, tables, pictures=[], why_not_drawn=str(error))

    small_pictures = [picture for picture in pictures if len(picture) <= _LARGEST_PICTURE]
    return BestRun(levels, record, trees, tables, small_pictures)


def _sort_key(history: RunHistory) -> tuple[bool, float]:
    """Whether the run is unsolved, so that the solved come first, and then how bad its best is."""
    result = history.record.result
    if result is None:
        return True, history.objective.standardized(history.last("best_of_run"))
    return not result.solved, result.best.standardized


def _draw_answer(run: SavedRun, folder: Path) -> list[str]:
    """The pictures that the run's problem declares, and its front if it has one."""
    problem = run.problem()
    if problem is None:  # it is a user's own, whose code a report never runs
        pictures = [run.export("tree-svg")]
        size_name = Problem.size_name
    else:
        pictures = []
        size_name = problem.size_name
        for export_format in problem.pictures:
            with suppress(InputError):  # not every answer can be drawn in every way
                pictures.append(run.export_with(problem, export_format))

    # A front is written with a result. One of several objectives is in the figure `fronts`.
    result = saved_result(folder)
    if result and len(result.objectives) == 1:
        front = size_front_svg(folder, result.objectives[0], size_name)
        if front:
            pictures.append(front)
    return pictures
