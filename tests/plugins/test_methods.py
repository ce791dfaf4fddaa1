"""What each kind of plug-in is given, and what becomes of what it returns."""

import io

import numpy as np
import pandas as pd
import pytest

import gpsfs
from gpsfs.gp.sexpr import split_trees
from tests.support import EIG10, ROOT, SMALL

ISLANDS = {"multiple.subpops": 2, "popsize": 62}  # of an odd size, for operators with two children
EXAMPLES = {"plugins": sorted((ROOT / "examples" / "plugins").glob("*.py"))}


def run(*keys):
    return gpsfs.run_in_memory(EIG10, SMALL, *keys)


def only(operator):
    return {"breed": [{"operator": operator, "rate": 1}]}


def lineage(result):
    return pd.read_csv(io.StringIO(result.files["lineage.csv"]), converters={"fitness": float})


def generations(*keys):
    """The columns of each generation of a run."""
    seen = []

    @gpsfs.hook
    def collect(group):
        seen.append(pd.DataFrame(group.columns()))

    run(*keys, {"hook": collect})
    return seen


@gpsfs.selection
def in_order(group, count):
    return np.argsort(group.cost, kind="stable")[np.arange(count) % len(group)]


@gpsfs.operator
def swap(mother, father):
    return (
        mother.replace(mother.point, father[father.point]),
        father.replace(father.point, mother[mother.point]),
    )


@gpsfs.survival
def best_of_both(group, count):
    return np.argsort(group.cost, kind="stable")[:count]


def test_a_selection_like_a_built_in_one_gives_the_same_run():
    def keys(method):
        routes = [{"from": 1, "to": 2, "count": 3, "fromselect": method}]
        return only({"name": "mutation", "select": method}) | {
            "exch": routes,
            "multiple.exch_gen": 2,
        }

    table = {"sfs.table_size": 5}  # so that some can't be chosen
    assert run(ISLANDS, table, keys(in_order)).files == run(ISLANDS, table, keys("best")).files


def test_a_survival_rule_like_a_built_in_one_gives_the_same_run():
    assert (
        run(ISLANDS, {"survival": best_of_both}).files
        == run(ISLANDS, {"survival": "elitist"}).files
    )


@pytest.mark.parametrize("problem", ["eig10", "lawnmower"])
def test_an_operator_like_crossover_makes_the_same_children(problem):
    def children(operator):
        keys = {
            "max_generations": 1,
            "sfs.enabled": True,
            "sfs.structure_rate": 0.5,
            "max_nodes": 200,
        }
        file = ROOT / "params" / f"{problem}.yaml"
        result = gpsfs.run_in_memory(file, ISLANDS, keys, only(operator), {"output.lineage": True})
        return result.population()["tree"], lineage(result)["change"][62:]

    trees, changes = children(swap)
    expected_trees, expected_changes = children("crossover")
    assert trees == expected_trees
    # The built-in one does not notice where a swap changes less than it might have.
    order = {"none": 0, "parameters": 1, "structure": 2}
    assert (changes == "none").equals(expected_changes == "none")
    assert (changes.map(order) <= expected_changes.map(order)).all()
    assert (changes == expected_changes).mean() > 0.7


def test_new_constants_keep_the_label_and_an_unchanged_tree_costs_no_evaluation():
    @gpsfs.operator
    def jitter(tree, rng, sigma: float = 0.1):
        return tree.with_constants(rng.normal(tree.constants, sigma)) if sigma else tree

    result = run(only(jitter))
    assert set(result.population()["label"]) <= set(range(100))
    assert result.evaluations > 1900
    assert run(only({"name": jitter, "sigma": 0})).evaluations == 100


def test_grown_subtrees_keep_to_the_focus_of_sfs_and_children_to_the_limits():
    @gpsfs.operator
    def regrow(tree):
        return tree.replace(tree.point, tree.grow(tree[tree.point].type, (1, 3)))

    log = lineage(
        run(only(regrow), {"sfs.structure_rate": 0.3, "max_nodes": 60, "output.lineage": True})
    )
    shares = log["change"][100:].value_counts(normalize=True)
    assert log["nodes"].max() <= 60
    assert shares["parameters"] > shares["structure"] > 0.05
    assert shares["none"] > 0.05


def test_two_parents_can_have_one_child():
    @gpsfs.operator(children=1)
    def graft(mother, father):
        return mother.replace(mother.point, father[father.point])

    log = lineage(run(ISLANDS, only(graft), {"output.lineage": True}))[62:]
    assert set(log["operator"]) == {"graft"}
    assert log["mate"].notna().tolist() == (log["change"] != "none").tolist()


def test_selection_goes_by_what_the_sharing_rule_returns():
    @gpsfs.sharing
    def by_size(group):
        return group.nodes

    first, second = generations(
        only("reproduction, select=(tournament, size=5000)"),
        {"sharing": by_size, "max_generations": 1},
    )
    assert set(second["nodes"]) == {first["nodes"].min()}


def test_errors_by_case_are_there_on_request():
    @gpsfs.hook(cases=True)
    def total(group):
        return {"total": group.errors.sum(axis=1).min()}

    keys = {"problem": "multiplexer", "pop_size": 30, "max_generations": 2, "hook": total}
    gpsfs.run(keys, out="run")
    columns = gpsfs.resume("run", {"max_generations": 4, "plugins": [total]}).statistics()
    assert columns["total"].tolist() == columns["best"].tolist()


def test_a_migration_rule_moves_individuals_and_leaves_room_for_random_ones():
    @gpsfs.migration
    def exchange(group):
        first = np.flatnonzero(group.subpop == 1)
        return [[], first]

    keys = {
        "migration": {"rule": exchange, "interval": 2},
        "max_generations": 3,
        "sfs.enabled": False,
    }
    *_, before, after = generations(ISLANDS, keys, only("reproduction, select=best"))
    assert sorted(after["tree"][31:]) == sorted(before["tree"][:31])
    assert not set(after["tree"][:31]) & set(before["tree"])
    assert set(after["age"][:31]) == {0}


def test_fair_competition_sorts_its_levels_by_fitness():
    keys = {"multiple.subpops": 4, "migration": {"rule": "fair_competition", "interval": 2}}
    last = generations(EXAMPLES, keys, {"max_generations": 21})[-1]
    assert last.groupby("subpop")["fitness"].median().is_monotonic_decreasing


def test_the_log_of_lineage_leads_back_to_random_individuals():
    keys = {
        "migration": {"rule": "fair_competition", "interval": 3},
        "survival": "crowding",
        "elitism": 1,
        "output.lineage": True,
    }
    result = run(EXAMPLES, ISLANDS, keys)
    log = lineage(result).set_index("id")
    assert log.index.is_unique
    assert set(log["operator"]) == {"random", "elitism", "crossover", "mutation"}
    assert log["parent"].isna().tolist() == (log["operator"] == "random").tolist()
    copies = log[log["change"] == "none"]
    assert copies["fitness"].tolist() == log["fitness"][copies["parent"]].tolist()
    assert (log["change"] != "none").sum() <= result.evaluations

    origins = {}
    for row in log.itertuples():
        parents = [origins[each] for each in (row.parent, row.mate) if not np.isnan(each)]
        origins[row.Index] = min(parents, default=row.generation)
    last = result.population()
    assert [20 - origins[each] for each in last["id"]] == last["age"].tolist()
    assert log["fitness"][last["id"]].tolist() == last["fitness"].tolist()


def test_a_hook_adds_columns_stops_the_run_and_changes_nothing_else():
    @gpsfs.hook
    def watch(group, stop, last: int = 7):
        group.cost[:] = group.standardized[:] = group.label[:] = 0
        if group.generation == last:
            stop()
        return {"largest": group.nodes.max(), "odd": 0.5 if group.generation % 2 else None}

    result = gpsfs.run(EIG10, SMALL, ISLANDS, {"hook": watch}, out="run")
    assert (result.stop_reason, result.generations) == ("hook", 7)
    stats = pd.read_csv("run/stats.csv")
    whole = stats[stats["subpop"] == 0]
    assert whole["odd"].fillna(0).tolist() == [0, 0.5] * 4
    assert whole["largest"].iloc[-1] == result.population()["nodes"].max()
    assert stats[stats["subpop"] > 0]["largest"].isna().all()
    plain = run(ISLANDS, {"max_generations": 7})
    assert stats.iloc[:, :-2].equals(pd.read_csv(io.StringIO(plain.files["stats.csv"])))
    assert gpsfs.resume("run", {"plugins": [watch]}).generations == 7


@pytest.mark.parametrize("problem", ["eig10", "lawnmower"])
def test_the_saved_population_has_trees_that_score_as_it_says(problem):
    file = ROOT / "params" / f"{problem}.yaml"
    keys = {"popsize": 30, "max_generations": 3}
    gpsfs.run(file, keys, out="run")
    frame = pd.DataFrame(gpsfs.read_result("run").population())
    assert frame.equals(pd.DataFrame(gpsfs.run_in_memory(file, keys).population()))
    for row in frame[:5].itertuples():
        trees = split_trees(row.tree)
        assert gpsfs.evaluate(file, trees=trees)["standardized"] == pytest.approx(row.fitness)


def test_the_best_of_the_run_need_not_have_survived():
    @gpsfs.survival
    def worst(group, count):
        return np.argsort(-group.cost)[:count]

    result = run({"survival": worst, "output.lineage": True, "max_generations": 3, "popsize": 20})
    statistics = result.statistics()
    assert result.fitness == statistics["best_of_run"][-1] == lineage(result)["fitness"].min()
    assert result.fitness < statistics["best"].min()
