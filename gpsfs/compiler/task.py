"""What a user declares: primitives, constants, ADFs and the task that uses them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def primitive(
    name: str | None = None, *, parameter: bool = False
) -> Callable[[Function], Function]:
    """Give a function another name in trees, or make it part of SFS's variables."""
    if callable(name):
        raise TypeError("write @gpsfs.primitive(...) with parentheses, or leave it out")

    def mark(function: Function) -> Function:
        vars(function).update(gpsfs_name=name, gpsfs_parameter=parameter)
        return function

    return mark


@dataclass(frozen=True, eq=False)
class Uniform:
    """An ephemeral constant, drawn from [low, high)."""

    low: float
    high: float
    type: Any = float
    parameter: bool = True


@dataclass(frozen=True, eq=False)
class Choice:
    """An ephemeral constant, drawn from some values; by default of the first one's type."""

    values: Sequence[Any]
    type: Any = None
    parameter: bool = True


@dataclass(frozen=True, eq=False)
class Adf:
    """An automatically defined function: a tree of its own, which other trees call.

    Its arguments are the terminals ARG0, ARG1 and so on. One of type `Callable[[], T]` is evaluated
    each time that it is used; the others are evaluated once, before the call.
    """

    name: str
    arguments: Sequence[Any]
    returns: Any
    primitives: Sequence["Member"]


Member: TypeAlias = Callable[..., Any] | Uniform | Choice | Adf


@dataclass(frozen=True, kw_only=True)
class Task:
    """`fitness(program)`, or `fitness(program, data)`, returns the standardized fitness, or that
    and the hits. It calls `program(state, *inputs)`, without the state if there is none, or
    `program.map(table)` with a row of inputs for each case."""

    primitives: Sequence[Member]
    returns: Any
    fitness: Callable[..., Any]
    inputs: Mapping[str, Any] = field(default_factory=dict)
    # A dataclass. Primitives that annotate an argument with it get it, and if it has a field
    # `halted`, setting that ends the program.
    state: type | None = None
    data: Any = None
    solved: Callable[[float, int], bool] | None = None  # from standardized fitness and hits
    raw: Callable[[float, int], float] | None = None
    # For lexicase: the fitness is `fitness(program, data, errors)`, and fills `errors` with so many
    # cases' errors. It is empty when selection has no use for them.
    fitness_cases: int = 0
    residuals: Callable[..., Any] | None = None  # called as the fitness is, for `tune.enabled`
    residual_count: int = 0
    compile: bool = True
