"""The true structures of circuits and formulas, and their columns in `stats.csv`."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.analysis.eigenvalues import eigenvalues
from gpsfs.engine.evolution import Evolution
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.gp.sexpr import read_individual
from gpsfs.study.records import read_record
from gpsfs.study.statistics.history import quartile_curves, read_history
from tests.circuits.helpers import ALL_KINDS, GEARED, LOWPASS, adding, random_circuits
from tests.support import EIG10, ISLANDS, ROOT, SMALL, cli

QUARTIC = {"problem": "regression", "app.use_ercs": True, "pop_size": 300, "max_generations": 1}
WITH_ZERO = {"app.targets": "0, -0.1+-5j, -1+-2j, -2+-1j"}  # so that every eigenvalue is kept
CIRCUITS = [
    (EIG10, WITH_ZERO, ALL_KINDS),
    (EIG10, WITH_ZERO, {"app.value_range": "0.3, 3"}),
    (EIG10, WITH_ZERO, {"app.embryo": GEARED, "app.series.C": "E6"}),
    (LOWPASS,),
]


def generations_of(*sources):
    """Yields the problem with each generation of its run."""
    config = gpsfs.load(*sources)
    problem = config.make_problem()
    with Evolution(config.settings, problem) as evolution:
        generation = evolution.first()
        yield problem, generation
        for _ in range(config.settings.max_generations):
            generation = evolution.after(generation)
            yield problem, generation


def random_formulas():
    problem, generation = next(generations_of(QUARTIC, {"init.depth": "1-4"}))
    return problem, generation.cohort.population


def errors_of(problem, population):
    scores = Scores.empty(len(population.spans))
    problem.evaluator()(population, np.arange(len(population.spans)), scores)
    return scores.standardized


def hashes_of(problem, *texts):
    individuals = [read_individual(problem.language, [text]) for text in texts]
    return problem.structures(Population.joined(individuals)).tolist()


@pytest.fixture(params=[*CIRCUITS, None], ids=["kinds", "narrow", "geared", "filter", "formulas"])
def sample(request):
    """A problem, and a packed population of random trees."""
    problem, population = random_circuits(*request.param) if request.param else random_formulas()
    return problem, population.copy()


def test_the_reduced_form_is_smaller_with_the_same_error_and_structure(sample):
    problem, population = sample
    before = [array.tobytes() for array in (*population.genes, population.spans)]
    reduced, lower, upper, _ = problem.reduced(population)
    assert [array.tobytes() for array in (*population.genes, population.spans)] == before

    assert reduced.sizes().sum() < population.sizes().sum()
    assert errors_of(problem, reduced) == pytest.approx(errors_of(problem, population), rel=1e-6)
    assert (problem.structures(reduced) == problem.structures(population)).all()
    assert (lower <= reduced.genes.constants).all()
    assert (reduced.genes.constants <= upper).all()


def test_without_a_target_of_zero_a_reduced_circuit_loses_only_eigenvalues_at_zero():
    problem, population = random_circuits(EIG10)
    reduced = problem.reduced(population.copy()).population
    lost = 0
    for slot in range(len(population.spans)):
        designs = [problem.design(each.extract(np.array([slot]))) for each in (population, reduced)]
        before, after = (np.sort(np.abs(eigenvalues(each.network())[1])) for each in designs)
        assert after[after > 0] == pytest.approx(before[before > 0], rel=1e-6)
        lost += len(before) - len(after)
    assert lost > 0


def test_reducing_twice_changes_at_most_the_order_of_branches(sample):
    problem, population = sample
    once = problem.reduced(population).population
    twice = problem.reduced(once).population
    for individual in range(len(once.spans)):
        first = once.tree(individual, 0)
        second = twice.tree(individual, 0)
        assert sorted(second.opcodes) == sorted(first.opcodes)
        assert sorted(second.constants) == pytest.approx(sorted(first.constants), abs=1e-12)


def test_one_structure_has_one_size_and_with_equal_constants_one_error(sample):
    problem, population = sample
    hashes = problem.structures(population)
    reduced = problem.reduced(population).population
    reduced.genes.constants[:] = 0.25
    _, first, structures = np.unique(hashes, return_index=True, return_inverse=True)
    assert len(first) < len(hashes)

    peers = first[structures]
    for counts in (problem.sizes(reduced), reduced.spans["constants"]):
        assert (counts[peers] == counts).all()
    errors = errors_of(problem, reduced)
    assert errors[peers] == pytest.approx(errors, rel=1e-6)


@pytest.mark.parametrize(
    ("sources", "kind", "merges"),
    [
        ((EIG10,), "R", True),
        ((EIG10,), "I", True),
        ((EIG10,), "C", True),
        ((EIG10, WITH_ZERO), "C", False),  # two in series have an eigenvalue at 0
        ((LOWPASS, {"app.series": "E12"}), "C", False),
        ((EIG10, {"app.value_range": "0.9, 1.1"}), "R", False),
    ],
)
def test_a_second_like_part_is_no_new_structure_if_one_part_can_stand_for_both(
    sources, kind, merges
):
    problem = gpsfs.load(*sources).make_problem()
    single, double = hashes_of(problem, adding((kind, 0)), adding((kind, 0), (kind, 0)))
    assert (single == double) == merges


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("(+ (* x 2) (+ x (sin 1)))", "(+ (+ 5 x) (* 3 x))", True),
        ("(* x (* (sin x) (/ 1 2)))", "(* (* 7 x) (sin x))", True),
        ("(+ 1 (+ x 2))", "(+ x 3)", False),
        ("(+ 1 (+ x 2))", "(+ (+ 1 2) x)", False),
        ("(- x 1)", "(- 1 x)", False),
        ("(* x (+ x 1))", "(+ (* x x) 1)", False),
    ],
)
def test_formulas(first, second, is_same):
    one, other = hashes_of(gpsfs.load(QUARTIC).make_problem(), first, second)
    assert (one == other) == is_same


def test_the_columns_are_the_counts_of_all_individuals_hashes():
    keys = {"popsize": 200, "max_generations": 9, "output.structures_interval": 4}
    expected = []
    for problem, generation in generations_of(ISLANDS, keys):
        hashes = problem.structures(generation.cohort.population)
        for some in (hashes, *np.split(hashes, 10)):
            members = Counter(some.tolist())
            is_counted = generation.number in (0, 4, 8)
            expected.append((len(members), max(members.values())) if is_counted else (np.nan,) * 2)

    result = gpsfs.run(ISLANDS, keys, out="run")
    columns = result.statistics()
    found = np.column_stack([columns["true_structures"], columns["largest_true_structure"]])
    np.testing.assert_array_equal(found, expected)
    assert columns["true_structures"][0] < columns["structures"][0]

    text = Path("run/stats.csv").read_text()
    assert text.splitlines()[0].endswith(",invalid,true_structures,largest_true_structure")
    assert text.endswith(",,\n")
    assert gpsfs.run_in_memory(ISLANDS, keys).files["stats.csv"] == text


def test_canonical_labels_are_counted_in_every_generation():
    columns = gpsfs.run_in_memory(EIG10, SMALL, {"sfs.labels": "canonical"}).statistics()
    assert (columns["true_structures"] == columns["structures"]).all()
    assert (columns["largest_true_structure"] == columns["largest_structure"]).all()


def test_a_curve_goes_through_the_generations_that_were_counted():
    result = gpsfs.run(EIG10, SMALL, {"max_generations": 25})
    history = read_history(read_record(result.folder)).where_counted("true_structures")
    times, quartiles = quartile_curves([history], "true_structures", "generation")
    assert times.tolist() == [0, 10, 20]
    assert (quartiles.median == result.statistics()["true_structures"][::10]).all()


@pytest.mark.parametrize("has_checkpoint", [True, False])
def test_an_older_run_keeps_its_columns_and_is_reported_beside_a_new_one(has_checkpoint):
    old = Path("runs/old")
    shutil.copytree(ROOT / "tests/fixtures/format-2/study/sfs.enabled=on/seed-1", old)
    before = (old / "stats.csv").read_text()
    if not has_checkpoint:  # as if it had been killed before its first
        shutil.rmtree(old / "checkpoints")
        for path in old.glob("[!.]*"):
            if path.name not in ("params.yaml", "stats.csv"):
                path.unlink()

    assert gpsfs.resume(old, {"max_generations": 12}).generations == 12
    after = (old / "stats.csv").read_text()
    assert after.splitlines()[0] == before.splitlines()[0]
    assert {line.count(",") for line in after.splitlines()} == {11}

    gpsfs.run(old / "params.yaml", out="runs/new")
    for folder, is_counted in (("runs", True), (old, False)):
        assert cli("report", folder).exit_code == 0
        figure = Path(folder, "report-files/structures.svg").read_text()
        assert "True structures" in figure
        assert ("not counted" not in figure) == is_counted
