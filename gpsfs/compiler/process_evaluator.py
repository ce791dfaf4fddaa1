"""An evaluator that works in a process of its own, for a fitness that runs as Python.

Python code holds the GIL, so more threads would not make it faster. The child process sets the
problem up for itself. It is then sent the individuals to score, and answers with their scores.
"""

from collections.abc import Callable
from typing import NamedTuple

import cloudpickle
import numpy as np

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.jit.policy import Array
from gpsfs.processes import ChildProcess, ParentProcess, ignore_signals


class _ScoringRequest(NamedTuple):
    population: Population  # only the individuals to score
    fitness_cases: int  # the columns of `Scores.errors`; 0 if selection needs none


class ProcessEvaluator:
    """An `Evaluator` that hands its work to a child process, where `make_problem` is called."""

    def __init__(self, make_problem: Callable[[], Problem]) -> None:
        try:
            pickled = cloudpickle.dumps(make_problem)
        except Exception as error:
            cause = f"the problem can't be sent to a worker process ({error})"
            raise InputError(f"{cause}; name its file in `problem`, or use one worker") from None
        self._child = ChildProcess(_serve, pickled)

    def __call__(self, population: Population, individuals: Array, scores: Scores) -> None:
        request = _ScoringRequest(population.extract(individuals), scores.errors.shape[1])
        try:
            answer = self._child.ask(request)
        except ChildProcessError:
            raise UserCodeError("a worker process died while it ran the problem's code") from None
        if isinstance(answer, UserCodeError):
            raise answer

        for column, new_values in zip(scores, answer, strict=True):
            column[individuals] = new_values

    def close(self) -> None:
        """End the child process."""
        self._child.close()


def _serve(parent: ParentProcess, pickled_make_problem: bytes) -> None:
    """In the child: answer each request with the scores, or with the error in the user's code."""
    # The parent acts on these signals only after the generation, and needs this process until then.
    ignore_signals("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1")
    make_problem = cloudpickle.loads(pickled_make_problem)
    problem = make_problem()
    evaluate = problem.evaluator()

    def score(request: _ScoringRequest) -> Scores | UserCodeError:
        count = len(request.population.spans)
        scores = problem.empty_scores(count, request.fitness_cases)
        try:
            evaluate(request.population, np.arange(count), scores)
        except UserCodeError as error:
            return error
        return scores

    parent.answer_requests(score)
