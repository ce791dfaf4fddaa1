"""The source of the interpreter itself: a loop with a branch for each instruction.

`source.py` shows an example. The interpreter runs the postfix code at `position` up to its RETURN,
and leaves the result in the slot that was `top` when it was called. A slot here is a place on the
machine's stacks; see `machine.py`. The interpreter's variables are:

    reference   leads to the machine and the task's state
    position    where the next instruction is
    top         the first free slot; a function's arguments are in the slots just below it
    frame       the slot of the first argument of the tree that is running

It calls itself to run an ADF, or a lazy argument, which is evaluated only when it is used. A user's
function gets a lazy argument as a thunk: a small object that evaluates it when it is called.
"""

from gpsfs.compiler.interpreter.layout import Operation, OperationKind, TaskLayout
from gpsfs.compiler.interpreter.machine import choices_name, spare_slots, stack_dtypes
from gpsfs.compiler.interpreter.postfix import DEFER, FIRST_OPCODE, RETURN
from gpsfs.compiler.interpreter.slots import SlotWriter, indented, slot_at

_INTERPRETER = """\
@interpreter
def {name}(reference, position, top, frame):
    machine, state = reference[0]
    {array_names} = machine
    result_slot = top
    depth = status[DEPTH]
    status[DEPTH] += 1
    if depth > status[LIMIT] or top > status[SIZE] + {spare_slots}:
        status[TOO_DEEP] = 1
        stop_too_deep()

    while {is_running}:
        instruction = instructions[unsigned(position)]
        position += 1
        if instruction == {RETURN}:  # RETURN
            status[DEPTH] = depth
            return
{branches}
{after_halt}
"""

_THUNK = """\
@thunk
class {name}(NamedTuple):
    address: object
    reference: object
    slot: int
    top: int

    def __call__(self):
        machine = self.reference[0][0]
        {array_names} = machine
        position = lazy_positions[self.slot]
        frame = lazy_frames[self.slot]
        call_address(self.address, self.reference, position, self.top, frame)
        return {result}
"""

# The operand of the instruction that is being carried out; `position` has already moved on.
_OPERAND = "operands[unsigned(position - 1)]"

# DEFER puts a note of a lazy argument's code in the place of its value, and jumps over that code.
_DEFER_STATEMENTS = [
    "lazy_positions[top] = position",
    "lazy_frames[top] = frame",
    f"position = int({_OPERAND})",
    "top += 1",
]


def function_name(opcode: int) -> str:
    """What generated code calls the user's function that has this opcode."""
    return f"primitive{opcode}"


def _thunk_name(type_number: int) -> str:
    return f"Thunk{type_number}"


def thunk_sources(layout: TaskLayout, array_names: str) -> list[str]:
    """The source of a class of thunks for each type, if the task has lazy arguments."""
    if not layout.has_lazy_arguments:
        return []
    slots = SlotWriter(layout, lanes=1)
    return [
        _THUNK.format(
            name=_thunk_name(type_number),
            array_names=array_names,
            result=slots.read(value_type, "self.top"),
        )
        for type_number, value_type in enumerate(layout.types)
    ]


class InterpreterWriter:
    """Writes the interpreter for so many `lanes`, which is a function called `name`."""

    def __init__(self, layout: TaskLayout, lanes: int, is_compiled: bool) -> None:
        self.name = f"interpret_{lanes}"
        self.slots = SlotWriter(layout, lanes)
        self._layout = layout
        self._state_expression = "state" if is_compiled else "with_plain_numbers(state)"

    def source(self, array_names: str) -> str:
        """The function's source. `array_names` lists the machine's arrays, with commas."""
        return _INTERPRETER.format(
            name=self.name,
            array_names=array_names,
            spare_slots=spare_slots(self._layout),
            is_running="not state.halted" if self._layout.can_halt else "True",
            RETURN=RETURN,
            branches="\n".join(indented(self._branches(), levels=2)),
            after_halt="\n".join(indented(self._after_halt())),
        )

    def _branches(self) -> list[str]:
        """An `elif` for each instruction but RETURN."""
        lines = []
        for opcode, operation in enumerate(self._layout.operations):
            name = self._layout.language.primitives[opcode].name
            lines.append(f"elif instruction == {FIRST_OPCODE + opcode}:  # {name!a}")
            lines += indented(self._statements(opcode, operation))
        if self._layout.has_lazy_arguments:
            lines.append(f"elif instruction == {DEFER}:  # DEFER")
            lines += indented(_DEFER_STATEMENTS)
        return lines

    def _after_halt(self) -> list[str]:
        """What follows the loop once `state.halted` is set: the result is 0, whatever its type."""
        if not self._layout.can_halt:
            return []
        clearing = [f"{stack}[result_slot] = 0" for stack in stack_dtypes(self._layout)]
        return ["status[DEPTH] = depth", *clearing]

    def _statements(self, opcode: int, operation: Operation) -> list[str]:
        """What replaces an operation's arguments, at the top of the stacks, by its result."""
        arity = len(operation.arguments)
        result_slot = slot_at("top", -arity)

        match operation.kind:
            case OperationKind.FUNCTION:
                statements = self._function(opcode, operation, result_slot)
            case OperationKind.ADF:
                statements = self._adf(operation, result_slot)
            case OperationKind.ARGUMENT:
                statements = self._argument(operation)
            case OperationKind.LAZY_ARGUMENT:
                statements = self._lazy_argument(operation)
            case OperationKind.UNIFORM:
                statements = self._uniform(operation)
            case OperationKind.CHOICE:
                statements = self._choice(opcode, operation)

        if arity == 0:
            statements.append("top += 1")
        elif arity > 1:
            statements.append(f"top -= {arity - 1}")
        return statements

    def _function(self, opcode: int, operation: Operation, result_slot: str) -> list[str]:
        call = f"{function_name(opcode)}({', '.join(self._call_arguments(operation))})"
        statements = self.slots.write_converted(
            operation.returns, result_slot, call, name=f"result{opcode}"
        )
        return self.slots.for_each_lane(statements)

    def _call_arguments(self, operation: Operation) -> list[str]:
        """An expression for each parameter of a user's function."""
        expressions = []
        arity = len(operation.arguments)
        for number, argument in enumerate(operation.arguments):
            slot = slot_at("top", number - arity)
            if argument.is_lazy:
                thunk = _thunk_name(self._layout.types.index(argument.type))
                expressions.append(f"{thunk}(address_of({self.name}), reference, {slot}, top)")
            else:
                expressions.append(self.slots.read(argument.type, slot))

        if operation.state_position is not None:
            expressions.insert(operation.state_position, self._state_expression)
        return expressions

    def _adf(self, operation: Operation, result_slot: str) -> list[str]:
        """The ADF's arguments are its frame. Its result is moved down to where they start."""
        run_tree = self._recursive_call(f"tree_starts[{operation.tree}]", frame=result_slot)
        return [run_tree, *self.slots.copy(operation.returns, result_slot, origin="top")]

    def _argument(self, operation: Operation) -> list[str]:
        slot = slot_at("frame", operation.argument_number)
        return self.slots.copy(operation.returns, "top", origin=slot)

    def _lazy_argument(self, operation: Operation) -> list[str]:
        """Its code runs in the frame of the tree that passed it."""
        slot = slot_at("frame", operation.argument_number)
        return [self._recursive_call(f"lazy_positions[{slot}]", frame=f"lazy_frames[{slot}]")]

    def _uniform(self, operation: Operation) -> list[str]:
        store = self.slots.write(operation.returns, "top", ["constant"])
        return [f"constant = {_OPERAND}", *self.slots.for_each_lane(store)]

    def _choice(self, opcode: int, operation: Operation) -> list[str]:
        look_ups = []
        variables = []
        for part in range(len(operation.returns.parts)):
            variable = f"chosen{opcode}_{part}"
            look_ups.append(f"{variable} = {choices_name(opcode, part)}[unsigned({_OPERAND})]")
            variables.append(variable)

        store = self.slots.write(operation.returns, "top", variables)
        return [*look_ups, *self.slots.for_each_lane(store)]

    def _recursive_call(self, position: str, frame: str) -> str:
        """A statement that runs the code at a position, and leaves its result in the slot `top`."""
        return f"call_address(address_of({self.name}), reference, {position}, top, {frame})"
