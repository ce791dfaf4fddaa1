"""Random netlists against exact arithmetic. `scripts/check_netlists.py` tries thousands."""

import numpy as np
import pytest
import sympy

from tests.circuits.designs import Design, random_design
from tests.circuits.nodal.comparison import pole_errors, response_errors, verdicts, zero_errors
from tests.oracles.netlists import S, is_hurwitz, roots


@pytest.fixture(scope="module")
def designs():
    return [random_design(seed) for seed in range(80)]


def test_the_oracle_has_the_textbook_answer_for_an_inverting_amplifier():
    exact = Design(
        "V1 in 0 AC 1; R1 in m 1k; R2 m out 9k; X1 0 m out opamp gain=1e4 gbw=1meg"
    ).exact
    transit = 2e6 * np.pi
    assert exact.poles == pytest.approx([-transit * (0.1 + 1e-4)], rel=1e-14)
    value, _, _ = exact.response(1e5)
    assert value == pytest.approx(-0.9 / (0.1 + 1e-4 + 1e5j / transit), rel=1e-14)


def test_rouths_table_agrees_with_the_roots(designs):
    assert not is_hurwitz(sympy.Poly((S**2 + 1) * (S + 1), domain=sympy.QQ))
    for design in designs:
        poles = roots(design.exact.characteristic)
        assert is_hurwitz(design.exact.characteristic) == all(poles.real < -1e-40 * abs(poles))


def test_responses_and_their_slopes(designs):
    errors = [response_errors(design, seed) for seed, design in enumerate(designs)]
    assert np.median(errors) < 1e-14
    assert np.max(errors) < 1e-8


@pytest.mark.parametrize("compare", [pole_errors, zero_errors])
def test_roots(designs, compare):
    found = [compare(design) for design in designs]
    assert {seed: each.outcome for seed, each in enumerate(found) if each.outcome != "right"} == {}
    errors = [each.error for each in found]
    assert np.median(errors) < 1e-14
    assert np.quantile(errors, 0.9) < 1e-9
    assert np.max(errors) < 1e-4


def test_just_the_unstable_ones_are_refused(designs):
    wanted = {("passive", "passed"), ("stable", "passed"), ("unstable", "refused")}
    assert {verdicts(design) for design in designs} == wanted
