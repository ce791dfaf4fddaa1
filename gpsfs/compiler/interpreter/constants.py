"""A task's ephemeral constants, `Uniform` and `Choice`, as constants of a language.

A tree holds every constant as a float. That of a `Choice` is the index of the chosen value.
"""

import math
import numbers
from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import Any
from urllib.parse import quote

import numpy as np

from gpsfs.compiler.interpreter.value_types import ValueType, value_type
from gpsfs.compiler.task import Choice, Uniform
from gpsfs.config.errors import InputError
from gpsfs.gp.language import Constant

MAX_CHOICES = 4_000_000
_LONGEST_SHOWN_TUPLE = 8


def uniform_constant(uniform: Uniform) -> tuple[ValueType, Constant]:
    """The type of a `Uniform`, and how it is drawn."""
    constant_type = value_type(uniform.type)
    width = uniform.high - uniform.low
    is_float = constant_type.parts == ("f8",)
    if not is_float or not 0 < width < math.inf:
        raise InputError("Uniform needs low < high and a type of float; use Choice for others")
    return constant_type, Constant(uniform.low, uniform.high)


def choice_constant(choice: Choice, opcode: int) -> tuple[ValueType, Constant]:
    """The type of a `Choice`, and how it is drawn, shown and read."""
    if not 0 < len(choice.values) <= MAX_CHOICES:
        raise InputError(f"Choice needs from 1 to {MAX_CHOICES:,} values")

    constant_type = value_type(choice.type or _annotation_for(choice.values[0]))
    notation = _ChoiceNotation(choice.values, opcode)
    constant = Constant(0, len(choice.values), whole=True, show=notation.show, read=notation.read)
    return constant_type, constant


def _annotation_for(value: Any) -> Any:
    """The annotation that fits a value, such as `tuple[int, bool]` for `(1, True)`."""
    if type(value) is tuple:
        item_types = tuple(type(item) for item in value)
        return tuple[item_types]  # type: ignore[valid-type]
    return type(value)


class _ChoiceNotation:
    """How the values of one `Choice` are written in trees."""

    def __init__(self, values: Sequence[Any], opcode: int) -> None:
        self._values = values
        self._opcode = opcode

    def show(self, index: float) -> str:
        """The value at an index as one word, or as `#opcode.index` if no word fits it."""
        return _as_word(self._values[int(index)]) or f"#{self._opcode}.{int(index)}"

    def read(self, text: str) -> float:
        """The index of the value that a text shows. Raises ValueError if there is none."""
        word = "".join(text.split())
        if word not in self._index_of_word:
            raise ValueError(text)
        return self._index_of_word[word]

    @cached_property
    def _index_of_word(self) -> dict[str, int]:
        return {self.show(index): index for index in range(len(self._values))}


def _as_word(value: Any) -> str | None:
    """A value as one word that is the same in every process, if it has one."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, str):
        return f"'{quote(value, safe='')}'"
    if isinstance(value, numbers.Real | np.bool_):
        return str(value)

    is_short_tuple = type(value) is tuple and 2 <= len(value) <= _LONGEST_SHOWN_TUPLE
    if is_short_tuple and all(isinstance(item, numbers.Real) for item in value):
        return f"({','.join(map(str, value))})"
    return None
