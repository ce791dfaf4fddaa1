"""A formula's constants as a least-squares problem for the tuner.

The tuner needs only the normal equations. It is given the Cholesky factor of those of all rows,
which has one row more than there are constants. With linear scaling, the offset's and the slope's
columns are eliminated first, so that the other constants are fitted as if those two kept up.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.formulas.cases import Cases
from gpsfs.formulas.interpreter import Operation, Sheet, tabulate, tabulate_block
from gpsfs.formulas.loss import LEAST_MISS, Loss, best_line, misses
from gpsfs.gp.anatomy import Anatomy, dissect, stretch
from gpsfs.gp.fitting import Fitting, Trial, Unknowns, difference_step
from gpsfs.gp.language import Language
from gpsfs.gp.population import Genes, Population, genes_of
from gpsfs.jit.lanes import (
    WIDTH,
    aligned,
    lane_numbers,
    load,
    magnitude,
    root,
    spread,
    store,
    total,
    where,
)
from gpsfs.jit.policy import Array, inlined, kernel, signed

MOST_CONSTANTS = 30  # a formula with more is not fitted
_OFFSET, _SLOPE, _FIRST = range(3)  # columns: these two, the constants', and the residuals
_REDUNDANT = 1e-11


class _Work(NamedTuple):
    cases: Cases
    loss: Loss
    sheet: Sheet
    outputs: Array
    columns: Array  # [column, row]
    products: Array  # [column, column]


class ConstantFitting(Fitting):
    residuals = MOST_CONSTANTS + 1
    has_jacobian = is_unscaled = True
    patience = 3

    def __init__(self, language: Language, operations: Array, cases: Cases, loss: Loss) -> None:
        self._table, self._operations, self._room = language.grammar.opcodes, operations, 1
        columns, rows = _FIRST + self.residuals, len(cases.targets)
        arrays = aligned(rows), aligned(columns, rows), np.empty((columns, columns))
        self._work = _Work(cases, loss, Sheet.empty(operations, cases.inputs, 1), *arrays)

    def price(self, constants: Array) -> Array:
        """The Jacobian is from differences."""
        return np.asarray(1 + constants)

    def unknowns(self, population: Population) -> Unknowns:
        """A subtree without an input becomes one constant."""
        room = self._make_room(population) + 1
        ends = _fold(
            population, self._table, Anatomy.empty(room), np.empty(room, np.uint32), self._work
        )
        genes = Genes(*(array[:end] for array, end in zip(population.genes, ends, strict=True)))
        return super().unknowns(Population(genes, population.spans))

    def evaluate(self, trial: Trial) -> None:
        self._make_room(trial.population)
        _linearise_all(trial, self._work)

    def _make_room(self, population: Population) -> int:
        if (largest := population.largest()) > self._room:
            self._room, inputs = largest, self._work.cases.inputs
            self._work = self._work._replace(sheet=Sheet.empty(self._operations, inputs, largest))
        return largest


@kernel
def _fold(
    population: Population, table: Array, anatomy: Anatomy, stack: Array, work: _Work
) -> tuple[int, int]:
    """In place, since a packed population only shrinks. Returns where its two arrays now end."""
    (opcodes, constants), size, count = population.genes, 0, 0
    for span in population.spans[:, 0]:
        tree, node = genes_of(population.genes, span), 0
        dissect(tree.opcodes, table, anatomy, stack)
        span.start, span.first_constant, span.depth = size, count, 0
        while node < len(tree.opcodes):
            part = stretch(tree, anatomy, node, anatomy.ends[node])
            value = _value_of(part, work)
            span.depth = max(span.depth, anatomy.depths[node])
            if math.isfinite(value):
                opcodes[size], constants[count] = part.opcodes[-1], value
                node, count = signed(anatomy.ends[node]), count + 1
            else:
                opcodes[size], node = part.opcodes[0], node + 1
            size += 1
        span.size, span.constants = size - span.start, count - span.first_constant
    return size, count


@inlined
def _value_of(part: Genes, work: _Work) -> float:
    """NaN if it depends on an input."""
    for opcode in part.opcodes:
        if work.sheet.operations[opcode] >= Operation.INPUT:
            return math.nan
    tabulate_block(work.sheet, part, 0, work.outputs[:WIDTH])
    return float(work.outputs[0])


@kernel
def _linearise_all(trial: Trial, work: _Work) -> None:
    for fit in trial.active:
        tree = genes_of(trial.population.genes, trial.population.spans[fit, 0])
        count, residuals = len(tree.constants), trial.residuals[fit]
        residuals[0] = math.nan
        if count <= MOST_CONSTANTS:
            _fill_columns(tree, work)
            _factorise(work, _OFFSET if work.loss.is_scaled else _FIRST, _FIRST + count)
            factor = work.products[_FIRST:, _FIRST:]
            for row in range(count + 1):
                residuals[row] = factor[row, count]
                for column in range(count):
                    trial.jacobian[fit, row, column] = factor[row, column] if column >= row else 0


@inlined
def _fill_columns(tree: Genes, work: _Work) -> None:
    """Each row is weighted so that the residuals' squares sum to the mean loss."""
    cases, loss, sheet, outputs, columns, _ = work
    tabulate(sheet, tree, outputs)
    line = best_line(outputs, cases, loss)
    for row in range(0, cases.rows, WIDTH):
        miss = misses(outputs, line, cases, loss, row)
        weight = where(lane_numbers() < cases.rows - row, 1 / math.sqrt(cases.rows), 0.0)
        if not loss.is_squared:
            weight = weight / root(magnitude(miss) + LEAST_MISS)
        store(columns[_OFFSET], row, weight)
        store(columns[_SLOPE], row, weight * (load(outputs, row) - outputs[0]))
        store(columns[_FIRST + len(tree.constants)], row, weight * miss)
    for index, constant in enumerate(tree.constants):
        column = columns[_FIRST + index]
        tree.constants[index] += difference_step(constant, 0.01)
        tabulate(sheet, tree, column)
        scale = line.slope * loss.per_unit / (tree.constants[index] - constant)
        tree.constants[index] = constant
        for row in range(0, cases.rows, WIDTH):
            change = load(column, row) - load(outputs, row)
            store(column, row, change * scale * load(columns[_OFFSET], row))


@inlined
def _factorise(work: _Work, first: int, last: int) -> None:
    """The upper Cholesky factor. A column that earlier ones account for gets a row of zeros."""
    columns, factor = work.columns, work.products
    for column in range(first, last + 1):
        for pivot in range(first, column + 1):
            sums = spread(0.0)
            for row in range(0, work.cases.rows, WIDTH):
                sums = sums + load(columns[pivot], row) * load(columns[column], row)
            factor[pivot, column] = total(sums)
        whole = left = factor[column, column]
        for pivot in range(first, column):
            rest = factor[pivot, column]
            for earlier in range(first, pivot):
                rest -= factor[earlier, pivot] * factor[earlier, column]
            factor[pivot, column] = rest / factor[pivot, pivot] if factor[pivot, pivot] else 0.0
            left -= factor[pivot, column] ** 2
        if column < last:
            factor[column, column] = math.sqrt(left) if left > _REDUNDANT * whole else 0.0
            _hold_if_idle(factor[_FIRST : column + 1, column], whole)
        else:
            _restore_cost(factor[_FIRST : column + 1, column], whole)


@inlined
def _hold_if_idle(column: Array, whole: float) -> None:
    """What scaling leaves of a constant that only scales is the noise of differences."""
    if not _squares(column) > _REDUNDANT * whole:
        for row in range(len(column)):
            column[row] = 0


@inlined
def _restore_cost(residuals: Array, cost: float) -> None:
    """The last residual makes up the cost, whatever rounding did to the others."""
    others = _squares(residuals[:-1])
    shrink = math.sqrt(cost / others) if others > cost else 1.0
    for row in range(len(residuals) - 1):
        residuals[row] *= shrink
    residuals[-1] = 0.0 if others > cost else math.sqrt(cost - others)


@inlined
def _squares(values: Array) -> float:
    squares = 0.0
    for value in values:
        squares += value * value
    return squares
