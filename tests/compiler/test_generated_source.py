"""The examples in the interpreter's docstrings are what it does."""

from collections.abc import Callable

import gpsfs
from gpsfs.compiler.interpreter import source
from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.layout import TaskLayout
from gpsfs.compiler.interpreter.postfix import DEFER, RETURN, Translator, translate_from_python
from gpsfs.gp.sexpr import read_individual


def add(a: float, b: float) -> float:
    return a + b


def twice(value: Callable[[], float]) -> float:
    return value() + value()


def layout_of(*primitives):
    return TaskLayout(
        gpsfs.Task(primitives=primitives, inputs={"x": float}, returns=float, fitness=len)
    )


def instructions_of(layout, tree):
    individual = read_individual(layout.language, [tree])
    translator = Translator.empty(layout, individual.largest_size())
    length = translate_from_python(translator, individual, 0)
    return translator.code.instructions[:length].tolist()


def test_the_example_of_an_interpreter_is_generated():
    layout = layout_of(add, gpsfs.Uniform(0, 1))
    generated = ModuleBuilder(layout, takes_data=False).source(is_compiled=True)

    example = source.__doc__.split("\n\n")[2]
    assert "def interpret_1" in example
    for line in example.splitlines():
        assert line.strip().removesuffix("...") in generated
    assert instructions_of(layout, "(add x 0.5)") == [4, 3, 2, RETURN]


def test_a_lazy_argument_stands_between_defer_and_return():
    twice_instruction = 2
    x_instruction = 3
    expected = [DEFER, x_instruction, RETURN, twice_instruction, RETURN]
    assert instructions_of(layout_of(twice), "(twice x)") == expected
