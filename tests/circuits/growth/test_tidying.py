"""Merging parts and junctions changes neither what a circuit does nor its label."""

import re
from collections import Counter

import pytest

import gpsfs
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual, show_individual
from tests.circuits.helpers import (
    ALL_KINDS,
    GEARED,
    SUSPENSION,
    TUNED,
    grown_graphs,
    part,
    random_circuits,
    saved_design,
)
from tests.oracles.circuits import characteristic, response, roots, worst_relative_gap
from tests.support import EIG10


def on_first_junction(*subtrees):
    """A problem, and an individual for each subtree that grows on the embryo's first junction."""
    problem = gpsfs.load(TUNED).make_problem()
    trees = (f"(embryo {subtree} end_bond end_junction)" for subtree in subtrees)
    return problem, Population.joined([read_individual(problem.language, [tree]) for tree in trees])


def designs(problem, population):
    return [problem.design(population.extract([index])) for index in range(len(population.spans))]


@pytest.mark.parametrize(
    "sources", [(TUNED, ALL_KINDS), (SUSPENSION,), (TUNED, {"app.embryo": GEARED})]
)
def test_tidying_keeps_the_response_and_leaves_one_constant_for_each_value(sources):
    problem, population = random_circuits(*sources)
    tidy = problem.fitting().unknowns(population).population
    assert problem.sizes(tidy).sum() < problem.sizes(population).sum()

    hertz = [0.03, 0.7]
    pairs = zip(grown_graphs(problem, population), grown_graphs(problem, tidy), strict=True)
    for index, (before, after) in enumerate(pairs):
        expected = response(before.document(), hertz)
        assert response(after.document(), hertz) == pytest.approx(expected, rel=1e-5, abs=1e-12)
        (text,) = show_individual(problem.language, tidy, index)
        assert "(+" not in text
        assert "(-" not in text
        assert read_individual(problem.language, [text]).depths()[0] == tidy.depths()[index]

    again = problem.fitting().unknowns(tidy).population
    assert (again.sizes() == tidy.sizes()).all()


def test_like_parts_and_like_junctions_merge():
    problem, population = on_first_junction(
        part("C", part("R"), f"(insert_J1 end_bond {part('C', part('R'))} end_bond)")
    )
    (graph,) = grown_graphs(problem, problem.fitting().unknowns(population).population)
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
    assert labels[0] == labels[1]
    assert len(set(labels)) == 3


@pytest.mark.parametrize(
    "sources",
    [(EIG10, ALL_KINDS), (SUSPENSION,), (EIG10, {"app.embryo": GEARED, "app.series.C": "E6"})],
)
def test_merging_keeps_the_eigenvalues_and_the_response_and_parts_that_can_be_had(sources):
    problem, population = random_circuits(*sources)
    pairs = list(zip(grown_graphs(problem, population), designs(problem, population), strict=True))[
        ::3
    ]
    assert any(len(shown.parts()) < len(grown.parts()) for grown, shown in pairs)
    for grown, shown in pairs:
        assert all(map(problem.settings.offers, problem.added_parts(shown)))
        before = grown.document()
        after = shown.document()
        exact = roots(characteristic(before))
        assert worst_relative_gap(roots(characteristic(after)), exact) < 1e-7
        assert response(after, [0.7]) == pytest.approx(response(before, [0.7]), rel=1e-5, abs=1e-12)


def test_like_parts_remain_only_where_they_have_an_eigenvalue_at_zero():
    problem, population = random_circuits(EIG10, {"app.value_range": "1e-30, 1e30"})
    for graph in designs(problem, population):
        added = problem.added_parts(graph)
        neighbours = Counter(
            (parent, node.kind)
            for node, parent in zip(graph.nodes, graph.parents, strict=True)
            if node in added
        )
        repeated = {(graph.nodes[at].kind, kind) for (at, kind), n in neighbours.items() if n > 1}
        assert repeated <= {(Kind.J1, Kind.C), (Kind.J0, Kind.I)}


def test_every_output_of_the_papers_run_has_the_same_merged_circuit():
    result = gpsfs.run(EIG10, {"popsize": 200, "max_generations": 60})
    problem = gpsfs.load(EIG10).make_problem()
    grown_parts = problem.sizes(read_individual(problem.language, result.best.trees))[0]
    design = saved_design(result)
    assert design["parts"] == result.details["parts"] < grown_parts
    assert design["nodes"] == result.details["design"]["nodes"]
    assert gpsfs.export(result.folder, "sexpr").strip() == result.best.trees[0]
    names = {node["id"] for node in design["nodes"] if "value" in node}
    texts = [gpsfs.export(result.folder, name) for name in ("design", "spice", "bom", "dot")]
    for text in [*texts, "\n".join(result.tables[0].lines())]:
        assert set(re.findall(r"\b(?:[RCL]\d+|Rs|RL)\b", text)) == names
