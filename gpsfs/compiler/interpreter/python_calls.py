"""Calls a task's fitness, its residuals or a further score as Python on one individual.

The call has one of three outcomes:

- The function returns, and that is the result.
- A number goes out of range, or calls nest too deep. The individual is invalid.
- The function raises any other error. That is the user's mistake, and ends the run.
"""

import textwrap
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from gpsfs.compiler.diagnosis import location_prefix, users_traceback
from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.machine import LIMIT, SIZE, STATUS, TOO_DEEP, MachineWorkspace
from gpsfs.compiler.interpreter.nesting import (
    MAX_NESTING,
    SAFE_NESTING,
    TooDeepError,
    on_large_stack,
)
from gpsfs.compiler.interpreter.postfix import translate_from_python
from gpsfs.compiler.interpreter.program import LoadedMachine, Program
from gpsfs.compiler.seeding import individual_seed, reseed_from_python
from gpsfs.config.errors import UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import show_individual
from gpsfs.jit.policy import Array

# All threads share Python's random generators, and a task's machine for Python.
_ONE_CALL_AT_A_TIME = threading.RLock()

# In the messages of errors that Python raises where floating point has NaN or infinity.
_OUT_OF_RANGE_PHRASES = ("NaN to integer", "to a negative power", "'complex'", "not complex")
_LONGEST_SHOWN_TREES = 300  # characters


class PythonCall(NamedTuple):
    """A call of `function(program, data, *further_arguments)` for one individual."""

    function: Callable[..., Any]
    takes_data: bool  # if not, `data` is left out
    convert: Callable[[Any], Any]  # checks and converts what the function returns
    population: Population
    individual: int
    compiled_workspace: MachineWorkspace | None  # None if the program runs as Python too
    further_arguments: tuple[Array, ...] = ()


class PythonCaller:
    """Makes such calls for one task, in a run with this `seed`."""

    def __init__(self, builder: ModuleBuilder, seed: int) -> None:
        self._builder = builder
        self._seed = seed
        self._workspace: MachineWorkspace | None = None
        self._capacity = 0  # the nodes that the workspace has room for

    def result_of(self, call: PythonCall) -> Any:
        """What the function returns, converted, or None if the individual is invalid."""
        with _ONE_CALL_AT_A_TIME:
            try:
                return self._attempt(call, SAFE_NESTING)
            except TooDeepError:
                pass
            try:
                return on_large_stack(partial(self._attempt, call, MAX_NESTING))
            except TooDeepError:
                return None

    def _attempt(self, call: PythonCall, nesting_limit: int) -> Any:
        """As `result_of`, but it raises TooDeepError if calls nest beyond the limit."""
        size = int(call.population.spans["size"][call.individual].sum())
        workspace = self._python_workspace(size)
        program = new_program(
            self._builder,
            call.population,
            call.individual,
            workspace,
            call.compiled_workspace,
            nesting_limit,
        )

        self._reseed(call)
        try:
            return self._call_function(call, program)
        finally:
            # A bare `except` of the user's may have caught the error, so the status decides.
            if workspace.machine[STATUS][TOO_DEEP]:
                raise TooDeepError

    def _call_function(self, call: PythonCall, program: Program) -> Any:
        data = (self._builder.data,) if call.takes_data else ()
        try:
            return call.convert(call.function(program, *data, *call.further_arguments))
        except (Exception, SystemExit) as error:
            if _is_out_of_range(error):
                return None
            trees = textwrap.shorten(repr(program), _LONGEST_SHOWN_TREES, placeholder=" ...")
            raise UserCodeError(
                f"{location_prefix(call.function)}the problem failed on {trees}\n"
                f"{users_traceback(error)}"
            ) from None

    def _python_workspace(self, size: int) -> MachineWorkspace:
        """The workspace for Python. One that is too small is made anew, with room to spare."""
        if self._workspace is None or size > self._capacity:
            self._capacity = 2 * size
            self._workspace = self._builder.workspace(self._capacity, is_compiled=False)
        return self._workspace

    def _reseed(self, call: PythonCall) -> None:
        seed = individual_seed(self._seed, call.population, call.individual)
        reseed_from_python(seed, self._builder.dependencies.is_random, self._builder.draws_in_numba)


def new_program(
    builder: ModuleBuilder,
    population: Population,
    individual: int,
    python_workspace: MachineWorkspace,
    compiled_workspace: MachineWorkspace | None,
    nesting_limit: int,
) -> Program:
    """An individual as a program, which works until one of its workspaces gets another."""
    spans = population.spans[individual]
    size = int(spans["size"].sum())
    _reset_status(python_workspace, size, nesting_limit)

    compiled = None
    if compiled_workspace is not None:
        _reset_status(compiled_workspace, size, nesting_limit)
        translate_from_python(compiled_workspace.translator, population, individual)
        compiled = LoadedMachine(builder.compiled, compiled_workspace.machine)

    def load_as_python() -> LoadedMachine:
        translator, machine = python_workspace
        length = translate_from_python(translator, population, individual)
        # The machine starts with a list for each array of the code.
        for index, array in enumerate(translator.code):
            machine[index][:] = array[:length].tolist()
        return LoadedMachine(builder.python, machine)

    def show() -> str:
        return " ".join(show_individual(builder.layout.language, population, individual))

    return Program(compiled, load_as_python, size, int(spans["depth"].max()), show)


def _reset_status(workspace: MachineWorkspace, size: int, nesting_limit: int) -> None:
    """Prepare a machine for an individual of `size` nodes."""
    status = workspace.machine[STATUS]
    status[SIZE] = size
    status[LIMIT] = nesting_limit
    status[TOO_DEEP] = 0


def _is_out_of_range(error: BaseException) -> bool:
    """Evolution soon breeds numbers that are too large, which is no mistake in the problem."""
    if isinstance(error, OverflowError):
        return True
    if isinstance(error, ValueError | ZeroDivisionError | TypeError):
        return any(phrase in str(error) for phrase in _OUT_OF_RANGE_PHRASES)
    return False
