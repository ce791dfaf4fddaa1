"""Arithmetic as users write it, read into a tree. What its names mean is left to the caller.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*      as in 2 s, a product needs no sign
signed  = ("+" | "-") signed | power
power   = operand ("^" signed)?
operand = number | name | "(" sum ")"
"""

import re
from typing import NamedTuple, TypeAlias

from gpsfs.config.errors import quoted
from gpsfs.config.values import parse_quantity

MAX_LENGTH = 2000
MAX_TOKENS = 500
MAX_NESTING = 20

# An SI prefix must end its word, or the time constant in `1 + s*75us` would be read as 75u times s.
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?:(?:[Mm]eg|MEG|[fpnuµμmkKMG])\b)?"
_OTHER_SIGNS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "²": "^2", "³": "^3"}


class Operation(NamedTuple):
    """One of + - * / ^ on two expressions."""

    operator: str
    left: "Expression"
    right: "Expression"


Expression: TypeAlias = float | str | Operation  # a number, a name, or an operation


def parse_expression(text: str, name_pattern: str) -> Expression:
    """The tree of a text whose names match a regular expression. A fault raises `ValueError`."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"it can have at most {MAX_LENGTH:,} characters")
    for other, plain in _OTHER_SIGNS.items():
        text = text.replace(other, plain)

    tokens = re.findall(rf"{_NUMBER}|{name_pattern}|\S", text)
    if len(tokens) > MAX_TOKENS:
        raise ValueError(f"it can have at most {MAX_TOKENS} numbers, names and signs")
    return _Parser(tokens, name_pattern).whole()


class _Parser:
    """A method for each rule of the grammar."""

    def __init__(self, tokens: list[str], name_pattern: str) -> None:
        self._tokens = tokens
        self._name_pattern = name_pattern
        self._position = 0
        self._depth = 0

    def whole(self) -> Expression:
        expression = self._sum()
        if self._peek():
            raise ValueError(f"{quoted(self._peek())} is out of place")
        return expression

    def _peek(self) -> str:
        """The next token, or "" at the end."""
        return self._tokens[self._position] if self._position < len(self._tokens) else ""

    def _take(self) -> str:
        token = self._peek()
        self._position += 1
        return token

    def _sum(self) -> Expression:
        expression = self._product()
        while self._peek() in ("+", "-"):
            expression = Operation(self._take(), expression, self._product())
        return expression

    def _product(self) -> Expression:
        expression = self._signed()
        operator = "*"
        while True:
            if self._peek() in ("*", "/"):
                operator = self._take()
            elif self._peek() != "(" and not self._is_name(self._peek()):
                return expression
            elif operator == "/":
                raise ValueError(
                    f"it is unclear whether {quoted(self._peek())} is part of the denominator; "
                    "put brackets around all of that, or write *"
                )
            expression = Operation(operator, expression, self._signed())

    def _signed(self) -> Expression:
        if self._depth > MAX_NESTING:
            raise ValueError(f"it nests deeper than {MAX_NESTING} levels")
        self._depth += 1
        if self._peek() in ("+", "-"):
            sign = -1.0 if self._take() == "-" else 1.0
            expression: Expression = Operation("*", sign, self._signed())
        else:
            expression = self._power()
        self._depth -= 1
        return expression

    def _power(self) -> Expression:
        base = self._operand()
        if self._peek() == "^":
            return Operation(self._take(), base, self._signed())
        return base

    def _operand(self) -> Expression:
        token = self._take()
        if token == "(":
            expression = self._sum()
            closing = self._take()
            if not closing:
                raise ValueError("a bracket is not closed")
            if closing != ")":
                raise ValueError(f"{quoted(closing)} is out of place")
            return expression
        if re.fullmatch(_NUMBER, token):
            return parse_quantity(token)
        if self._is_name(token):
            return token
        raise ValueError(f"{quoted(token)} is out of place" if token else "it ends too early")

    def _is_name(self, token: str) -> bool:
        return re.fullmatch(self._name_pattern, token) is not None
