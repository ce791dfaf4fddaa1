"""What a function names, read from its bytecode, since a notebook's function has no source file."""

import dis
import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

ANY_KEY = object()  # a subscript that is no constant
_VARIABLES = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST", "STORE_GLOBAL", "STORE_DEREF")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
_SUBSCRIPTS = ("_SUBSCR", "BINARY_SLICE", "STORE_SLICE")  # how their names end
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")


class Step(NamedTuple):
    key: object
    is_attribute: bool


class Access(NamedTuple):
    """An expression such as `table["calls"].count`, which is read or assigned."""

    variable: str
    is_global: bool
    steps: tuple[Step, ...] = ()
    is_store: bool = False


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from nested_code(inner)


def names_in(function: FunctionType) -> tuple[str, ...]:
    """The globals and attributes that a function names."""
    names = (name for code in nested_code(function.__code__) for name in code.co_names)
    return tuple(dict.fromkeys(names))


def globals_in(function: FunctionType) -> tuple[str, ...]:
    """The globals that a function reads."""
    names = (
        each.argval
        for code in nested_code(function.__code__)
        for each in _instructions(code)
        if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    )
    return tuple(dict.fromkeys(names))


def imports_in(function: FunctionType) -> Iterator[tuple[str, tuple[str, ...], int]]:
    """For each `import` inside a function: the module, the names taken from it, and the level."""
    for code in nested_code(function.__code__):
        instructions = _instructions(code)
        for index, each in enumerate(instructions):
            if each.opname == "IMPORT_NAME":
                level, names = instructions[index - 2 : index]
                yield each.argval, names.argval or (), level.argval


@functools.lru_cache(4096)
def accesses_in(function_code: CodeType) -> list[Access]:
    return [access for code in nested_code(function_code) for access in _accesses(code)]


def _accesses(code: CodeType) -> Iterator[Access]:
    """An attribute or subscript starts at the same line and column as what it is taken from."""
    latest: dict[object, Access] = {}  # by where the expression starts
    whole: dict[object, Access] = {}  # by where it starts and ends: `a.b += 1` names `a.b` twice
    instructions = [each for each in _instructions(code) if each.opname != "COPY"]
    for index, each in enumerate(instructions):
        if each.positions is None or each.positions.col_offset is None:
            continue
        start = _start(each)
        if each.opname.startswith(_VARIABLES):
            access = Access(each.argval, each.opname.endswith("GLOBAL"))
        elif start in latest and (step := _step(instructions, index)):
            longer = latest[start]._replace(steps=(*latest[start].steps, step))
            access = whole.get(each.positions, longer)
        else:
            if each.opname.startswith("CALL"):  # its result is another object
                latest.pop(start, None)
            continue
        latest[start] = access
        whole[each.positions] = access
        yield access._replace(is_store=each.opname.startswith(("STORE", "DELETE")))


def _step(instructions: list[dis.Instruction], index: int) -> Step | None:
    each = instructions[index]
    if each.opname in _ATTRIBUTES:
        return Step(each.argval, is_attribute=True)
    if not (each.opname.endswith(_SUBSCRIPTS) or each.argrepr == "[]"):
        return None
    container, key = instructions[index - 2 : index]
    is_constant = key.opname in _CONSTANTS and _start(container) == _start(each)
    return Step(key.argval if is_constant else ANY_KEY, is_attribute=False)


def _start(instruction: dis.Instruction) -> object:
    positions = instruction.positions
    return positions and (positions.lineno, positions.col_offset)


@functools.lru_cache(4096)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
