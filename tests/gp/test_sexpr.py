"""Trees as text, and back."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs import InputError
from gpsfs.gp.sexpr import read_individual, show_individual
from tests.oracles.trees import depth, parse, size
from tests.support import WITH_VARIABLES, language


@given(
    st.one_of(
        st.sampled_from([0.1 + 0.2, 4e-5, 1e-300, -0.0]),
        st.floats(allow_nan=False, allow_infinity=False),
    )
)
def test_constants_print_and_parse_back_exactly(value):
    toy = language(*WITH_VARIABLES)
    (text,) = show_individual(toy, read_individual(toy, [f"(f {value!r} x x)"]))
    assert read_individual(toy, [text]).genes.constants.tobytes() == np.float64(value).tobytes()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("(f 1 x", "missing"),
        ("(f 1 x)", "f takes 3"),
        ("(f 1 x x x)", "f takes 3"),
        ("(f x x x)", "expected one of \\+, a constant here"),
        ("(f nan x x)", "not 'nan'"),
        ("x x", "outside the tree"),
        ("f", "needs parentheses"),
        ("(f 1 x " * 60_000, "limits"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_trees_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_individual(language(*WITH_VARIABLES), [text])


@given(st.lists(st.sampled_from(["(", ")", "f", "x", "+", "0.5", " ", ","]), max_size=14))
def test_any_text_is_a_tree_or_is_refused(words):
    toy = language(*WITH_VARIABLES)
    try:
        individual = read_individual(toy, [" ".join(words)])
    except InputError:
        return
    tree = parse(show_individual(toy, individual)[0])
    assert individual.sizes()[0] == size(tree)
    assert individual.depths()[0] == depth(tree)
