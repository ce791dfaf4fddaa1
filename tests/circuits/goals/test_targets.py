"""Targets in all their spellings."""

import pytest

from gpsfs.circuits.goals.targets import parse_targets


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
