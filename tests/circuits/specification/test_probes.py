"""Signals, as terms of the electrical circuit."""

import re

import pytest

from gpsfs.circuits.netlist.signal import Term
from gpsfs.circuits.specification.probes import parse_signal
from tests.circuits.specification.helpers import CAR, FILTER, netlist

OUT = Term(1, "out", "0")
IN = Term(1, "in", "0")
DELIVERED = Term(1, "src", "0", "Vin")


@pytest.mark.parametrize(
    ("text", "numerator", "denominator", "unit"),
    [
        (" v ( OUT ) ", [OUT], [], ""),
        ("out", [OUT], [], ""),
        ("2", [Term(1, "2", "0")], [], ""),
        ("V(in+, gnd)", [Term(1, "in+", "0")], [], ""),
        ("out-in", [OUT, Term(-1, "in", "0")], [], ""),
        ("-2 (V(out) − V(in)/4)", [Term(-2, "out", "0"), Term(0.5, "in", "0")], [], ""),
        ("V(out)/V(in)", [OUT], [IN], ""),
        ("(V(in)-V(out))/I(rl)", [IN, Term(-1, "out", "0")], [Term(1, "out", "0", "RL")], "Ω"),
        ("V(in) - 1k*I(Vin)", [IN, Term(-1000, "src", "0", "Vin")], [], ""),
        ("I(vin)", [DELIVERED], [], "S"),
        ("Zin(in)", [IN], [DELIVERED], "Ω"),
        ("zin", [Term(1, "src", "0")], [DELIVERED], "Ω"),
        ("S11(Rs)", [Term(2, "in", "0"), Term(-1, "src", "0")], [], ""),
        ("S21(RL)", [Term(2 * (50 / 200) ** 0.5, "out", "0")], [], ""),
    ],
)
def test_electrical_signals(text, numerator, denominator, unit):
    signal = parse_signal(text, FILTER, ["2", "in+"])
    assert signal[1:] == (tuple(numerator), tuple(denominator), unit)


def test_a_current_source_delivers_into_its_second_node():
    signal = parse_signal("Zin", netlist("I1 0 a 1; R1 a 0 5"))
    assert signal.numerator == (Term(1, "a", "0"),)


def test_other_domains():
    assert parse_signal("body", CAR) == ("x(body)", (Term(1, "body", "0", power=-1),), (), "")
    assert parse_signal("0.03*V(body)", CAR)[1:] == ((Term(0.03, "body", "0"),), (), "1/s")
    assert parse_signal("a(body,road)", CAR).numerator == (Term(1, "body", "road", power=1),)
    assert parse_signal("F(K1)", CAR).unit == "N/m"
    assert parse_signal("T(a)", netlist("P1 0 a 1; R1 a 0 5", "thermal")).unit == "K/W"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("V(ot)", "there is no node 'ot'; there are 0, src, in, out"),
        ("I(R9)", "there is no part 'R9'; there are Vin, Rs, RL"),
        ("x(out)", "is no electrical probe"),
        ("V(in", "put quotes around"),
        ("V()", "needs one node or two"),
        ("V(out)*V(in)", "a sum of probes"),
        ("V(out) + 1", "a sum of probes"),
        ("V(src) - V(out)/V(in)", "a sum of probes"),
        ("V(out) + I(RL)", "adds V to A"),
        ("V(out) - V(out)", "always 0"),
        ("V(out)/V(0)", "always 0"),
        ("V(out)/0", "divides by 0"),
        ("2*S11(Rs)", "must stand alone"),
        ("S11(RL)", "no resistor in series"),
        ("S21(Rs)", "needs a load resistor"),
        ("7", "names no node"),
        ("", "ends too early"),
    ],
)
def test_a_bad_signal_is_refused(text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        parse_signal(text, FILTER)
