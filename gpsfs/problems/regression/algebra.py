"""A formula simplified by SymPy, for reading. Unlike the engine's, it is undefined at its poles."""

import builtins
import keyword
import operator
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from gpsfs.config.errors import InputError
from gpsfs.markup import latex_text
from gpsfs.problems.regression.formula import Formula, Input

MOST_NODES, _MOST_TO_EXPAND = 1000, 60
_LABEL = "simplified for reading, with rounded constants and no protection at 0"
_MEANINGS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: sympy.S.One if b.is_zero else a / b,
    "pow": lambda a, b: sympy.S.Zero if a.is_zero else abs(a) ** b,
    "rlog": lambda a: sympy.S.Zero if a.is_zero else sympy.log(abs(a)),
    "sqrt": lambda a: sympy.sqrt(abs(a)),
    "square": lambda a: a**2,
    "abs": abs,
    **{name: getattr(sympy, name) for name in ("sin", "cos", "exp", "tanh")},
}


def to_sympy(formula: Formula) -> str:
    """One line that `sympy.sympify` reads."""
    return f"{_Printer().doprint(_expression(formula, max(formula.digits, 12)))}  # {_LABEL}\n"


def to_latex(formula: Formula) -> str:
    def name(text: str) -> str:
        """SymPy knows letters, Greek names and subscripts; anything else is set as text."""
        symbol = sympy.latex(sympy.Symbol(text)) if text.isascii() and text.isalnum() else ""
        is_known = symbol and (symbol != text or len(text) == 1) and len(text) <= 7
        return symbol if is_known else rf"\text{{{latex_text(text)}}}"

    expression = _expression(formula, formula.digits)
    names = {symbol: name(symbol.name) for symbol in expression.free_symbols}
    body = sympy.latex(expression, symbol_names=names, mul_symbol="dot")
    return f"% {_LABEL}\n{name(formula.target)} = {body}\n"


def _expression(formula: Formula, digits: int) -> Any:
    """A column that was positive in every row is taken to be so, which spares absolute values."""

    def leaf(value: Input | float) -> Any:
        if isinstance(value, Input):
            return sympy.Symbol(value.column, real=True, positive=value.is_positive or None)
        return sympy.Float(value)

    def apply(name: str, *arguments: Any) -> Any:
        result = _MEANINGS[name](*arguments)
        return sympy.oo if result.is_Float and abs(result) > 1e308 else result

    refusal = InputError("the formula is too large to simplify; use --format python, or --size")
    if formula.tree.count(" ") >= MOST_NODES:
        raise refusal
    try:
        expression = formula.for_reading().fold(leaf, apply)
        forms = [expression]
        if formula.tree.count(" ") < _MOST_TO_EXPAND and formula.tree.count("square") < 4:
            forms.append(sympy.expand(expression, power_exp=False, log=False))
        return min((_rounded(form, digits) for form in forms), key=sympy.count_ops)
    except (RecursionError, OverflowError):
        raise refusal from None


def _rounded(expression: Any, digits: int) -> Any:
    def short(number: Any) -> Any:
        value = float(f"{float(number):.{digits}g}")
        is_whole = value.is_integer() and abs(value) < 1000
        return sympy.Integer(int(value)) if is_whole else sympy.Float(value, digits)

    return expression.xreplace({number: short(number) for number in expression.atoms(sympy.Float)})


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Any) -> str:
        """`N`, `E` or `flow rate` would not be read back as a symbol."""
        name: str = symbol.name
        is_taken = hasattr(sympy, name) or hasattr(builtins, name) or keyword.iskeyword(name)
        return (
            name if name.isascii() and name.isidentifier() and not is_taken else f"Symbol({name!r})"
        )
