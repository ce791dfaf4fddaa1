"""From a tree's values to its fitness: linear scaling, and the loss."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.formulas.cases import Cases
from gpsfs.formulas.interpreter import BLOCK, Sheet, tabulate_block
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Scores
from gpsfs.jit.lanes import WIDTH, Lanes, lane_numbers, load, magnitude, spread, total, where
from gpsfs.jit.policy import Array, inlined, kernel

HIT_RADIUS = 0.01
LEAST_MISS = 1e-12  # an absolute error is a squared one weighted by its inverse, up to this
_REWEIGHTINGS = 15
_ROUNDING = 1e-24  # of the squared mean: values that vary less do so by rounding alone


class Loss(NamedTuple):
    is_squared: bool
    is_scaled: bool
    is_mean: bool  # or else the sum, as in lil-gp
    per_unit: float  # errors are multiplied by it
    cutoff: float


class Line(NamedTuple):
    offset: float
    slope: float


def spread_of(targets: Array, is_squared: bool) -> float:
    """The error of the best constant or, if the targets are all one value, a unit to suit it."""
    if not (size := float(abs(targets).max())) or targets.min() == targets.max():
        return size or 1.0
    small = targets / size  # so that no square overflows or vanishes
    return size * float(small.std() if is_squared else abs(small - np.median(small)).mean())


@kernel
def evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    cases: Cases,
    loss: Loss,
    sheet: Sheet,
    outputs: Array,
) -> None:
    """Several trees take each block of rows in turn, while it is in the cache."""
    for first in range(0, len(individuals), len(outputs)):
        batch = individuals[first : first + len(outputs)]
        for start in range(0, cases.rows, BLOCK):
            for turn, individual in enumerate(batch):
                tree = genes_of(population.genes, population.spans[individual, 0])
                tabulate_block(sheet, tree, start, outputs[turn])
        for turn, individual in enumerate(batch):
            line = best_line(outputs[turn], cases, loss)
            scores.standardized[individual], scores.hits[individual] = _score(
                outputs[turn], line, cases, loss
            )
            _fill_errors(outputs[turn], line, cases, scores.errors[individual])


@inlined
def misses(outputs: Array, line: Line, cases: Cases, loss: Loss, row: int) -> Lanes:
    predictions = load(outputs, row) * line.slope + line.offset
    return (predictions - load(cases.targets, row)) * loss.per_unit


@inlined
def _score(outputs: Array, line: Line, cases: Cases, loss: Loss) -> tuple[float, int]:
    costs = hits = spread(0.0)
    for row in range(0, cases.rows, WIDTH):
        error = magnitude(misses(outputs, line, cases, loss, row))
        is_real, is_capped = lane_numbers() < cases.rows - row, ~(error < loss.cutoff)
        error = where(is_real, where(is_capped, loss.cutoff, error), 0.0)
        costs = costs + (error * error if loss.is_squared else error)
        hits = hits + where(is_real & ~(is_capped | (error > HIT_RADIUS)), 1.0, 0.0)
    cost = total(costs) / (cases.rows if loss.is_mean else 1)
    return math.sqrt(cost) if loss.is_mean and loss.is_squared else cost, int(total(hits))


@inlined
def _fill_errors(outputs: Array, line: Line, cases: Cases, errors: Array) -> None:
    """Where there are more rows than cases, a case is the sum of several."""
    for case in range(len(errors)):
        errors[case] = 0
    for start in range(0, cases.rows * (len(errors) > 0), max(len(errors), 1)):
        values, targets = outputs[start : cases.rows], cases.targets[start : cases.rows]
        for case in range(min(len(errors), len(values))):
            errors[case] += abs(values[case] * line.slope + line.offset - targets[case])


@kernel
def best_line(outputs: Array, cases: Cases, loss: Loss) -> Line:
    """By least squares, which for the absolute loss are then reweighted."""
    line = Line(0.0, 1.0)
    if loss.is_scaled:
        for turn in range(1 if loss.is_squared else _REWEIGHTINGS):
            line = _least_squares(outputs, line, turn > 0, cases, loss)
    return line


@inlined
def _least_squares(
    outputs: Array, before: Line, is_weighted: bool, cases: Cases, loss: Loss
) -> Line:
    """Sums are taken about the first row, so that large means don't cancel."""
    weights = xs = ys = xxs = xys = spread(0.0)
    for row in range(0, cases.rows, WIDTH):
        weight = where(lane_numbers() < cases.rows - row, 1.0, 0.0)
        if is_weighted:
            weight = weight / (magnitude(misses(outputs, before, cases, loss, row)) + LEAST_MISS)
        x = load(outputs, row) - outputs[0]
        y = (load(cases.targets, row) - cases.targets[0]) * loss.per_unit
        weights, xs, ys = weights + weight, xs + weight * x, ys + weight * y
        xxs, xys = xxs + weight * x * x, xys + weight * x * y
    count = total(weights)
    x, y = total(xs) / count, total(ys) / count
    variance, mean = total(xxs) / count - x * x, x + outputs[0]
    slope = (total(xys) / count - x * y) / variance if variance > _ROUNDING * mean * mean else 0.0
    return Line((y - slope * mean) / loss.per_unit + cases.targets[0], slope / loss.per_unit)
