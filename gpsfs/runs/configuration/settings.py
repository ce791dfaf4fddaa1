"""The keys of a run: its problem, its budgets, its checkpoints and its output."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, PlainValidator, model_validator

from gpsfs.config.errors import quoted
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.values import (
    Count,
    Flag,
    OrNone,
    Positive,
    Real,
    Text,
    TypeName,
    Weight,
    is_negative,
    parse_whole,
)
from gpsfs.engine.methods import AnyHook
from gpsfs.engine.settings import SearchSettings

# What a resume may change: none of it alters the generations that a run goes through.
ADJUSTABLE_KEYS = [
    "max_generations",
    "max_evaluations",
    "max_seconds",
    "max_memory",
    "stop_on_solution",
    "checkpoint.interval",
    "checkpoint.keep",
    "checkpoint.seconds",
]

# The place of the generation in `checkpoint.filename`, such as %06d.
GENERATION_PLACEHOLDER = re.compile(r"%0?[0-9]?d")

_FORBIDDEN_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]')  # by Windows, which is the strictest
_MAX_NAME_BYTES = 200  # file systems allow 255, and suffixes are added


def check_file_name(name: str) -> str:
    """Return the name if every system allows it for a file, or else raise a `ValueError`."""
    is_only_dots = not name.strip(".")
    is_too_long = len(name.encode(errors="replace")) > _MAX_NAME_BYTES
    if _FORBIDDEN_IN_NAMES.search(name) or is_only_dots or is_too_long:
        raise ValueError(f"{quoted(name)} can't be a file name; leave out / \\ : * ? \" < > |")
    return name


def _check_checkpoint_filename(name: str) -> str:
    if name.count("%") != 1 or not GENERATION_PLACEHOLDER.search(name):
        raise ValueError(f"{quoted(name)} needs one place for the generation, such as %06d")
    return check_file_name(name)


def _parse_keep(value: object) -> int | str:
    if str(value).lower() == "all":
        return "all"
    count = parse_whole(value)
    if count < 1:
        raise ValueError(f"must be at least 1, or all, not {quoted(value)}")
    return count


def _zero_if_negative(value: Any) -> Any:
    """A negative interval turns lil-gp's checkpoints off, but an export here needs the last one."""
    return 0 if is_negative(value) else value


_CountOrAll = Annotated[
    int | Literal["all"], PlainValidator(_parse_keep), TypeName("integer, or all")
]


class CheckpointSettings(Settings):
    """The keys `checkpoint.*`."""

    interval: Annotated[Count, BeforeValidator(_zero_if_negative)] = key(
        1, "The generations between checkpoints; 0: only at the end."
    )
    keep: _CountOrAll = key(
        2, "How many are kept; all, as in lil-gp, if the interval is given and this is not."
    )
    seconds: Weight = key(0.0, "The least time between two checkpoints.")
    filename: Annotated[Text, AfterValidator(_check_checkpoint_filename)] = key(
        "gp%06d.ckp", "Their names."
    )
    compress: Text | None = key(
        None, "A shell command in lil-gp. gpsfs never runs it.", exclude=True
    )

    @model_validator(mode="before")
    @classmethod
    def _keep_all_if_interval_is_given(cls, given: Any) -> Any:
        if isinstance(given, dict) and "interval" in given:
            return {"keep": "all", **given}
        return given


class OutputSettings(Settings):
    """The keys `output.*`."""

    basename: Annotated[Text, AfterValidator(check_file_name)] = key(
        "run", "The name under runs/, and of lil-gp's files; the parameter file's, if there is one."
    )
    lilgp_files: Flag = key(True, "Write lil-gp's .stt, .bst, .his, .sys, .gen and .prg.")
    detail: Count = key(50, "As in lil-gp: .stt is filled from 50 up, and .gen and .prg from 90.")
    stt_interval: Positive = key(1, "The generations between the lines of .stt.")
    structures_interval: Positive = key(
        10, "With lineage labels, the generations between counts of true structures in stats.csv."
    )
    lineage: Flag | None = key(None, "Log each child's parents and operator in lineage.csv.")
    bestn: Positive = key(1, "How many of the run's best individuals .bst lists.", le=1000)
    digits: Count = key(4, "The decimals of fitness in lil-gp's files.", le=50)


class _ProblemAndBudgets(Settings):
    """These are a base class of their own so that they come first wherever keys are listed."""

    problem: Text = required("A built-in problem's name, or the path of a .py file.")
    plugins: Annotated[list[str], TypeName("file, or list")] | None = key(
        None, "Python files whose marked functions other keys can name as methods."
    )
    max_generations: Count = required("The last generation; the first is 0.")
    max_evaluations: OrNone[Positive] = key(None, "Stop after the generation that reaches so many.")
    max_seconds: OrNone[Weight] = key(None, "Stop after the generation that reaches this time.")
    stop_on_solution: Flag = key(True, "Stop when the problem counts as solved, or as settled.")


class RunSettings(SearchSettings, _ProblemAndBudgets):
    """All the keys of a run but the problem's own, which are under `app`."""

    hook: AnyHook | None = key(
        None,
        "A plug-in that sees each generation, adds to stats.csv, and can stop the run.",
    )
    time_limit: OrNone[Real] = key(
        None, "The seconds that one evaluation may take; a slower individual is invalid.", gt=0
    )
    checkpoint: CheckpointSettings = group(CheckpointSettings)
    output: OutputSettings = group(OutputSettings)
