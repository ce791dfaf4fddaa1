"""A run's best individual in other formats."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from gpsfs.config.errors import InputError, refuse
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.drawing import to_dot, to_svg
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import diagram_of, read_individual, show_individual
from gpsfs.problems.regression.exports import FORMATS, export_formula
from gpsfs.problems.regression.formula import FORMULA_FILE, Formula, read_formulas
from gpsfs.runs.config import configure
from gpsfs.runs.control import Observer
from gpsfs.runs.folder import PARAMS, RESULT, RunFolder
from gpsfs.runs.recovery import choose_checkpoint
from gpsfs.runs.result import read_result
from gpsfs.runs.resuming import Amend, edited_inputs, moved_inputs

Item = TypeVar("Item")


def formats(problem: Problem) -> dict[str, Callable[[Population], str]]:
    """A problem's own formats come in place of those of the same name."""
    language = problem.language
    of_trees: dict[str, Callable[[Population], str]] = {
        "sexpr": lambda individual: "\n".join([*show_individual(language, individual), ""]),
        "tree-dot": lambda individual: to_dot(diagram_of(language, individual)),
        "tree-svg": lambda individual: to_svg(diagram_of(language, individual)),
    }
    return of_trees | {"dot": of_trees["tree-dot"], "svg": of_trees["tree-svg"]} | problem.exports()


def problem_of(path: Path, amend: Amend | None = None) -> Problem:
    """The problem of the run in a folder, whose files may have moved. Unless the user amends
    it, they must not have changed."""
    parameters = Parameters()
    if not RunFolder(path).has_parameters():
        hint = "; name one of its seed folders" * any(path.glob("seed-*"))
        raise InputError(f"{path} is no run folder{hint}")
    add_file(parameters, path / PARAMS)
    checkpoint = None
    with suppress(InputError):
        checkpoint = choose_checkpoint(RunFolder(path), path, Observer())
    if checkpoint:
        add_values(parameters, dict(moved_inputs(checkpoint.provenance, path)), "the checkpoint")
    if amend:
        amend(parameters)
    config = configure(parameters)
    if not amend:
        refuse(edited_inputs(config, path))
    return config.make_problem()


def export(path: Path, name: str, amend: Amend, size: int | None) -> str:
    if name.lower() in FORMATS and (formula := saved_formula(path, size)):
        return export_formula(name.lower(), formula)
    problem = problem_of(path, amend)
    if name.lower() not in (writers := formats(problem)):
        raise InputError(f"this run's formats are {', '.join(sorted(writers))}; not {name!r}")
    return writers[name.lower()](individual_of(path, problem, size))


def individual_of(path: Path, problem: Problem, size: int | None = None) -> Population:
    """From the result or, if the run is not finished, from its newest checkpoint."""
    if (path / RESULT).exists() and size is None:
        return read_individual(problem.language, read_result(path).best.trees)
    if checkpoint := choose_checkpoint(RunFolder(path), path, Observer()):
        generation = checkpoint.generation
        return _pick(generation.best, dict(generation.tuning.front), size).individual
    raise InputError(f"{path} has no result and no checkpoint yet")


def saved_formula(path: Path, size: int | None) -> Formula | None:
    """A finished regression's, which needs none of the data that it was found on."""
    is_saved = (path / RESULT).exists() and (path / FORMULA_FILE).exists()
    return _pick(*read_formulas(path / FORMULA_FILE), size) if is_saved else None


def _pick(best: Item, front: dict[int, Item], size: int | None) -> Item:
    if size is None:
        return best
    if size not in front:
        sizes = (
            f"its sizes are {', '.join(map(str, front))}" if front else "only tuned runs keep one"
        )
        raise InputError(f"the front has no entry of size {size}; {sizes}")
    return front[size]
