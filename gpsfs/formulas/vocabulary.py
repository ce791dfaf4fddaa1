"""The primitives of one search for a formula: some functions, the inputs, and constants.

A tree is made of opcodes, which number the primitives that its run has. The interpreter is
compiled once for all runs, so it goes by operations, which are numbered alike in every run: first
all of `FUNCTIONS`, then a constant, and then the inputs.
"""

import keyword
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.formulas.functions import FUNCTIONS, FormulaFunction
from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.jit.policy import Array, inlined

FUNCTION_OPERATIONS = {name: operation for operation, name in enumerate(FUNCTIONS)}
CONSTANT_OPERATION = len(FUNCTIONS)
FIRST_INPUT_OPERATION = CONSTANT_OPERATION + 1

_NUMBER = "number"  # the one type that formulas have
_CONSTANT = Primitive("constant", _NUMBER, parameter=True, constant=Constant(low=-1, high=1))

# Names that mean something else in a tree or in the exported Python, and so can't be an input's.
_RESERVED_NAMES = {
    *FUNCTIONS,
    *(function.python_name for function in FUNCTIONS.values() if function.python_name),
    _CONSTANT.name,
    "inf",
    "infinity",
    "nan",
    "np",
    "formula",
    "predict",
}


class Vocabulary(NamedTuple):
    """The primitives as the engine knows them, and as the interpreter does."""

    language: Language
    operations: Array  # [opcode]: its operation


def make_vocabulary(
    functions: Sequence[str], input_symbols: Sequence[str], has_constants: bool
) -> Vocabulary:
    """The vocabulary of the named functions and inputs. Its constants are drawn from [-1, 1)."""
    primitives = []
    operations = []
    for name in functions:
        primitives.append(_primitive_of(FUNCTIONS[name]))
        operations.append(FUNCTION_OPERATIONS[name])
    for column, symbol in enumerate(input_symbols):
        primitives.append(Primitive(symbol, _NUMBER))
        operations.append(FIRST_INPUT_OPERATION + column)
    if has_constants:
        primitives.append(_CONSTANT)
        operations.append(CONSTANT_OPERATION)

    tree = Tree("TREE", _NUMBER, tuple(primitive.name for primitive in primitives))
    return Vocabulary(Language(primitives, [tree]), np.array(operations))


def _primitive_of(function: FormulaFunction) -> Primitive:
    return Primitive(
        function.name,
        _NUMBER,
        (_NUMBER,) * function.arity,
        commutative=function.commutative,
        associative=function.associative,
    )


@inlined
def is_input(operation: int) -> bool:
    """Whether the operation reads one of the inputs."""
    return operation >= FIRST_INPUT_OPERATION


def symbols_for(columns: Sequence[str]) -> list[str]:
    """A distinct name for each column that is good both in trees and in Python.

    "flow rate" becomes `flow_rate`, "sin" becomes `sin_`, and "1st" becomes `x_1st`.
    """
    symbols = []
    taken = set()
    for column in columns:
        symbol = _as_identifier(column)
        while symbol in taken or symbol.lower() in _RESERVED_NAMES or keyword.iskeyword(symbol):
            symbol += "_"
        symbols.append(symbol)
        taken.add(symbol)
    return symbols


def _as_identifier(column: str) -> str:
    """The words of a column's name, joined by underscores."""
    characters = []
    for character in unicodedata.normalize("NFKC", column):  # as Python does to its own names
        is_allowed = f"_{character}".isidentifier()
        characters.append(character if is_allowed else " ")

    words = "".join(characters).split()
    name = "_".join(words).strip("_")
    if not name:
        return "x"
    if not name.isidentifier():  # as when it starts with a digit
        return f"x_{name}"
    return name
