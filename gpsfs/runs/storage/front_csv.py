"""`front.csv`: the best individual of each size that is better than all smaller ones."""

from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.engine.archive import Front
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import show_individual, split_trees
from gpsfs.presentation.markup import from_cell, to_csv


def front_csv(problem: Problem, front: Front) -> str:
    """The text of the file."""
    rows: list[list[object]] = [["size", "standardized", "hits", "solved", "generation", "trees"]]
    for size, entry in front.items():
        is_solved = bool(problem.solved(entry.standardized, entry.hits))
        trees = " ".join(show_individual(problem.language, entry.individual))
        rows.append([size, entry.standardized, entry.hits, is_solved, entry.generation, trees])
    return to_csv(rows)


def read_front(path: Path) -> dict[int, list[str]]:
    """Each size's trees. They are cut off by hand, since Python's reader limits a cell's length."""
    if not path.exists():
        return {}
    try:
        rows = [line.split(",", 5) for line in path.read_text("utf-8").splitlines()[1:]]
        return {int(row[0]): split_trees(from_cell(row[5])) for row in rows}
    except (ValueError, IndexError):
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None
