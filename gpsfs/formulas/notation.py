"""A formula written out: as text or a tree for people, or as Python with the engine's values."""

from collections.abc import Callable
from typing import NamedTuple

from gpsfs.formulas.formula import Formula, Input
from gpsfs.gp.sexpr import Listing, diagram_of
from gpsfs.presentation import drawing

_SUM, _PRODUCT, _ATOM = range(3)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_PYTHON_NAMES = {"/": "divide", "pow": "power", "rlog": "rlog", "sqrt": "sqrt"}
_PROTECTED = {
    "divide": ("a, b", "np.where(b == 0, 1.0, np.divide(a, b))"),
    "rlog": ("a", "np.where(a == 0, 0.0, np.log(np.abs(a)))"),
    "sqrt": ("a", "np.sqrt(np.abs(a))"),
    "power": ("a, b", "np.where(a == 0, 0.0, np.exp(b * np.log(np.abs(a))))"),
}
_LONGEST_EXPRESSION = 70
_MODULE = '''\
"""A formula evolved by gpsfs. It gives the engine's values, protected operators included."""

import numpy as np

TARGET = {target!r}
COLUMNS = {columns!r}
{helpers}

def formula({symbols}):
    """Takes a number or an array for each of COLUMNS."""
    with np.errstate(all="ignore"):
{steps}
        return _result + np.zeros(np.shape({first}))


def predict(table):
    """Takes a dictionary or a data frame that has COLUMNS."""
    return formula(*(np.asarray(table[column], float) for column in COLUMNS))
'''


class _Text(NamedTuple):
    text: str
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def _infix(name: str, *arguments: _Text) -> _Text:
    """Parentheses keep the tree's order of operations, on which rounding depends."""
    if name in _BINDING:
        (left, right), binding = arguments, _BINDING[name]
        return _Text(f"{left.within(binding)} {name} {right.within(binding + 1)}", binding)
    return _Text(f"{name}({', '.join(each.text for each in arguments)})")


def _leaf(show: Callable[[float], str]) -> Callable[[Input | float], _Text]:
    return lambda leaf: _Text(leaf.symbol if isinstance(leaf, Input) else show(leaf))


def to_text(formula: Formula) -> str:
    """With its constants rounded."""
    text = (
        formula.for_reading()
        .fold(_leaf(lambda number: f"{number:.{formula.digits}g}"), _infix)
        .text
    )
    return text.replace("+ -", "- ").replace("- -", "+ ")


def to_dot(formula: Formula) -> str:
    return drawing.to_dot(_diagram(formula))


def to_svg(formula: Formula) -> str:
    return drawing.to_svg(_diagram(formula))


def _diagram(formula: Formula) -> drawing.Diagram:
    """Of the whole formula, with its offset and slope."""

    def leaf(value: Input | float) -> str:
        return value.symbol if isinstance(value, Input) else repr(value)

    tree = formula.for_reading().fold(leaf, lambda *words: f"({' '.join(words)})")
    return diagram_of(Listing([formula.target], [tree]))


def to_python(formula: Formula) -> str:
    steps, used = list[str](), set[str]()

    def apply(name: str, *arguments: _Text) -> _Text:
        """A long expression gets a name, since Python's parser takes little nesting."""
        used.add(name := _PYTHON_NAMES.get(name) or (name if name in _BINDING else f"np.{name}"))
        if len((result := _infix(name, *arguments)).text) <= _LONGEST_EXPRESSION:
            return result
        steps.append(f"_{len(steps) + 1} = {result.text}")
        return _Text(f"_{len(steps)}")

    def show(constant: float) -> str:
        return repr(constant).replace("nan", "np.nan").replace("inf", "np.inf")

    result, inputs = formula.fold(_leaf(show), apply), formula.trimmed().inputs
    symbols = [each.symbol for each in inputs]
    return _MODULE.format(
        target=formula.target,
        columns=[each.column for each in inputs],
        helpers="".join(
            f"\n\ndef {name}({parameters}):\n    return {body}\n"
            for name, (parameters, body) in _PROTECTED.items()
            if name in used
        ),
        symbols=", ".join(symbols),
        steps="\n".join(f"        {step}" for step in (*steps, f"_result = {result.text}")),
        first=symbols[0],
    )
