"""An evolved formula that stands alone: it needs neither its problem nor the run's data."""

import functools
import math
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from gpsfs.formulas.functions import FUNCTIONS
from gpsfs.formulas.scoring.cases import pad_rows
from gpsfs.formulas.scoring.interpreter import tree_values
from gpsfs.formulas.vocabulary import Vocabulary, make_vocabulary
from gpsfs.gp.population import Genes
from gpsfs.gp.sexpr import read_individual
from gpsfs.jit.policy import Array

LARGEST_ROUNDED = 1e308  # a larger number could overflow when it is rounded up

_FEWEST_DIGITS = 6
_EXACT_DIGITS = 17  # so many tell any two floats apart
_RELIABLE_DIGITS = 12  # of a number that comes from sums over many rows
_NEGLIGIBLE_OFFSET = 1e-11  # as a share of the targets' spread
_CONSTANT_IN_TREE = re.compile(r"(?<= )-?\d[^ )]*")  # such as -0.5 or 1e-07, after a space

Folded = TypeVar("Folded")  # the form that `Formula.fold` builds, such as text


class FormulaInput(NamedTuple):
    """A column that a formula may use."""

    column: str  # its name in the table
    symbol: str  # its name in trees and in the exported Python
    is_positive: bool  # in all the rows that were searched on


class Formula(NamedTuple):
    """target = offset + slope * tree"""

    target: str  # the name of the column that it predicts
    inputs: list[FormulaInput]
    tree: str  # an S-expression with exact constants, such as "(* 0.5 (sin x))"
    offset: float
    slope: float
    scale: float  # the spread of the targets, beside which an offset may be too small to show
    digits: int = _FEWEST_DIGITS  # the significant digits with which its constants are shown

    def predict(self, columns: Array) -> Array:
        """The formula's value in each row, from the values of its inputs by [input, row]."""
        vocabulary, tree = self._parse()
        rows = columns.shape[1]
        values = tree_values(vocabulary.operations, pad_rows(columns), tree)[:rows]
        with np.errstate(all="ignore"):
            return self.offset + self.slope * values

    def fold(
        self, leaf: Callable[[FormulaInput | float], Folded], call: Callable[..., Folded]
    ) -> Folded:
        """Build the formula in another form, such as text, from the leaves up.

        `leaf` makes that form of an input or a constant. `call` makes that of a function's call,
        from the `FormulaFunction` and the form of each argument. A slope of 1 and an offset of 0
        are left out.
        """
        if self.slope == 0:
            return leaf(self.offset)

        result = self._fold_tree(leaf, call)
        if self.slope != 1:
            result = call(FUNCTIONS["*"], leaf(self.slope), result)
        if self.offset != 0:
            sign = "+" if self.offset > 0 else "-"
            result = call(FUNCTIONS[sign], result, leaf(abs(self.offset)))
        return result

    def without_unused_inputs(self) -> "Formula":
        """The formula with only the inputs that it uses.

        One that uses none keeps the first, from which a prediction takes its number of rows.
        """
        if self.slope == 0:
            return self._replace(inputs=self.inputs[:1], tree="0.0")

        words = set(self.tree.replace(")", " ").split())
        used = [each for each in self.inputs if each.symbol in words]
        return self._replace(inputs=used if used else self.inputs[:1])

    def for_reading(self) -> "Formula":
        """The formula without the rounding errors of linear scaling.

        `1.0000000000000002 * x + 3e-17` is then just `x`.
        """
        offset = self.offset
        if abs(offset) <= _NEGLIGIBLE_OFFSET * self.scale:
            offset = 0.0
        return self._replace(offset=offset, slope=round_to_digits(self.slope, self.fine_digits()))

    def fine_digits(self) -> int:
        """The digits to round to where only the noise of computing is to be removed."""
        return max(self.digits, _RELIABLE_DIGITS)

    def with_enough_digits(self, columns: Array, allowance: float) -> "Formula":
        """The formula with the fewest `digits` that leave its values on some rows as they are.

        Rounding its constants may move those values by the `allowance`, on average.
        """
        exact = self.predict(columns)
        for digits in range(_FEWEST_DIGITS, _EXACT_DIGITS):
            rounded = self._rounded(digits).predict(columns)
            with np.errstate(all="ignore"):
                shift = abs(rounded - exact).mean()
            if shift <= allowance or math.isnan(shift):  # no digits mend a value that is not finite
                return self._replace(digits=digits)
        return self._replace(digits=_EXACT_DIGITS)

    def _parse(self) -> tuple[Vocabulary, Genes]:
        """The tree's genes, and the vocabulary that its opcodes refer to."""
        vocabulary = _vocabulary_of(tuple(each.symbol for each in self.inputs))
        individual = read_individual(vocabulary.language, [self.tree])
        return vocabulary, individual.tree(individual=0, tree=0)

    def _fold_tree(
        self, leaf: Callable[[FormulaInput | float], Folded], call: Callable[..., Folded]
    ) -> Folded:
        """`fold` for the tree alone. It does not recurse, since trees can be very deep."""
        vocabulary, tree = self._parse()
        inputs = {each.symbol: each for each in self.inputs}
        constants = tree.constants.tolist()

        stack: list[Folded] = []
        for opcode in reversed(tree.opcodes.tolist()):
            name = vocabulary.language.primitives[opcode].name
            if name in FUNCTIONS:
                function = FUNCTIONS[name]
                arguments = [stack.pop() for _ in range(function.arity)]
                stack.append(call(function, *arguments))
            elif name in inputs:
                stack.append(leaf(inputs[name]))
            else:
                stack.append(leaf(constants.pop()))
        return stack.pop()

    def _rounded(self, digits: int) -> "Formula":
        """The formula with each of its constants rounded to so many digits."""

        def rounded(number: float) -> float:
            return round_to_digits(number, digits) if abs(number) < LARGEST_ROUNDED else number

        tree = _CONSTANT_IN_TREE.sub(lambda match: repr(rounded(float(match[0]))), self.tree)
        return self._replace(tree=tree, offset=rounded(self.offset), slope=rounded(self.slope))


def round_to_digits(number: float, digits: int) -> float:
    """The nearest number that has so many significant decimal digits."""
    return float(f"{number:.{digits}g}")


@functools.lru_cache(maxsize=16)
def _vocabulary_of(symbols: tuple[str, ...]) -> Vocabulary:
    """All functions, and these inputs. A run's summary parses its formulas hundreds of times."""
    return make_vocabulary(list(FUNCTIONS), symbols, has_constants=True)
