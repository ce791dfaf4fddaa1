"""CMA-ES as a stage of the loop: who is searched, what it costs, and what it may not change."""

import copy
import re

import numpy as np
import pytest

from gpsfs.engine.evolution import Evolution
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.parsimony import relative_merit
from gpsfs.engine.tuning.cma.effort import SEARCHED, is_covered, waiting_order
from gpsfs.engine.tuning.cma.racing import RACE, new_race, note_iteration
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.gp.sexpr import read_individual
from tests.support import WITH_VARIABLES, Toy, language, search, texts

CMA = {"tune": {"enabled": True}, "pop_size": 30, "max_nodes": 25, "init": {"depth": "1-3"}}
CANONICAL = {"sfs": {"enabled": True, "labels": "canonical", "structure_rate": 1}}


def numbers(trees):
    return np.array([float(each) for each in re.findall(r"-?\d[\d.e-]*", " ".join(trees))])


def toy(trees=1):
    """Wants each constant at 0.3, and as many of them as it can get."""
    toy_language = language(*WITH_VARIABLES, trees=trees, parameters=("c", "+"))
    return Toy(toy_language, lambda t: np.sum((numbers(t) - 0.3) ** 2) + 1 / (1 + len(numbers(t))))


class OneStructure(Problem):
    """A root with one constant of each given kind. It notes all the values that it is shown."""

    def __init__(self, constants, error, held=()):
        kinds = [
            Primitive(f"c{n}", f"t{n}", parameter=n not in held, constant=constant)
            for n, constant in enumerate(constants)
        ]
        root = Primitive("root", "top", tuple(kind.returns for kind in kinds))
        tree = Tree("TREE", "top", tuple(kind.name for kind in kinds), root="root")
        self.language, self.error, self.seen = Language([root, *kinds], [tree]), error, []

    def evaluator(self):
        def evaluate(population, individuals, scores):
            for individual in individuals:
                self.seen.append(population.tree(individual, 0).constants.copy())
                scores.standardized[individual] = self.error(self.seen[-1])

        return evaluate


def answer(problem, generations=12, **keys):
    *_, last = search(problem, generations, **CMA | {"init": {"random_attempts": 1000}} | keys)
    return last.archive.best.individual.genes.constants


@pytest.mark.parametrize("subpops", [1, 3])
@pytest.mark.parametrize("trees", [1, 2])
def test_every_evaluation_is_counted_and_every_score_is_true(subpops, trees):
    problem = toy(trees)
    keys = CMA | CANONICAL | {"multiple": {"subpops": subpops}}
    keys["tune"] = {"enabled": True, "searches": 2}
    for generation in search(problem, 8, **keys):
        total, *by_subpop = generation.statistics.evaluations
        assert total == sum(by_subpop) == problem.calls
        assert min(by_subpop) > 3 * 30 * (generation.number + 1)
        expected = [problem.fitness([text]) for text in texts(problem, generation)]
        assert generation.cohort.scores.standardized == pytest.approx(expected)
        assert generation.cohort.population.sizes().max() <= 25


def test_an_earlier_generation_is_left_as_it_was():
    with Evolution(SearchSettings.model_validate(CMA), toy()) as evolution:
        first = evolution.first()
        before = copy.deepcopy(first.improver_state)
        once, twice = evolution.after(first), evolution.after(first)
    assert len(before["cma.subjects"]) == 1
    for name, array in before.items():
        assert first.improver_state[name].tobytes() == array.tobytes()
        assert once.improver_state[name].tobytes() == twice.improver_state[name].tobytes()


def test_constants_keep_their_ranges_and_whole_ones_stay_whole():
    kinds = [Constant(0, 1), Constant(-5, 5), Constant(0, 9, whole=True), Constant(2, 2)]
    problem = OneStructure(kinds, lambda x: np.sum((x[:3] - [2, 1.2345, 11]) ** 2) - 10)
    assert answer(problem) == pytest.approx([1, 1.2345, 8, 2], abs=1e-4)
    seen = np.array(problem.seen)
    assert (seen >= [0, -5, 0, 2]).all() and (seen <= [1, 5, 8, 2]).all()
    assert (seen[:, 2] % 1 == 0).all()


def test_a_constant_that_is_no_parameter_is_not_searched():
    problem = OneStructure([Constant(0, 1)] * 2, lambda x: np.sum((x - 0.5) ** 2), held=[1])
    found = answer(problem, generations=0, tune={"enabled": True, "effort": 30})
    drawn = {values[1] for values in problem.seen[:30]}
    assert {values[1] for values in problem.seen} == drawn
    assert found[0] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_values_of_very_different_sensitivity_are_found_in_any_unit_of_error(unit):
    weights = np.logspace(0, 4, 5)
    problem = OneStructure(
        [Constant(-1, 1)] * 5, lambda x: unit * np.abs(weights * (x - 0.3)).sum()
    )
    assert answer(problem, generations=40) == pytest.approx([0.3] * 5, abs=1e-6)


def test_an_error_that_can_not_reach_zero_is_still_brought_to_its_least():
    problem = OneStructure([Constant(-1, 1)] * 4, lambda x: 1000 + np.sum((x - 0.3) ** 2))
    assert answer(problem, generations=30) == pytest.approx([0.3] * 4, abs=1e-3)


def test_invalid_values_are_left_behind():
    def error(x):
        return np.sum((x - 0.3) ** 2) if x.max() < 0.31 else np.nan

    assert answer(OneStructure([Constant(-1, 1)] * 3, error)) == pytest.approx([0.3] * 3, abs=1e-3)
    assert len(answer(OneStructure([Constant(-1, 1)] * 3, lambda x: np.inf))) == 3


def searched_labels(memory):
    keys = CMA | CANONICAL | {"elitism": 2, "tune": {"enabled": True, "memory": memory}}
    generations = list(search(toy(), 60, **keys))
    started = set()
    for generation in generations:
        state = generation.improver_state
        assert len(state["cma.table"]) <= memory
        for label, iterations in zip(
            state["cma.subjects"]["label"], state["cma.states"]["iterations"], strict=True
        ):
            started.add((generation.number - iterations // 9, label))  # 9 in a generation
    return [label for _, label in started]


def test_the_table_spreads_the_searches_over_structures():
    with_table, without = searched_labels(1000), searched_labels(0)
    assert len(set(with_table)) == len(with_table) > 5
    assert len(set(without)) < len(without) - 3


def test_what_a_search_covers():
    table = np.array([(7, 1.0), (8, 2.0), (9, np.inf)], SEARCHED)
    cases = [
        (7, 1.5, True),  # its label
        (7, 1.0, True),
        (7, 0.9, False),  # better than all
        (1, 0.9, False),
        (1, 1.0, True),  # the same error
        (1, 0.9999, True),
        (1, 2.09, True),
        (1, 1.06, False),
        (1, 1.9, False),  # below a known error is no likeness
        (1, 2.2, False),
    ]
    labels, errors, expected = map(np.array, zip(*cases, strict=True))
    assert is_covered(table, labels, errors).tolist() == expected.tolist()
    assert not is_covered(table[:0], labels, errors).any()


@pytest.mark.parametrize(
    ("lap_errors", "leading_error", "laps"),
    [
        ([9, 8, 7.9, 7.8], 1, 2),  # six laps like the second would not close the gap
        ([9, 7, 5, 4.9, 1], 1, 4),
        ([2, 1.5, 1.01, 1.005, 1], 1, 4),  # it has caught up, and gains no more
        ([2, 1.5, 1.01, 1.005, 1.0049, 1], 3, 5),  # the leader goes on for less
        (0.99 ** np.arange(30), 3, 13),  # but not for ever
        ([np.inf, 1], 1, 1),
    ],
)
def test_when_a_search_ends(lap_errors, leading_error, laps):
    (race,) = np.array([new_race(unknowns=3, samples=18)], RACE).view(np.recarray)
    for iteration, error in enumerate(np.repeat(lap_errors, race.lap_length), start=1):
        with np.errstate(invalid="ignore"):
            note_iteration(race, iteration, error, leading_error)
        if race.is_over:
            break
    assert iteration == laps * race.lap_length


def test_rounded_constants_keep_their_labels():
    """A held whole constant is part of the structure, and must not become -0.0."""
    kinds = [Constant(-1, 1), Constant(0, 1, whole=True)]
    problem = OneStructure(kinds, lambda x: (x[0] - 0.3) ** 2, held=[1])
    keys = CMA | CANONICAL | {"init": {"random_attempts": 1000}}
    assert {len(generation.census.table) for generation in search(problem, 5, **keys)} == {1}


def test_who_waits():
    problem = toy()
    problem.solved = lambda error, hits: error < 0.01
    small, large = "(f 0.5 x x)", "(f 0.5 (f 0.5 x x) x)"

    def order(*individuals):
        trees, errors = zip(*individuals, strict=True)
        population = Population.joined([read_individual(problem.language, [t]) for t in trees])
        scores = Scores.empty(len(trees))._replace(standardized=np.array(errors))
        cohort = Cohort.without_pedigree(population, scores, np.arange(len(trees)))
        return waiting_order(problem, cohort, np.array([(0, 1.0)], SEARCHED), 0.1).tolist()

    assert order((small, 1.0), (small, np.inf), (large, 2.0), (small, 2.5)) == [3, 2, 0, 1]
    assert order((large, 1.0), (large, 0.001), (large, 0.1), (small, 9.0)) == [3, 1, 2, 0]


def test_sharing_and_parsimony_see_errors_in_any_unit_alike():
    errors = np.array([2.0, 2 * np.e, np.inf])
    for unit in (1e-30, 1, 1e30):
        assert relative_merit(unit * errors) == pytest.approx([0, 1, np.inf])
    assert relative_merit(errors, good_enough=9) == pytest.approx([0, 0, np.inf])
    assert relative_merit(np.full(2, np.inf)).tolist() == [np.inf] * 2
