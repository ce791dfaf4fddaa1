"""A run's best individual in other formats."""

from collections.abc import Callable
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file
from gpsfs.drawing import to_dot, to_svg
from gpsfs.engine.champions import Champion
from gpsfs.engine.evolution import Generation
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import diagram_of, read_individual, show_individual
from gpsfs.runs.config import configure
from gpsfs.runs.control import Observer
from gpsfs.runs.folder import PARAMS, RESULT, RunFolder
from gpsfs.runs.recovery import choose_checkpoint
from gpsfs.runs.result import read_result
from gpsfs.runs.resuming import Amend


def formats(problem: Problem) -> dict[str, Callable[[Population], str]]:
    """A problem's own formats come in place of those of the same name."""
    language = problem.language
    of_trees: dict[str, Callable[[Population], str]] = {
        "sexpr": lambda individual: "\n".join([*show_individual(language, individual), ""]),
        "tree-dot": lambda individual: to_dot(diagram_of(language, individual)),
        "tree-svg": lambda individual: to_svg(diagram_of(language, individual)),
    }
    return of_trees | {"dot": of_trees["tree-dot"], "svg": of_trees["tree-svg"]} | problem.exports()


def export(path: Path, name: str, amend: Amend, size: int | None) -> str:
    """From the result or, if the run is not finished, from its newest checkpoint."""
    folder, parameters = RunFolder(path), Parameters()
    if not folder.has_parameters():
        hint = "; name one of its seed folders" * any(path.glob("seed-*"))
        raise InputError(f"{path} is no run folder{hint}")
    add_file(parameters, path / PARAMS)
    amend(parameters)
    problem = configure(parameters).make_problem()
    if name.lower() not in (writers := formats(problem)):
        raise InputError(f"this run's formats are {', '.join(sorted(writers))}; not {name!r}")
    if (path / RESULT).exists() and size is None:
        individual = read_individual(problem.language, read_result(path).best.trees)
    elif checkpoint := choose_checkpoint(folder, path, Observer()):
        individual = _pick(checkpoint.generation, size).individual
    else:
        raise InputError(f"{path} has no result and no checkpoint yet")
    return writers[name.lower()](individual)


def _pick(generation: Generation, size: int | None) -> Champion:
    front = dict(generation.tuning.front)
    if size is None:
        return generation.best
    if size not in front:
        sizes = (
            f"its sizes are {', '.join(map(str, front))}" if front else "only tuned runs keep one"
        )
        raise InputError(f"the front has no entry of size {size}; {sizes}")
    return front[size]
