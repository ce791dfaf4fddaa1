"""The `problem` decorator: a function from `app.*` keys to a task."""

import inspect
import pkgutil
import typing
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from gpsfs.compiler.diagnosis import users_traceback
from gpsfs.compiler.problem import PlainProblem
from gpsfs.compiler.seeding import seeded
from gpsfs.compiler.task import Task
from gpsfs.config.errors import InputError
from gpsfs.config.settings import Settings
from gpsfs.config.values import File, Flag, OrNone, Real, Shown, Text, Whole, words
from gpsfs.gp.problem import Problem

_TYPES: dict[Any, Any] = {bool: Flag, int: Whole, float: Real, str: Text, Path: File}


def problem(function: Callable[..., Task]) -> "Definition":
    """Mark a function that returns a `Task` as a problem.

    Its parameters are the problem's `app.*` keys, with their types and defaults; a string in
    `Annotated` is a key's help. One named `seed` gets the run's seed.
    """
    return Definition(function)


class Definition:
    files = ()

    def __init__(self, function: Callable[..., Task]) -> None:
        self.function = function
        self.__name__, self.__doc__ = function.__name__, function.__doc__
        self._parameters = inspect.signature(function).parameters

    def __reduce__(self) -> tuple[Any, ...]:
        if self._is_built_in():
            return pkgutil.resolve_name, (f"{self.function.__module__}:{self.__name__}",)
        return Definition, (self.function,)

    def _is_built_in(self) -> bool:
        return str(self.function.__module__).startswith("gpsfs.")

    @cached_property
    def settings_model(self) -> type[Settings]:
        hints = typing.get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {}
        for name, parameter in self._parameters.items():
            if name != "seed":
                default = ... if parameter.default is parameter.empty else parameter.default
                annotation = hints.get(name, str if default in (..., None) else type(default))
                meanings = [
                    each
                    for each in getattr(annotation, "__metadata__", ())
                    if isinstance(each, str)
                ]
                field = Field(
                    default,
                    alias=name.lower(),
                    description=" ".join(meanings),
                    validate_default=default is not None,
                )
                fields[f"key_{name}"] = (_key_type(annotation, name), field)
        return create_model(self.__name__, __base__=Settings, **fields)

    def __call__(self, settings: Any, seed: int) -> Problem:
        values = {name.removeprefix("key_"): value for name, value in dict(settings).items()}
        if "seed" in self._parameters:
            values["seed"] = seed
        try:
            with seeded(seed):
                task = self.function(**values)
            if not isinstance(task, Task):
                raise InputError(f"{self.__name__} must return a gpsfs.Task")
            remake = partial(self, tuple(dict(settings).items()), seed)
            return PlainProblem(task, seed, remake, self._is_built_in())
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"the problem can't be set up:\n{users_traceback(error)}") from None


def _key_type(annotation: Any, name: str) -> Any:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in _TYPES:
        return _TYPES[annotation]
    if origin is Annotated:
        return Annotated[_key_type(parts[0], name), *parts[1:]]
    if origin is Literal and all(isinstance(part, str) for part in parts):
        return annotation
    if origin is list and parts:
        return Annotated[list[_key_type(parts[0], name)], BeforeValidator(words), Shown("list")]  # type: ignore[misc]
    if len(parts) == 2 and parts[1] is type(None):
        return OrNone[_key_type(parts[0], name)]  # type: ignore[misc]
    raise InputError(
        f"app.{name}: a key's type is bool, int, float, str, Path, a Literal of strings, a list of "
        f"those, or one of those or None; not {annotation}"
    )
