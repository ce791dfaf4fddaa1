"""Where a run's individuals are evaluated.

with a scheduler    on a Dask cluster's workers, each thread of which has a `ProcessEvaluator`
with a time limit   here, but each thread has a `ProcessEvaluator`, whose process can be killed
with neither        as the problem itself sees fit
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.gp.problem import Evaluator, Problem, Scores
from gpsfs.gp.score_cache import with_score_cache
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.problem_recipe import ProblemRecipe
from gpsfs.runs.execution.time_limit import TimeLimitNotices


class Evaluators(NamedTuple):
    """A run's way to evaluate individuals."""

    threads: int  # that the search is to use
    make: Callable[[], Evaluator]  # is called once for each of them
    notices: Callable[[], list[str]]  # what the user is told of it, once they are made


@contextmanager
def open_evaluators(
    config: RunConfig, problem: Problem, context: RunContext
) -> Iterator[Evaluators]:
    """Set up what a run evaluates with, and release it afterwards."""
    if context.scheduler is not None:
        # Dask need not be installed.
        from gpsfs.runs.execution.cluster.evaluator import open_cluster_evaluator

        with open_cluster_evaluator(context.scheduler, config, context) as on_cluster:
            # With one thread, the cluster is given a whole generation to spread.
            yield Evaluators(1, lambda: _without_repeats(on_cluster, problem), problem.notices)
    elif config.settings.time_limit is not None:
        with _open_limited_evaluators(config, problem, context) as evaluators:
            yield evaluators
    else:
        yield Evaluators(context.workers, problem.evaluator, problem.notices)


@contextmanager
def _open_limited_evaluators(
    config: RunConfig, problem: Problem, context: RunContext
) -> Iterator[Evaluators]:
    from gpsfs.compiler.process_evaluator import ProcessEvaluator  # slow to import

    notices = problem.notices()  # this compiles, once, what the processes will find in the cache
    recipe = ProblemRecipe(config)
    time_limit = config.settings.time_limit
    stopped = TimeLimitNotices(time_limit, context.listener)

    with ExitStack() as clean_up:

        def make() -> Evaluator:
            evaluator = ProcessEvaluator(recipe.make_problem, time_limit, stopped.count)
            clean_up.callback(evaluator.close)
            return _without_repeats(evaluator, problem)

        yield Evaluators(context.workers, make, lambda: notices)


def _without_repeats(evaluate: Evaluator, problem: Problem) -> Evaluator:
    """Spare a costly evaluator the individuals that it has scored lately, and all duplicates."""

    # The cache can't be relied on for those, since it steps aside when errors by case are wanted.
    def evaluate_distinct(population: Population, individuals: Array, scores: Scores) -> None:
        originals = _first_equals(population, individuals)
        evaluate(population, individuals[originals == individuals], scores)
        scores.put(individuals, scores.take(originals))

    return with_score_cache(evaluate_distinct, other_objectives=len(problem.objectives) - 1)


def _first_equals(population: Population, individuals: Array) -> Array:
    """For each of the individuals, the first of them that has the same trees."""
    tree_count = population.spans.shape[1]
    first_by_genes: dict[tuple[bytes, ...], int] = {}
    firsts = []
    for individual in individuals.tolist():
        genes = []
        for number in range(tree_count):
            tree = population.tree(individual, number)
            genes += [tree.opcodes.tobytes(), tree.constants.tobytes()]
        firsts.append(first_by_genes.setdefault(tuple(genes), individual))
    return np.array(firsts, np.int64)
