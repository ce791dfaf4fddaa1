import numpy as np
import pytest

import gpsfs
from gpsfs.gp.growth import GrowthBuffers
from gpsfs.gp.randomness import Stream
from gpsfs.gp.sexpr import read_individual
from gpsfs.gp.views.growing import SubtreeGrower
from gpsfs.gp.views.nodes import encode_trees
from gpsfs.gp.views.vocabulary import TreeVocabulary
from tests.oracles.trees import depth, parse, size
from tests.support import WITH_VARIABLES, language

TOY = language(*WITH_VARIABLES, parameters=("+", "c"))
TEXT = "(f (+ 0.5 -1.0) x (f 0.25 x x))"


def view(text=TEXT, toy=TOY):
    individual = read_individual(toy, [text])
    grower = SubtreeGrower(toy.grammar, GrowthBuffers.empty(200, toy.grammar), Stream(1, 1))
    nodes = encode_trees(individual.genes, individual.spans[0], toy.grammar.opcodes).nodes_of(0)
    return gpsfs.TreeView.of(TreeVocabulary(toy, 0, grower), nodes)


def test_a_tree_is_read_in_prefix_order():
    tree = view()
    assert (str(tree), len(tree), tree.depth, tree.name, tree.type) == (TEXT, 9, 2, "f", "a")
    assert [each.name for each in tree] == ["f", "+", "c", "c", "x", "f", "c", "x", "x"]
    assert list(map(str, tree.children)) == ["(+ 0.5 -1.0)", "x", "(f 0.25 x x)"]
    assert (tree[2].value, tree[4].value, tree.constants.tolist()) == (0.5, None, [0.5, -1, 0.25])
    assert len({tree[4], tree[7], tree[5]}) == 2


def test_new_trees_leave_the_old_as_it_is():
    tree = view()
    assert str(tree.replace(4, tree[5])) == "(f (+ 0.5 -1.0) (f 0.25 x x) (f 0.25 x x))"
    assert str(tree.with_constants([1, 2, 3])) == "(f (+ 1.0 2.0) x (f 3.0 x x))"
    assert tree.new("f", tree.new("c", value=0.25), tree[4], tree.new("x")) == tree[5]
    assert str(tree) == TEXT


def test_after_any_edits_it_is_what_its_text_says():
    rng = np.random.default_rng(1)
    tree = view()
    for _ in range(300):
        node = rng.integers(len(tree))
        donors = [each for each in tree if each.type == tree[node].type and len(each) < 20]
        grown = tree.grow(tree[node].type, (0, 2))
        assert grown.depth <= 2
        tree = tree.replace(
            node, donors[rng.integers(len(donors))] if rng.random() < 0.5 and donors else grown
        )
        parsed = parse(str(tree))
        assert (len(tree), tree.depth) == (size(parsed), depth(parsed))
        assert tree == view(str(tree))  # which also checks its types


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda tree: tree.replace(1, tree[4]), "x has the type a, but its place needs the type n"),
        (lambda tree: tree.replace(9, tree), "0 to 8, not 9"),
        (lambda tree: tree[-1], "0 to 8, not -1"),
        (lambda tree: tree.replace(tree[4], tree), "the number of a node"),
        (lambda tree: tree.replace(4, "x"), "expected a tree, not 'x'"),
        (lambda tree: tree.replace(4, view("x", language("x: -> a"))), "other primitives"),
        (lambda tree: tree.new("g"), "no primitive 'g'; it has f, x, \\+, c"),
        (lambda tree: tree.new("+", tree[2]), "takes 2 argument"),
        (lambda tree: tree.new("c"), "needs a finite value"),
        (lambda tree: tree.new("x", value=1), "is no constant"),
        (lambda tree: tree.with_constants([1, 2]), "expected 3 values"),
        (lambda tree: tree.with_constants([1, 2, np.nan]), "needs a finite value"),
        (lambda tree: tree.grow("b"), "no type 'b'; it has 'a', 'n'"),
        (lambda tree: tree.grow("a", (3, 1)), "expected a depth"),
    ],
)
def test_no_ill_formed_tree_can_be_made(edit, message):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        edit(view())


def test_a_constant_that_is_an_index_stays_within_its_range():
    choice = gpsfs.Primitive("c", "n", constant=gpsfs.Constant(0, 3, whole=True))
    tree = view("1.0", gpsfs.Language([choice], [gpsfs.Tree("T", "n", ("c",))]))
    assert tree.with_constants([2]).value == 2
    for value in (3, -1, 0.5):
        with pytest.raises(ValueError, match="a whole number from 0 to 2"):
            tree.with_constants([value])
