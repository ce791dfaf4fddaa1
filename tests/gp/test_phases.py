"""Which operators a subpopulation uses, and which of them fills each slot."""

import numpy as np
import pytest

from gpsfs.engine.settings import SearchSettings
from gpsfs.gp.randomness import Stream
from tests.support import BINARY, Toy, language, search, texts


def breeding_settings(**keys):
    breed = [{"operator": "crossover", "rate": 3}, {"operator": "reproduction", "rate": 1}]
    return SearchSettings.model_validate({"pop_size": 1, "breed": breed, **keys})


def test_rates_weigh_operations_when_operators_are_drawn():
    scheme = breeding_settings().scheme(1)
    crossovers, copies = scheme.schedule(np.arange(1), 70_000, Stream(1, 1))
    assert len(crossovers) / len(copies) == pytest.approx(3, rel=0.05)


def test_rates_weigh_places_when_operators_take_turns():
    scheme = breeding_settings(probabilistic_operators=False).scheme(1)
    crossovers, copies = scheme.schedule(np.arange(1), 12, Stream(1, 1))
    assert crossovers.tolist() == [0, 2, 4, 6, 8]
    assert copies.tolist() == [10, 11]


def test_a_subpopulation_overrides_breeding_keys_one_by_one():
    both = breeding_settings(subpop={"[2]": {"breed": {"[2]": {"rate": 5}}}})
    assert both.scheme(1).rates == (3, 1)
    assert both.scheme(2).rates == (3, 5)
    assert both.scheme(1).operators == both.scheme(2).operators
    assert list(both.subpops_by_scheme(3).values()) == [[0, 2], [1]]


def test_elites_are_copied_and_not_evaluated_again():
    def fitness_of(text):
        return len(text) % 17

    problem = Toy(language(*BINARY, "c: -> a"), lambda trees: fitness_of(trees[0]))
    breed = [{"operator": "mutation", "rate": 1}]
    parents = None
    for generation in search(problem, 5, pop_size=30, elitism=4, breed=breed):
        individuals = texts(problem, generation)
        if parents is not None:
            assert individuals[:4] == sorted(parents, key=fitness_of)[:4]
        parents = individuals
    assert problem.calls == generation.statistics.evaluations[0] == 30 + 5 * 26
