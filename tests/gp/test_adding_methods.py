"""The examples in the two `base.py` modules, which show how to add a method."""

import re
import textwrap

import numpy as np

from gpsfs.gp.operators import base as operator_base
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection import base as selection_base
from gpsfs.gp.selection.base import Pool
from gpsfs.gp.selection.ranking import Best
from tests.support import Toy, language, search, texts


def run_example(module):
    """Run the indented lines of a module's docstring, and return the names that they define."""
    lines = re.findall(r"^    .*", module.__doc__, re.MULTILINE)
    names = {"__name__": __name__}
    exec(textwrap.dedent("\n".join(lines)), names)
    return names


def test_the_example_of_a_selection_method():
    truncation = run_example(selection_base)["Truncation"](best=2)
    pool = Pool.of(np.array([3.0, 1.0, 2.0, 4.0, 6.0, 5.0]), subpops=2)
    chosen = truncation.select(pool, np.arange(2).repeat(50), Stream(1, 1))
    assert set(chosen[:50]) == {1, 2}
    assert set(chosen[50:]) == {3, 5}


def test_the_example_of_an_operator():
    shrink = run_example(operator_base)["Shrink"](select=Best(), internal=1)
    problem = Toy(language("f: a a -> a", "x: -> a", "y: -> a"))
    init = {"individuals": ["(f x (f y y))"] * 100, "depth": "3-5"}
    *_, last = search(problem, 1, pop_size=100, init=init, breed=[{"operator": shrink, "rate": 1}])
    assert set(texts(problem, last)) == {"x", "y", "(f x x)", "(f x y)"}
