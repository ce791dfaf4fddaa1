"""What is impossible is refused, and what is only just possible is not."""

import pytest

from gpsfs.circuits.specification.contradictions import passive_gain_faults
from tests.circuits.specification.helpers import FILTER, netlist, refusal, resolve

BAND = "from: 1, to: 100"
FLAT = f"{BAND}, within_db: 1, any_level: on"


# Two goals, of which the second has a value that is possible and one that is not.
@pytest.mark.parametrize(
    ("first", "second", "possible", "impossible", "cause"),
    [
        (f"{BAND}, min_db: -1", "from: {}, to: 1k, max_db: -9", 101, 100, "at 100 Hz; leave a gap"),
        (f"{BAND}, max_db: [0, -40]", "at: 10, min_db: {}", -20.1, -19.9, "at 10 Hz"),
        (f"{BAND}, max_db: 0", "of: -2*out, at: 5, min_db: {}", 6, 6.1, "at 5 Hz"),
        (f"{BAND}, max: 0.5", "measure: power, at: 5, min: {}", 0.24, 0.26, "at 5 Hz"),
        (f"{BAND}, target: 1/s, within_db: 1", "at: 1, min_db: {}", -15, -14.9, "at 1 Hz"),
        (FLAT, BAND + ", within_db: 1, target: 1 + s/{}", 1000, 100, "at any level"),
        ("measure: phase, at: 1, min: 0, max: 9", "measure: phase, at: 1, target: {}, within: 1", 365, 180, "at 1 Hz"),
        ("from: 0, to: 1, max: 0.5", "measure: final, max: {}", -0.4, -0.6, "at 0 Hz"),
        ("measure: rise, max: 1ms", "measure: rise, min: {}", "0.9m", "1.1m", "no rise time"),
        ("measure: rms, to: 9, max: 1", "measure: rms, to: {}, min: 2", 10, 8, "no rms"),
        ("poles: [-1]", "poles: [-1], other_poles: {}", "on", "off", "both list all the poles"),
        ("aim: lowest", "measure: rise, {}", "max: 1", "aim: lowest", "both have an aim"),
    ],
)  # fmt: skip
def test_two_goals(first, second, possible, impossible, cause):
    for order in (1, -1):
        assert resolve(*(first, second.format(possible))[::order])
        message = refusal(*(first, second.format(impossible))[::order])
        assert message.startswith("app.goals[2]: goals 1 and 2 ")
        assert cause in message


def test_other_signals_never_contradict():
    assert resolve(f"{BAND}, min_db: 0", f"{BAND}, of: in, max_db: -9")


def passive_faults(keys, given=FILTER, connect=("in", "out", "0")):
    return passive_gain_faults(resolve(keys, given=given), given, connect)


def test_more_gain_than_a_passive_circuit_has():
    matched = netlist("Vin src 0 1; Rs src in 50; RL 0 out 50")
    (fault,) = passive_faults(f"{BAND}, min_db: -1", matched)
    assert fault.key == "app.goals[1]"
    assert "at most -6.0206 dB, since gains are of the source's voltage" in fault.cause
    assert passive_faults(f"{BAND}, of: S21(RL), min_db: 0.1", matched)
    assert passive_faults("measure: final, min: 0.6", matched)
    assert not passive_faults(f"{BAND}, min: 0.5", matched)


def test_what_a_passive_circuit_might_do_is_not_refused():
    assert passive_faults(f"{BAND}, min: 1.01")
    assert not passive_faults(f"{BAND}, min: 1")  # 50 Ω into 200 Ω
    assert not passive_faults(f"{BAND}, min: 9", connect=["src", "out"])
    assert not passive_faults(f"{BAND}, min: 9, max: 10, any_level: on")
    for signal in ("in", "V(out)/V(in)"):
        assert not passive_faults(f"{BAND}, of: {signal}, min: 9")
    bypassed = netlist("Vin src 0 1; Rs src in 50; L1 src out 1; RL out 0 50")
    assert not passive_faults(f"{BAND}, min: 9", bypassed)
