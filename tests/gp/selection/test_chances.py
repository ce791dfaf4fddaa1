"""How often each selection method chooses whom."""

import numpy as np
import pytest

from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.table import SELECTIONS

FITNESS = np.array([3.0, 0.0, 9.0, 1.0])  # adjusted: 0.25, 1, 0.1, 0.5


def choose(method, fitness, count, subpops=1, eligible=None):
    pool = SelectionPool.of(np.array(fitness, float), subpops, eligible)
    pool = pool._replace(sizes=np.ones(len(fitness), int), errors=pool.fitness[:, None])
    return SELECTIONS.choose(method).select(pool, np.arange(subpops).repeat(count), Stream(1, 2))


def frequencies(method, fitness):
    return np.bincount(choose(method, fitness, 100_000), minlength=len(fitness)) / 100_000


@pytest.mark.parametrize(
    ("method", "weights"),
    [
        ("random", [1, 1, 1, 1]),
        ("tournament", [3, 7, 1, 5]),
        ("tournament, size=3", [7, 37, 1, 19]),
        ("fitness", [0.25, 1, 0.1, 0.5]),
        ("inverse_fitness", [4, 1, 10, 2]),
        # 0.85 of the total 1.85 lies below the best, which is more than 1 - 0.6 of it.
        ("fitness_overselect, cutoff=0.6", [0.25 * 0.2, 0.8, 0.1 * 0.2, 0.5 * 0.2]),
        ("fitness_overselect", [0.25, 1, 0.1, 0.5]),
        # The best two are needed to hold 0.6 of it.
        (
            "koza_overselect, cutoff=0.6",
            [0.2 * 0.25 / 0.35, 0.8 / 1.5, 0.2 * 0.1 / 0.35, 0.8 * 0.5 / 1.5],
        ),
    ],
)
def test_chances(method, weights):
    assert frequencies(method, FITNESS) == pytest.approx(
        np.array(weights) / sum(weights), abs=0.006
    )


def test_best_and_worst_walk_the_ranking_of_each_subpopulation():
    fitness = [*FITNESS, 1e-20, 1e200, np.inf, 2e-20]
    assert choose("best", fitness, 5, 2).tolist() == [1, 3, 0, 2, 1, 4, 7, 5, 6, 4]
    assert choose("worst", fitness, 2, 2).tolist() == [2, 0, 6, 5]


def test_tournaments_tell_apart_errors_whose_adjusted_fitness_is_equal():
    assert frequencies("tournament", [2e-20, 1e-20]) == pytest.approx([0.25, 0.75], abs=0.006)


@pytest.mark.parametrize("method", SELECTIONS.table)
def test_every_method_ranks_the_invalid_last_and_keeps_to_the_pool(method):
    valid, invalid = np.bincount(choose(method, [1e200, np.inf], 201), minlength=2)
    if method != "random":
        assert (invalid > valid) == (method in ("worst", "inverse_fitness"))
    eligible = np.array([1, 0, 1, 0, 0, 1], bool)
    assert set(choose(method, [np.inf] * 6, 100, 2, eligible).tolist()) == {0, 2, 5}
