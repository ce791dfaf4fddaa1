"""Objects that compiled code can call: a generated `Program`, and the thunks of lazy arguments.

numba compiles no methods of an ordinary class. The two decorators here make a generated class work
in compiled code as it does in Python. `compiler/interpreter/source.py` has the class `Program`, and
`instructions.py` beside it the thunks, which evaluate an argument when they are called.

numba learns a call in two steps: `type_callable` gives the type of its result, and `lower_builtin`
the LLVM code, which is written as in `jit/codegen.py`. `overload` does both from a Python function.
"""

from typing import Any

from numba import types
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    overload_method,
    register_model,
    type_callable,
)

from gpsfs.jit.extensions.decorators import USERS_INLINED_OPTIONS, users_inlined
from gpsfs.jit.extensions.internals import cgutils, impl_ret_borrowed


def compiled_program(program_class: type) -> type:
    """Let compiled code make and use instances of a class.

    The class is made from one argument, which it keeps as `machine`. It has the methods `__call__`,
    `map` and `__len__`.
    """
    for name in ("__call__", "map", "__len__"):
        users_inlined(vars(program_class)[name])  # this registers it with numba

    def infer_type(machine: Any) -> ProgramType:
        return ProgramType(program_class, machine)

    type_callable(program_class)(lambda _: infer_type)
    lower_builtin(program_class, types.Any)(_emit_new_program)
    return program_class


def compiled_thunk(thunk_class: Any) -> Any:
    """Let compiled code call instances of a named tuple whose `__call__` takes no arguments."""
    thunk_class.is_compiled_thunk = True
    users_inlined(thunk_class.__call__)
    return thunk_class


class ProgramType(types.Type):  # type: ignore[misc]
    """The type of a program. Were it a named tuple, `program[0]` would compile, unlike Python."""

    def __init__(self, program_class: type, machine: Any) -> None:
        self.program_class = program_class
        self.machine = machine
        super().__init__("program")

    @property
    def key(self) -> object:
        """numba takes two types for the same if their keys are equal."""
        return self.program_class, self.machine


@register_model(ProgramType)  # type: ignore[untyped-decorator]
def _program_model(manager: Any, program_type: ProgramType) -> Any:
    """Tell numba that a program is a struct with one field."""
    return models.StructModel(manager, program_type, [("machine", program_type.machine)])


def _emit_new_program(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Make the struct of `Program(machine)`."""
    program = cgutils.create_struct_proxy(signature.return_type)(context, builder)
    program.machine = values[0]
    return impl_ret_borrowed(context, builder, signature.return_type, program._getvalue())


def _define_program_method(name: str) -> None:
    """Make `program.name(...)` call the method of that name in the program's own class."""

    def choose_implementation(self: ProgramType, *arguments: Any) -> Any:
        method = vars(self.program_class)[name]
        return lambda self, *arguments: method(self, *arguments)

    overload_method(ProgramType, name, jit_options=USERS_INLINED_OPTIONS, strict=False)(
        choose_implementation
    )


@overload(len, jit_options=USERS_INLINED_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def _choose_len(program: Any) -> Any:
    """Make `len(program)` stand for the `__len__` of the program's class."""
    if not isinstance(program, ProgramType):
        return None
    return vars(program.program_class)["__len__"]


@overload_method(types.BaseNamedTuple, "__call__", jit_options=USERS_INLINED_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def _choose_thunk_call(self: Any) -> Any:
    """Give thunks, and no other named tuples, the `__call__` of their class."""
    if not getattr(self.instance_class, "is_compiled_thunk", False):
        return None
    method = self.instance_class.__call__
    return lambda self: method(self)


def _define_call_syntax(called_type: type, method_owner: type) -> None:
    """Make `value(...)` stand for the `__call__` that is defined on the type `method_owner`.

    numba finds the type of such a call by itself, but not its code.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit_method = context.get_function((method_owner, "__call__"), signature)
        return emit_method(builder, values)

    lower_builtin(called_type, called_type, types.VarArg(types.Any))(emit)


make_attribute_wrapper(ProgramType, "machine", "machine")
_define_program_method("__call__")
_define_program_method("map")
_define_call_syntax(ProgramType, method_owner=ProgramType)
_define_call_syntax(types.NamedTuple, method_owner=types.BaseNamedTuple)
_define_call_syntax(types.NamedUniTuple, method_owner=types.BaseNamedTuple)
