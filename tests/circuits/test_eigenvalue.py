import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import gpsfs
from gpsfs.circuits.pairing import FREE, Pairing, pair
from gpsfs.circuits.targets import parse_targets
from gpsfs.jit.policy import kernel
from tests.oracles.circuits import order_and_error
from tests.oracles.trees import grow_design, parse
from tests.support import EIG10, evolved, refusal, write

EMPTY = "(embryo end_junction end_bond end_junction)"


def adding(*parts):
    tree = "end_junction"
    for kind, exponent in parts:
        tree = f"(add_{kind} {exponent} {tree} end_bond end_element)"
    return f"(embryo {tree} end_bond end_junction)"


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
    design = json.loads((result.folder / "design.json").read_text())
    order, exact = order_and_error(design, gpsfs.load(EIG10).app.targets)
    assert (len(design["eigenvalues"]), result.best.standardized) == (
        order,
        pytest.approx(exact, abs=1e-9),
    )
    assert (
        gpsfs.evaluate(EIG10, trees=result.best.trees)["standardized"] == result.best.standardized
    )
    merged = gpsfs.evaluate(EIG10, design=result.folder / "design.json")
    assert merged["standardized"] == pytest.approx(result.best.standardized, abs=1e-12)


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


def test_values_are_powers_of_ten_about_the_centre_of_their_range():
    ranges = {"app.value_range": {"C": "1nF, 100n", "L": [1, "4.7k"]}}
    design = gpsfs.evaluate(EIG10, ranges, trees=adding(("C", 0.5), ("I", 9), ("R", "(- 2 -1)")))[
        "design"
    ]
    values = {node["id"]: node.get("value") for node in design["nodes"]}
    assert (values["C1"], values["L1"], values["R1"]) == (pytest.approx(10**-7.5), 4700, 1000)


@kernel
def compiled_pair(pairing, rows, columns):
    pair(pairing, rows, columns)


@given(st.integers(0, 10**6), st.integers(0, 40), st.integers(1, 20))
def test_the_pairing_is_as_good_as_scipys(seed, rows, spare):
    columns = max(rows + spare - 1, 1)
    costs = np.sqrt(np.random.default_rng(seed).integers(0, 30, (rows, columns)))
    pairing = Pairing.empty(max(rows, 1), columns)
    pairing.costs[:rows, :columns] = costs
    compiled_pair(pairing, rows, columns)
    pairs = [(row, column) for column, row in enumerate(pairing.row_of) if row != FREE]
    assert sorted(row for row, _ in pairs) == list(range(rows))
    assert sum(costs[each] for each in pairs) == pytest.approx(
        costs[linear_sum_assignment(costs)].sum()
    )


@pytest.mark.parametrize(
    "written",
    [
        "-0.1±5j, -3",
        "-0.1 +- 5i; -3",
        ["-.1+5J", "-3e0"],
        "-0.1+5j,-3,-0.1-5j",
        "−0.1 +/- j5, −3,",
        [-0.1 - 5j, -3],
    ],
)
def test_targets_as_people_write_them(written):
    assert parse_targets(written) == (-0.1 + 5j, -0.1 - 5j, -3)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("targets", "1+2j", "unstable"),
        ("targets", "-1±2", "expected values such as"),
        ("targets", "-1 -2", "expected values such as"),
        ("targets", "-0,5", "decimals take a point"),
        ("targets", "0", "not 0"),
        ("elements", "R, X", "not 'R, X'"),
        ("value_range", "5, 1", "a lowest and a highest"),
    ],
)
def test_bad_keys_are_refused(key, value, cause):
    assert cause in refusal(EIG10, {f"app.{key}": value})


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not valid JSON"), ('{"nodes": []}', "bonds: required"), ("[]", "expected keys")],
)
def test_bad_design_files_are_refused(text, cause):
    with pytest.raises(gpsfs.InputError, match=cause):
        gpsfs.evaluate(EIG10, design=write("design.json", text))


@pytest.mark.parametrize("depth", [1, 59, 60, 61, 62, 64, 65, 300])
def test_numbers_of_any_depth_against_their_sum(depth):
    rng, text, total = np.random.default_rng(depth), "0.5", 0.5
    for _ in range(depth):
        a, b = rng.uniform(-0.1, 0.1, 2).tolist()
        sign = "+-"[rng.integers(2)]
        text, total = (
            f"({sign} {text} (- {a!r} {b!r}))",
            total + (a - b) * (1 if sign == "+" else -1),
        )
    parts = (
        f"(add_C (- 0.25 {text}) (add_I -1 end_junction end_bond end_element) end_bond end_element)"
    )
    nodes = gpsfs.evaluate(EIG10, trees=f"(embryo {parts} end_bond end_junction)")["design"][
        "nodes"
    ]
    values = {node["kind"]: node.get("value") for node in nodes}
    assert (values["C"], values["I"]) == (pytest.approx(10 ** (0.25 - total), rel=1e-12), 0.1)
