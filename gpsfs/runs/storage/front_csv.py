"""`front.csv`: the best individual of each size that is better than all smaller ones."""

from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.engine.archive import Front
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import show_individual, split_trees
from gpsfs.presentation.csv_text import from_cell, to_csv

_COLUMNS = ["size", "standardized", "hits", "solved", "generation", "trees"]
_TREES_COLUMN = _COLUMNS.index("trees")


def front_csv(problem: Problem, front: Front) -> str:
    """Return the text of the file."""
    rows: list[list[object]] = [list(_COLUMNS)]
    for size, entry in front.items():
        is_solved = bool(problem.solved(entry.standardized, entry.hits))
        trees = " ".join(show_individual(problem.language, entry.individual))
        rows.append([size, entry.standardized, entry.hits, is_solved, entry.generation, trees])
    return to_csv(rows)


def read_front(path: Path) -> dict[int, list[str]]:
    """Return the s-expressions of each entry's trees by its size; none if there is no file."""
    if not path.exists():
        return {}
    trees_by_size = {}
    try:
        for line in path.read_text("utf-8").splitlines()[1:]:
            # Python's CSV reader would refuse a long tree. A plain split will do, since only the
            # last cell can hold commas.
            cells = line.split(",", maxsplit=_TREES_COLUMN)
            size = int(cells[0])
            trees_by_size[size] = split_trees(from_cell(cells[_TREES_COLUMN]))
    except (ValueError, IndexError):
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None
    return trees_by_size
