"""A formula simplified by SymPy, for reading. Unlike the engine's, it is undefined at its poles."""

import builtins
import keyword
import operator
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from gpsfs.config.errors import InputError
from gpsfs.formulas.formula import Formula, Input
from gpsfs.presentation.markup import can_typeset, latex_symbol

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
    """A name in a script that LaTeX lacks becomes a numbered letter, which a comment explains."""
    expression = _expression(formula, formula.digits)
    symbols = sorted(expression.free_symbols, key=lambda symbol: symbol.name)
    shown, comments = dict[str, str](), [_LABEL]
    for name in (formula.target, *(symbol.name for symbol in symbols)):
        shown[name] = latex_symbol(name)
        if not can_typeset(name):
            shown[name] = rf"\mathsf{{v}}_{{{len(comments)}}}"
            comments.append(f"{shown[name]} is {name!r}")
    names = {symbol: shown[symbol.name] for symbol in symbols}
    body = sympy.latex(expression, symbol_names=names, mul_symbol="dot")
    heading = "".join(f"% {comment}\n" for comment in comments)
    return f"{heading}{shown[formula.target]} = {body}\n"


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
