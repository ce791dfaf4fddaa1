"""A formula as a Python module that needs only NumPy, and gives the values that the search saw."""

from gpsfs.formulas.exports.notation import InfixText, call_text, function_text
from gpsfs.formulas.formula import Formula, FormulaInput
from gpsfs.formulas.functions import FUNCTIONS, FormulaFunction

# A longer expression is assigned to a variable, since Python's parser takes little nesting.
_LONGEST_EXPRESSION = 70
_PARAMETERS = ("a", "b")  # of each `python_definition`
_INDENT = " " * 8  # of the statements in the module's `formula`
# The zeros that are added to the result give a constant formula one value for each row.
_MODULE = '''\
"""A formula evolved by gpsfs. It gives the engine's values, protected operators included."""

import numpy as np

TARGET = {target!r}
COLUMNS = {columns!r}
{definitions}

def formula({symbols}):
    """Takes a number or an array for each of COLUMNS."""
    with np.errstate(all="ignore"):
{statements}
        return _result + np.zeros(np.shape({first_symbol}))


def predict(table):
    """Takes a dictionary or a data frame that has COLUMNS."""
    return formula(*(np.asarray(table[column], float) for column in COLUMNS))
'''


def to_python(formula: Formula) -> str:
    """The module's source, with exact constants."""
    statements: list[str] = []
    used_functions: set[str] = set()

    def call(function: FormulaFunction, *arguments: InfixText) -> InfixText:
        used_functions.add(function.name)
        if function.python_name is None:
            expression = function_text(function, arguments)
        else:
            expression = call_text(function.python_name, arguments)
        if len(expression.text) <= _LONGEST_EXPRESSION:
            return expression

        variable = f"_{len(statements) + 1}"
        statements.append(f"{variable} = {expression.text}")
        return InfixText(variable)

    result = formula.fold(_leaf, call)
    statements.append(f"_result = {result.text}")

    inputs = formula.without_unused_inputs().inputs
    return _MODULE.format(
        target=formula.target,
        columns=[each.column for each in inputs],
        definitions=_definitions(used_functions),
        symbols=", ".join(each.symbol for each in inputs),
        statements="\n".join(_INDENT + statement for statement in statements),
        first_symbol=inputs[0].symbol,
    )


def _leaf(value: FormulaInput | float) -> InfixText:
    if isinstance(value, FormulaInput):
        return InfixText(value.symbol)
    return InfixText(repr(value).replace("nan", "np.nan").replace("inf", "np.inf"))


def _definitions(used_functions: set[str]) -> str:
    """The source that defines those of the named functions which NumPy lacks."""
    source = ""
    for function in FUNCTIONS.values():
        if function.name in used_functions and function.python_definition:
            parameters = ", ".join(_PARAMETERS[: function.arity])
            source += f"\n\ndef {function.python_name}({parameters}):\n"
            source += f"    return {function.python_definition}\n"
    return source
