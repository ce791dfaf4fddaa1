"""The scores of a population of formulas: standardized fitness, hits, and errors by case."""

import math

from gpsfs.formulas.scoring.cases import Cases, real_lanes
from gpsfs.formulas.scoring.interpreter import BLOCK_ROWS, BlockInterpreter, fill_block
from gpsfs.formulas.scoring.loss import Loss, ScalingLine, best_line, residuals_at
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Evaluator, Scores, with_workspace
from gpsfs.gp.score_cache import with_score_cache
from gpsfs.jit.lanes import WIDTH, aligned_zeros, broadcast, magnitude, sum_of_lanes, where
from gpsfs.jit.policy import Array, inlined, kernel

_HIT_RADIUS = 0.01  # a row is a hit if its residual is no larger, as in lil-gp

# Trees are scored in small batches, so that they share each block of rows that is loaded. But each
# tree of a batch needs room for its value in every row.
_VALUES_IN_BATCH = 2**20
_SMALLEST_BATCH = 4
_LARGEST_BATCH = 16


def make_evaluator(operations: Array, cases: Cases, loss: Loss) -> Evaluator:
    """An evaluator for one thread, which scores trees on these cases by this loss."""
    padded_rows = len(cases.targets)
    batch_size = min(max(_VALUES_IN_BATCH // padded_rows, _SMALLEST_BATCH), _LARGEST_BATCH)
    batch_values = aligned_zeros(batch_size, padded_rows)

    def workspace(tree_size: int) -> tuple[Cases, Loss, BlockInterpreter, Array]:
        interpreter = BlockInterpreter.create(operations, cases.inputs, tree_size)
        return cases, loss, interpreter, batch_values

    return with_score_cache(with_workspace(_evaluate, workspace))


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    cases: Cases,
    loss: Loss,
    interpreter: BlockInterpreter,
    batch_values: Array,
) -> None:
    """Fill in the scores of the listed individuals, a batch at a time.

    `batch_values` is working memory, by [member of the batch, row].
    """
    batch_size = len(batch_values)
    for batch_start in range(0, len(individuals), batch_size):
        batch = individuals[batch_start : batch_start + batch_size]

        # All trees of the batch take a block of rows while it is in the processor's cache.
        for first_row in range(0, cases.rows, BLOCK_ROWS):
            for member, individual in enumerate(batch):
                tree = genes_of(population.genes, population.spans[individual, 0])
                fill_block(interpreter, tree, first_row, batch_values[member])

        for member, individual in enumerate(batch):
            values = batch_values[member]
            line = best_line(values, cases, loss)
            standardized, hits = _score(values, line, cases, loss)
            scores.standardized[individual] = standardized
            scores.hits[individual] = hits
            _fill_case_errors(values, line, cases, scores.errors[individual])


@inlined
def _score(values: Array, line: ScalingLine, cases: Cases, loss: Loss) -> tuple[float, int]:
    """The standardized fitness and the hits of a tree with these values."""
    cost_sums = broadcast(0.0)
    hit_counts = broadcast(0.0)
    for row in range(0, cases.rows, WIDTH):
        error = magnitude(residuals_at(values, line, cases, loss, row))
        is_real = real_lanes(cases, row)
        is_capped = ~(error < loss.cutoff)  # which holds for NaN too
        error = where(is_capped, loss.cutoff, error)
        error = where(is_real, error, 0.0)

        cost = error * error if loss.is_squared else error
        cost_sums = cost_sums + cost
        is_miss = is_capped | (error > _HIT_RADIUS)
        hit_counts = hit_counts + where(is_real & ~is_miss, 1.0, 0.0)

    standardized = sum_of_lanes(cost_sums)
    if loss.is_mean:
        standardized /= cases.rows
        if loss.is_squared:
            standardized = math.sqrt(standardized)
    return standardized, int(sum_of_lanes(hit_counts))


@inlined
def _fill_case_errors(values: Array, line: ScalingLine, cases: Cases, errors: Array) -> None:
    """Fill `errors`, which is empty unless selection needs it, with each case's absolute error.

    If there are more rows than cases, the rows are dealt out to the cases in turn, and a case's
    error is the sum of its rows'.
    """
    case_count = len(errors)
    if case_count == 0:
        return

    for case in range(case_count):
        errors[case] = 0
    for first_row in range(0, cases.rows, case_count):
        remaining_values = values[first_row : cases.rows]
        remaining_targets = cases.targets[first_row : cases.rows]
        for case in range(min(case_count, len(remaining_values))):
            prediction = remaining_values[case] * line.slope + line.offset
            errors[case] += abs(prediction - remaining_targets[case])
