"""A signal of 0 would meet many limits, and the search would take the empty circuit for the best."""

import pytest

from tests.circuits.designs import Design

CUT_OFF = {
    "open": "V1 in 0 AC 1; R1 in 0 1k; R2 out 0 1k; R3 out 0 1k",
    "open, with a pole": "V1 in 0 AC 1; R1 in a 1k; C1 a 0 1u; R2 out 0 1k; C2 out 0 1u",
}


@pytest.mark.parametrize("circuit", CUT_OFF)
@pytest.mark.parametrize(
    "keys",
    [
        "measure: overshoot, max: 2%",
        "measure: settling, max: 1",
        "measure: rise, max: 1",
        "measure: phase, from: 1, to: 1k, min: -5, max: 5",
        "measure: delay, from: 1, to: 1k, max: 1m",
        "from: 1, to: 1k, within_db: 1, any_level: on",
        "zeros: [-1000]",
    ],
)
def test_it_meets_no_goal_on_its_form(circuit, keys):
    assert not Design(CUT_OFF[circuit]).finding(keys).is_met


@pytest.mark.parametrize("keys", ["from: 1, to: 1k, max_db: -60", "measure: final, max: 0.1"])
def test_it_stays_below_a_ceiling(keys):
    assert Design(CUT_OFF["open"]).finding(keys).is_met
