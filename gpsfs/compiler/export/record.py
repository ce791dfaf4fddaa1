"""`primitives.json`: what a run keeps of its task, so that its programs can be exported."""

import ast
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from gpsfs.compiler.interpreter.layout import OperationKind
from gpsfs.compiler.interpreter.value_types import Argument, ValueType
from gpsfs.compiler.semantics.conversions import CONVERSIONS
from gpsfs.config.errors import InputError
from gpsfs.gp.language import Tree

RECORD_FILE = "primitives.json"


class RecordedPrimitive(BaseModel):
    """An `Operation` of `interpreter/layout.py`, with source code in the place of its objects."""

    name: str
    kind: OperationKind
    returns: ValueType
    arguments: tuple[Argument, ...]
    function: str = ""  # an expression for it
    state_position: int | None = None
    tree: int = 0
    argument_number: int = 0
    # An expression for each value of a choice, by its word in trees, unless `plain_constant` can
    # make that of the word.
    choices: dict[str, str] = {}


class Preamble(BaseModel):
    """The start of a module, which defines the primitives."""

    source: str
    names: list[str]  # the globals that it defines or uses
    remark: str  # for the module's docstring: where the primitives come from


class TaskRecord(BaseModel):
    """All that a module needs, beside the trees."""

    format: Literal[1] = 1
    inputs: dict[str, ValueType]
    returns: ValueType
    has_state: bool
    can_halt: bool
    trees: list[Tree]
    primitives: list[RecordedPrimitive]  # by opcode
    preamble: Preamble | None
    obstacle: str = ""  # why there is no preamble


def read_record(path: Path) -> TaskRecord:
    """The record in a file. Raises InputError if it is damaged."""
    try:
        return TaskRecord.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None


def plain_constant(word: str, value_type: ValueType) -> str | None:
    """An expression for a number, or a tuple of numbers, from its word in a tree; else None."""
    if "O" in value_type.parts:
        return None
    try:
        literal = ast.literal_eval(word)
        items = literal if value_type.is_tuple else (literal,)
        values = [
            CONVERSIONS[dtype](item) for dtype, item in zip(value_type.parts, items, strict=True)
        ]
    except (ValueError, SyntaxError, TypeError, OverflowError):
        return None
    if not all(isinstance(value, int | float) for value in values):
        return None
    return repr(tuple(values) if value_type.is_tuple else values[0])
