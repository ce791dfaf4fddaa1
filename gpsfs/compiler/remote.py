"""An evaluator in a process of its own, for a fitness that holds the GIL."""

import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

import cloudpickle
import numpy as np

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.jit.policy import Array
from gpsfs.processes import Child


class RemoteEvaluator:
    def __init__(self, make_problem: Callable[[], Problem]) -> None:
        try:
            recipe = cloudpickle.dumps(make_problem)
        except Exception as error:
            cause = f"the problem can't be sent to a worker process ({error})"
            raise InputError(f"{cause}; name its file in `problem`, or use one worker") from None
        self._child = Child(_serve, recipe)

    def __call__(self, population: Population, individuals: Array, scores: Scores) -> None:
        try:
            self._child.pipe.send((population.extract(individuals), scores.errors.shape[1]))
            answer = self._child.pipe.recv()
        except (EOFError, OSError):
            raise UserCodeError("a worker process died while it ran the problem's code") from None
        if isinstance(answer, Exception):
            raise answer
        for column, values in zip(scores, answer, strict=True):
            column[individuals] = values

    def close(self) -> None:
        self._child.close()


def _serve(pipe: Connection, make_problem: bytes) -> None:
    # The run answers them, after this generation.
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)
    evaluate = cloudpickle.loads(make_problem)().evaluator()
    with suppress(EOFError, OSError):
        while True:
            population, cases = pipe.recv()
            scores = Scores.empty(len(population.spans), cases)
            try:
                evaluate(population, np.arange(len(population.spans)), scores)
                pipe.send(scores)
            except UserCodeError as error:
                pipe.send(error)
