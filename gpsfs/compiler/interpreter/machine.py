"""The machine: all the memory that a generated interpreter works in.

It is a plain tuple of arrays, since numba's cache could not recognise a generated class:

    instructions, operands, tree_starts   the postfix code of one individual
    status                                a few integers, at DEPTH, LIMIT, TOO_DEEP and so on
    lazy_positions, lazy_frames           by slot: where a lazy argument's code is, and its frame
    stack0_0, stack1_0, stack1_1, ...     by slot: the values, for each part of each type
    choices3_0, ...                       the values to choose from, for each part of each Choice

A *part* is one item of a type that is a tuple, or the whole of any other; see `value_types.py`.

A *slot* here is a position on the stacks. All the stacks share the same slots, and a slot is in use
on those of one type only. With several *lanes*, a slot holds the values of so many fitness cases,
and the loops over them vectorise. These are plain loops, and not the type of `jit/lanes.py`.
"""

from typing import Any, NamedTuple

import numpy as np

from gpsfs.compiler.interpreter.layout import Operation, OperationKind, TaskLayout
from gpsfs.compiler.interpreter.nesting import MAX_NESTING
from gpsfs.compiler.interpreter.postfix import Code, Translator
from gpsfs.compiler.semantics.conversions import CONVERSIONS
from gpsfs.config.errors import InputError

STATUS = len(Code._fields)  # where the status is in the machine

# What is where in the status.
DEPTH = 0  # how deep the interpreter's calls of itself are nested
LIMIT = 1  # how deep they may be
TOO_DEEP = 2  # 1 once they have gone deeper
SIZE = 3  # the individual's number of nodes
TREE_DEPTH = 4  # the depth of its deepest tree
_STATUS_LENGTH = 16  # two cache lines, which keeps the statuses of different threads apart

_LANES = 16
_LANES_OF_BOOLS = 64  # they take only a byte each

_SLOTS_PER_NESTED_CALL = 8  # on average, for the values that wait while a lazy argument runs
_SLOTS_OF_MARGIN = 4


class MachineWorkspace(NamedTuple):
    """A machine, and the translator that makes its code. Each thread has its own."""

    translator: Translator
    machine: tuple[Any, ...]


class ChoiceTable(NamedTuple):
    """One part of all the values of one `Choice`."""

    values: list[Any]
    dtype: str


def lane_count(layout: TaskLayout, primitives_draw: bool) -> int:
    """How many rows of a table a compiled `program.map` works on at once.

    Lanes change the order of the primitives' calls, so there is only one if that could matter, as
    it does if the primitives draw random numbers.
    """
    if layout.has_lazy_arguments or layout.task.state or primitives_draw:
        return 1
    parts = {part for each in layout.types for part in each.parts}
    has_only_bools = parts <= {"?"}
    return _LANES_OF_BOOLS if has_only_bools else _LANES


def spare_slots(layout: TaskLayout) -> int:
    """How far into the stacks a call of the interpreter may start, beyond a slot for each node."""
    if layout.has_lazy_arguments:
        return len(layout.inputs) + _SLOTS_PER_NESTED_CALL * MAX_NESTING
    return len(layout.inputs)


def stack_name(type_number: int, part: int) -> str:
    """What generated code calls the stack for one part of one of the layout's types."""
    return f"stack{type_number}_{part}"


def choices_name(opcode: int, part: int) -> str:
    """What generated code calls the table for one part of a `Choice`."""
    return f"choices{opcode}_{part}"


def stack_dtypes(layout: TaskLayout) -> dict[str, str]:
    """NumPy's code for each stack, by name, in the machine's order."""
    dtypes = {"lazy_positions": "i8", "lazy_frames": "i8"}
    for type_number, value_type in enumerate(layout.types):
        for part, dtype in enumerate(value_type.parts):
            dtypes[stack_name(type_number, part)] = dtype
    return dtypes


def choice_tables(layout: TaskLayout) -> dict[str, ChoiceTable]:
    """The tables of all the choices, by name, in the machine's order."""
    tables = {}
    for opcode, operation in enumerate(layout.operations):
        if operation.kind is OperationKind.CHOICE:
            for part in range(len(operation.returns.parts)):
                tables[choices_name(opcode, part)] = _choice_table(operation, part)
    return tables


def choice_values(choice: Operation) -> list[Any]:
    """The values of a choice as a program gets them, which is in their declared type."""
    tables = [_choice_table(choice, part).values for part in range(len(choice.returns.parts))]
    if not tables:
        return [None] * len(choice.values)
    if choice.returns.is_tuple:
        return list(zip(*tables, strict=True))
    return tables[0]


def _choice_table(choice: Operation, part: int) -> ChoiceTable:
    """Raises InputError if the declared type would change a value, as `int` does 2.5."""
    if choice.returns.is_tuple:
        given = [value[part] for value in choice.values]
    else:
        given = list(choice.values)

    dtype = choice.returns.parts[part]
    converted = list(map(CONVERSIONS[dtype], given))
    is_bool_or_int = dtype in ("?", "i8")
    if is_bool_or_int and converted != given:
        name = choice.returns.name
        raise InputError(f"a Choice of the type {name} has values of another; give its type")
    return ChoiceTable(converted, dtype)


class MachinePlan:
    """Which arrays a task's machines have, with `lanes` values to a slot when compiled."""

    def __init__(self, layout: TaskLayout, lanes: int) -> None:
        self.lanes = lanes
        self._layout = layout
        self._stack_dtypes = stack_dtypes(layout)
        self._choice_tables = choice_tables(layout)
        self.array_names = [*Code._fields, "status", *self._stack_dtypes, *self._choice_tables]

    def compiled_workspace(self, size: int) -> MachineWorkspace:
        """For individuals of up to `size` nodes. The translator fills the machine's own code."""
        translator = Translator.empty(self._layout, size)
        status = np.zeros(_STATUS_LENGTH, np.int64)
        length = self._slot_count(size) * self.lanes
        stacks = [np.zeros(length, dtype) for dtype in self._stack_dtypes.values()]
        choices = [np.array(table.values, table.dtype) for table in self._choice_tables.values()]
        return MachineWorkspace(translator, (*translator.code, status, *stacks, *choices))

    def python_workspace(self, size: int) -> MachineWorkspace:
        """The same with lists for arrays, so that the user's functions get Python's own numbers.

        The translator's code has to be copied into the machine.
        """
        translator = Translator.empty(self._layout, size)
        code: list[list[Any]] = [[] for _ in Code._fields]
        status = [0] * _STATUS_LENGTH
        length = self._slot_count(size)
        stacks = [np.zeros(length, dtype).tolist() for dtype in self._stack_dtypes.values()]
        choices = [list(table.values) for table in self._choice_tables.values()]
        return MachineWorkspace(translator, (*code, status, *stacks, *choices))

    def _slot_count(self, size: int) -> int:
        """The interpreter checks only where a call starts, and that may need a slot per node."""
        highest_start = size + spare_slots(self._layout)
        return highest_start + size + _SLOTS_OF_MARGIN
