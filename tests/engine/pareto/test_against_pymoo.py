import numpy as np
import pytest
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.indicators.hv import HV
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from gpsfs.engine.pareto.hypervolume import hypervolume
from gpsfs.engine.pareto.sorting import crowding_distances, non_dominated, pareto_cost, pareto_ranks


def points(seed, objectives, count=200, levels=None):
    """Random points; with `levels`, distinct ones on a grid, so that single values tie."""
    rng = np.random.default_rng(seed)
    if levels is None:
        return rng.normal(size=(count, objectives))
    return rng.permutation(np.unique(rng.integers(levels, size=(count, objectives)), axis=0)) * 1.0


@pytest.mark.parametrize("objectives", [2, 3, 5])
@pytest.mark.parametrize("levels", [None, 6])
def test_ranks(objectives, levels):
    for seed in range(5):
        values = points(seed, objectives, levels=levels)
        _, expected = NonDominatedSorting().do(values, return_rank=True)
        assert pareto_ranks(values, np.zeros(len(values), np.int64)).tolist() == expected.tolist()


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_crowding_distances(objectives):
    values = points(1, objectives)
    ranks = pareto_ranks(values, np.zeros(len(values), np.int64))
    distances = crowding_distances(values, ranks)
    for rank in range(3):
        front = ranks == rank
        assert distances[front] == pytest.approx(calc_crowding_distance(values[front]))


@pytest.mark.parametrize("objectives", [2, 3])
def test_the_survivors_of_each_subpopulation(objectives):
    for seed in range(5):
        values = points(seed, objectives, count=400)
        cost = pareto_cost(values, subpops=2)
        for half in (slice(200), slice(200, 400)):
            population = Population.new(F=values[half], index=np.arange(200))
            kept = RankAndCrowding().do(Problem(n_obj=objectives), population, n_survive=100)
            # Several may have an infinite distance, of which each takes others.
            assert sorted(cost[half][kept.get("index")]) == sorted(cost[half])[:100]


@pytest.mark.parametrize("objectives", [2, 3, 4])
@pytest.mark.parametrize("levels", [None, 4])
def test_hypervolume(objectives, levels):
    for seed in range(5):
        values = points(seed, objectives, count=60, levels=levels)
        reference = np.full(objectives, 1.0 if levels is None else 3.5)
        assert hypervolume(values, reference) == pytest.approx(HV(ref_point=reference)(values))


def test_hypervolume_without_a_reference_point_is_that_of_the_adjusted_values():
    values = np.array([[0.0, 3], [1, 1], [np.inf, 0], [-1, 9]])
    assert hypervolume(values, None) == pytest.approx(2 * 0.1 + 1 * 0.15 + 0.5 * 0.25)
    assert hypervolume(values, np.array([-5.0, 0])) == 0
    assert np.isnan(hypervolume(np.zeros((1, 5)), None))


def test_equals_are_spread_over_ranks_and_the_invalid_come_last():
    values = np.array([[1.0, 1], [1, 1], [np.inf, 0], [0, 2], [1, 1], [1e308, -1e308]])
    assert np.floor(pareto_cost(values, subpops=1)).tolist() == [0, 1, np.inf, 0, 2, 0]
    assert non_dominated(values[:2]).tolist() == [0]
    assert pareto_cost(np.full((2, 2), np.inf), subpops=1).tolist() == [np.inf] * 2
