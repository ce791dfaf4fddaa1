"""The best individual of a group of runs, drawn."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.problem import Table
from gpsfs.gp.sexpr import show_individual
from gpsfs.runs.export import formats, individual_of, problem_of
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
    """Without its problem, which may have been edited or moved, there is only the text."""
    best = min(sample.histories, key=lambda each: each.columns["best_of_run"][-1]).record
    trees, tables = (best.result.best.trees, best.result.tables) if best.result else ([], [])
    try:
        problem = problem_of(best.folder)
        individual = individual_of(best.folder, problem)
    except (InputError, UserCodeError) as error:
        return Portrait(sample.group.levels, best, trees, tables, [], str(error))

    def pictures() -> Iterator[str]:
        for name in problem.pictures:
            with suppress(InputError):  # not every design has a schematic
                yield formats(problem)[name](individual)
        yield from front_svg(best.folder, problem.size_name)

    drawn = [picture for picture in pictures() if len(picture) <= _LARGEST_DRAWING]
    return Portrait(
        sample.group.levels, best, show_individual(problem.language, individual), tables, drawn
    )
