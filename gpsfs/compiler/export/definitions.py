"""The source of a user's function or class, and the values of the names in it."""

import ast
import copy
import functools
import inspect
import linecache
import symtable
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import decode_source
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from gpsfs.compiler.user_code.bytecode import nested_code

# With this line, which starts every exported module, no annotation is evaluated.
FUTURE_IMPORT = "from __future__ import annotations"

_CACHED_FILES = 16  # one file holds many primitives, and serves every run of a batch

_Node = ast.FunctionDef | ast.ClassDef


class NotCopyableError(Exception):
    """A copy of some source might not do what the original does. The message says why."""


class Definition(NamedTuple):
    """A `def` or a `class` statement."""

    source: str  # at the left margin, and without `@gpsfs.primitive`
    scope: Mapping[str, Any]  # the globals and the closure of the original
    needed_names: list[str]  # those that it can't run without
    other_names: list[str]  # those that only its annotations have


class DefinitionFinder:
    """Finds definitions in the files that they came from.

    `contents` has what some files held when they were run, by their paths. `functions` are some of
    the user's, whose globals lead to the modules of classes.
    """

    def __init__(self, contents: Mapping[str, bytes], functions: Iterable[FunctionType]) -> None:
        self._contents = contents
        # Not only from `sys.modules`, where all problems' files go by one name.
        self._scopes = {each.__globals__.get("__name__"): each.__globals__ for each in functions}

    def of_function(self, decorated: Any) -> Definition:
        """The definition of a function, with the decorators that may have wrapped it."""
        function = inspect.unwrap(decorated)
        code = function.__code__
        text = self._text_of(code.co_filename, function.__globals__)
        # The file may have been edited since the function was made.
        if code not in _code_in(text):
            raise NotCopyableError(f"the source of {function.__name__} can't be found")

        nodes = _statements_named(text, function.__name__)
        nodes = [node for node in nodes if _first_line(node) == code.co_firstlineno]
        if len(nodes) != 1 or not isinstance(nodes[0], ast.FunctionDef):
            raise NotCopyableError(f"{function.__name__} is not made by a def of that name")
        node = copy.copy(nodes[0])

        node.decorator_list = [each for each in node.decorator_list if not _marks_primitive(each)]
        is_wrapped = function is not decorated
        has_attributes = any(not name.startswith("gpsfs_") for name in vars(function))
        if has_attributes or is_wrapped != bool(node.decorator_list):
            raise NotCopyableError(f"{function.__name__} is changed after it is defined")

        scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        _check_defaults(function, node, scope)
        return _definition(text, node, scope)

    def of_class(self, cls: type) -> Definition:
        """The definition of a class at the top of a module, or of one that needs no more."""
        module = sys.modules.get(cls.__module__)
        scope = self._scopes.get(cls.__module__) or getattr(module, "__dict__", {})
        text = self._text_of(scope.get("__file__", ""), scope)
        nodes = _statements_named(text, cls.__name__)
        if len(nodes) != 1:
            raise NotCopyableError(f"the source of {cls.__name__} can't be found")

        definition = _definition(text, nodes[0], scope)
        if "<locals>" in cls.__qualname__:
            # A name may have meant a variable of the function around it, which is gone.
            for name in definition.needed_names:
                if name in scope and not _is_definition_or_module(scope[name]):
                    raise NotCopyableError(f"{cls.__name__} is defined in a function")
        return definition

    def _text_of(self, file: str, scope: dict[str, Any]) -> str:
        """`linecache` knows a notebook's cells too."""
        if file in self._contents:
            return decode_source(self._contents[file])
        linecache.checkcache(file)
        return "".join(linecache.getlines(file, scope))


@functools.lru_cache(_CACHED_FILES)
def _code_in(text: str) -> list[CodeType]:
    """The code of all the functions in a file's text. None of it is run."""
    return list(nested_code(compile(text, "<copy>", "exec", dont_inherit=True)))


@functools.lru_cache(_CACHED_FILES)
def _definitions_in(text: str) -> list[_Node]:
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, _Node)]


def _statements_named(text: str, name: str) -> list[_Node]:
    return [node for node in _definitions_in(text) if node.name == name]


def _first_line(node: _Node) -> int:
    return node.decorator_list[0].lineno if node.decorator_list else node.lineno


def _marks_primitive(decorator: ast.expr) -> bool:
    """Whether it is `@gpsfs.primitive(...)`, which a module that stands alone can do without."""
    if not isinstance(decorator, ast.Call):
        return False
    return ast.unparse(decorator.func) in ("gpsfs.primitive", "primitive")


def _is_definition_or_module(value: object) -> bool:
    return callable(value) or inspect.ismodule(value)


def _check_defaults(function: Any, node: ast.FunctionDef, scope: Mapping[str, Any]) -> None:
    """A default was computed when the function was defined, and a name may have changed since."""
    expressions = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for expression, value in zip(expressions, values, strict=True):
        is_same = isinstance(expression, ast.Name) and scope.get(expression.id) is value
        if _names_in(expression) and not is_same:
            raise NotCopyableError(f"{function.__name__} has a default that is computed")


def _definition(text: str, node: _Node, scope: Mapping[str, Any]) -> Definition:
    source = _source_of(text, node)
    table = symtable.symtable(f"{FUTURE_IMPORT}\n{source}", "<copy>", "exec")
    needed_names = list(dict.fromkeys(_globals_read_in(table)))
    other_names = [name for name in _annotation_names(node) if name not in needed_names]
    return Definition(source, scope, needed_names, other_names)


def _source_of(text: str, node: _Node) -> str:
    """The lines as the user wrote them, unless moving them to the margin would change a string."""
    lines = text.split("\n")[node.lineno - 1 : node.end_lineno]
    decorators = [f"@{ast.unparse(decorator)}" for decorator in node.decorator_list]
    source = "\n".join([*decorators, textwrap.dedent("\n".join(lines))])
    try:
        is_same = ast.unparse(ast.parse(source)) == ast.unparse(node)
    except SyntaxError:
        is_same = False
    return source if is_same else ast.unparse(node)


def _globals_read_in(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read_in(child)


def _annotation_names(node: _Node) -> Iterator[str]:
    for part in ast.walk(node):
        annotation = getattr(part, "annotation", None) or getattr(part, "returns", None)
        if annotation:
            yield from _names_in(annotation)


def _names_in(expression: ast.AST) -> list[str]:
    return [part.id for part in ast.walk(expression) if isinstance(part, ast.Name)]
