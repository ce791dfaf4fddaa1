"""Run folders to start from."""

import pytest

import gpsfs
from tests.support import EIG10, ISLANDS, SMALL


@pytest.fixture
def finished():
    """Twenty generations in `out`, with a checkpoint of every fifth."""
    return gpsfs.run(EIG10, SMALL, {"checkpoint.interval": 5}, out="out")


@pytest.fixture
def half_done():
    """Twenty generations straight through, and ten of them in `out`."""
    gpsfs.run(ISLANDS, SMALL, {"migration.count": 2}, out="straight")
    return gpsfs.run(ISLANDS, SMALL, {"migration.count": 2, "max_generations": 10}, out="out")
