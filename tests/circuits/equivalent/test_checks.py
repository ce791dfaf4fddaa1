"""Corrupt points, and the Kramers–Kronig test."""

import numpy as np
import pytest

from tests.circuits.equivalent.helpers import (
    HERTZ,
    TWO_ARCS,
    answer,
    given,
    noisy,
    spectrum,
    spectrum_file,
)

CIRCUIT, PARAMETERS = TWO_ARCS
CLEAN = spectrum(*TWO_ARCS)


@pytest.mark.parametrize("share", [0, 0.001, 0.01, 0.05])
def test_noise_is_neither_corrupt_nor_inconsistent(share):
    for seed in range(5):
        found = given(CIRCUIT, noisy(CLEAN, share, seed))
        assert (found["corrupt"], found["kramers_kronig"]) == ([], "passes")


@pytest.mark.parametrize("places", [[0], [48], [20, 21, 22], [3, 17, 30, 41]])
def test_corrupt_points_are_named_by_their_rows_and_bend_nothing(places):
    values = noisy(CLEAN)
    sound = answer((np.delete(HERTZ, places), np.delete(values, places)), {"app.circuit": CIRCUIT})
    values[places] *= 1.3 - 0.2j
    found = answer(spectrum_file(values), {"app.circuit": CIRCUIT})
    assert found["corrupt"] == [place + 2 for place in places]
    assert found["parameters"] == pytest.approx(sound["parameters"], rel=1e-4)

    kept = answer("data.csv", {"app.circuit": CIRCUIT, "app.keep_corrupt": True})
    assert (kept["corrupt"], kept["points"]) == ([], len(HERTZ))


def test_a_drifting_sample_fails_until_that_range_is_left_out():
    elapsed = np.cumsum(1 / HERTZ) / np.sum(1 / HERTZ)
    data = (HERTZ, noisy(CLEAN * (1 + 0.3 * elapsed), 0.002))
    assert answer(data, {"app.circuit": CIRCUIT})["kramers_kronig"] == "fails"

    cropped = answer(data, {"app.circuit": CIRCUIT, "app.min_frequency": "10Hz"})
    assert (cropped["kramers_kronig"], cropped["points"]) == ("passes", 33)


def test_given_errors_set_the_weights():
    errors = abs(CLEAN) * np.where(np.arange(len(HERTZ)) % 2, 0.1, 1e-4)
    values = CLEAN + errors * (noisy(np.ones(len(HERTZ)), 1) - 1)
    found = answer((HERTZ, values, errors), {"app.circuit": CIRCUIT})
    assert found["parameters"] == pytest.approx(PARAMETERS, rel=2e-3)
