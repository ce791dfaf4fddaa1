"""Source code that reads and writes the slots of a machine's stacks; see `machine.py`.

A slot here is a position on the stacks, and is given as source code too, such as "top - 2". A value
is stored in parts, one on each stack of its type: a tuple has several, and None has none.
Statements are returned as lists of lines.
"""

from gpsfs.compiler.interpreter.layout import TaskLayout
from gpsfs.compiler.interpreter.machine import stack_name
from gpsfs.compiler.interpreter.value_types import ValueType
from gpsfs.compiler.semantics.conversions import CONVERSIONS


def slot_at(variable: str, offset: int) -> str:
    """The slot at an offset from a variable, such as "top - 2"."""
    if offset > 0:
        return f"{variable} + {offset}"
    if offset < 0:
        return f"{variable} - {-offset}"
    return variable


def indented(lines: list[str], levels: int = 1) -> list[str]:
    """The lines, moved so many levels to the right."""
    return ["    " * levels + line for line in lines]


class SlotWriter:
    """Writes the code for stacks that hold `lanes` values in each slot, one for each fitness case.

    With several lanes, the code uses a variable `lane`, which `for_each_lane` provides.
    """

    def __init__(self, layout: TaskLayout, lanes: int) -> None:
        self.lanes = lanes
        self._types = layout.types

    def parts(self, value_type: ValueType, slot: str) -> list[str]:
        """An expression for each part of the value in a slot, such as "stack0_0[unsigned(top)]"."""
        index = slot if self.lanes == 1 else f"({slot}) * {self.lanes} + lane"
        return [f"{stack}[unsigned({index})]" for stack in self._stacks(value_type)]

    def read(self, value_type: ValueType, slot: str) -> str:
        """An expression for the value in a slot."""
        parts = self.parts(value_type, slot)
        if value_type.is_tuple:
            return f"({', '.join(parts)},)"
        return parts[0] if parts else "None"

    def write(self, value_type: ValueType, slot: str, part_values: list[str]) -> list[str]:
        """Statements that put a value into a slot, from an expression for each of its parts."""
        targets = self.parts(value_type, slot)
        return [f"{target} = {value}" for target, value in zip(targets, part_values, strict=True)]

    def write_converted(self, value_type: ValueType, slot: str, value: str, name: str) -> list[str]:
        """Statements that put a value from the user's code into a slot, as its declared type.

        The parts of a tuple pass through variables that start with `name`. numba gives a variable
        one type, so that name must not be used for another value.
        """
        if not value_type.parts:
            return [value]  # it is evaluated only for what it does

        conversions = [CONVERSIONS[dtype].__name__ for dtype in value_type.parts]
        if not value_type.is_tuple:
            return self.write(value_type, slot, [f"{conversions[0]}({value})"])

        variables = [f"{name}_{part}" for part in range(len(conversions))]
        converted = [
            f"{conversion}({variable})"
            for conversion, variable in zip(conversions, variables, strict=True)
        ]
        unpacking = f"{', '.join(variables)}, = {value}"
        return [unpacking, *self.write(value_type, slot, converted)]

    def copy(self, value_type: ValueType, slot: str, origin: str) -> list[str]:
        """Statements that copy all the lanes of the slot `origin` into another slot."""
        if slot == origin:
            return []
        if self.lanes == 1:
            return self.write(value_type, slot, self.parts(value_type, origin))

        # As one block, since in a loop the compiler can't see that two slots don't overlap.
        lanes = self.lanes
        return [
            f"copy_range({stack}, ({slot}) * {lanes}, {stack}, ({origin}) * {lanes}, {lanes})"
            for stack in self._stacks(value_type)
        ]

    def for_each_lane(self, statements: list[str]) -> list[str]:
        """The statements in a loop over the lanes, if there are several."""
        if self.lanes == 1 or not statements:
            return statements
        return [f"for lane in range({self.lanes}):", *indented(statements)]

    def _stacks(self, value_type: ValueType) -> list[str]:
        """The names of the stacks that hold a type's parts."""
        parts = range(len(value_type.parts))
        return [stack_name(self._types.index(value_type), part) for part in parts]
