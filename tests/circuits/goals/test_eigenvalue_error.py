"""The paper's error, against the oracle and against cases worked out directly."""

import pytest

import gpsfs
from tests.circuits.helpers import adding, saved_design
from tests.oracles.circuits import order_and_error
from tests.oracles.trees import grow_design, parse
from tests.support import EIG10, evolved

EMPTY = "(embryo end_junction end_bond end_junction)"


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"app.elements": "R C L TF GY", "app.targets": "-1e-3, -40+-900j, -40+-900j"},
        {
            "app.targets": "-1, -1, -1, 0",
            "breed[2].operator": "mutation, method=full, depth=5",
            "sfs.enabled": "off",
        },
    ],
)
def test_random_and_evolved_trees_agree_with_the_oracle(keys):
    problem, found = evolved(EIG10, {"popsize": 100, "max_nodes": 250} | keys, generations=60)
    for (tree,), error, _ in found:
        _, exact = order_and_error(grow_design(parse(tree)), problem.settings.targets)
        assert error == pytest.approx(exact, rel=1e-7, abs=1e-7), tree


def test_the_best_of_a_run_agrees_with_the_oracle_and_with_eval():
    result = gpsfs.run(EIG10, {"max_generations": 150, "checkpoint.interval": 0})
    error = result.best.standardized
    design = saved_design(result)
    order, exact = order_and_error(design, gpsfs.load(EIG10).app.targets)
    assert len(design["eigenvalues"]) == order
    assert error == pytest.approx(exact, abs=1e-9)

    assert gpsfs.evaluate(EIG10, trees=result.best.trees)["standardized"] == error
    merged = gpsfs.evaluate(EIG10, design=result.folder / "design.json")
    assert merged["standardized"] == pytest.approx(error, abs=1e-12)


@pytest.mark.parametrize(
    ("tree", "targets", "error", "solved"),
    [
        (EMPTY, "-1, -3", 6, False),
        (adding(("I", 0)), "-50.25", 0, True),
        (adding(("I", 0)), "-50, -100", (0.25 + 200) / 2, False),
        (adding(("I", -7)), "-1", 2, False),  # clipped to 1e-6, and far beyond the cap
        (adding(*[("C", 0)] * 3), "-1", 2 * 2 + 1 - 3 / 50.25, False),
        (adding(*[("C", 0)] * 4), "-1", 2 * 4, False),  # above three times the order
    ],
)
def test_errors_worked_by_hand(tree, targets, error, solved):
    scored = gpsfs.evaluate(EIG10, {"app.targets": targets}, trees=tree)
    assert (scored["standardized"], scored["solved"]) == (pytest.approx(error, abs=1e-12), solved)
