"""A task as a language, with a table of what each opcode does.

Each of the task's functions, constants and ADFs becomes a primitive of the language, and so does
each argument of a tree. Their opcodes are given out in the order in which they are first met, with
an ADF's own primitives before the ADF.

A *member* is an item in a list of primitives as the user wrote it: a function, a `Uniform`, a
`Choice` or an `Adf`.
"""

import inspect
import typing
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.interpreter.constants import choice_constant, uniform_constant
from gpsfs.compiler.interpreter.value_types import Argument, ValueType, value_type
from gpsfs.compiler.objectives import objectives_of
from gpsfs.compiler.task import Adf, Choice, PrimitiveLike, Task, Uniform
from gpsfs.config.errors import InputError
from gpsfs.gp.language import Language, Primitive, Tree


class OperationKind(StrEnum):
    """What the interpreter does for an opcode. Run folders keep these names."""

    FUNCTION = auto()  # it calls a function of the user's
    ADF = auto()  # it runs another tree
    ARGUMENT = auto()  # it gets an input of the program, or an argument of an ADF
    LAZY_ARGUMENT = auto()  # it evaluates a lazy argument of an ADF
    UNIFORM = auto()  # it gets the node's constant
    CHOICE = auto()  # it gets the value whose index is the node's constant


class Operation(NamedTuple):
    """What one opcode does. The fields after `arguments` apply only to the kinds named there."""

    kind: OperationKind
    returns: ValueType
    arguments: tuple[Argument, ...] = ()  # the node's children
    function: Any = None  # FUNCTION
    state_position: int | None = None  # FUNCTION: which of its parameters is the state, if any
    tree: int = 0  # ADF: which of an individual's trees it is
    argument_number: int = 0  # ARGUMENT and LAZY_ARGUMENT
    values: Sequence[Any] = ()  # CHOICE


class TaskLayout:
    """A task's `language`, its `operations` by opcode, its `objectives`, and its program's types.

    Raises InputError if the task's primitives make no language.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.objectives = objectives_of(task)
        if not isinstance(task.inputs, Mapping):
            raise InputError('the Task\'s inputs is a dictionary of types, such as {"x": float}')
        self.inputs = tuple(value_type(annotation) for annotation in task.inputs.values())
        self.returns = value_type(task.returns)

        inputs_by_name = {
            name: Argument(input_type, is_lazy=False)
            for name, input_type in zip(task.inputs, self.inputs, strict=True)
        }
        declarations = _Declarations(task)
        main_tree = declarations.tree(
            declarations.main_tree_name, task.primitives, self.returns, inputs_by_name
        )
        self.operations = declarations.operations
        self.language = Language(declarations.primitives, [main_tree, *declarations.adf_trees])

    @cached_property
    def types(self) -> list[ValueType]:
        """The types that occur in trees, each once."""
        used = [self.returns]
        used += [operation.returns for operation in self.operations]
        used += [argument.type for argument in self._all_arguments()]
        return list(dict.fromkeys(used))

    @cached_property
    def has_lazy_arguments(self) -> bool:
        """Whether any function or ADF takes a lazy argument."""
        return any(argument.is_lazy for argument in self._all_arguments())

    @cached_property
    def can_halt(self) -> bool:
        """Whether the state has a field `halted`, by which a primitive can end the program."""
        return "halted" in getattr(self.task.state, "__dataclass_fields__", ())

    def _all_arguments(self) -> list[Argument]:
        return [argument for operation in self.operations for argument in operation.arguments]


class _Declarations:
    """Collects the primitives of a task. One that several trees use is declared once."""

    def __init__(self, task: Task) -> None:
        self.primitives: list[Primitive] = []  # by opcode
        self.operations: list[Operation] = []  # by opcode
        self.adf_trees: list[Tree] = []

        # The names are lil-gp's: beside ADFs, the main tree is the result-producing branch.
        has_adfs = any(isinstance(member, Adf) for member in task.primitives)
        self.main_tree_name = "RPB" if has_adfs else "TREE"

        self._state = task.state
        self._member_names: dict[int, str] = {}  # by the member's id
        self._argument_names: dict[tuple[str, int, Argument], str] = {}

    def tree(
        self,
        name: str,
        members: Sequence[PrimitiveLike],
        returns: ValueType,
        arguments: dict[str, Argument],
    ) -> Tree:
        """Declare the members and the arguments of a tree, and return the tree."""
        names = [self._name_of_member(member) for member in members]
        for number, (short_name, argument) in enumerate(arguments.items()):
            names.append(self._name_of_argument(name, short_name, number, argument))
        return Tree(name, returns.name, tuple(dict.fromkeys(names)))

    def _name_of_member(self, member: PrimitiveLike) -> str:
        if id(member) not in self._member_names:
            self._member_names[id(member)] = self._declare_member(member)
        return self._member_names[id(member)]

    def _name_of_argument(
        self, tree_name: str, short_name: str, number: int, argument: Argument
    ) -> str:
        """Declare an argument of a tree if it is new, and return the name of its primitive.

        ADFs share an `ARG0` of the same type. One of another type is named as `ADF1.ARG0`.
        """
        key = (short_name, number, argument)
        if key not in self._argument_names:
            is_taken = any(primitive.name == short_name for primitive in self.primitives)
            is_in_adf = tree_name != self.main_tree_name
            name = f"{tree_name}.{short_name}" if is_taken and is_in_adf else short_name

            kind = OperationKind.LAZY_ARGUMENT if argument.is_lazy else OperationKind.ARGUMENT
            self._add(name, Operation(kind, argument.type, argument_number=number))
            self._argument_names[key] = name
        return self._argument_names[key]

    def _declare_member(self, member: PrimitiveLike) -> str:
        """Add the primitive for a member, and return its name."""
        if isinstance(member, Adf):
            return self._declare_adf(member)
        if isinstance(member, Uniform | Choice):
            return self._declare_constant(member)
        if callable(member):
            return self._declare_function(member)
        raise InputError(f"{member!r} is no function, Uniform, Choice or Adf")

    def _declare_adf(self, adf: Adf) -> str:
        arguments = tuple(Argument.of(annotation) for annotation in adf.arguments)
        returns = value_type(adf.returns)
        by_name = {f"ARG{number}": argument for number, argument in enumerate(arguments)}
        tree = self.tree(adf.name, adf.primitives, returns, by_name)

        self.adf_trees.append(tree)
        tree_number = len(self.adf_trees)  # the main tree is number 0
        self._add(adf.name, Operation(OperationKind.ADF, returns, arguments, tree=tree_number))
        return adf.name

    def _declare_constant(self, member: Uniform | Choice) -> str:
        opcode = len(self.operations)
        if isinstance(member, Uniform):
            returns, constant = uniform_constant(member)
            operation = Operation(OperationKind.UNIFORM, returns)
        else:
            returns, constant = choice_constant(member, opcode)
            operation = Operation(OperationKind.CHOICE, returns, values=member.values)

        name = f"constant{opcode}"
        self._add(name, operation, parameter=member.parameter, constant=constant)
        return name

    def _declare_function(self, function: Any) -> str:
        """The `gpsfs_` attributes are there if the user has set them with `gpsfs.primitive`."""
        own_name = getattr(function, "__name__", "").removesuffix("_")  # `and_` is `and` in trees
        name: str = getattr(function, "gpsfs_name", None) or own_name
        self._add(
            name,
            _function_operation(function, name, self._state),
            parameter=getattr(function, "gpsfs_parameter", False),
            commutative=getattr(function, "gpsfs_commutative", False),
            associative=getattr(function, "gpsfs_associative", False),
        )
        return name

    def _add(self, name: str, operation: Operation, **fields: Any) -> None:
        """Give out the next opcode, to a `Primitive` with these further fields."""
        argument_types = tuple(argument.type.name for argument in operation.arguments)
        primitive = Primitive(name, operation.returns.name, argument_types, **fields)
        self.primitives.append(primitive)
        self.operations.append(operation)


def _function_operation(function: Any, name: str, state: type | None) -> Operation:
    """The operation that calls a user's function, from the function's annotations."""
    if not hasattr(function, "__code__"):
        cause = "has no types, since it is no plain Python function"
        example = "def add(a: float, b: float) -> float: return operator.add(a, b)"
        raise InputError(f"the primitive {name} {cause}; wrap it, as in {example}")

    hints = typing.get_type_hints(function)
    parameters = list(inspect.signature(function).parameters)
    missing = [each for each in (*parameters, "return") if each not in hints]
    if missing:
        example = "as in def add(a: float, b: float) -> float"
        if not parameters:
            example += "; for a random constant, use gpsfs.Uniform or gpsfs.Choice"
        cause = f"the primitive {name} needs a type for {' and '.join(missing)}"
        raise InputError(f"{location_prefix(function)}{cause}, {example}")

    arguments = []
    state_position = None
    for position, parameter in enumerate(parameters):
        is_state = state is not None and hints[parameter] is state
        if not is_state:
            arguments.append(Argument.of(hints[parameter]))
        elif state_position is None:
            state_position = position

    returns = value_type(hints["return"])
    return Operation(OperationKind.FUNCTION, returns, tuple(arguments), function, state_position)
