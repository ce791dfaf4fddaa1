"""The words for syntax, functions and classes that can't be compiled.

docs/compiling.md has the commonest of them, and tests/compiler/test_obstacles.py holds the advice
against the compiler.
"""

import ast
import sys
from typing import Any

from gpsfs.compiler.obstacles.obstacle import Words
from gpsfs.compiler.user_code.origin import package_of, top_package

PLAINLY = "write it with numbers, arrays and loops"
_A_LOOP = "write a loop"
_LEAVE_OUT = "take it out of the code that scores programs"

# Syntax that never compiles, whatever its operands are.
SYNTAX: dict[type[ast.AST], Words] = {
    ast.GeneratorExp: Words(
        "a generator expression", "make it a list, with square brackets: `sum([... for ...])`"
    ),
    ast.SetComp: Words("a set comprehension", "write `set([... for ...])`"),
    ast.With: Words("a `with` statement", "take it out, or move it to where the task is set up"),
    ast.ClassDef: Words("a class inside a function", "make it a dataclass at the top of the file"),
    ast.YieldFrom: Words("`yield from`", "return a list"),
}

INNER_IMPORT = Words("an import inside a function", "move it to the top of the file")
NARROW_EXCEPT = Words(
    "`except {0}` names a kind of error",
    "test for the case beforehand, or write `except Exception:`",
)
EXCEPT_DIVISION = Words(
    "`except {0}` names a kind of error",
    "test the divisor, as in `a / b if b != 0 else 1.0`, or write `except Exception:`",
)
EXCEPT_AS = Words("`except ... as {0}` keeps the error", "write `except Exception:`")
RAISE_AGAIN = Words("an error is raised again", "take the `try` out, or raise a new error")
ASSIGNED_GLOBAL = Words(
    "`{0}` is assigned, and lives outside the function",
    "make it a local variable, or a field of the task's state",
)
FORMAT = Words("an f-string with a format", "leave the text out, or `print` the plain values")
STARRED_TARGET = Words("`*{0}` takes the rest of a sequence", "use an index and a slice")
STARRED_ARGUMENT = Words(
    "`*{0}` spreads {1} over arguments, which only a tuple can be",
    "pass the items one by one, as in `f(row[0], row[1])`",
)
STARRED_INPUTS = Words(
    "`*{0}` spreads {1} over the program's inputs, which only a tuple can be",
    "write `program(row[0], row[1])`, or `program.map(table)` for all rows at once",
)
TRANSPOSING_ZIP = Words("`zip(*{0})` transposes", "use a 2-D array, and its `.T` or `[:, 0]`")
KEYWORD_DICT = Words("`**{0}` passes a dict as keywords", "pass the arguments one by one")
EXTREME_BY_KEY = Words(
    "`{0}` with `key=`", "put the keys in an array and take `np.arg{0}` of it, or write a loop"
)
EXTREME_WITH_DEFAULT = Words("`{0}` with `default=`", "test for the empty case with `if`")
PROGRAM_AS_TEXT = Words(
    "the program's text exists only in Python",
    "use `len(program)` for its size, and if you need the text, nothing need be done",
)
METHOD = Words("`{0}` is a method or a property", "make it a function that takes the object")
MIXED_LIST = Words("a list that holds both {0} and {1}", "use a tuple, or items of one type")
CHANGING_TYPE = Words(
    "`{0}` is {1} on one path here and {2} on another", "give it one type from the start"
)
MIXED_RETURNS = Words("this returns {1}, and another line {0}", "return one type on every path")
# Not `np.array`: numba makes an array of the comprehension behind that, and a second use fails.
ARRAY_FOR_LIST = Words(
    "`{0}` needs an array, not a list or a tuple", "wrap that in `np.asarray(...)`"
)
TUPLE_FOR_LIST = Words("`{0}` needs a tuple, not a list", "use round brackets")
KEEPDIMS = Words("`{0}` can't take `keepdims=` in compiled code", "use `.reshape` on its result")
CAPTURE = Words(
    "a function that is passed on uses `{0}` from around it",
    "compute its values with `[... for ...]`; to sort by them, take `np.argsort` of their array",
)
NAMED_ARGUMENT = Words("`{0}` is given `{1}=` by name", "pass it without the name")
PERCENT_FORMAT = Words("text is formatted with `%`", "leave it out, or `print` the plain values")
KEYWORD = Words(
    "`{0}` can't take `{1}=` in compiled code", "leave it out, and do its work yourself"
)
AXIS = Words("`{0}` can't take `axis=` in compiled code", "loop over the rows, or use `sum(axis=)`")
REPLACED_FIELD = Words(
    "the field `{0}` is no number, and is assigned anew", "fill it in place: `.{0}[:] = ...`"
)
MIXED_TUPLE = Words(
    "`{0}` goes through a tuple of mixed types", "give all its items one type, as `(0.0, 0.5)` has"
)
READ_ONLY = Words("`{0}` is written to, but globals and data are read-only", "work on a `.copy()`")
OPERATION = Words("`{0}` can't be compiled for {1}", PLAINLY)
LIST_FOR_ITERATOR = Words("`{0}` is given an iterator, such as `map` makes", "use `[... for ...]`")

USERS_CLASS = Words(
    "`{0}` is a class of your own",
    "make it a dataclass of numbers and arrays, and its methods plain functions",
)
POST_INIT = Words("the dataclass `{0}` has a `__post_init__`", "do that work where it is created")
FIELD_FACTORY = Words(
    "the field `{1}` of `{0}` starts as a `{2}`",
    "make it an array: `default_factory=lambda: np.zeros(...)`",
)

# What to write in the place of a function, by its package and its name.
_FOR_FUNCTION = {
    "math.fsum": "use `sum` of a list, or `np.sum` of an array",
    "math.isclose": "write `abs(a - b) <= tolerance`",
    "math.dist": "use `math.hypot`, or `np.sqrt(np.sum((a - b) ** 2))`",
    "math.prod": "use `np.prod` of an array",
    "math.fmod": "use `np.fmod`",
    "builtins.any": "use `np.any` of an array, or write a loop",
    "builtins.all": "use `np.all` of an array, or write a loop",
    "builtins.reversed": "use the slice `[::-1]`",
    "builtins.tuple": "write the items out, as in `(a[0], a[1])`",
    "builtins.float": "write `math.inf` for infinity, and `1.0 * flag` for a bool",
    "builtins.next": "write a loop that ends with `break`",
    "builtins.abs": "use `np.abs` for an array",
    "builtins.format": _LEAVE_OUT,
    "builtins.open": "read the file where the task is set up, and pass an array as `data`",
    "builtins.eval": "call the program itself",
    "random.choice": "write `items[random.randrange(len(items))]`",
    "random.choices": "write `items[random.randrange(len(items))]` in a loop",
    "random.sample": "index an array with `np.random.permutation(len(items))[:k]`",
    "functools.partial": "call the function with all its arguments",
    "functools.reduce": _A_LOOP,
    "itertools.product": "write nested loops, or make an array of it where the task is set up",
    "numpy.array": "use `.copy()` for an array, and fill one from `np.zeros` for anything else",
    "numpy.clip": "for a single number, write `min(max(x, low), high)`",
    "numpy.errstate": "take it out, since compiled code gives no warnings",
    "numpy.vectorize": "use `program.map(table)`, or write a loop",
    "numpy.apply_along_axis": "use `program.map(table)`, or loop over the rows",
    "numpy.fromiter": "write `np.asarray([... for ...])`",
    "numpy.default_rng": "draw from `np.random` itself, which is seeded for each individual",
}
_FOR_ATTRIBUTE = {
    "tolist": "keep the array, or write `list(...)`",
    "accumulate": "use `np.cumsum` or `np.cumprod`, or write a loop",
    "format": _LEAVE_OUT,
    "is_integer": "write `x == math.floor(x)`",
}
_FOR_PACKAGE = {
    "builtins": PLAINLY,
    "math": "use NumPy's function, or write the formula out",
    "numpy": "write it with simpler functions of NumPy, or as a loop",
    "statistics": "use NumPy's function, as in `np.mean(np.asarray(values))`",
    "itertools": _A_LOOP,
    "functools": "use a plain function",
    "operator": "write the operator or the index itself",
    "collections": "use a list or an array",
    "copy": "use the `.copy()` of an array or a list",
    "random": "use `random.random`, `random.randrange` or `random.uniform`",
    "time": _LEAVE_OUT,
    "logging": _LEAVE_OUT,
    "warnings": _LEAVE_OUT,
}


def worded(template: Words, *details: object) -> Words:
    """The words with their blanks filled in."""
    return Words(template.what.format(*details), template.instead.format(*details))


def for_function(function: Any, name: str) -> Words:
    """The words for a library's function or class that numba lacks, under the user's `name`."""
    package = _package(function)
    instead = instead_of(function) or _FOR_PACKAGE.get(package)
    if instead is None:
        return for_library(name, package)
    return Words(f"`{name}` can't be compiled", instead)


def instead_of(function: Any) -> str | None:
    """What to write in the place of this very function, if the table has it."""
    return _FOR_FUNCTION.get(f"{_package(function)}.{getattr(function, '__name__', '')}")


def for_attribute(name: str, owner: str) -> Words:
    """The words for an attribute or a method that numba lacks. `owner` is such as "an array"."""
    return Words(f"`.{name}` of {owner} can't be compiled", _FOR_ATTRIBUTE.get(name, PLAINLY))


def for_import(module: str) -> Words:
    """The words for an import, inside a function, of a module that is not loaded."""
    package = top_package(module)
    return INNER_IMPORT if package in _FOR_PACKAGE else for_library(module, package)


def for_library(name: str, package: str) -> Words:
    """The words for what only a library can do, such as a simulator."""
    source = "Python's library" if package in sys.stdlib_module_names else f"the library {package}"
    what = f"`{name}` comes from {source}, and runs only as Python"
    return Words(what, "if you need it, nothing need be done", is_library=True)


def _package(function: Any) -> str:
    """The package under the name that users import, which for `_functools` is `functools`."""
    owner = getattr(function, "__self__", None)  # of a method, or the module of a C function
    if owner is not None:
        return package_of(owner).lstrip("_")
    module = getattr(function, "__module__", None)
    return (module.partition(".")[0] if module else package_of(function)).lstrip("_")
