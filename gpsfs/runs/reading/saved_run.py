"""A run's answer in other formats. Reading a run executes no code that the run names.

An export comes from the first of these that can give it, since each needs more than the last:

1. the text of the trees, which `result.json`, `front.csv` and some checkpoints have;
2. the model that a finished run has saved, which needs none of the run's data;
3. the record that a user's task has left, which has the source of its primitives as text;
4. the problem itself, with its input files, if it is built in or the reader names it.

The *reader* is the user who asks for the export, and who need not trust the run's author. Only
`SavedRun.program` does trust them, as a resume does, since a program is the problem's own code.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from gpsfs.config.errors import Fault, InputError, raise_faults
from gpsfs.config.parameters import Parameters
from gpsfs.engine.answer import answer_of, front_of
from gpsfs.gp.model import Model
from gpsfs.gp.population import Population
from gpsfs.gp.problem import FRONT_FILE, Problem
from gpsfs.gp.sexpr import Listing, diagram_of, listing_of, read_individual
from gpsfs.presentation.drawing import to_dot, to_svg
from gpsfs.problems import is_built_in, saved_models
from gpsfs.runs.configuration.config import configure
from gpsfs.runs.configuration.plugin_keys import drop_plugins
from gpsfs.runs.execution.resuming import ApplyOverrides
from gpsfs.runs.reading.model_program import ModelProgram
from gpsfs.runs.reading.wanted import ANSWER, Wanted
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import RESULT_FILE, RunFolder
from gpsfs.runs.storage.front_csv import FrontRow, read_front_rows
from gpsfs.runs.storage.input_changes import edits_since_parameters, follow_moved_inputs
from gpsfs.runs.storage.recovery import newest_checkpoint
from gpsfs.runs.storage.result import Result, StopReason, read_result
from gpsfs.runs.storage.same_run import saved_parameters


def _as_sexpr(listing: Listing) -> str:
    return "".join(f"{tree}\n" for tree in listing.trees)


def _as_dot(listing: Listing) -> str:
    return to_dot(diagram_of(listing))


def _as_svg(listing: Listing) -> str:
    return to_svg(diagram_of(listing))


# The formats that need only the text of the trees.
_TREE_FORMATS: dict[str, Callable[[Listing], str]] = {
    "sexpr": _as_sexpr,
    "tree-dot": _as_dot,
    "tree-svg": _as_svg,
    "dot": _as_dot,
    "svg": _as_svg,
}
# These always show the trees. For `dot` and `svg`, a problem may have drawings of its own.
_ALWAYS_TREES = ["sexpr", "tree-dot", "tree-svg"]


class SavedRun:
    """A run as its folder has it, whether it is finished, stopped or under way.

    It is read from either its result or its newest checkpoint, whichever has come further.
    """

    def __init__(self, path: Path, apply_overrides: ApplyOverrides | None = None) -> None:
        """Open the run folder `path`. `apply_overrides` adds the reader's own settings."""
        self._path = path
        self._folder = RunFolder(path)
        self._apply_overrides = apply_overrides
        self._latest = self._read_latest()

    def export(self, name: str, wanted: Wanted = ANSWER) -> str:
        """Return the text of an individual in the format `name`."""
        if name in _ALWAYS_TREES and self._has_text():
            return _TREE_FORMATS[name](self._listing(wanted))

        model = self._saved_model(wanted)
        if model and name in model.exports():
            return model.exports()[name]()

        try:
            problem = self.problem()
        except InputError as error:
            if model:
                formats = ", ".join(sorted({*_ALWAYS_TREES, *model.exports()}))
                error.faults.append(Fault(f"this run can still give {formats}; not {name!r}"))
            raise
        if problem:
            return self.export_with(problem, name, wanted)

        writers = self._formats_without_code()
        if name in writers:
            return writers[name](self._listing(wanted))
        cause = f"to give {name!r}, the problem's code would have to run"
        if writers:
            cause = f"this run's formats are {', '.join(sorted(writers))}; {cause}"
        raise InputError(f"{cause}. If you trust it, name it yourself, as with -p problem=FILE")

    def export_with(self, problem: Problem, name: str, wanted: Wanted = ANSWER) -> str:
        """Do as `export` does, with the run's problem already made."""
        own_formats = problem.exports()
        formats = sorted({*own_formats, *_TREE_FORMATS})
        if name not in formats:
            raise InputError(f"this run's formats are {', '.join(formats)}; not {name!r}")

        individual = self._individual(problem, wanted)
        if name in own_formats:
            return own_formats[name](individual)
        return _TREE_FORMATS[name](listing_of(problem.language, individual))

    def problem(self, is_trusted: bool = False) -> Problem | None:
        """Make the run's problem. Return None for a user's own, unless the reader has named it.

        If the run `is_trusted`, the file that it names is loaded too. An input that has been edited
        is refused, unless the reader's own settings name it.
        """
        self._check_is_run_folder()
        parameters = saved_parameters(self._folder)
        latest = self._latest
        checkpoint = latest if isinstance(latest, Checkpoint) else self._any_checkpoint()
        if checkpoint:
            follow_moved_inputs(parameters, checkpoint.provenance, self._folder)
        drop_plugins(parameters)

        from_reader = Parameters()  # the reader's settings alone, to tell what they have named
        if self._apply_overrides:
            self._apply_overrides(parameters)
            self._apply_overrides(from_reader)
        name = str(parameters.get("problem"))
        may_load = is_built_in(name) or (is_trusted and name.lower().endswith(".py"))
        if from_reader.get("problem") is None and not may_load:
            return None

        config = configure(parameters)
        edits = edits_since_parameters(config, self._folder)
        raise_faults(edit for edit in edits if from_reader.get(edit.key or "") is None)
        return config.make_problem()

    def model(self, wanted: Wanted = ANSWER) -> Model:
        """Return an individual in the form that predicts new rows."""
        model = self._saved_model(wanted)
        if model is None:
            problem = self.problem()
            if problem:
                model = problem.model(self._individual(problem, wanted))
        if model is None:
            raise InputError(f"the problem of {self._path} gives no model to predict with")
        return model

    def program(self, wanted: Wanted = ANSWER) -> Any:
        """Return an individual as a function. This runs the code of the run's problem."""
        model = self._saved_model(wanted)
        if model:
            return ModelProgram(model, self._listing(wanted).trees)

        problem = self.problem(is_trusted=True)
        if problem is None:
            raise InputError(
                f"the problem of {self._path} was passed from Python; pass it again, "
                "as in gpsfs.load_program(run, {'problem': my_problem})"
            )
        individual = self._individual(problem, wanted)

        # Only here, since the compiler of users' code is slow to import.
        from gpsfs.compiler.problem import TaskProblem

        if isinstance(problem, TaskProblem):
            return problem.program(individual)
        model = problem.model(individual)
        if model is None:
            raise InputError(
                f"the answer of {self._path} is no function that can be called; "
                "`gpsfs export` gives it in other forms"
            )
        return ModelProgram(model, listing_of(problem.language, individual).trees)

    def _formats_without_code(self) -> dict[str, Callable[[Listing], str]]:
        """Return the formats of a user's problem that the reader has not named."""
        if not self._has_text():
            return {}

        # Only here, since the compiler of users' code is slow to import.
        from gpsfs.compiler.export.module import python_module
        from gpsfs.compiler.export.record import RECORD_FILE, read_record

        def as_python(listing: Listing) -> str:
            return python_module(read_record(self._path / RECORD_FILE), listing.trees)

        # A record is written with a result. The problem may have been edited for a later resume.
        if isinstance(self._latest, Result) and (self._path / RECORD_FILE).exists():
            return _TREE_FORMATS | {"python": as_python}
        return _TREE_FORMATS

    def _read_latest(self) -> Result | Checkpoint:
        if not (self._path / RESULT_FILE).exists():
            self._check_is_run_folder()
            checkpoint = newest_checkpoint(self._folder)
            if checkpoint is None:
                raise InputError(f"{self._path} has no result and no checkpoint yet")
            return checkpoint

        result = read_result(self._path)
        if result.stop_reason == StopReason.INTERRUPTED:  # it may have been resumed since
            checkpoint = self._any_checkpoint()
            if checkpoint and checkpoint.generation.number > result.generations:
                return checkpoint
        return result

    def _any_checkpoint(self) -> Checkpoint | None:
        """Return the newest checkpoint that can be read, or None. Damage is no error here."""
        try:
            return newest_checkpoint(self._folder)
        except InputError:
            return None

    def _check_is_run_folder(self) -> None:
        if not self._folder.has_parameters():
            hint = "; name one of its seed folders" if self._folder.has_seed_folders() else ""
            raise InputError(f"{self._path} is no run folder{hint}")

    def _individual(self, problem: Problem, wanted: Wanted) -> Population:
        if isinstance(self._latest, Result):
            return read_individual(problem.language, self._listing(wanted).trees)
        generation = self._latest.generation
        if wanted.is_answer:
            return answer_of(generation, problem).individual
        front = front_of(generation)
        position = self._position_so_far(wanted, [entry.size for entry in front])
        return front[position].individual

    def _saved_model(self, wanted: Wanted) -> Model | None:
        if not isinstance(self._latest, Result):
            return None
        saved = saved_models(self._latest.problem, self._path)
        if saved is None:
            return None
        if wanted.is_answer:
            return saved.answer

        if len(self._latest.objectives) > 1:
            return None  # the saved ones are the best of each size, and not those of this front
        sizes = list(saved.front)
        return saved.front[sizes[wanted.position_in(sizes)]]

    def _has_text(self) -> bool:
        return isinstance(self._latest, Result) or self._latest.texts is not None

    def _listing(self, wanted: Wanted) -> Listing:
        """Return the names and the text of an individual's trees, for a run that `_has_text`."""
        if isinstance(self._latest, Result):
            result = self._latest
            if wanted.is_answer:
                return Listing(result.tree_names, result.best.trees)
            rows = self._front_rows()
            position = wanted.position_in([row.size for row in rows])
            return Listing(result.tree_names, rows[position].trees)

        texts = self._latest.texts
        assert texts is not None
        if wanted.is_answer:
            return Listing(texts.tree_names, texts.answer)
        position = self._position_so_far(wanted, [size for size, _ in texts.front])
        _, trees = texts.front[position]
        return Listing(texts.tree_names, trees)

    def _front_rows(self) -> list[FrontRow]:
        return read_front_rows(self._path / FRONT_FILE)

    def _position_so_far(self, wanted: Wanted, sizes: list[int]) -> int:
        """Return a position in a checkpoint's front, whose entries have no numbers yet."""
        if wanted.entry is not None or sizes.count(wanted.size or 0) > 1:
            raise InputError(
                f"this needs an entry of {FRONT_FILE}, which is written when the run stops; "
                f"{self._path} has not stopped yet"
            )
        return wanted.position_in(sizes)
