"""A formula's constants as a least-squares problem for the tuner.

The tuner lowers |r + J step|^2, where r has a residual for each row of the table, and J has their
derivatives by each constant. That sum depends only on the products of the columns of [J r] with
each other. The upper Cholesky factor U of those products has the same products,

    U^T U = [J r]^T [J r],

but only one row more than there are constants. So the tuner is given U in place of [J r], and its
work does not grow with the table.

With linear scaling, two more columns go in front: the derivatives by the offset and by the slope.
Their rows of U are left out. What remains is the part of [J r] that no line accounts for, so the
constants are fitted as if the offset and the slope were fitted anew after each step.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.formulas.scoring.cases import Cases, real_lanes
from gpsfs.formulas.scoring.constant_folding import folded_trees
from gpsfs.formulas.scoring.interpreter import BlockInterpreter, fill_values
from gpsfs.formulas.scoring.loss import LEAST_RESIDUAL, Loss, best_line, residuals_at
from gpsfs.formulas.vocabulary import Vocabulary
from gpsfs.gp.fitting import Fitting, Trial, Unknowns, difference_step
from gpsfs.gp.population import Genes, Population, genes_of
from gpsfs.jit.lanes import (
    WIDTH,
    aligned_zeros,
    broadcast,
    load,
    magnitude,
    square_root,
    store,
    sum_of_lanes,
    where,
)
from gpsfs.jit.policy import Array, inlined, kernel

MOST_CONSTANTS = 30  # a formula with more is not fitted

# The columns of the system. That of the residuals follows the last constant's.
_OFFSET_COLUMN = 0
_SLOPE_COLUMN = 1
_FIRST_CONSTANT_COLUMN = 2

# A constant nearer to 0 takes the difference step of this size, lest rounding swallow the step.
_LEAST_CONSTANT_SIZE = 0.01
# A column adds nothing to the earlier ones if they leave less than this share of its squares.
_NEGLIGIBLE_SHARE = 1e-11


class _FitBuffers(NamedTuple):
    """Working memory for one tree at a time."""

    values: Array  # [row]: the tree's values
    columns: Array  # [column, row]: the derivatives of the residuals, and then the residuals
    factor: Array  # [column, column]: U, in the upper triangle


class ConstantFitting(Fitting):
    """Gives the tuner the residuals and the Jacobian of formulas on some cases."""

    residuals = MOST_CONSTANTS + 1  # the rows of U
    has_jacobian = True
    is_unscaled = True  # a formula's constants can be of any size
    patience = 3  # rounds; a fit that gains too little in so many is ended

    def __init__(self, vocabulary: Vocabulary, cases: Cases, loss: Loss) -> None:
        self._vocabulary = vocabulary
        self._cases = cases
        self._loss = loss
        self._largest_tree = 1
        self._interpreter = BlockInterpreter.create(
            vocabulary.operations, cases.inputs, self._largest_tree
        )

        padded_rows = len(cases.targets)
        most_columns = _FIRST_CONSTANT_COLUMN + MOST_CONSTANTS + 1
        self._buffers = _FitBuffers(
            values=aligned_zeros(padded_rows),
            columns=aligned_zeros(most_columns, padded_rows),
            factor=np.empty((most_columns, most_columns)),
        )

    def price(self, constants: Array) -> Array:
        """The Jacobian comes from differences, which cost an evaluation for each constant."""
        return np.asarray(1 + constants)

    def unknowns(self, population: Population) -> Unknowns:
        """The constants that are left when each subtree without an input has become one."""
        opcode_table = self._vocabulary.language.grammar.opcodes
        return folded_trees(population, opcode_table, self._interpreter_for(population))

    def evaluate(self, trial: Trial) -> None:
        interpreter = self._interpreter_for(trial.population)
        _linearise(trial, self._cases, self._loss, interpreter, self._buffers)

    def _interpreter_for(self, population: Population) -> BlockInterpreter:
        """The interpreter, which is made anew if the population has outgrown it."""
        largest_tree = population.largest_size()
        if largest_tree > self._largest_tree:
            self._largest_tree = largest_tree
            self._interpreter = BlockInterpreter.create(
                self._vocabulary.operations, self._cases.inputs, largest_tree
            )
        return self._interpreter


@kernel
def _linearise(
    trial: Trial, cases: Cases, loss: Loss, interpreter: BlockInterpreter, buffers: _FitBuffers
) -> None:
    """Fill in the residuals and the Jacobian of the trial's active individuals, from U."""
    first_column = _OFFSET_COLUMN if loss.is_scaled else _FIRST_CONSTANT_COLUMN
    for individual in trial.active:
        tree = genes_of(trial.population.genes, trial.population.spans[individual, 0])
        constants = len(tree.constants)
        if constants > MOST_CONSTANTS:
            trial.residuals[individual, 0] = math.nan  # declines the fit
            continue

        _fill_columns(tree, cases, loss, interpreter, buffers)
        _factorise(buffers, cases.rows, first_column, _FIRST_CONSTANT_COLUMN + constants)

        factor = buffers.factor[_FIRST_CONSTANT_COLUMN:, _FIRST_CONSTANT_COLUMN:]
        for row in range(constants + 1):
            trial.residuals[individual, row] = factor[row, constants]
            for column in range(constants):
                entry = factor[row, column] if column >= row else 0.0
                trial.jacobian[individual, row, column] = entry


@inlined
def _fill_columns(
    tree: Genes, cases: Cases, loss: Loss, interpreter: BlockInterpreter, buffers: _FitBuffers
) -> None:
    """Fill `buffers.columns` for one tree.

    Each row is weighted so that the squares of the residuals sum to the mean cost of a row.
    """
    values = buffers.values
    fill_values(interpreter, tree, values)
    line = best_line(values, cases, loss)

    # The derivative by the offset is 1 in every row, so its column is just the weights.
    weights = buffers.columns[_OFFSET_COLUMN]
    slope_column = buffers.columns[_SLOPE_COLUMN]
    residual_column = buffers.columns[_FIRST_CONSTANT_COLUMN + len(tree.constants)]
    for row in range(0, cases.rows, WIDTH):
        residual = residuals_at(values, line, cases, loss, row)
        weight = where(real_lanes(cases, row), 1 / math.sqrt(cases.rows), 0.0)
        if not loss.is_squared:  # this makes the weighted residual's square |residual|
            weight = weight / square_root(magnitude(residual) + LEAST_RESIDUAL)
        store(weights, row, weight)
        store(slope_column, row, weight * (load(values, row) - values[0]))
        store(residual_column, row, weight * residual)

    for index, constant in enumerate(tree.constants):
        column = buffers.columns[_FIRST_CONSTANT_COLUMN + index]
        moved_constant = constant + difference_step(constant, _LEAST_CONSTANT_SIZE)
        tree.constants[index] = moved_constant
        fill_values(interpreter, tree, column)
        tree.constants[index] = constant

        # The column has the moved tree's values, which give way to the derivatives.
        scale = line.slope * loss.error_scale / (moved_constant - constant)
        for row in range(0, cases.rows, WIDTH):
            change = load(column, row) - load(values, row)
            store(column, row, change * scale * load(weights, row))


@inlined
def _factorise(buffers: _FitBuffers, rows: int, first_column: int, residual_column: int) -> None:
    """Fill `buffers.factor` with U, a column at a time, from the first column to the residuals'.

    A column that the earlier ones account for gets a row of zeros.
    """
    factor = buffers.factor
    for column in range(first_column, residual_column + 1):
        squares = _dot(buffers.columns[column], buffers.columns[column], rows)
        unexplained = squares
        for pivot in range(first_column, column):
            product = _dot(buffers.columns[pivot], buffers.columns[column], rows)
            for earlier in range(first_column, pivot):
                product -= factor[earlier, pivot] * factor[earlier, column]
            diagonal = factor[pivot, pivot]
            factor[pivot, column] = product / diagonal if diagonal != 0 else 0.0
            unexplained -= factor[pivot, column] ** 2

        # The tuner is not given the rows of the offset and the slope.
        tuners_part = factor[_FIRST_CONSTANT_COLUMN : column + 1, column]
        if column == residual_column:
            _make_squares_sum_to(tuners_part, squares)
        else:
            is_independent = unexplained > _NEGLIGIBLE_SHARE * squares
            factor[column, column] = math.sqrt(unexplained) if is_independent else 0.0
            _clear_if_negligible(tuners_part, squares)


@inlined
def _dot(left: Array, right: Array, rows: int) -> float:
    """The product of two columns, whose padding is 0."""
    sums = broadcast(0.0)
    for row in range(0, rows, WIDTH):
        sums = sums + load(left, row) * load(right, row)
    return float(sum_of_lanes(sums))


@inlined
def _clear_if_negligible(derivatives: Array, squares_before_scaling: float) -> None:
    """Set a constant's derivatives to 0 if linear scaling has left next to nothing of them.

    Such a constant only shifts or scales the tree. What is left is the noise of the differences,
    which the tuner would otherwise follow.
    """
    if _sum_of_squares(derivatives) > _NEGLIGIBLE_SHARE * squares_before_scaling:
        return
    for row in range(len(derivatives)):
        derivatives[row] = 0


@inlined
def _make_squares_sum_to(residuals: Array, cost: float) -> None:
    """Set the last residual so that the squares of all sum to the tree's true cost.

    If rounding has made the others too large for that, they are shrunk.
    """
    others = _sum_of_squares(residuals[:-1])
    if others > cost:
        shrinkage = math.sqrt(cost / others)
        for row in range(len(residuals) - 1):
            residuals[row] *= shrinkage
        residuals[-1] = 0.0
    else:
        residuals[-1] = math.sqrt(cost - others)


@inlined
def _sum_of_squares(values: Array) -> float:
    """The sum of the squares of a few values."""
    squares = 0.0
    for value in values:
        squares += value * value
    return squares
