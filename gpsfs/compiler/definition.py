"""The `@problem` decorator, for a function that makes a `Task` from its `app.*` keys."""

import pkgutil
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from gpsfs.compiler.diagnosis import users_traceback
from gpsfs.compiler.export.record import RECORD_FILE
from gpsfs.compiler.keys import arguments_for, settings_model_of
from gpsfs.compiler.problem import TaskProblem
from gpsfs.compiler.seeding import seeded
from gpsfs.compiler.task import Task
from gpsfs.config.errors import InputError
from gpsfs.config.settings import Settings
from gpsfs.gp.problem import Problem


def problem(function: Callable[..., Task]) -> "ProblemFunction":
    """Mark a function that returns a `Task` as a problem.

    Its parameters are the problem's `app.*` keys, with their types and defaults; a string in
    `Annotated` is a key's help. One named `seed` gets the run's seed.
    """
    return ProblemFunction(function)


class ProblemFunction:
    """A function marked `@problem`. It is a `ProblemKind`, as a subclass of `Problem` is."""

    def __init__(self, function: Callable[..., Task]) -> None:
        self.function = function
        self.__name__ = function.__name__
        self.__doc__ = function.__doc__

    @property
    def files(self) -> tuple[str, ...]:
        """What the task adds to the run folder."""
        return () if self._is_built_in() else (RECORD_FILE,)

    @cached_property
    def settings_model(self) -> type[Settings]:
        """The model of the problem's `app.*` keys."""
        return settings_model_of(self.function)

    def __call__(self, settings: Any, seed: int) -> Problem:
        """Call the function, and make a problem of its task. Any failure is an InputError."""
        arguments = arguments_for(self.function, settings, seed)
        # A worker process is sent this. With a plain dict, the settings' model need not be pickled.
        make_again = partial(self, dict(settings), seed)
        try:
            with seeded(seed):
                task = self.function(**arguments)
            if not isinstance(task, Task):
                raise InputError(f"{self.__name__} must return a gpsfs.Task")
            return TaskProblem(task, seed, make_again, is_built_in=self._is_built_in())
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"the problem can't be set up:\n{users_traceback(error)}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle one of gpsfs's own samples by its name, and a user's with its function."""
        if self._is_built_in():
            return pkgutil.resolve_name, (f"{self.function.__module__}:{self.__name__}",)
        return ProblemFunction, (self.function,)

    def _is_built_in(self) -> bool:
        return str(self.function.__module__).startswith("gpsfs.")
