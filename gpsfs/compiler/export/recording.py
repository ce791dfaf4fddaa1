"""Makes the record of a task, from the objects that a running problem has."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from gpsfs.compiler.export.definitions import FUTURE_IMPORT, DefinitionFinder, NotCopyableError
from gpsfs.compiler.export.record import Preamble, RecordedPrimitive, TaskRecord, plain_constant
from gpsfs.compiler.export.source_copies import SourceCopier
from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.layout import Operation, OperationKind, TaskLayout
from gpsfs.compiler.interpreter.machine import choice_values
from gpsfs.compiler.interpreter.runtime import with_plain_numbers
from gpsfs.compiler.semantics.conversions import CONVERSIONS
from gpsfs.compiler.user_code.origin import is_users_module
from gpsfs.compiler.user_code.writes import find_writes
from gpsfs.gp.language import Primitive

_IMPORT_OF_LOADER = "from gpsfs.compiler.export.loaded_task import load_task"
_COPIED_REMARK = "The primitives, and all that they use, are copied from the problem."
_LOADED_REMARK = (
    "This module needs gpsfs, and runs the problem's file to get the primitives, so it follows any "
    "edit to that file. They could not be copied, since {obstacle}."
)


class ProblemFile(NamedTuple):
    """The file that a task came from, and how the task was set up."""

    path: Path
    contents: Mapping[str, bytes]  # of it and of the user's modules, by path, as they were run
    settings: Mapping[str, Any]
    seed: int


def record_of(builder: ModuleBuilder, file: ProblemFile | None) -> TaskRecord:
    """The record of a task. If it has no `file` and can't be copied, it says only why."""
    layout = builder.layout
    finder = DefinitionFinder(file.contents if file else {}, builder.dependencies.functions)
    # Any error is caught, since whatever the user's objects do, the run must get its result.
    try:
        return _with_copies(builder, SourceCopier(finder))
    except Exception as error:
        is_worded = isinstance(error, NotCopyableError)
        obstacle = str(error) if is_worded else f"copying them raised {type(error).__name__}"

    if file:
        with suppress(Exception):
            return _with_loader(layout, SourceCopier(finder), file, obstacle)
    return _record(layout, primitives=[], preamble=None, obstacle=obstacle)


def _with_copies(builder: ModuleBuilder, copier: SourceCopier) -> TaskRecord:
    _check_is_settled(builder)
    layout = builder.layout
    primitives = _primitives(
        layout,
        function_name=lambda _, function: copier.expression(function),
        choice_expression=lambda _name, _index, value: copier.expression(value),
    )
    if layout.task.state:
        copier.offer(layout.task.state.__name__, layout.task.state)
    _copy_conversions(layout, copier)
    if "program" in copier.names():
        raise NotCopyableError("the name program stands for two things")

    preamble = Preamble(source=copier.source(), names=copier.names(), remark=_COPIED_REMARK)
    compile(f"{FUTURE_IMPORT}\n{preamble.source}", "<copy>", "exec")  # a `nonlocal` would fail
    return _record(layout, primitives, preamble)


def _check_is_settled(builder: ModuleBuilder) -> None:
    """Refuse primitives that depend on more than the values which their names have now."""
    primitives = builder.primitives_dependencies
    writes = find_writes(builder.dependencies.objects)
    is_mutated = any(id(value) in writes.mutated for value in primitives.objects)
    if is_mutated or writes.assigned & primitives.bindings:
        raise NotCopyableError("they use a value that changes as the problem runs")

    for value in primitives.objects:  # which has what they import as they run, too
        if isinstance(value, ModuleType) and is_users_module(value):
            raise NotCopyableError(f"the code uses your module {value.__name__}")


def _with_loader(
    layout: TaskLayout, copier: SourceCopier, file: ProblemFile, obstacle: str
) -> TaskRecord:
    _copy_conversions(layout, copier)
    settings = copier.expression(dict(file.settings))
    task = copier.assign("task", f"load_task({str(file.path)!r}, {settings}, seed={file.seed})")
    if layout.task.state:
        copier.assign(layout.task.state.__name__, f"{task}.state")
    primitives = _primitives(
        layout,
        function_name=lambda name, _: f"{task}.functions[{name!r}]",
        choice_expression=lambda name, index, _: f"{task}.choices[{name!r}][{index}]",
    )
    preamble = Preamble(
        source=f"{_IMPORT_OF_LOADER}\n{copier.source()}",
        names=[*copier.names(), "load_task"],
        remark=_LOADED_REMARK.format(obstacle=obstacle),
    )
    return _record(layout, primitives, preamble)


def _copy_conversions(layout: TaskLayout, copier: SourceCopier) -> None:
    """The module treats values as the interpreter does, with the very same functions."""
    dtypes = {part for value_type in layout.types for part in value_type.parts}
    for dtype, conversion in CONVERSIONS.items():
        if dtype in dtypes and dtype != "O":
            copier.copy_function(conversion)
    if layout.task.state:
        copier.copy_function(with_plain_numbers)


def _primitives(
    layout: TaskLayout,
    function_name: Callable[[str, Any], str],
    choice_expression: Callable[[str, int, Any], str],
) -> list[RecordedPrimitive]:
    """The two functions give source code for the objects of the primitive that is named."""
    recorded = []
    for primitive, operation in zip(layout.language.primitives, layout.operations, strict=True):
        is_function = operation.kind is OperationKind.FUNCTION
        recorded.append(
            RecordedPrimitive(
                name=primitive.name,
                kind=operation.kind,
                returns=operation.returns,
                arguments=operation.arguments,
                function=function_name(primitive.name, operation.function) if is_function else "",
                state_position=operation.state_position,
                tree=operation.tree,
                argument_number=operation.argument_number,
                choices=_choices(primitive, operation, choice_expression),
            )
        )
    return recorded


def _choices(
    primitive: Primitive, operation: Operation, choice_expression: Callable[[str, int, Any], str]
) -> dict[str, str]:
    if operation.kind is not OperationKind.CHOICE or primitive.constant is None:
        return {}
    choices = {}
    for index, value in enumerate(choice_values(operation)):
        word = primitive.constant.show(index)
        # The first test spares a choice of a million whole numbers the second, which is slow.
        is_plain = type(value) is int and operation.returns.parts == ("i8",) and word == repr(value)
        if not is_plain and plain_constant(word, operation.returns) != repr(value):
            choices[word] = choice_expression(primitive.name, index, value)
    return choices


def _record(
    layout: TaskLayout,
    primitives: list[RecordedPrimitive],
    preamble: Preamble | None,
    obstacle: str = "",
) -> TaskRecord:
    return TaskRecord(
        inputs=dict(zip(layout.task.inputs, layout.inputs, strict=True)),
        returns=layout.returns,
        has_state=layout.task.state is not None,
        can_halt=layout.can_halt,
        trees=list(layout.language.trees),
        primitives=primitives,
        preamble=preamble,
        obstacle=obstacle,
    )
