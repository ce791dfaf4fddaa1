"""A model, such as a formula, in the form that `gpsfs.load_program` gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpsfs.gp.model import Model
from gpsfs.gp.parsing import TokenKind, tokens_of
from gpsfs.jit.policy import Array


class ModelProgram:
    """A model finds its inputs by the names of their columns, so it is called with keywords.

    `trees` are the s-expressions of the individual that it was made of.
    """

    def __init__(self, model: Model, trees: Sequence[str]) -> None:
        self._model = model
        self._text = " ".join(trees)
        self._size = 0
        self.depth = 0

        open_calls = 0
        for token in tokens_of(self._text):
            if token.kind is TokenKind.CLOSE:
                open_calls -= 1
                continue
            self._size += 1
            self.depth = max(self.depth, open_calls)
            if token.kind is TokenKind.CALL:
                open_calls += 1

    def __call__(self, /, *unnamed: Any, **inputs: Any) -> Any:
        """The value for a number in each column, or the values for arrays."""
        if unnamed or not inputs:
            raise TypeError("a formula takes its inputs by their columns' names: program(x=1.5)")
        columns = np.broadcast_arrays(*inputs.values())
        values = self.map(dict(zip(inputs, columns, strict=True)))
        shape = columns[0].shape
        return values.reshape(shape) if shape else float(values[0])

    def map(self, table: Any) -> Array:
        """The values for a dictionary of columns by name, or for a data frame."""
        return self._model.predict_table(table)

    def __len__(self) -> int:
        """The number of nodes."""
        return self._size

    def __repr__(self) -> str:
        return self._text
