"""The example in `operators/base.py`, which shows how to add an operator."""

import re
import textwrap

from gpsfs.gp.operators import base as operator_base
from gpsfs.gp.selection.ranking import Best
from tests.support import Toy, language, search, texts


def run_example(module):
    """Run the indented lines of a module's docstring, and return the names that they define."""
    lines = re.findall(r"^    .*", module.__doc__, re.MULTILINE)
    names = {"__name__": __name__}
    exec(textwrap.dedent("\n".join(lines)), names)
    return names


def test_the_example_of_an_operator():
    shrink = run_example(operator_base)["Shrink"](select=Best(), internal=1)
    problem = Toy(language("f: a a -> a", "x: -> a", "y: -> a"))
    init = {"individuals": ["(f x (f y y))"] * 100, "depth": "3-5"}
    *_, last = search(problem, 1, pop_size=100, init=init, breed=[{"operator": shrink, "rate": 1}])
    assert set(texts(problem, last)) == {"x", "y", "(f x x)", "(f x y)"}
