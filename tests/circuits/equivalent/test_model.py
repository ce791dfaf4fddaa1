"""Circuits as text, and their impedance against impedance.py's."""

import numpy as np
import pytest

from gpsfs.circuits.equivalent.model.circuit import parameters_of
from gpsfs.circuits.equivalent.model.elements import ELEMENTS, Shape
from gpsfs.circuits.equivalent.model.notation import read_circuit, show_circuit
from gpsfs.circuits.equivalent.model.response import response_of
from tests.circuits.equivalent.helpers import HERTZ, spectrum

OMEGAS = 2 * np.pi * HERTZ


def random_text(rng, numbers, depth=3, is_parallel=False):
    if depth == 0 or rng.random() < 0.3:
        return f"{rng.choice(list(ELEMENTS))}{next(numbers)}"
    count = rng.integers(2, 4)
    members = [random_text(rng, numbers, depth - 1, not is_parallel) for _ in range(count)]
    return f"p({','.join(members)})" if is_parallel else "-".join(members)


def random_case(seed):
    rng = np.random.default_rng(seed)
    text = list(ELEMENTS)[seed] + "1" if seed < len(ELEMENTS) else random_text(rng, iter(range(99)))
    circuit = read_circuit(text)
    is_exponent = np.array([each.shape == Shape.EXPONENT for each in parameters_of(circuit)])
    count = len(is_exponent)
    constants = np.where(is_exponent, rng.uniform(0.3, 1, count), rng.uniform(-8, 1, count))
    return text, circuit, constants, np.where(is_exponent, constants, np.exp(constants))


@pytest.mark.parametrize("seed", range(40))
def test_the_impedance_is_impedance_pys(seed):
    text, circuit, constants, values = random_case(seed)
    assert show_circuit(circuit) == text
    impedance = response_of(circuit, constants, OMEGAS).impedance
    np.testing.assert_allclose(impedance, spectrum(text, values), rtol=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_the_slopes_are_the_differences(seed):
    _, circuit, constants, _ = random_case(seed)
    impedance, slopes = response_of(circuit, constants, OMEGAS)
    for step, slope in zip(1e-5 * np.eye(len(constants)), slopes, strict=True):
        above = response_of(circuit, constants + step, OMEGAS).impedance
        below = response_of(circuit, constants - step, OMEGAS).impedance
        assert np.abs(((above - below) / 2e-5 - slope) / impedance).max() < 1e-5


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" r0 – P ( R1 , cpe1 ) ", "R0-p(R1,CPE1)"),
        ("R_0-p(R_1-WO_1,C_1)", "R_0-p(R_1-Wo_1,C_1)"),
        ("p(R1,p(C1,L1))", "p(R1,C1,L1)"),
    ],
)
def test_a_circuit_as_people_type_it(typed, meant):
    assert show_circuit(read_circuit(typed)) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("R0-p(R1,Q1)", "no element 'Q'; there are R, C, L, CPE, W, Wo, Ws, G"),
        ("R0-p(R1,C1", r"expected a comma or \) at the end"),
        ("R0-p(R1)", "a second branch at character 8"),
        ("R0+C1", "at character 3"),
        ("R1-p(R1,C1)", "two elements are named R1"),
        ("", "expected an element"),
        ("p(" * 40 + "R1", "nest at most 30"),
        ("-".join(f"R{number}" for number in range(61)), "at most 60 parameters"),
    ],
)
def test_a_bad_circuit_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_circuit(text)
