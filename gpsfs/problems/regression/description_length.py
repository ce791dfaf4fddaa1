"""How well the data supports a formula: the length of a message that gives the targets by it.

    length = rows * ln(error) + the price of each node + the digits of each constant

The first term is what it takes to state the residuals. A formula that has learned the noise
shortens it by less than the other two grow. Lengths are in nats, and the least is the best.
"""

import math

import numpy as np

from gpsfs.gp.population import Genes
from gpsfs.jit.lanes import aligned
from gpsfs.jit.policy import Array
from gpsfs.problems.regression.cases import Cases
from gpsfs.problems.regression.interpreter import Operation, Sheet, tabulate
from gpsfs.problems.regression.loss import Loss, best_line

ROUNDING = 1e-15  # no standardized error means less
# On a short range, a sine or a root of something bends to follow almost any noise. They are
# therefore priced above arithmetic, as they are rarer in laws.
_ARITHMETIC = (Operation.ADD, Operation.SUBTRACT, Operation.MULTIPLY, Operation.DIVIDE)
_NODE_PRICE, _FUNCTION_PRICE = 2.0, 5.0
_SAMPLE_ROWS, _STEP = 2000, 1e-7


class DescriptionLength:
    def __init__(self, operations: Array, cases: Cases, loss: Loss) -> None:
        self._operations, self._loss = operations, loss
        self._rows, self._sample = cases.rows, cases.first(_SAMPLE_ROWS)

    def of(self, tree: Genes, standardized: float) -> float:
        if not math.isfinite(standardized):
            return math.inf
        error = max(standardized, ROUNDING)
        # Every scaled formula has an offset, which takes the place of one residual.
        residuals = self._rows - 1 if self._loss.is_scaled else self._rows
        nodes = sum(map(self._price, self._operations[tree.opcodes].tolist()))
        return residuals * math.log(error) + nodes + self._digits(tree, error)

    def _price(self, operation: int) -> float:
        if operation >= Operation.INPUT:
            return _NODE_PRICE + math.log(len(self._sample.inputs))  # and which input it is
        if operation == Operation.CONSTANT or operation in _ARITHMETIC:
            return _NODE_PRICE
        return _FUNCTION_PRICE

    def _digits(self, tree: Genes, error: float) -> float:
        """A constant is stated as finely as the data fixes it, in steps of sqrt(12) standard
        errors. Its size in such steps, doubled for its sign, is how many it is chosen from."""
        steps = math.sqrt(self._rows / 12) * self._influences(tree) / error
        return float(np.log(1 + 2 * steps).sum())

    def _influences(self, tree: Genes) -> Array:
        """How far the predictions move for a relative change in each constant and in the slope,
        as a root mean square in the unit of standardized fitness."""
        sample, loss = self._sample, self._loss
        sheet = Sheet.empty(self._operations, sample.inputs, len(tree.opcodes))
        outputs = aligned(len(sample.targets))
        tabulate(sheet, tree, outputs)
        scale = best_line(outputs, sample, loss).slope * loss.per_unit
        values = outputs[: sample.rows].copy()
        with np.errstate(all="ignore"):
            influences = [np.std(values * scale)] if loss.is_scaled else []
            for index in range(len(tree.constants)):
                moved = tree.constants.copy()
                moved[index] *= 1 + _STEP
                tabulate(sheet, Genes(tree.opcodes, moved), outputs)
                change = (outputs[: sample.rows] - values) * scale / _STEP
                influences.append(np.sqrt(np.mean(change**2)))
        return np.nan_to_num(influences, nan=1 / ROUNDING, posinf=1 / ROUNDING)
