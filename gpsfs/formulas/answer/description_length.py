"""How well the data supports a formula: the length of a message that uses it to state the targets.

    length = rows * ln(noise) + the price of each node + the digits of each constant

The first term is what it takes to state the residuals. A formula that has learned the noise
shortens it by less than the other two grow. Lengths are in nats, and the least is the best.
"""

import math

import numpy as np

from gpsfs.formulas.scoring.cases import Cases
from gpsfs.formulas.scoring.interpreter import tree_values
from gpsfs.formulas.scoring.loss import Loss, best_line
from gpsfs.formulas.vocabulary import CONSTANT_OPERATION, FUNCTION_OPERATIONS, is_input
from gpsfs.gp.population import Genes
from gpsfs.jit.policy import Array
from gpsfs.least_squares.noise import ROUNDING_ERROR, noise_level

# On a short range, a sine or a root of something bends to follow almost any noise. Such functions
# are therefore priced above arithmetic, as they are rarer in laws.
_NODE_PRICE = 3.0
_FUNCTION_PRICE = 6.0
_ARITHMETIC = {FUNCTION_OPERATIONS[name] for name in ("+", "-", "*", "/")}

_MOST_ROWS = 20_000  # of a larger table, which would make the choice slow
_RELATIVE_CHANGE = 1e-7  # by which a constant is moved to find its influence
_LARGEST_INFLUENCE = 1 / ROUNDING_ERROR  # stands for one that is not finite


class DescriptionLength:
    """Measures the description length of trees on one table."""

    def __init__(self, operations: Array, cases: Cases, loss: Loss) -> None:
        self._operations = operations  # [opcode]: what it computes; see `vocabulary.py`
        self._cases = cases.first_rows(_MOST_ROWS)
        self._loss = loss

    def of(self, tree: Genes) -> float:
        """The tree's description length, which is infinite if it is not finite in some row."""
        cases = self._cases
        loss = self._loss
        padded_values = self._padded_values(tree)
        line = best_line(padded_values, cases, loss)
        values = padded_values[: cases.rows]

        with np.errstate(all="ignore"):
            errors = line.offset + line.slope * values - cases.unpadded_targets()
            noise = noise_level(errors * loss.error_scale)
            if not math.isfinite(noise):
                return math.inf
            influences = self._influences(tree, values, line.slope * loss.error_scale)

        # With linear scaling every formula has an offset, which takes the place of one residual.
        residual_count = cases.rows - 1 if loss.is_scaled else cases.rows
        residuals_length = residual_count * math.log(noise)

        operations = self._operations[tree.opcodes].tolist()
        nodes_length = sum(self._price(operation) for operation in operations)

        # A constant is stated as finely as the data fixes it, in steps of sqrt(12) standard errors.
        # One that is `steps` from 0 is thus one of 1 + 2 * steps values, counting both signs.
        steps = math.sqrt(cases.rows / 12) * influences / noise
        constants_length = float(np.log(1 + 2 * steps).sum())

        return residuals_length + nodes_length + constants_length

    def _price(self, operation: int) -> float:
        """The length of one node."""
        if is_input(operation):
            return _NODE_PRICE + math.log(len(self._cases.inputs))  # and which input it is
        if operation == CONSTANT_OPERATION or operation in _ARITHMETIC:
            return _NODE_PRICE
        return _FUNCTION_PRICE

    def _padded_values(self, tree: Genes) -> Array:
        return tree_values(self._operations, self._cases.inputs, tree)

    def _influences(self, tree: Genes, values: Array, scale: float) -> Array:
        """How far the residuals move for a relative change in the slope and in each constant.

        Each is a root mean square over the rows. `scale` takes a change in the tree's `values` to
        the change in the residuals.
        """
        influences = []
        if self._loss.is_scaled:
            influences.append(np.std(values * scale))

        for index in range(len(tree.constants)):
            moved_constants = tree.constants.copy()
            moved_constants[index] *= 1 + _RELATIVE_CHANGE
            moved_values = self._padded_values(Genes(tree.opcodes, moved_constants))[: len(values)]
            derivatives = (moved_values - values) * scale / _RELATIVE_CHANGE
            influences.append(np.sqrt(np.mean(derivatives**2)))
        return np.nan_to_num(influences, nan=_LARGEST_INFLUENCE, posinf=_LARGEST_INFLUENCE)
