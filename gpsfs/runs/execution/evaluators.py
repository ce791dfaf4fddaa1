"""Where a run's individuals are evaluated."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gpsfs.gp.problem import Evaluator, Problem
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import RunContext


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
    yield Evaluators(context.workers, problem.evaluator, problem.notices)
