"""Finds the syntax tree of a function, in its file or in its notebook's cell."""

import ast
import functools
import linecache
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.Lambda


def definition_of(function: FunctionType) -> Definition | None:
    """The function's definition, or None if its source is gone, as for code given to `exec`."""
    code = function.__code__
    linecache.checkcache(code.co_filename)  # the file may have been edited since it was last read
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    candidates = [each for each in _definitions_in(source) if _may_define(each, code)]
    # Several lambdas may share a line.
    return max(candidates, key=lambda each: _shared_extents(each, code), default=None)


def outer_names(definition: Definition) -> list[str]:
    """The names that an inner function reads, and that are not its own variables."""
    own = set()
    read = []
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.Name):
            read.append(node.id)
    return [name for name in read if name not in own]


@functools.lru_cache(16)
def _definitions_in(source: str) -> list[Definition]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)]


def _may_define(definition: Definition, code: CodeType) -> bool:
    if isinstance(definition, ast.Lambda):
        return code.co_name == "<lambda>" and code.co_firstlineno == definition.lineno
    decorators = definition.decorator_list
    first_line = decorators[0].lineno if decorators else definition.lineno
    return code.co_name == definition.name and code.co_firstlineno == first_line


def _shared_extents(definition: Definition, code: CodeType) -> int:
    """How many of a definition's expressions start and end where an instruction's does."""
    extents = {
        (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset)
        for node in ast.walk(definition)
        if isinstance(node, ast.expr)
    }
    return len(extents & set(code.co_positions()))
