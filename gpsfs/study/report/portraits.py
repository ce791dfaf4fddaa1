"""The answer of a group's best run, drawn."""

from contextlib import suppress
from typing import NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Problem, Table
from gpsfs.runs.reading.saved_run import SavedRun
from gpsfs.study.history import History
from gpsfs.study.records import Record
from gpsfs.study.report.front import front_svg
from gpsfs.study.statistics import Sample

MOST_PORTRAITS = 24
_LARGEST_DRAWING = 300_000  # characters


class Portrait(NamedTuple):
    levels: dict[str, str]
    record: Record
    trees: list[str]
    tables: list[Table]
    pictures: list[str]  # as SVG
    trouble: str = ""


def portrait_of(sample: Sample) -> Portrait:
    """Without its input files, which may have been edited or moved, there is only the text."""
    best = min(sample.histories, key=_standing).record
    trees, tables = (best.result.best.trees, best.result.tables) if best.result else ([], [])
    try:
        run = SavedRun(best.folder)
        trees = run.export("sexpr").splitlines()
        pictures = _pictures(run, best)
    except InputError as error:
        return Portrait(sample.group.levels, best, trees, tables, [], str(error))
    drawn = [picture for picture in pictures if len(picture) <= _LARGEST_DRAWING]
    return Portrait(sample.group.levels, best, trees, tables, drawn)


def _standing(history: History) -> tuple[bool, float]:
    if result := history.record.result:
        return not result.solved, result.best.standardized
    return True, history.columns["best_of_run"][-1]


def _pictures(run: SavedRun, record: Record) -> list[str]:
    problem = run.problem()
    if problem is None:
        return [run.export("tree-svg"), *front_svg(record.folder, Problem.size_name)]
    pictures = []
    for name in problem.pictures:
        with suppress(InputError):  # not every design has a schematic
            pictures.append(run.export_with(problem, name))
    return [*pictures, *front_svg(record.folder, problem.size_name)]
