"""The signals of a mass on a spring and a damper, against Newton's law."""

import numpy as np
import pytest

from tests.circuits.designs import Design

OMEGAS = np.array([0.3, 9.0, 400.0])
S = 1j * OMEGAS
MASS = 250
SUSPENSION = 2e4 + 1500 * S  # the force per displacement
SHAKEN = SUSPENSION / (MASS * S**2 + SUSPENSION)

ON_ROAD = "K1 road body 2e4; D1 road body 1500; M1 body 250"
# Each netlist, with the displacements of the body and of the road per unit of its source.
SOURCES = {
    "displacement": (f"X1 road; {ON_ROAD}", SHAKEN, 1),
    "velocity": (f"V1 road; {ON_ROAD}", SHAKEN / S, 1 / S),
    "force": (f"F1 body; {ON_ROAD.replace('road', '0')}", SHAKEN / SUSPENSION, 0),
}


@pytest.mark.parametrize("source", SOURCES)
def test_signals(source):
    text, body, road = SOURCES[source]
    wanted = {
        "x(body)": body,
        "v(body)": body * S,
        "a(body)": body * S**2,
        "F(K1)": 2e4 * (road - body),
        "F(D1)": 1500 * S * (road - body),
        "F(M1)": MASS * S**2 * body,
        "F(M1)/a(body)": np.full(len(S), MASS),
    }
    for signal, values in wanted.items():
        design = Design(text, signal, "mechanical")
        found = design.plain.response(design.signal, OMEGAS)
        assert found.values == pytest.approx(values, rel=1e-12), signal
        _, by_frequency, by_values = design.exact.response(OMEGAS[1], design.tuned_names)
        assert found.by_frequency[1] == pytest.approx(by_frequency, abs=1e-12), signal
        assert found.by_column[:, 1] == pytest.approx(by_values, abs=1e-12), signal


@pytest.mark.parametrize(("source", "final"), [("displacement", 1), ("force", 1 / 2e4)])
def test_where_a_step_leaves_the_body(source, final):
    design = Design(SOURCES[source][0], "x(body)", "mechanical")
    assert design.finding("measure: final, max: 2").highest == pytest.approx(final, rel=1e-8)
    assert design.plain.poles == pytest.approx([-3 + 71**0.5 * 1j, -3 - 71**0.5 * 1j], rel=1e-12)


@pytest.mark.parametrize(("signal", "at_origin"), [("x(body)", 0), ("v(body)", 1), ("a(body)", 2)])
def test_zeros_allow_for_a_source_of_displacement(signal, at_origin):
    design = Design(SOURCES["displacement"][0], signal, "mechanical")
    assert design.plain.zeros(design.signal) == pytest.approx([0] * at_origin + [-2e4 / 1500])
