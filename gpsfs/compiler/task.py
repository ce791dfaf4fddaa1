"""What a user declares: primitives, constants, ADFs and the task that uses them.

These are all public, and docs/own-problems.md shows them in use. Their field names are part of the
digests in run folders; see `user_code/recorded_names.py`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def primitive(
    name: str | None = None,
    *,
    parameter: bool = False,
    commutative: bool = False,
    associative: bool = False,
) -> Callable[[Function], Function]:
    """A decorator for a primitive that needs more than its signature says.

    `name` is its name in trees, in place of the function's own. With `parameter`, it may be part
    of a variable in SFS: a subtree that stands for a value, and not for structure.

    `commutative` says that the order of its arguments does not matter, and `associative` that
    f(f(a, b), c) is f(a, f(b, c)). Trees that differ only in those ways are then one structure.
    """
    if callable(name):
        raise TypeError("write @gpsfs.primitive(...) with parentheses, or leave it out")

    def mark(function: Function) -> Function:
        vars(function).update(gpsfs_name=name, gpsfs_parameter=parameter)
        # A function's attributes enter its digest, which must stay as it is without these options.
        if commutative or associative:
            vars(function).update(gpsfs_commutative=commutative, gpsfs_associative=associative)
        return function

    return mark


@dataclass(frozen=True, eq=False)
class Uniform:
    """An ephemeral constant: a terminal whose value is drawn from [low, high) when it is made.

    `type` is its type in trees. With `parameter`, it may be part of a variable in SFS, and tuning
    may fit it.
    """

    low: float
    high: float
    type: Any = float
    parameter: bool = True


@dataclass(frozen=True, eq=False)
class Choice:
    """An ephemeral constant: a terminal whose value is one of `values`, drawn when it is made.

    `type` is its type in trees, by default that of the first value. With `parameter`, it may be
    part of a variable in SFS.
    """

    values: Sequence[Any]
    type: Any = None
    parameter: bool = True


@dataclass(frozen=True, eq=False)
class Adf:
    """An automatically defined function: a tree of its own, which other trees call by `name`.

    `arguments` and `returns` are types, and `primitives` are those that its tree may use. In that
    tree the arguments are the terminals ARG0, ARG1 and so on. One of type `Callable[[], T]` is
    evaluated each time that it is used; the others are evaluated once, before the call.
    """

    name: str
    arguments: Sequence[Any]
    returns: Any
    primitives: Sequence["PrimitiveLike"]


# What a list of primitives may hold.
PrimitiveLike: TypeAlias = Callable[..., Any] | Uniform | Choice | Adf


@dataclass(frozen=True, kw_only=True)
class Task:
    """What programs may be made of, and how one is scored.

    The fitness is called as `fitness(program)` or `fitness(program, data)`. It returns a number, of
    which lower is better unless the task says `maximize`, or that and the hits. It runs the
    individual with `program(*inputs)`, or `program(state, *inputs)` if the task has a state.
    `program.map(table)` runs it on each row of a table of inputs. `len(program)`, `program.depth`
    and `str(program)` are its size, its depth and its text.
    """

    # The functions, constants and ADFs that the main tree may use.
    primitives: Sequence[PrimitiveLike]
    # The type of the program's result.
    returns: Any
    fitness: Callable[..., Any]
    # Whether a higher fitness is better.
    maximize: bool = False
    # For a fitness that returns several numbers: the name of each, with "min" or "max".
    objectives: Mapping[str, str] = field(default_factory=dict)
    # Further scores by name, such as an error on test data, which never steer the search. Each is a
    # function of `(program)` or of `(program, data)` that returns a number.
    scores: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # The names and types of the program's inputs, which become terminals.
    inputs: Mapping[str, Any] = field(default_factory=dict)
    # A dataclass. A primitive gets the state in the argument that is annotated with this class. If
    # it has a field `halted`, setting that ends the program.
    state: type | None = None
    # The fitness's second argument: arrays, numbers, and tuples or named tuples of them.
    data: Any = None
    # From the fitness, or the first objective, and the hits: whether the problem is solved, and
    # another number to show for the fitness.
    solved: Callable[[float, int], bool] | None = None
    raw: Callable[[float, int], float] | None = None
    # For lexicase selection. If it is not 0, the fitness is `fitness(program, data, errors)`, and
    # fills `errors` for so many cases. That array is empty when selection has no use for it.
    fitness_cases: int = 0
    # For least squares. It is called as the fitness is, and returns `residual_count` errors.
    residuals: Callable[..., Any] | None = None
    residual_count: int = 0
    # False runs everything as Python, as a debugger needs.
    compile: bool = True
