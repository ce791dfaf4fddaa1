"""Reads what a function names from its bytecode, since a notebook's function has no source file.

All of these look into nested code too: inner functions, lambdas and comprehensions. Python's
versions differ in their instructions, so several names are listed for most kinds.
"""

import dis
import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

ANY_KEY = object()  # stands for a subscript that is no constant, such as the `i` of `table[i]`

_CACHED_CODE_OBJECTS = 4096  # the same functions are read several times as a problem is set up
_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")
_CONSTANT_LOADS = ("LOAD_CONST", "LOAD_SMALL_INT")
_ATTRIBUTE_USES = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
_VARIABLE_PREFIXES = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST", "STORE_GLOBAL", "STORE_DEREF")
_SUBSCRIPT_SUFFIXES = ("_SUBSCR", "BINARY_SLICE", "STORE_SLICE")


class ImportStatement(NamedTuple):
    """Such as `from ..tools import a, b`, whose module is "tools" and whose level is 2."""

    module: str
    names: tuple[str, ...]  # those after `from ... import`
    level: int


class Lookup(NamedTuple):
    """One step of an expression: the attribute `.key`, or the subscript `[key]`."""

    key: object
    is_attribute: bool


class Access(NamedTuple):
    """An expression such as `table["calls"].count`: a variable, and the lookups that follow it."""

    variable: str
    is_global: bool
    lookups: tuple[Lookup, ...] = ()
    is_store: bool = False  # it is assigned or deleted, and not read


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """A code object, and then all those within it."""
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from nested_code(constant)


def names_in(function: FunctionType) -> tuple[str, ...]:
    """The globals and attributes that a function names, each once, in the order of first use."""
    names: list[str] = []
    for code in nested_code(function.__code__):
        names += code.co_names
    return tuple(dict.fromkeys(names))


def globals_in(function: FunctionType) -> tuple[str, ...]:
    """The globals that a function reads, each once, in the order of first use."""
    names = []
    for code in nested_code(function.__code__):
        for instruction in _instructions(code):
            if instruction.opname in _GLOBAL_LOADS:
                names.append(instruction.argval)
    return tuple(dict.fromkeys(names))


def imports_in(function: FunctionType) -> Iterator[ImportStatement]:
    """The imports inside a function."""
    for code in nested_code(function.__code__):
        instructions = _instructions(code)
        for index, instruction in enumerate(instructions):
            if instruction.opname == "IMPORT_NAME":
                # The two instructions before it load its level and its names.
                level = instructions[index - 2].argval
                names = instructions[index - 1].argval or ()
                yield ImportStatement(instruction.argval, names, level)


@functools.lru_cache(_CACHED_CODE_OBJECTS)
def accesses_in(function_code: CodeType) -> list[Access]:
    """All that a function reads or assigns by name. `a.b = 1` gives a read of `a`, and a store."""
    accesses: list[Access] = []
    for code in nested_code(function_code):
        accesses += _accesses(code)
    return accesses


def _accesses(code: CodeType) -> Iterator[Access]:
    """Put expressions together from the places in the source that their instructions come from.

    `a`, `a.b` and `a.b[0]` all start at the same line and column. So a lookup belongs to the last
    expression that started where it does, and Python's stack need not be followed.
    """
    last_by_start: dict[object, Access] = {}
    by_extent: dict[dis.Positions, Access] = {}  # by where an expression starts and ends
    # In `a[0] += 1`, COPY stands between the key and the subscript, and would hide the key.
    instructions = [each for each in _instructions(code) if each.opname != "COPY"]

    for index, instruction in enumerate(instructions):
        name = instruction.opname
        extent = instruction.positions
        if extent is None or extent.col_offset is None:
            continue
        start = _start_of(instruction)

        if name.startswith("CALL"):
            last_by_start.pop(start, None)  # in `a().b`, the `.b` is not looked up in `a`
            continue
        if name.startswith(_VARIABLE_PREFIXES):
            access = Access(instruction.argval, is_global=name.endswith("GLOBAL"))
        else:
            lookup = _lookup_at(instructions, index)
            if lookup is None or start not in last_by_start:
                continue
            if extent in by_extent:  # `a.b += 1` loads `a.b`, and then stores the same
                access = by_extent[extent]
            else:
                shorter = last_by_start[start]
                access = shorter._replace(lookups=(*shorter.lookups, lookup))

        last_by_start[start] = access
        by_extent[extent] = access
        yield access._replace(is_store=name.startswith(("STORE", "DELETE")))


def _lookup_at(instructions: list[dis.Instruction], index: int) -> Lookup | None:
    """The attribute or the subscript that an instruction takes, if it takes one."""
    instruction = instructions[index]
    if instruction.opname in _ATTRIBUTE_USES:
        return Lookup(instruction.argval, is_attribute=True)

    # From Python 3.14, a subscript is a binary operation that is shown as "[]".
    is_subscript = instruction.opname.endswith(_SUBSCRIPT_SUFFIXES) or instruction.argrepr == "[]"
    if not is_subscript:
        return None

    # The key is a constant if one instruction loads it, and the one before that the container.
    container = instructions[index - 2]
    key = instructions[index - 1]
    if key.opname in _CONSTANT_LOADS and _start_of(container) == _start_of(instruction):
        return Lookup(key.argval, is_attribute=False)
    return Lookup(ANY_KEY, is_attribute=False)


def _start_of(instruction: dis.Instruction) -> tuple[int | None, int | None] | None:
    """The line and the column at which an instruction's expression starts."""
    if instruction.positions is None:
        return None
    return instruction.positions.lineno, instruction.positions.col_offset


@functools.lru_cache(_CACHED_CODE_OBJECTS)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    """Without EXTENDED_ARG, which only widens the argument of the next instruction."""
    return [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
