"""A run's answer in other formats. Reading a run executes no code that the run names."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from gpsfs.config.errors import InputError, refuse
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_values
from gpsfs.engine.answer import answer_of
from gpsfs.gp.model import Model
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import Listing, diagram_of, listing_of, read_individual
from gpsfs.presentation.drawing import to_dot, to_svg
from gpsfs.problems import is_built_in, saved_models
from gpsfs.runs.configuration.config import configure
from gpsfs.runs.execution.resuming import Amend
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import FRONT, RESULT, RunFolder
from gpsfs.runs.storage.front_csv import read_front
from gpsfs.runs.storage.recovery import newest_checkpoint
from gpsfs.runs.storage.result import StopReason, read_result
from gpsfs.runs.storage.sameness import edited_inputs, moved_inputs, saved_parameters

Item = TypeVar("Item")

# These need only the text of the trees. A problem may have its own `dot` and `svg`.
TREE_FORMATS: dict[str, Callable[[Listing], str]] = {
    "sexpr": lambda listing: "\n".join([*listing.trees, ""]),
    "tree-dot": lambda listing: to_dot(diagram_of(listing)),
    "tree-svg": lambda listing: to_svg(diagram_of(listing)),
    "dot": lambda listing: to_dot(diagram_of(listing)),
    "svg": lambda listing: to_svg(diagram_of(listing)),
}


class SavedRun:
    """A run as its folder has it, whether it is finished, stopped or under way."""

    def __init__(self, path: Path, amend: Amend | None = None) -> None:
        """`amend` lays the reader's own settings over the run's."""
        self._path, self._folder, self._amend = path, RunFolder(path), amend
        self._result = read_result(path) if (path / RESULT).exists() else None
        self._checkpoint: Checkpoint | None = None  # if it is newer than the result
        if self._result is None:
            self._require_run_folder()
            self._checkpoint = newest_checkpoint(self._folder)
        elif self._result.stop_reason == StopReason.INTERRUPTED:
            with suppress(InputError):
                newest = newest_checkpoint(self._folder)
                if newest and newest.generation.number > self._result.generations:
                    self._result, self._checkpoint = None, newest
        if not (self._result or self._checkpoint):
            raise InputError(f"{path} has no result and no checkpoint yet")

    def _require_run_folder(self) -> None:
        if not self._folder.has_parameters():
            hint = "; name one of its seed folders" if any(self._path.glob("seed-*")) else ""
            raise InputError(f"{self._path} is no run folder{hint}")

    def export(self, name: str, size: int | None = None) -> str:
        """The answer, or the front's entry of a size."""
        if name in TREE_FORMATS and name not in ("dot", "svg") and self._has_text():
            return TREE_FORMATS[name](self._listing(size))
        model = self._saved_model(size)
        if model and name in model.exports():
            return model.exports()[name]()
        if problem := self.problem():
            return self.export_with(problem, name, size)
        if name in TREE_FORMATS and self._has_text():
            return TREE_FORMATS[name](self._listing(size))
        cause = f"to give {name!r}, the problem's code would have to run"
        if self._has_text():
            cause = f"this run's formats are {', '.join(sorted(TREE_FORMATS))}; {cause}"
        raise InputError(f"{cause}. If you trust it, name it yourself, as with -p problem=FILE")

    def export_with(self, problem: Problem, name: str, size: int | None = None) -> str:
        own = problem.exports()
        if name not in own | TREE_FORMATS:
            known = ", ".join(sorted(own | TREE_FORMATS))
            raise InputError(f"this run's formats are {known}; not {name!r}")
        individual = self.individual(problem, size)
        if name in own:
            return own[name](individual)
        return TREE_FORMATS[name](listing_of(problem.language, individual))

    def problem(self) -> Problem | None:
        """None if it is code that only the run names. Its input files may have moved."""
        self._require_run_folder()
        parameters, own = saved_parameters(self._folder), Parameters()
        with suppress(InputError):
            if checkpoint := self._checkpoint or newest_checkpoint(self._folder):
                moved = dict(moved_inputs(checkpoint.provenance, self._path))
                add_values(parameters, moved, "the checkpoint")
        if self._amend:
            self._amend(parameters)
            self._amend(own)
        if own.get("problem") is None and not is_built_in(parameters.get("problem")):
            return None
        config = configure(parameters)
        edits = edited_inputs(config, self._path)
        refuse(edit for edit in edits if own.get(edit.key or "") is None)
        return config.make_problem()

    def individual(self, problem: Problem, size: int | None = None) -> Population:
        if self._checkpoint is None:
            return read_individual(problem.language, self._listing(size).trees)
        generation = self._checkpoint.generation
        if size is None:
            return answer_of(generation, problem).individual
        return _entry(generation.archive.front, size).individual

    def model(self, size: int | None = None) -> Model:
        """The answer, or the front's entry of a size, in the form that predicts new rows."""
        model = self._saved_model(size)
        if model is None and (problem := self.problem()):
            model = problem.model(self.individual(problem, size))
        if model is None:
            raise InputError(f"the problem of {self._path} gives no formula to predict with")
        return model

    def _saved_model(self, size: int | None) -> Model | None:
        """A finished run's, which needs none of the data that it was found on."""
        saved = saved_models(self._result.problem, self._path) if self._result else None
        if saved is None:
            return None
        return saved.answer if size is None else _entry(saved.front, size)

    def _has_text(self) -> bool:
        return self._checkpoint is None or self._checkpoint.texts is not None

    def _listing(self, size: int | None) -> Listing:
        if self._checkpoint and self._checkpoint.texts:
            names, answer, front = self._checkpoint.texts
            return Listing(names, answer if size is None else _entry(dict(front), size))
        assert self._result
        if size is None:
            return Listing(self._result.tree_names, self._result.best.trees)
        return Listing(self._result.tree_names, _entry(read_front(self._path / FRONT), size))


def _entry(front: Mapping[int, Item], size: int) -> Item:
    if size not in front:
        sizes = f"its sizes are {', '.join(map(str, front))}" if front else "this run keeps none"
        raise InputError(f"the front has no entry of size {size}; {sizes}")
    return front[size]
