"""An individual of a task as a function, for use outside any search."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import cloudpickle
import numpy as np

from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.nesting import (
    MAX_NESTING,
    SAFE_NESTING,
    TooDeepError,
    most_nesting,
    on_large_stack,
)
from gpsfs.compiler.interpreter.python_calls import new_program
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


class LoadedProgram:
    """What the fitness got as `program`, with memory of its own.

    It runs compiled if it `is_compiled`. `make_problem` makes its problem again, after a pickle.
    """

    def __init__(
        self,
        builder: ModuleBuilder,
        individual: Population,
        is_compiled: bool,
        make_problem: Callable[[], Any],
    ) -> None:
        layout = builder.layout
        self._individual = individual
        self._make_problem = make_problem
        self._has_state = layout.task.state is not None
        self._parameters = ["state"] if self._has_state else []
        self._parameters.extend(layout.task.inputs)
        self._lock = threading.Lock()  # a machine runs one call at a time

        # A call can't be tried on a small stack first, since it may have changed the state by then.
        self._is_deep = most_nesting(individual, layout.has_lazy_arguments) > SAFE_NESTING
        size = individual.largest_size()
        self._program = new_program(
            builder,
            individual,
            individual=0,
            python_workspace=builder.workspace(size, is_compiled=False),
            compiled_workspace=builder.workspace(size, is_compiled=True) if is_compiled else None,
            nesting_limit=MAX_NESTING,
        )

    def __call__(self, /, *inputs: Any, **named: Any) -> Any:
        """The program's result for these inputs, which follow the state if the task has one."""
        given = len(inputs) + len(named)
        names = self._parameters[len(inputs) :]
        if given != len(self._parameters) or set(named) != set(names):
            wanted = ", ".join(self._parameters)
            among = f" with {', '.join(named)}" if named else ""
            raise TypeError(f"expected program({wanted}), not {given} argument(s){among}")
        return self._run(partial(self._program, *inputs, *(named[name] for name in names)))

    def map(self, table: Any) -> Any:
        """An array of the program's results, for a table with a row of inputs for each case.

        The columns of a data frame, or of a dictionary, are taken by the names of the inputs.
        """
        if self._has_state:
            raise TypeError("a program with a state can't be mapped; call it for each state")
        if isinstance(table, Mapping) or hasattr(table, "columns"):
            table = self._inputs_among(table)
        return self._run(partial(self._program.map, table))

    def __len__(self) -> int:
        """The number of nodes in all the trees."""
        return len(self._program)

    @property
    def depth(self) -> int:
        """The depth of the deepest tree. That of a single node is 0."""
        return self._program.depth

    def __repr__(self) -> str:
        return repr(self._program)

    def __reduce__(self) -> tuple[Any, ...]:
        """Python's own pickle can't find a function that `@problem` has replaced."""
        return _unpickled, (cloudpickle.dumps(self._make_problem), self._individual)

    def _inputs_among(self, columns: Any) -> Array:
        missing = [name for name in self._parameters if name not in columns]
        if missing:
            advice = "to take the columns in their order, pass an array"
            raise ValueError(f"the table has no column {' or '.join(missing)}; {advice}")
        return np.column_stack([columns[name] for name in self._parameters])

    def _run(self, call: Callable[[], Any]) -> Any:
        with self._lock:
            try:
                return on_large_stack(call) if self._is_deep else call()
            except TooDeepError:
                raise RecursionError(f"the program nests over {MAX_NESTING:,} calls") from None


def _unpickled(pickled_make_problem: bytes, individual: Population) -> Any:
    make_problem = cloudpickle.loads(pickled_make_problem)
    return make_problem().program(individual)
