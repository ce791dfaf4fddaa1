"""The default reduced form and hash of any problem, and the declarations that go further."""

import random

import numpy as np
import pytest

import gpsfs
from gpsfs import Constant, Language, Primitive, Tree
from gpsfs.compiler.user_code.fingerprint import fingerprint
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual
from tests.support import Toy

PAIR = ("n", "n")
PRIMITIVES = [
    Primitive("sum", "n", PAIR, commutative=True, associative=True),
    Primitive("product", "n", PAIR, commutative=True, associative=True),
    Primitive("then", "n", PAIR, associative=True),
    Primitive("mean", "n", PAIR, commutative=True),
    Primitive("median", "n", ("n", "n", "n"), commutative=True),
    Primitive("minus", "n", PAIR),
    Primitive("x", "n"),
    Primitive("y", "n"),
]
FUNCTIONS = {each.name: each for each in PRIMITIVES if each.arguments}


def problem_of(primitives, trees=1):
    names = tuple(primitive.name for primitive in primitives)
    return Toy(Language(primitives, [Tree(f"T{number}", "n", names) for number in range(trees)]))


def population_of(problem, texts):
    return Population.joined([read_individual(problem.language, [text]) for text in texts])


def hashes_of(problem, *texts):
    return problem.structures(population_of(problem, texts)).tolist()


def random_tree(rng, depth):
    """A terminal's name, or a tuple of a function's name and its arguments."""
    if depth == 0 or rng.random() < 0.25:
        return rng.choice("xy")
    function = rng.choice(list(FUNCTIONS.values()))
    return (function.name, *(random_tree(rng, depth - 1) for _ in function.arguments))


def text_of(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(text_of, tree))})"


def normal_form(tree):
    """The tree with its chains flattened, and the arguments of commutative functions sorted."""
    if isinstance(tree, str):
        return tree
    name, *arguments = tree
    operands = []
    for argument in map(normal_form, arguments):
        if FUNCTIONS[name].associative and argument[0] == name:
            operands += argument[1:]
        else:
            operands.append(argument)
    if FUNCTIONS[name].commutative:
        operands.sort(key=text_of)
    return (name, *operands)


def rearranged(rng, form):
    """A random one of the trees that have this normal form."""
    if isinstance(form, str):
        return form
    name = form[0]
    operands = [rearranged(rng, operand) for operand in form[1:]]
    if FUNCTIONS[name].commutative:
        rng.shuffle(operands)
    while len(operands) > len(FUNCTIONS[name].arguments):
        first = rng.randrange(len(operands) - 1)
        operands[first : first + 2] = [(name, *operands[first : first + 2])]
    return (name, *operands)


@pytest.fixture(scope="module")
def trees():
    rng = random.Random(1)
    found = [random_tree(rng, rng.randint(1, 5)) for _ in range(2000)]
    return found + [rearranged(rng, normal_form(tree)) for tree in found]


def test_trees_share_a_hash_exactly_if_they_share_a_normal_form(trees):
    hashes = hashes_of(problem_of(PRIMITIVES), *map(text_of, trees))
    forms = [normal_form(tree) for tree in trees]
    assert len(set(zip(hashes, forms, strict=True))) == len(set(hashes)) == len(set(forms))
    assert len(set(forms)) < 0.6 * len(set(trees))


def test_without_declarations_different_trees_have_different_hashes(trees):
    undeclared = [Primitive(each.name, each.returns, each.arguments) for each in PRIMITIVES]
    hashes = hashes_of(problem_of(undeclared), *map(text_of, trees))
    assert len(set(hashes)) == len(set(trees))


def test_a_variable_is_one_operand_whatever_it_holds():
    plus = Primitive("+", "n", PAIR, parameter=True, commutative=True, associative=True)
    constant = Primitive("c", "n", parameter=True, constant=Constant(-1, 1))
    problem = problem_of([plus, constant, Primitive("x", "n")])
    one, grown, two = hashes_of(problem, "(+ x 1)", "(+ (+ 2 3) x)", "(+ 2 (+ 3 x))")
    assert one == grown != two


def test_a_constant_that_is_no_parameter_counts_by_its_value():
    problem = problem_of([*PRIMITIVES, Primitive("k", "n", constant=Constant(0, 9))])
    first, swapped, other = hashes_of(problem, "(sum 1 2)", "(sum 2 1)", "(sum 1 3)")
    assert first == swapped != other
    assert len(set(hashes_of(problem, "(minus 1 2)", "(minus 2 1)"))) == 2


def test_the_trees_of_an_individual_keep_their_order():
    problem = problem_of(PRIMITIVES, trees=2)
    individuals = [read_individual(problem.language, list(texts)) for texts in ("xy", "yx")]
    first, second = problem.structures(Population.joined(individuals))
    assert first != second


@pytest.mark.parametrize(
    ("constant", "is_parameter", "lower", "upper"),
    [
        (Constant(-1, 2), True, [-1, -1, -3], [2, 7, 2]),
        (Constant(0, 5, whole=True), True, [0, 0, -3], [4, 7, 4]),
        (Constant(0, 4.5, whole=True), True, [0, 0, -3], [4, 7, 4]),
        (Constant(-1, 2), False, [1, 7, -3], [1, 7, -3]),
    ],
)
def test_the_default_reduced_form_is_a_copy_with_bounds(constant, is_parameter, lower, upper):
    problem = problem_of([*PRIMITIVES, Primitive("c", "n", (), is_parameter, constant)])
    population = population_of(problem, ["(sum 1 (minus x 7))", "y", "-3"])
    reduced = problem.reduced(population)
    assert (reduced.lower.tolist(), reduced.upper.tolist()) == (lower, upper)
    assert (reduced.population.spans == population.spans).all()
    for copy, original in zip(reduced.population.genes, population.genes, strict=True):
        assert (copy == original).all()
        assert not np.shares_memory(copy, original)


@pytest.mark.parametrize(
    ("law", "arguments"),
    [
        ("commutative", ()),
        ("commutative", ("n",)),
        ("commutative", ("n", "m")),
        ("associative", ("n",)),
        ("associative", ("m", "m")),
        ("associative", ("n", "n", "n")),
    ],
)
def test_a_declaration_that_the_types_rule_out_is_refused(law, arguments):
    odd = Primitive("odd", "n", arguments, **{law: True})
    with pytest.raises(gpsfs.InputError, match=f"to be {law}, the primitive 'odd' needs"):
        problem_of([odd, Primitive("x", "n"), Primitive("z", "m")])


def task_problem(**declarations):
    @gpsfs.primitive("+", **declarations)
    def add(a: float, b: float) -> float:
        return a + b

    @gpsfs.problem
    def sums():
        inputs = {"x": float, "y": float}
        return gpsfs.Task(inputs=inputs, primitives=[add], returns=float, fitness=lambda run: 0.0)

    return gpsfs.load({"problem": sums, "pop_size": 10, "max_generations": 1}).make_problem()


@pytest.mark.parametrize(
    ("declarations", "same_as_first"),
    [
        ({}, [False, False]),
        ({"commutative": True}, [True, False]),
        ({"associative": True}, [False, True]),
        ({"commutative": True, "associative": True}, [True, True]),
    ],
)
def test_a_plain_function_declares_with_the_decorator(declarations, same_as_first):
    texts = ["(+ x (+ x y))", "(+ x (+ y x))", "(+ (+ x x) y)"]
    first, *others = hashes_of(task_problem(**declarations), *texts)
    assert [other == first for other in others] == same_as_first


def test_a_new_declaration_counts_as_an_edit():
    laws = [{}, {"commutative": True}, {"associative": True}]
    assert len({fingerprint(Primitive("+", "n", PAIR, **law)) for law in laws}) == 3
