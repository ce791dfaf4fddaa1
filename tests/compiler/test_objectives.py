"""Raised and negative fitness, several objectives, further scores, and what a fitness may return."""

import csv
import math
import random
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.compiler.user_code.fingerprint import data_fingerprint, fingerprint
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual
from gpsfs.runs.storage.stats_csv import COLUMNS
from gpsfs.study.columns import RUN_COLUMNS
from tests.compiler.test_modes import ONE_INPUT, WAYS, defined, made
from tests.support import ROOT

INVALID = [math.inf] * 3


def scored(problem, *trees, evaluate=None):
    """The scores of individuals with one tree each, from one batch."""
    population = Population.joined([read_individual(problem.language, [tree]) for tree in trees])
    scores = problem.empty_scores(len(trees))
    evaluate = evaluate or problem.evaluator()
    evaluate(population, np.arange(len(trees)), scores)
    return scores


def objectives_in(scores):
    return np.column_stack([scores.standardized, scores.other_objectives]).tolist()


def as_python(fitness=lambda program, data: 1, **fields):
    return defined("python", fitness, **ONE_INPUT, **fields)({}, 1)


def three_values(program, data):
    value = program(data)
    return value, len(program), program.depth + value * 1e308


@pytest.mark.parametrize("way", WAYS)
def test_several_objectives(way):
    objectives = {"gain": "max", "cost": "min", "height": "max"}
    problem = made(way, three_values, objectives=objectives, data=0.0, **ONE_INPUT)
    assert problem.objectives == (("gain", True), ("cost", False), ("height", True))

    trees = ["x", "(negate (negate x))", "x", "(negate (negate x))"]
    expected = [[0, 1, 0], [0, 3, -2]] * 2
    evaluate = problem.evaluator()
    for _ in ("evaluated", "from the cache"):
        assert objectives_in(scored(problem, *trees, evaluate=evaluate)) == expected
    assert not problem.solved(0.0, 0)

    overflowing = made(way, three_values, objectives=objectives, data=2.0, **ONE_INPUT)
    assert objectives_in(scored(overflowing, "x", "(negate x)")) == [INVALID, INVALID]


def with_float_hits(program, data):
    fitness, hits = data
    return program(fitness), hits


@pytest.mark.parametrize("way", ["compiled", "python"])
def test_a_raised_fitness_with_hits(way):
    def scores_for(*data):
        problem = made(way, with_float_hits, maximize=True, data=data, **ONE_INPUT)
        scores = scored(problem, "x", "(negate x)")
        return scores.standardized.tolist(), scores.hits.tolist()

    assert scores_for(2.5, 3.0) == ([-2.5, 2.5], [3, 3])
    assert scores_for(math.inf, 0.0) == ([math.inf] * 2, [0, 0])
    for hits in (0.5, math.nan, math.inf, 1e30):
        with pytest.raises(gpsfs.UserCodeError, match="hits or a second objective") as caught:
            scores_for(1.0, hits)
        assert f"{__file__}:{with_float_hits.__code__.co_firstlineno}:" in str(caught.value)
        assert 'objectives={"error": "min"' in str(caught.value)


@pytest.mark.parametrize("way", ["compiled", "python"])
def test_a_tuple_of_one_and_an_array(way):
    problem = made(way, lambda program, data: (program(-2.0),), **ONE_INPUT)
    assert objectives_in(scored(problem, "x")) == [[-2]]

    fields = {"objectives": {"a": "min", "b": "max"}, **ONE_INPUT}
    problem = made(way, lambda program, data: data, data=np.array([1.0, 2.0]), **fields)
    assert objectives_in(scored(problem, "x")) == [[1, -2]]
    problem = made(way, lambda program, data: data, data=np.zeros(3), **fields)
    with pytest.raises(gpsfs.UserCodeError, match="as in return a, b"):
        scored(problem, "x")


@pytest.mark.parametrize("returned", [4, (4,), [4.0]])
def test_one_named_objective(returned):
    problem = as_python(lambda program, data: returned, objectives={"speed": "max"})
    assert objectives_in(scored(problem, "x")) == [[-4]]


@pytest.mark.parametrize(
    ("objectives", "returned", "message"),
    [
        ({}, (1, 2, 3), "could be hits or further objectives"),
        ({}, [1, 2], "could be hits or further objectives"),
        ({}, (), "expected a number"),
        ({}, (1, "2"), "expected a number"),
        ({"a": "min", "b": "min"}, 1.0, "a number for each"),
        ({"a": "min", "b": "min"}, (1, 2, 3), "a number for each"),
        ({"a": "min", "b": "min"}, (1, None), "a number for each"),
        ({"a": "min", "b": "min"}, {1: 0, 2: 0}, "a number for each"),
    ],
)
def test_what_cannot_be_returned(objectives, returned, message):
    problem = as_python(lambda program, data: returned, objectives=objectives)
    with pytest.raises(gpsfs.UserCodeError, match=message):
        scored(problem, "x")


def test_solved_raw_and_merit_are_right_for_either_sign():
    plain = as_python()
    assert [plain.solved(error, 0) for error in (-1.0, 0.0, 1.0)] == [False, True, False]
    assert plain.merit(np.array([-3.0, 0.0, 2.0])).tolist() == [-3, 0, 2]

    raised = as_python(maximize=True)
    assert raised.objectives == (("fitness", True),)
    assert not raised.solved(0.0, 0)
    assert raised.raw(-7.0, 0) == 7

    own = as_python(maximize=True, solved=lambda gain, _: gain > 5, raw=lambda gain, _: gain + 1)
    assert (own.solved(-7.0, 0), own.solved(7.0, 0), own.raw(-7.0, 0)) == (True, False, 8)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"maximize": True, "objectives": {"a": "max"}}, "leave out maximize"),
        ({"maximize": "no"}, "True or False"),
        ({"objectives": ["a", "b"]}, "is a dictionary"),
        ({"objectives": {"a": -1.0}}, 'needs "min" or "max"'),
        ({"objectives": {f"a{number}": "min" for number in range(11)}}, "the limit is 10"),
        ({"objectives": {"a,b": "min"}}, "use letters"),
        ({"objectives": {"a": "min", "A": "max"}}, "names two"),
        ({"objectives": {"Size": "min"}}, r"objectives: \[error, size\]"),
        ({"scores": {"error": len}}, "names two"),
        ({"scores": [len]}, "is a dictionary"),
        ({"scores": {"test": 0.5}}, "needs a function"),
        ({"scores": {"test": lambda: 0}}, r"takes \(program\) or"),
    ],
)
def test_ill_declared(fields, message):
    with pytest.raises(gpsfs.InputError, match=message) as caught:
        as_python(**fields)
    assert str(caught.value).startswith(f"{__file__}:")


def test_no_score_can_have_the_name_of_a_column():
    for column in (*COLUMNS, *RUN_COLUMNS):
        with pytest.raises(gpsfs.InputError, match="has such a column itself"):
            as_python(scores={column: len})


def further_scores(problem, tree):
    return problem.further_scores(read_individual(problem.language, [tree]))


def test_further_scores():
    def at(program, x):
        return program(x)

    scores = {
        "plain": lambda program: program(2.0),
        "with_data": at,
        "bound": partial(at, x=5.0),
        "overflowing": lambda program: math.exp(1000),
        "drawn": lambda program: random.random() + np.random.random(),
    }
    problem = as_python(scores=scores, data=3.0)
    assert problem.score_names == tuple(scores)
    *exact, overflowing, drawn = further_scores(problem, "(negate x)")
    assert exact == [-2, -3, -5]
    assert math.isnan(overflowing)
    assert further_scores(problem, "x")[-1] != drawn
    assert further_scores(problem, "(negate x)")[-1] == drawn


@pytest.mark.parametrize(
    ("score", "message"),
    [(lambda program: 1 / 0, "ZeroDivisionError"), (lambda program: (1, 2), "one number")],
)
def test_a_mistake_in_a_further_score(score, message):
    with pytest.raises(gpsfs.UserCodeError, match=message) as caught:
        further_scores(as_python(scores={"test": score}), "x")
    assert str(caught.value).startswith(f"{__file__}:{score.__code__.co_firstlineno}:")


def test_a_score_cannot_draw_from_its_own_generator():
    generator = np.random.default_rng(1)
    with pytest.raises(gpsfs.InputError, match="random generator that outlives"):
        as_python(scores={"test": lambda program: generator.random()})


def test_edits_to_the_new_fields_are_noticed():
    def with_test_set(rows):
        return as_python(scores={"test": lambda program: program(rows[0])})

    digests = [data_fingerprint(with_test_set(np.full(1, value))) for value in (1.0, 1.0, 2.0)]
    assert digests[0] == digests[1] != digests[2]

    variants = [{}, {"maximize": True}, {"objectives": {"a": "min"}}, {"scores": {"a": len}}]
    tasks = [gpsfs.Task(primitives=[], returns=float, fitness=abs, **each) for each in variants]
    assert len({fingerprint([task]) for task in tasks}) == len(variants)


def test_a_test_set_leaves_the_search_as_it_is():
    source = (ROOT / "examples" / "holdout.py").read_text()
    Path("without.py").write_text(source.replace("scores=", "# scores="))
    keys = [ROOT / "examples" / "holdout.yaml", {"max_generations": 10, "pop_size": 100}]
    result = gpsfs.run(*keys, out="with")
    gpsfs.run(*keys, {"problem": "without.py"}, out="without")

    rows_with, rows_without = (
        list(csv.DictReader(Path(folder, "stats.csv").read_text().splitlines()))
        for folder in ("with", "without")
    )
    for with_score, without in zip(rows_with, rows_without, strict=True):
        assert without.items() <= with_score.items()
    scores = gpsfs.evaluate(*keys, trees=result.best.trees)
    assert scores["test_error"] > scores["standardized"] == result.best.standardized


def test_the_example_of_two_objectives_has_a_trade_off():
    def rates(tree):
        scores = gpsfs.evaluate(ROOT / "examples" / "detector.yaml", trees=tree)
        return scores["raw"], scores["false_alarms"]

    assert rates("1.0") == (1, 1)
    assert rates("-1.0") == (0, 0)
    caught, false_alarms = rates("(multiply_add heat 1.0 noise)")
    assert 0 < false_alarms < caught < 1


@pytest.mark.parametrize("name", ["holdout", "detector"])
def test_the_examples_are_short(name):
    assert len((ROOT / "examples" / f"{name}.py").read_text().splitlines()) <= 30
