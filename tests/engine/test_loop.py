import copy

import numpy as np
import pytest

import gpsfs
from gpsfs.engine.evolution import Evolution
from tests.support import ISLANDS, ROOT

ISLAND_KEYS = {"popsize": 60, "multiple.subpops": 3, "migration": {"topology": "ring", "count": 2}}


def contents(generation):
    """A copy of all that a generation holds, without the unused stretches of its genes."""
    cohort = generation.cohort.take(np.arange(len(generation.cohort.labels)))
    return copy.deepcopy(generation._replace(cohort=cohort, candidates=()))


@pytest.mark.parametrize("file", [ISLANDS, ROOT / "params" / "eig10-tuned.yaml"])
def test_a_generation_stays_as_it_was_made_and_always_has_the_same_successor(file):
    config = gpsfs.load(file, ISLAND_KEYS, {"migration.interval": 2})
    with Evolution(config.settings, config.make_problem()) as evolution:
        generations = [evolution.first()]
        as_made = [contents(generations[0])]
        for _ in range(6):
            generations.append(evolution.after(generations[-1]))
            as_made.append(contents(generations[-1]))

        np.testing.assert_equal([contents(each) for each in generations], as_made)
        np.testing.assert_equal(contents(evolution.after(generations[2])), as_made[3])
