"""Looks for a small change with which a call of Python or NumPy compiles.

The change is then the advice, and numba has already accepted it.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from numba import types

from gpsfs.compiler.obstacles import advice
from gpsfs.compiler.obstacles.obstacle import Words
from gpsfs.compiler.obstacles.trials import Verdict
from gpsfs.compiler.obstacles.values import UNKNOWN, Value, as_array, list_of

# A trial of the call with these operands, and without these keywords. The first operand is the
# function, or the object whose method it is.
Attempt = Callable[[list[Value], tuple[str, ...]], Verdict]

_FLOAT = Value(types.float64)
_GUESSES = (Value(types.float64[::1]), Value(types.float64[:, ::1]), _FLOAT)
_MOST_DROPPED = 2  # keywords at a time


class Repair(NamedTuple):
    """What has to change in a call, and what it then gives."""

    changes: list[Words]
    result: Value


def find_repair(
    name: str, operands: list[Value], keywords: list[str], attempt: Attempt
) -> Repair | None:
    """The repair of a call that numba has refused, or None if no small change will do."""
    conversions = [
        (advice.ARRAY_FOR_LIST, as_array),
        (advice.LIST_FOR_ITERATOR, _as_list),
        (advice.TUPLE_FOR_LIST, _as_tuple),
    ]
    for count in range(_MOST_DROPPED + 1):
        for dropped in itertools.combinations(keywords, count):
            changes = [_words_for_keyword(name, keyword) for keyword in dropped]
            verdict = attempt(operands, dropped)
            for words, convert in conversions:
                if verdict.compiles:
                    break
                verdict = attempt([convert(operand) for operand in operands], dropped)
                if verdict.compiles:
                    changes.append(advice.worded(words, name))
            if verdict.compiles:
                return Repair(changes, _result(verdict.result, operands, dropped))
    return None


def find_repair_by_guess(
    name: str, operands: list[Value], keywords: list[str], attempt: Attempt
) -> Repair | None:
    """The repair of a call that has operands of unknown type.

    There is one only if numba refuses the call whether those are numbers, arrays or tables.
    """
    may_be_repaired = keywords or any(_is_list(operand) for operand in operands)
    if not may_be_repaired:
        return None
    guessed = [[_guessed(operand, guess) for operand in operands] for guess in _GUESSES]
    if any(attempt(each, ()).error is None for each in guessed):
        return None
    for each in guessed:
        if repair := find_repair(name, each, keywords, attempt):
            return Repair(repair.changes, UNKNOWN)
    return None


def _words_for_keyword(name: str, keyword: str) -> Words:
    templates = {"axis": advice.AXIS, "keepdims": advice.KEEPDIMS}
    return advice.worded(templates.get(keyword, advice.KEYWORD), name, keyword)


def _result(without_keywords: Value, operands: list[Value], dropped: tuple[str, ...]) -> Value:
    """The result that the call was meant to give, from the one without the `dropped` keywords."""
    if "axis" not in dropped and "keepdims" not in dropped:
        return without_keywords

    arrays = [operand.type for operand in operands if isinstance(operand.type, types.Array)]
    element = getattr(without_keywords.type, "dtype", without_keywords.type)
    is_reduced = getattr(without_keywords.type, "ndim", 0) < (arrays[0].ndim if arrays else 0)
    if not is_reduced or not isinstance(element, types.Number | types.Boolean):
        return UNKNOWN
    dimensions = arrays[0].ndim if "keepdims" in dropped else arrays[0].ndim - 1
    return Value(types.Array(element, dimensions, "C") if dimensions else element)


def _guessed(operand: Value, guess: Value) -> Value:
    if operand.is_untyped_list:
        return list_of(guess)
    return guess if operand is UNKNOWN else operand


def _is_list(operand: Value) -> bool:
    return operand.is_untyped_list or isinstance(operand.type, types.List)


def _as_list(value: Value) -> Value:
    """A list in the place of an iterator. Any other value stays."""
    if isinstance(value.type, types.IteratorType):
        return list_of(Value(value.type.yield_type))
    return value


def _as_tuple(value: Value) -> Value:
    """A pair in the place of a list of arrays. Any other value stays."""
    if isinstance(value.type, types.List) and isinstance(value.type.dtype, types.Array):
        return Value(types.UniTuple(value.type.dtype, 2))
    return value
