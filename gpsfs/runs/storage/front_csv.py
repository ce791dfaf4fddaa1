"""`front.csv`: the individuals of a run that no other dominates, in its objectives or in size.

With several objectives, each but size has a column of its name, in its own terms.
"""

from pathlib import Path
from typing import NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.engine.archive import Archive
from gpsfs.engine.pareto.entries import RunFront
from gpsfs.gp.objectives import SIZE
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import show_individual, split_trees
from gpsfs.presentation.csv_text import from_cell, to_csv

_FIRST_COLUMNS = ["size", "standardized", "hits", "solved", "generation"]


class FrontRow(NamedTuple):
    """One entry of the file."""

    size: int
    numbers: dict[str, float]  # every column but `solved` and `trees`, by name
    trees: list[str]  # an s-expression for each


def front_csv(problem: Problem, front: RunFront, archive: Archive) -> str | None:
    """Return the text of the file, or None if the run has no front."""
    entries = front.entries(archive)
    if not entries:
        return None
    named = [each for each in front.objectives if front.has_several_objectives and each != SIZE]
    rows: list[list[object]] = [[*_FIRST_COLUMNS, *(each.name for each in named), "trees"]]
    for size, champion, values in entries:
        standardized, hits, generation, _, individual = champion
        is_solved = bool(problem.solved(standardized, hits))
        by_objective = dict(zip(front.objectives, values, strict=True))
        own_values = [by_objective[each] for each in named]
        trees = " ".join(show_individual(problem.language, individual))
        rows.append([size, standardized, hits, is_solved, generation, *own_values, trees])
    return to_csv(rows)


def read_front_rows(path: Path) -> list[FrontRow]:
    """Return the entries in the file's order; none if there is no file."""
    if not path.exists():
        return []
    try:
        header, *lines = path.read_text("utf-8").splitlines()
        return [_parse_row(header.split(","), line) for line in lines]
    except (ValueError, KeyError):
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None


def _parse_row(names: list[str], line: str) -> FrontRow:
    # Python's CSV reader would refuse a long tree. A plain split will do, since only the last cell
    # can hold commas.
    cells = dict(zip(names, line.split(",", maxsplit=len(names) - 1), strict=True))
    trees = split_trees(from_cell(cells.pop("trees")))
    del cells["solved"]
    numbers = {name: float(cell) for name, cell in cells.items()}
    return FrontRow(int(cells["size"]), numbers, trees)
