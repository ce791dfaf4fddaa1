"""What some of a user's functions depend on, as the compiler needs to know it.

    dependencies = Dependencies([fitness, add, multiply])
    dependencies.functions   # these, and the user's other functions that they call
    dependencies.is_random   # whether any of them draws random numbers
    dependencies.digest()    # changes with any of their code, and any value that it reads

The walk itself is in `value_walk.py` and `code_walk.py`. This file adds random generators to it,
and answers questions from the objects that it has reached.
"""

import dataclasses
import random
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any, NewType

import numpy as np

from gpsfs.compiler.user_code.bytecode import names_in
from gpsfs.compiler.user_code.code_walk import CodeWalk, is_numba_function
from gpsfs.compiler.user_code.origin import package_of

GENERATOR_TYPES = (np.random.Generator, np.random.RandomState, random.Random)

# The generators behind `random.random` and `numpy.random.random`, which gpsfs seeds for each
# individual. Any other generator is the user's own.
_GLOBAL_GENERATORS = (vars(random)["_inst"], vars(np.random.mtrand)["_rand"])


class Dependencies(CodeWalk):
    """All that some roots, usually functions, depend on."""

    def _open(self, value: Any) -> None:
        """The user's own generator counts by its state. A global one is reseeded, so does not."""
        if _is_own_generator(value):
            self._note(generator_state(value))
        elif not _is_global_generator(value):
            super()._open(value)

    @cached_property
    def functions(self) -> list[FunctionType]:
        """The problem's own Python functions, which have to be compiled along with the roots."""
        return [function for function in self._reached_of(FunctionType) if self._is_own(function)]

    @cached_property
    def compiled(self) -> list[FunctionType]:
        """The Python functions inside those that are already decorated for numba."""
        wrapped = [value.__wrapped__ for value in self.objects if is_numba_function(value)]
        return [function for function in wrapped if isinstance(function, FunctionType)]

    @cached_property
    def dataclasses(self) -> list[type]:
        """The problem's own dataclasses that its code names, and so may make instances of."""
        named = [reached.value for reached in self.reached if reached.is_direct]
        classes = [value for value in named if isinstance(value, type) and self._is_own(value)]
        return [cls for cls in classes if dataclasses.is_dataclass(cls)]

    @cached_property
    def new_types(self) -> list[Any]:
        """Each `typing.NewType`, which the code may call to mark a value."""
        return self._reached_of(NewType)

    @cached_property
    def versions(self) -> dict[str, str]:
        """The version of each library module that the code names, or "None" if it has none."""
        return {
            module.__name__: str(vars(module).get("__version__"))
            for module in self._reached_of(ModuleType)
            if not self._is_own(module)
        }

    @cached_property
    def uses_numpy(self) -> bool:
        """Whether the code can come by one of NumPy's numbers, other than through its arguments."""
        if self.has_arrays:
            return True
        return any(package_of(value) in ("numpy", "scipy") for value in self.objects)

    @cached_property
    def is_random(self) -> bool:
        """Whether the code may draw from `random` or `numpy.random`."""
        if any("random" in names_in(function) for function in self.opened_functions):
            return True
        return any(self._draws_from_global_generator(value) for value in self.objects)

    @cached_property
    def generators(self) -> list[Any]:
        """The user's own random generators. Scores that drew from one would not be repeatable."""
        return [value for value in self.objects if _is_own_generator(value)]

    @cached_property
    def names_own_generator(self) -> bool:
        """Whether code names such a generator itself, as opposed to an object that holds one."""
        named = [reached.value for reached in self.reached if reached.is_direct]
        return any(_is_own_generator(value) for value in named)

    def _reached_of(self, cls: type) -> list[Any]:
        return [value for value in self.objects if isinstance(value, cls)]

    def _draws_from_global_generator(self, value: Any) -> bool:
        """Whether it is a global generator, a library's module `random`, or a function of that."""
        if isinstance(value, ModuleType) and not self._is_own(value):
            return "random" in value.__name__.split(".")
        if isinstance(value, FunctionType) and not self._is_own(value):
            return "random" in str(value.__module__).split(".")
        return _is_global_generator(value)


def generator_state(generator: Any) -> str:
    """The state of a random generator as text, which changes with each draw."""
    if isinstance(generator, random.SystemRandom):  # it has none
        return ""
    if isinstance(generator, random.Random):
        return repr(generator.getstate())
    if isinstance(generator, np.random.RandomState):
        return repr(generator.get_state(legacy=False))
    return repr(generator.bit_generator.state)


def _is_global_generator(value: Any) -> bool:
    return any(value is generator for generator in _GLOBAL_GENERATORS)


def _is_own_generator(value: Any) -> bool:
    return isinstance(value, GENERATOR_TYPES) and not _is_global_generator(value)
