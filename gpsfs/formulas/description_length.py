"""How well the data supports a formula: the length of a message that gives the targets by it.

    length = rows * ln(noise) + the price of each node + the digits of each constant

The first term is what it takes to state the residuals. A formula that has learned the noise
shortens it by less than the other two grow. Lengths are in nats, and the least is the best.
"""

import math

import numpy as np

from gpsfs.formulas.cases import Cases
from gpsfs.formulas.interpreter import Operation, Sheet, tabulate
from gpsfs.formulas.loss import Loss, best_line
from gpsfs.formulas.noise import ROUNDING, noise_level
from gpsfs.gp.population import Genes
from gpsfs.jit.lanes import aligned
from gpsfs.jit.policy import Array

# On a short range, a sine or a root of something bends to follow almost any noise. They are
# therefore priced above arithmetic, as they are rarer in laws.
_ARITHMETIC = (Operation.ADD, Operation.SUBTRACT, Operation.MULTIPLY, Operation.DIVIDE)
_NODE_PRICE, _FUNCTION_PRICE = 3.0, 6.0
_MOST_ROWS, _STEP = 20_000, 1e-7


class DescriptionLength:
    def __init__(self, operations: Array, cases: Cases, loss: Loss) -> None:
        self._operations, self._cases, self._loss = operations, cases.first(_MOST_ROWS), loss

    def of(self, tree: Genes) -> float:
        cases, loss = self._cases, self._loss
        outputs = self._outputs(tree)
        offset, slope = best_line(outputs, cases, loss)
        with np.errstate(all="ignore"):
            residuals = (offset + slope * outputs - cases.targets)[: cases.rows]
            noise = noise_level(residuals * loss.per_unit)
            if not math.isfinite(noise):
                return math.inf
            influences = self._influences(tree, outputs[: cases.rows], slope * loss.per_unit)
        # Every scaled formula has an offset, which takes the place of one residual.
        rows = cases.rows - 1 if loss.is_scaled else cases.rows
        nodes = sum(map(self._price, self._operations[tree.opcodes].tolist()))
        # A constant is stated as finely as the data fixes it, in steps of sqrt(12) standard errors.
        steps = math.sqrt(cases.rows / 12) * influences / noise
        return rows * math.log(noise) + nodes + float(np.log(1 + 2 * steps).sum())

    def _price(self, operation: int) -> float:
        if operation >= Operation.INPUT:
            return _NODE_PRICE + math.log(len(self._cases.inputs))  # and which input it is
        if operation == Operation.CONSTANT or operation in _ARITHMETIC:
            return _NODE_PRICE
        return _FUNCTION_PRICE

    def _outputs(self, tree: Genes) -> Array:
        outputs = aligned(len(self._cases.targets))
        sheet = Sheet.empty(self._operations, self._cases.inputs, len(tree.opcodes))
        tabulate(sheet, tree, outputs)
        return outputs

    def _influences(self, tree: Genes, values: Array, scale: float) -> Array:
        """How far the predictions move for a relative change in the slope and in each constant,
        as a root mean square in the unit of standardized fitness."""
        influences = [np.std(values * scale)] if self._loss.is_scaled else []
        for index in range(len(tree.constants)):
            moved = tree.constants.copy()
            moved[index] *= 1 + _STEP
            change = self._outputs(Genes(tree.opcodes, moved))[: len(values)] - values
            influences.append(np.sqrt(np.mean((change * scale / _STEP) ** 2)))
        return np.nan_to_num(influences, nan=1 / ROUNDING, posinf=1 / ROUNDING)
