"""The module that an export gives. For `(+ x 0.5)`, the record's preamble is followed by

    def _add(arg0, arg1):
        return as_float(add(arg0, arg1))

    def program(x):
        x = as_float(x)
        return _add(x, 0.5)

Trees call each primitive through such a *node function*, which does what the interpreter does
around the call: it converts the result, hands over the state, and heeds `halted`.
"""

import textwrap
from collections.abc import Iterator, Sequence
from functools import partial

from gpsfs.compiler.export.definitions import FUTURE_IMPORT
from gpsfs.compiler.export.names import NameMaker
from gpsfs.compiler.export.record import Preamble, RecordedPrimitive, TaskRecord, plain_constant
from gpsfs.compiler.export.tree_code import Node, TreeWriter, zero_of
from gpsfs.compiler.interpreter.layout import OperationKind
from gpsfs.compiler.interpreter.nesting import SAFE_NESTING, most_nesting, recursion_limit_for
from gpsfs.compiler.interpreter.slots import indented
from gpsfs.compiler.interpreter.value_types import ValueType
from gpsfs.compiler.semantics.conversions import CONVERSIONS
from gpsfs.config.errors import InputError
from gpsfs.gp.language import Constant, Language, Primitive
from gpsfs.gp.sexpr import read_individual

_LINE_LENGTH = 96


def python_module(record: TaskRecord, trees: Sequence[str]) -> str:
    """The source of the module for the individual that has these s-expressions."""
    if record.preamble is None:
        raise InputError(
            f"the primitives can't be copied into a module, since {record.obstacle}. "
            "Use gpsfs.load_program, or put the problem in a file, which a module can load, "
            "and name that, as with -p problem=FILE"
        )
    return _ModuleWriter(record, record.preamble, trees).source()


class _ModuleWriter:
    """Writes one module."""

    def __init__(self, record: TaskRecord, preamble: Preamble, trees: Sequence[str]) -> None:
        self._record = record
        self._preamble = preamble
        self._trees = trees
        self._chosen: list[str] = []  # an expression for each node that is a choice
        self._individual = read_individual(self._language(), trees)

        self._names = NameMaker([*preamble.names, "program"])
        self._inputs = [self._names.new(name) for name in record.inputs]
        self._state = self._names.new("state")
        self._first_arguments = (self._state,) if record.has_state else ()
        self._halted = f"{self._state}.halted" if record.can_halt else None
        most_arguments = max(len(primitive.arguments) for primitive in record.primitives)
        self._arguments = [self._names.new(f"arg{number}") for number in range(most_arguments)]
        self._result = self._names.new("result")
        self._called: dict[int, str] = {}  # the name that trees call, by opcode

    def source(self) -> str:
        """Only the primitives and the ADFs that the program can reach get a function."""
        program = self._program()
        functions = []
        written = 0
        while written < len(self._called):  # an ADF may call more
            opcode = list(self._called)[written]
            primitive = self._record.primitives[opcode]
            write = self._adf if primitive.kind is OperationKind.ADF else self._node
            functions.append(write(self._called[opcode], primitive))
            written += 1

        head = [self._docstring(), FUTURE_IMPORT, *self._room_for_nesting(), self._preamble.source]
        blocks = ["\n\n".join(head).rstrip(), *functions, program]
        return "\n\n\n".join(blocks) + "\n"

    # Reading the trees

    def _language(self) -> Language:
        """One that reads the same texts as the task's own."""
        primitives = []
        for each in self._record.primitives:
            constant = None
            if each.kind is OperationKind.UNIFORM:
                constant = Constant(0, 1)
            elif each.kind is OperationKind.CHOICE:
                constant = Constant(0, 1, read=partial(self._read_choice, each))
            arguments = tuple(argument.type.name for argument in each.arguments)
            primitives.append(Primitive(each.name, each.returns.name, arguments, constant=constant))
        return Language(primitives, self._record.trees)

    def _read_choice(self, choice: RecordedPrimitive, word: str) -> float:
        """The node's constant becomes the position of its expression in `_chosen`."""
        expression = choice.choices.get(word) or plain_constant(word, choice.returns)
        if expression is None:
            raise ValueError(word)
        self._chosen.append(expression)
        return len(self._chosen) - 1

    def _nodes(self, tree: int, arguments: Sequence[str]) -> Iterator[Node]:
        genes = self._individual.tree(0, tree)
        constants = iter(genes.constants.tolist())
        for opcode in genes.opcodes.tolist():
            primitive = self._record.primitives[opcode]
            match primitive.kind:
                case OperationKind.UNIFORM:
                    yield Node(primitive, repr(next(constants)), is_call=False)
                case OperationKind.CHOICE:
                    yield Node(primitive, self._chosen[int(next(constants))], is_call=False)
                case OperationKind.ARGUMENT:
                    yield Node(primitive, arguments[primitive.argument_number], is_call=False)
                case OperationKind.LAZY_ARGUMENT:
                    yield Node(primitive, arguments[primitive.argument_number], is_call=True)
                case OperationKind.FUNCTION | OperationKind.ADF:
                    name = self._name_to_call(opcode)
                    yield Node(primitive, name, is_call=True, first_arguments=self._first_arguments)

    def _name_to_call(self, opcode: int) -> str:
        if opcode not in self._called:
            primitive = self._record.primitives[opcode]
            if primitive.kind is OperationKind.ADF:
                wish = primitive.name
            elif primitive.function.isidentifier():
                wish = f"_{primitive.function}"
            else:
                wish = f"_{NameMaker(()).new(primitive.name)}"
            self._called[opcode] = self._names.new(wish)
        return self._called[opcode]

    # Writing

    def _docstring(self) -> str:
        """Each character that could end the string is escaped, since the names are the user's."""
        paragraphs = ["A program evolved by gpsfs.", self._preamble.remark]
        for tree, text in zip(self._record.trees, self._trees, strict=True):
            paragraphs.append(f"{tree.name}: {text}")
        filled = [textwrap.fill(each, _LINE_LENGTH, break_on_hyphens=False) for each in paragraphs]
        lines = "\n\n".join(filled).split("\n")
        escaped = [line.encode("unicode_escape").decode().replace('"', '\\"') for line in lines]
        return '"""' + "\n".join(escaped) + '\n"""'

    def _room_for_nesting(self) -> list[str]:
        arguments = [each for primitive in self._record.primitives for each in primitive.arguments]
        nesting = most_nesting(self._individual, any(each.is_lazy for each in arguments))
        if nesting <= SAFE_NESTING:
            return []
        limit = recursion_limit_for(nesting)
        return [
            "import sys  # the program's calls may nest deeper than Python allows by default\n\n"
            f"sys.setrecursionlimit(max(sys.getrecursionlimit(), {limit}))"
        ]

    def _program(self) -> str:
        lines = []
        for name, value_type in zip(self._inputs, self._record.inputs.values(), strict=True):
            converted = _converted(name, value_type)
            if converted != name:
                lines.append(f"{name} = {converted}")
        lines += self._tree(0, self._inputs, self._record.returns)
        return self._function("program", self._inputs, lines)

    def _adf(self, name: str, adf: RecordedPrimitive) -> str:
        arguments = self._arguments[: len(adf.arguments)]
        return self._function(name, arguments, self._tree(adf.tree, arguments, adf.returns))

    def _tree(self, tree: int, arguments: Sequence[str], returns: ValueType) -> list[str]:
        writer = TreeWriter(self._names.new, self._halted)
        return writer.statements(self._nodes(tree, arguments), returns)

    def _node(self, name: str, primitive: RecordedPrimitive) -> str:
        arguments = self._arguments[: len(primitive.arguments)]
        passed = list(arguments)
        if primitive.state_position is not None:
            passed.insert(primitive.state_position, f"with_plain_numbers({self._state})")
        call = f"{primitive.function}({', '.join(passed)})"

        returns = primitive.returns
        zero = zero_of(returns)
        lines = [f"if {self._halted}:", f"    return {zero}"] if self._halted else []
        if not returns.parts:
            lines.append(call)
        elif self._halted or returns.is_tuple:
            ending = f"{zero} if {self._halted} else " if self._halted else ""
            lines.append(f"{self._result} = {call}")
            lines.append(f"return {ending}{_converted(self._result, returns)}")
        else:
            lines.append(f"return {_converted(call, returns)}")
        return self._function(name, arguments, lines)

    def _function(self, name: str, arguments: Sequence[str], lines: list[str]) -> str:
        """Every function of a task with a state gets that first."""
        parameters = ", ".join([*self._first_arguments, *arguments])
        body = [line.rstrip() for line in indented(lines)]
        return "\n".join([f"def {name}({parameters}):", *body])


def _converted(value: str, value_type: ValueType) -> str:
    """An expression for a value as its declared type. A tuple has to be in a variable."""
    if value_type.parts == ("O",):
        return value
    if not value_type.parts:
        return "None"
    conversions = [CONVERSIONS[dtype].__name__ for dtype in value_type.parts]
    if not value_type.is_tuple:
        return f"{conversions[0]}({value})"
    items = [f"{conversion}({value}[{part}])" for part, conversion in enumerate(conversions)]
    comma = "," if len(items) == 1 else ""
    return f"({', '.join(items)}{comma})"
