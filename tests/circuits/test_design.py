import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import signal

import gpsfs
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.series import SERIES
from gpsfs.engine.evolution import Evolution
from gpsfs.gp.fitting import Trial
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual, show_individual
from gpsfs.jit.lanes import aligned
from tests.circuits.bondgraph.test_exports import needs_ngspice, simulate
from tests.oracles.circuits import (
    characteristic,
    hits_and_solved,
    response,
    roots,
    worst_relative_gap,
)
from tests.support import ROOT, cli, refusal, write

TUNED, LOWPASS, SUSPENSION = (
    ROOT / "params" / f"{name}.yaml" for name in ("eig10-tuned", "lowpass", "suspension")
)
ALL_KINDS = {"app.elements": "R C I TF GY"}
QUICK = {"tune.shrink_evaluations": 0, "max_generations": 400}
GEARED = {
    "nodes": [
        {"id": name, "kind": kind, "value": None if kind in ("Sf", 0, 1) else 2}
        for name, kind in zip("sjtkgrm", ["Sf", 0, "TF", 1, "GY", "R", "L"], strict=True)
    ],
    "bonds": [list(pair) for pair in ("sj", "jt", "tk", "kg", "rg", "km")],
    "sites": ["m", "k", ["g", "r"], "j", ["j", "t"]],
    "output": "m",
}


def random_circuits(*sources):
    config = gpsfs.load(*sources, {"tune.enabled": False, "popsize": 150, "init.depth": "2-5"})
    problem = config.make_problem()
    with Evolution(config.settings, problem) as evolution:
        return problem, evolution.first().cohort.population


def graphs(problem, population):
    return [
        problem.development.graph(population.tree(index, 0))
        for index in range(len(population.spans))
    ]


@pytest.mark.parametrize(
    "sources", [(TUNED, ALL_KINDS), (SUSPENSION,), (TUNED, {"app.embryo": GEARED})]
)
def test_tidying_keeps_the_response_and_leaves_one_constant_for_each_value(sources):
    problem, population = random_circuits(*sources)
    tidy = problem.fitting().unknowns(population).population
    assert problem.sizes(tidy).sum() < problem.sizes(population).sum()
    hertz = [0.03, 0.7]
    for index, (before, after) in enumerate(
        zip(graphs(problem, population), graphs(problem, tidy), strict=True)
    ):
        assert response(after.document(), hertz) == pytest.approx(
            response(before.document(), hertz), rel=1e-5, abs=1e-12
        )
        (text,) = show_individual(problem.language, tidy, index)
        assert "(+" not in text and "(-" not in text
        assert read_individual(problem.language, [text]).depths()[0] == tidy.depths()[index]
    again = problem.fitting().unknowns(tidy).population
    assert (again.sizes() == tidy.sizes()).all()


def part(kind, rest="end_junction", bond="end_bond", exponent=0):
    return f"(add_{kind} {exponent} {rest} {bond} end_element)"


def on_first_junction(*subtrees):
    problem = gpsfs.load(TUNED).make_problem()
    trees = (f"(embryo {subtree} end_bond end_junction)" for subtree in subtrees)
    return problem, Population.joined([read_individual(problem.language, [tree]) for tree in trees])


def test_like_parts_and_like_junctions_merge():
    problem, population = on_first_junction(
        part("C", part("R"), f"(insert_J1 end_bond {part('C', part('R'))} end_bond)")
    )
    (graph,) = graphs(problem, problem.fitting().unknowns(population).population)
    added = {
        node.id: node.value for node in graph.nodes if node not in problem.development.embryo.nodes
    }
    assert added == pytest.approx({"R1": 2, "C1": 0.5})


def test_canonical_labels_are_blind_to_values_and_order_but_not_to_structure():
    tank = f"(insert_J0 end_bond {part('I')} end_bond)"
    problem, population = on_first_junction(
        part("R", part("C", bond=tank)),
        part("I", part("R", exponent="(+ 1 2)"), f"(insert_J0 end_bond {part('C')} end_bond)"),
        part("R", part("C", part("I"))),
        part("C", part("R", bond=tank)),
    )
    labels = problem.structures(population).tolist()
    assert (labels[0] == labels[1], len(set(labels))) == (True, 3)


@pytest.mark.parametrize(
    "sources",
    [(TUNED, ALL_KINDS), (LOWPASS, ALL_KINDS), (LOWPASS, {"app.embryo": GEARED}, ALL_KINDS)],
)
def test_the_jacobian_agrees_with_differences(sources):
    problem, population = random_circuits(*sources)
    fitting = problem.fitting()
    tidy, lower, upper, _ = fitting.unknowns(population)
    tidy.genes.constants[:] = np.clip(tidy.genes.constants, lower + 0.1, upper - 0.1)
    count, rng = len(tidy.spans), np.random.default_rng(0)

    def evaluate():
        arrays = np.zeros((count, fitting.residuals)), aligned(count, fitting.residuals, 128)
        fitting.evaluate(Trial(tidy, np.arange(count), np.arange(count) % fitting.stages, *arrays))
        return arrays

    (residuals, jacobian), direction = evaluate(), 1e-7 * rng.normal(size=len(lower))
    tidy.genes.constants[:] += direction
    changes, checked = evaluate()[0] - residuals, 0
    for fit, span in enumerate(tidy.spans[:, 0]):
        if np.isfinite(residuals[fit, 0]) and abs(residuals[fit]).max() < 400:
            own = direction[span["first_constant"] :][: span["constants"]]
            assert changes[fit] == pytest.approx(
                jacobian[fit, :, : len(own)] @ own, rel=0.02, abs=2e-10
            )
            checked += 1
    assert checked > 30


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        (TUNED, {}),
        (TUNED, {"app.targets": "-0.02+-0.1j, -0.05, -0.3"}),
        (TUNED, {"app.targets": "-100+-5000j, -900, 0", "app.elements": "R C GY"}),
        (TUNED, {"app.targets": "-2, -2, -2, -1+-1j"}),
        (TUNED, {"app.targets": "0, 0, -1"}),
        (TUNED, {"app.targets": "-1e-3+-1e-2j, -1e8"}),
        (SUSPENSION, {}),
    ],
)
def test_targets_are_met_and_the_exported_matrix_has_them(file, keys):
    result, targets = gpsfs.run(file, QUICK, keys), gpsfs.load(file, keys).app.targets
    design = json.loads((result.folder / "design.json").read_text())
    is_repeated = targets.count(-2) == 3
    tolerance = 0.025 if file == SUSPENSION else 1e-4 if is_repeated else 1e-9
    assert (result.best.hits, result.solved) == (len(targets), True)
    assert hits_and_solved(design, targets, tolerance) == (len(targets), True)
    system = signal.StateSpace(*json.loads(gpsfs.export(result.folder, "statespace")).values())
    reported = np.array(design["eigenvalues"]) @ [1, 1j]
    assert worst_relative_gap(np.linalg.eigvals(system.A) - 1, reported - 1) < (
        1e-3 if is_repeated else 1e-8
    )


def test_values_come_from_their_series_and_ranges_and_the_error_is_theirs():
    keys = {
        "app": {
            "targets": "-100+-900j, -300+-200j",
            "series": {"R": "e96", "C": "E12", "L": "E24"},
            "value_range.C": "1u, 1m",
        }
    }
    result = gpsfs.run(TUNED, QUICK, keys)
    design = json.loads((result.folder / "design.json").read_text())
    upper = sorted((z for z in roots(characteristic(design)) if z.imag > 0), key=abs)
    parts = np.array(upper).view(float)
    worst_miss = abs(parts / [-300, 200, -100, 900] - 1).max()
    assert (result.solved, result.best.standardized) == (True, pytest.approx(worst_miss))
    added = [
        row
        for row in csv.DictReader(gpsfs.export(result.folder, "bom").splitlines())
        if row["origin"] == "added"
    ]
    assert len(added) == design["parts"]
    for row in added:
        series, unit = {"R": ("E96", "Ω"), "C": ("E12", "F"), "I": ("E24", "H")}[row["kind"]]
        assert float(f"{float(row['value']):e}"[:8]) in [
            digits / SERIES[series][0] for digits in SERIES[series]
        ]
        assert row["unit"] == unit and (unit != "F" or 1e-6 <= float(row["value"]) <= 1e-3)


def test_the_series_are_the_standards():
    assert SERIES["E12"] == (10, 12, 15, 18, 22, 27, 33, 39, 47, 56, 68, 82)
    assert (len(SERIES["E96"]), SERIES["E96"][1:4], SERIES["E96"][-2:]) == (
        96,
        (102, 105, 107),
        (953, 976),
    )
    assert SERIES["E6"] == (10, 15, 22, 33, 47, 68)
    assert SERIES["E48"][:6] == (100, 105, 110, 115, 121, 127)
    assert SERIES["E192"][-9:] == (898, 909, 920, 931, 942, 953, 965, 976, 988)
    assert SERIES["E192"][::2] == SERIES["E96"]
    assert SERIES["E96"][::2] == SERIES["E48"]


@pytest.mark.parametrize(("series", "count"), [("e6", 6), ("E48", 48), ("E192", 192)])
def test_each_series_can_be_asked_for(series, count):
    app = gpsfs.load(TUNED, {"app.series": series, "app.value_range": "1k, 9.99k"}).app
    assert len(app.allowed_values(Kind.R)) == count


def test_values_and_frequencies_are_read_as_on_parts_and_in_spice():
    keys = {
        "value_range": {"C": "4n7F, 1uF", "R": "4R7, 7megohm", "L": "2u2H to 4m7"},
        "bands": [{"from": "4k7Hz", "to": "7megHz", "max_db": -9}],
    }
    app = gpsfs.load(LOWPASS, {"app": keys}).app
    assert app.value_range == {"R": (4.7, 7e6), "C": (4.7e-9, 1e-6), "I": (2.2e-6, 4.7e-3)}
    assert (app.bands[1].start, app.bands[1].end) == (4700, 7e6)


@pytest.fixture(scope="module")
def lowpass(tmp_path_factory):
    return gpsfs.run(LOWPASS, QUICK, out=tmp_path_factory.mktemp("lowpass"))


def test_the_filter_meets_its_mask_and_all_its_formats_open(lowpass):
    design = json.loads(gpsfs.export(lowpass.folder, "design"))
    passed, stopped = (
        20 * np.log10(abs(response(design, np.geomspace(*ends, 500))))
        for ends in ((1, 1e3), (2e3, 1e5))
    )
    assert (lowpass.solved, passed.min() >= -6.29, passed.max() <= -5.76, stopped.max() <= -66) == (
        True,
    ) * 4
    for name in ("svg", "tree-svg", "schematic", "plot"):
        assert ElementTree.fromstring(gpsfs.export(lowpass.folder, name)).tag.endswith("svg")
    assert gpsfs.export(lowpass.folder, "dot").count("->") == len(design["bonds"])


@needs_ngspice
def test_ngspice_agrees_that_the_mask_is_met(lowpass):
    hertz, decibels, _ = simulate(gpsfs.export(lowpass.folder, "spice"))
    assert decibels[hertz <= 1000] == pytest.approx(-6.025, abs=0.265)
    assert decibels[hertz >= 2000].max() <= -66


def trap_design(capacitance):
    """A series resonator across the load, which shorts it in a very narrow range of frequencies."""
    nodes = {
        "in": ("Se", 0),
        "a": ("1", 0),
        "b": ("0", 0),
        "c": ("1", 0),
        "Rs": ("R", 1e3),
        "RL": ("R", 1e3),
    }
    nodes |= {
        "R1": ("R", 500),
        "C1": ("C", capacitance),
        "I1": ("I", 1 / capacitance / 1234.567**2),
    }
    bonds = [
        ["in", "a"],
        ["a", "Rs"],
        ["a", "b"],
        ["b", "RL"],
        ["b", "c"],
        ["c", "R1"],
        ["c", "C1"],
        ["c", "I1"],
    ]
    listed = [{"id": name, "kind": kind, "value": value} for name, (kind, value) in nodes.items()]
    return write("design.json", json.dumps({"nodes": listed, "bonds": bonds, "output": "RL"}))


@pytest.mark.parametrize("capacitance", [1e-7, 1e-10, 1e-13])
def test_a_notch_between_any_sampled_frequencies_is_found(capacitance):
    bands = {"app.bands": [{"from": 0, "to": "1 kHz", "min_db": "-7dB"}]}
    scored = gpsfs.evaluate(LOWPASS, bands, design=trap_design(capacitance))
    assert scored["standardized"] == pytest.approx(-7 - 20 * np.log10(1 / 4), rel=1e-3)


def test_the_yield_is_the_share_of_copies_that_meet_the_goal():
    # At resonance the gain is R1 / (1000 + 2 * R1), and at least 1/4 when R1 is at least 500.
    bands = f"app.bands=[{{from: 1, to: 1k, min_db: {20 * np.log10(1 / 4)}}}]"
    command = ["eval", LOWPASS, "-p", bands, "--design", trap_design(1e-7), "--part-tolerance"]
    assert json.loads(cli(*command, "5%").stdout)["yield"] == pytest.approx(0.5, abs=0.05)
    assert cli(*command, "5").exit_code == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            {"bands": [{"from": 1, "to": 9, "min_db": -3}, {"from": 9, "to": 20, "max_db": -6}]},
            "contradict each other at 9 Hz",
        ),
        ({"bands": [{"from": 1, "to": 9, "min_db": -3, "max_db": -6}]}, "min_db must be below"),
        ({"bands": [{"from": 9, "to": 1, "min_db": -3}]}, "above its end"),
        ({"bands": [{"from": 1, "to": 9}]}, "needs min_db"),
        ({"embryo": GEARED | {"sites": ["t"]}}, "no junction"),
        ({"embryo": GEARED | {"sites": [["s", "k"]]}}, "no bond"),
        ({"embryo": GEARED | {"bonds": [*GEARED["bonds"], ["j", "k"]]}}, "loop"),
        (
            {
                "embryo": GEARED
                | {"nodes": [{"id": "s", "kind": "Sf", "value": 10}, *GEARED["nodes"][1:]]}
            },
            "takes no value",
        ),
        ({"series": "E7"}, "one of E6, E12, E24"),
        ({"series": "E12", "value_range": "1.01, 1.1"}, "no E12 value"),
    ],
)
def test_contradictions_are_refused_with_the_reason(keys, cause):
    assert cause in refusal(LOWPASS, {"app": keys})


@pytest.mark.parametrize(("start", "end"), [(0, "1G"), (1e-3, 1e15)])
def test_a_very_wide_band_is_checked_down_to_its_start(start, end):
    keys = {"app.bands": [{"from": start, "to": end, "min_db": -7}]}
    blocks_dc = f"(embryo {part('C', exponent=9)} end_bond end_junction)"
    assert gpsfs.evaluate(LOWPASS, keys, trees=blocks_dc)["standardized"] > 30


def test_eval_names_the_parts_that_the_settings_do_not_offer():
    assert gpsfs.evaluate(
        LOWPASS, {"app.series.C": "E12", "app.series.R": "E12"}, design=trap_design(1e-7)
    )["unavailable_parts"] == ["R1"]
