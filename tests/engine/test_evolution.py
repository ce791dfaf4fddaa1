import numpy as np
import pytest

import gpsfs
from gpsfs.engine.generation import Generation
from gpsfs.engine.stages.migration import RouteExchange
from gpsfs.engine.stages.ranking import error_alone
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.threads import ThreadTeam
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.operators.reproduction import Reproduction
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import Selection
from gpsfs.gp.sexpr import read_individual, show_individual
from tests.oracles.trees import depth, parse, size
from tests.support import BINARY, Toy, language, refusal, search, texts

BASE = {"problem": "twobox", "max_generations": 1, "pop_size": 3, "multiple.subpops": 3}


def after_exchange(keys):
    """Individual i of three subpopulations of three has the trees (i i), and the label and fitness i."""
    toy = language("c: -> a", trees=2)
    population = Population.joined([read_individual(toy, [str(i)] * 2) for i in range(9)])
    cohort = Cohort.without_pedigree(
        population, Scores(np.arange(9.0), np.arange(9), *np.zeros((2, 9, 0))), np.arange(9)
    )

    settings = gpsfs.load(BASE, keys).settings
    problem = Toy(toy, lambda trees: 99)
    scorer = Scorer(settings, problem, ThreadTeam(1))
    routes = RouteExchange(settings.routes(2), error_alone, scorer, settings.terms(problem))
    last = Generation.before_first(3)._replace(number=0, cohort=cohort)
    population, scores, labels, _ = routes.exchange(last, Stream(1, 1, Purpose.EXCHANGE.value))
    trees = ["".join(text[0] for text in show_individual(toy, population, i)) for i in range(9)]
    return " ".join(trees), scores.standardized.tolist(), labels.tolist()


def test_in_a_ring_the_best_replace_the_worst_and_arrivals_are_sent_on():
    trees, fitness, labels = after_exchange({"migration.topology": "ring"})
    assert trees == "00 11 00 33 44 00 66 77 00"
    assert fitness == labels == [0, 1, 0, 3, 4, 0, 6, 7, 0]


@pytest.mark.parametrize(
    ("topology", "expected"),
    [("star", "00 66 33 33 44 00 66 77 00"), ("full", "00 00 00 33 00 00 66 00 00")],
)
def test_other_shorthands(topology, expected):
    assert after_exchange({"migration.topology": topology})[0] == expected


def routed(*exchanges):
    return {"multiple.exch_gen": 1, "exch": list(exchanges)}


@pytest.mark.parametrize("toselect", ["best", "worst", "random", "tournament, size=500"])
def test_an_arrival_is_never_replaced(toselect):
    routes = (
        {"from": source, "to": 1, "count": count, "toselect": toselect}
        for source, count in ((3, 2), (2, 1))
    )
    assert sorted(after_exchange(routed(*routes))[0].split()[:3]) == ["33", "66", "77"]


def test_from_may_equal_to():
    assert (
        after_exchange(routed({"from": 2, "to": 2, "count": 1}))[0] == "00 11 22 33 44 33 66 77 88"
    )


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"from.tree[0]": 2, "from.tree[1]": 3, "fromselect.tree[1]": "worst"}, "38"),
        ({"from.tree[1]": 3, "fromselect": "worst", "fromselect.tree[0]": "as_1"}, "88"),
        ({"from.tree[1]": 3}, "26"),
    ],
)
def test_a_composite_arrival_is_built_from_trees_and_evaluated_afresh(keys, expected):
    trees, fitness, labels = after_exchange(routed({"to": 1, "count": 1, **keys}))
    assert (trees.split()[2], fitness[2]) == (expected, 99)
    assert labels[2] not in range(9)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            routed({"from": 1, "to": 2, "count": 4}),
            "exch[1].count: subpopulation 2 would receive more",
        ),
        ({"migration": {"topology": "star", "count": 2}}, "migration.count"),
        (routed({"from": 4, "to": 2, "count": 1}), "exch[1].from: there are only 3"),
        (routed({"to": 2, "count": 1}), "exch[1].from: set either"),
        (
            routed({"to": 2, "count": 1, "from.tree[0]": 1, "fromselect.tree[1]": "as1"}),
            "fromselect.tree[1]",
        ),
        ({"exch": [{"from": 1, "to": 2, "count": 1}]}, "multiple.exch_gen: required"),
        ({"multiple.exchanges": 2}, "each exch[N] needs"),
        ({"migration.count": 2}, "migration.topology: required"),
    ],
)
def test_impossible_exchanges_are_refused(keys, cause):
    assert cause in refusal(BASE, keys)


def test_exchanges_follow_the_statistics_of_every_such_generation_but_0():
    problem = Toy(language("c: -> a"), lambda trees: abs(float(trees[0])))
    keys = {"multiple": {"subpops": 2}, "migration": {"topology": "ring", "interval": 3}}
    generations = search(
        problem, 5, pop_size=5, breed=[{"operator": "reproduction, select=best", "rate": 1}], **keys
    )
    is_level = [len(set(each.statistics.now["best"])) == 1 for each in generations]
    assert is_level == [False] * 4 + [True] * 2


def test_statistics_and_the_best_of_the_run_match_a_plain_count():
    problem, seen = (
        Toy(
            language(*BINARY),
            lambda trees: [np.nan, 2, 1e200, 1 / len(trees[0])][len(trees[0]) % 4],
        ),
        [],
    )
    for generation in search(problem, 8, pop_size=30, multiple={"subpops": 2}):
        trees, fitness = (
            list(map(parse, texts(problem, generation))),
            generation.cohort.scores.standardized,
        )
        seen.append(fitness.min())
        for row, part in enumerate([slice(60), slice(30), slice(30, 60)]):
            now, counts = (
                generation.statistics.now[row],
                np.unique(generation.cohort.labels[part], return_counts=True)[1],
            )
            assert (now["best"], now["invalid"]) == (
                fitness[part].min(),
                np.isinf(fitness[part]).sum(),
            )
            assert (now["total_nodes"], now["total_depth"]) == tuple(
                sum(map(f, trees[part])) for f in (size, depth)
            )
            assert (now["structures"], now["largest_structure"]) == (len(counts), counts.max())
            assert now["total_adjusted"] == pytest.approx((1 / (1 + fitness[part])).sum())
    best = generation.archive.champions[0]
    assert (best.standardized, best.generation) == (min(seen), np.argmin(seen))
    assert problem.fitness(show_individual(problem.language, best.individual)) == best.standardized


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_run_goes_on_when_every_individual_is_invalid(value):
    problem = Toy(language(*BINARY), lambda trees: value)
    *_, last = search(problem, 3, pop_size=20, sfs={"enabled": True, "table_size": 2})
    assert (last.statistics.now[0]["invalid"], last.archive.champions[0].standardized) == (
        20,
        np.inf,
    )


def test_a_team_does_each_item_once_and_passes_on_a_helpers_error():
    team, done = ThreadTeam(5), []
    team.run("count", lambda share: done.extend(share.block(np.arange(23))))
    assert sorted(done) == list(range(23))
    with pytest.raises(ZeroDivisionError):
        team.run("fail", lambda share: 1 / (share.number - 3))
    team.close()


@pytest.mark.parametrize("slot", [-1, 0, 10])
def test_a_selection_method_that_leaves_its_subpopulation_is_stopped(slot):
    class Always(Selection):
        name = "always"

        def select(self, pool, draws, stream):
            return np.full(len(draws), slot)

    breed = [{"operator": Reproduction(select=Always()), "rate": 1}]
    generations = search(
        Toy(language(*BINARY)), 1, pop_size=5, multiple={"subpops": 2}, breed=breed
    )
    with pytest.raises(ValueError, match="outside the subpopulation"):
        list(generations)
