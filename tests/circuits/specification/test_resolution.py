"""From the keys of a goal to its limits, and the keys that are refused."""

import math

import pytest

from gpsfs.circuits.goals.goal import Aim, Measure
from gpsfs.config.reference import keys_of
from tests.circuits.specification.helpers import CAR, App, refusal, resolve, settings

INF = math.inf
BAND = "from: 1k, to: 10 kHz"


def db(ratio):
    return 20 * math.log10(ratio)


# The keys; the floor, the ceiling and the violation unit; and what is shown as wanted.
GOALS = [
    (f"{BAND}, min_db: -6.1206", -6.1206, INF, 0.25, "≥ -6.1206 dB"),
    (f"{BAND}, max: -40 dB", -INF, -40, 1, "≤ -40 dB"),
    (f"{BAND}, min_db: -0.3, max_db: 0.1", -0.3, 0.1, 0.2, "≥ -0.3 dB, ≤ 0.1 dB"),
    ("at: 50, min: 10%, max: 2", -20, db(2), 1, "≥ 10%, ≤ 2"),
    (f"{BAND}, within_db: 0.25", -0.25, 0.25, 0.25, "0 dB ± 0.25 dB"),
    (f"{BAND}, within_db: 2, any_level: on", -2, 2, 1, "flat ± 2 dB"),
    (f"{BAND}, target: -6dB, within_db: 1", -7, -5, 1, "-6 dB ± 1 dB"),
    (f"{BAND}, target: 1/2, within: 50%", db(0.25), db(0.75), 1, "0.5 ± 50%"),
    (f"{BAND}, measure: power, min: 0.1", -10, INF, 0.25, "≥ 0.1"),
    (f"{BAND}, measure: Return loss, min: 15", -INF, -15, 1, "≥ 15 dB"),
    (f"{BAND}, measure: impedance, target: 1kΩ, within: 500 ohm", db(500), db(1500), 1, "1 kΩ ± 500 Ω"),
    (f"{BAND}, measure: phase, target: -90°, within: 20", -110, -70, 10, "-90° ± 20°"),
    (f"{BAND}, measure: phase, min: -45 deg", -45, INF, 5, "≥ -45°"),
    (f"{BAND}, measure: group delay, max: 2ms", -INF, 2e-3, 1e-4, "≤ 2 ms"),
    (f"{BAND}, measure: delay, within: 5us, any_level: on", -5e-6, 5e-6, 5e-6, "flat ± 5 µs"),
    ("measure: rms, max: 10", -INF, 20, 1, "≤ 10"),
    ("measure: rms, aim: Lowest", -INF, INF, 1, "lowest"),
    ("measure: overshoot, max: 1%", -INF, 0.01, 0.01, "≤ 1%"),
    ("measure: rise_time, max: 0.36ms", -INF, 3.6e-4, 1.8e-5, "≤ 360 µs"),
    ("measure: settling, max: 2ms, within: 1%", -INF, 2e-3, 0.01, "≤ 2 ms"),
    ("measure: final, target: -0.5, within: 0.1%", -0.5005, -0.4995, 5e-4, "-0.5 ± 0.1%"),
    ("measure: final, max: 0", -INF, 0, 0.05, "≤ 0"),
    ("poles: [-1±2j, -3]", -INF, 0.01, 0.01, "-1±2j, -3 within 1%"),
    ("zeros: [0, 0, 5], within: 5%", -INF, 0.05, 0.05, "0, 0, 5 within 5%"),
]  # fmt: skip


@pytest.mark.parametrize(("keys", "floor", "ceiling", "unit", "wanted"), GOALS)
def test_limits(keys, floor, ceiling, unit, wanted):
    (goal,) = resolve(keys)
    assert goal.knots["floor"] == pytest.approx(floor)
    assert goal.knots["ceiling"] == pytest.approx(ceiling)
    assert (goal.knots["omega"] > 0).all()
    assert goal.violation_unit == pytest.approx(unit)
    assert goal.wanted == wanted


def test_settings_are_saved_and_read_back():
    app = settings(*(keys for keys, *_ in GOALS), "from: 1 rad/s, to: 9, max_db: [-40, -60]")
    assert App.model_validate(app.model_dump(mode="json", by_alias=True, exclude_none=True)) == app
    assert all(row.type and row.meaning for row in keys_of(App))


def test_bands_and_slopes():
    slope, from_zero = resolve(f"{BAND}, max_db: [-40, -60]", "from: 0, to: 1 rad/s, min: 0.1")
    assert slope.knots.tolist() == [(math.tau * 1e3, -INF, -40), (math.tau * 1e4, -INF, -60)]
    assert slope.subject == "gain of V(out), 1 kHz to 10 kHz"
    assert (from_zero.start, from_zero.end) == (0, 1)
    assert from_zero.scale.own(-20) == pytest.approx(0.1)


def test_defaults():
    loss, impedance, settling, poles, zeros = resolve(
        "measure: return_loss, aim: highest",
        "measure: impedance, at: 1k, max: 60",
        "measure: settling, max: 1",
        "poles: [-1+2j]",
        "zeros: [0], of: mid",
    )
    assert (loss.signal.text, loss.aim, loss.start, loss.end) == ("S11(Rs)", Aim.LOWEST, 0, INF)
    assert loss.scale.own(-20) == 20
    assert (impedance.signal.text, impedance.scale.unit) == ("Zin(in)", "Ω")
    assert settling.tolerance == 0.02
    assert (poles.measure, poles.targets) == (Measure.POLES, (-1 + 2j, -1 - 2j))
    assert zeros.allows_others and not poles.allows_others


def test_only_poles_need_no_output():
    assert resolve("poles: [-1]", given=CAR)
    assert ".of: is x(out) unless it is set, but there is no" in refusal("aim: lowest", given=CAR)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("of: V(in,out), at: 1, max: 1", ".of: a bracket is not closed"),
        ("measure: loudness", ".measure: expected one of gain"),
        ("at: 1, mx: 1", ".mx: unknown key"),
        ("at: 1ms, max: 1", ".at: expected a frequency"),
        ("at: 0, max: 1", ".at: must be above 0"),
        ("from: 1, max: 1", ": it needs from and to, or at"),
        ("from: 2, to: 1, max: 1", ": it starts at 2 Hz, above its end"),
        (f"{BAND}, at: 1, max: 1", ".at: can't go with from"),
        (BAND, ": it doesn't say what gain is wanted"),
        (f"{BAND}, min: 2, max_db: 0", ": min must be below max_db"),
        (f"{BAND}, max: -40", ".max: a magnitude must be above 0"),
        (f"{BAND}, max: 1ms", ".max: expected a plain number or one in % or dB"),
        (f"{BAND}, max_db: [1, 2, 3]", ".max_db: expected one number, or a pair"),
        ("from: 0, to: 1, max_db: [1, 2]", ".max_db: a pair is a slope"),
        (f"{BAND}, target: 1", ".target: needs within or within_db"),
        (f"{BAND}, target: 1, within: 1", ".within: must be less than the wanted gain"),
        (f"{BAND}, target: 1, within_db: 0", ".within_db: must be above 0"),
        (f"{BAND}, max: 1, any_level: on", ".any_level: with a limit on one side only"),
        (f"{BAND}, max: 1, within: 1%", ".within: can't go with max"),
        (f"{BAND}, max: 1, aim: lowest", ".max: can't go with aim"),
        (f"{BAND}, measure: phase, max_db: 1", ".max_db: has no meaning for the phase"),
        (f"{BAND}, measure: phase, aim: lowest", ".aim: has no meaning"),
        (f"{BAND}, measure: delay, within: 1us", ".within: needs target or curve or any_level"),
        (f"{BAND}, measure: delay, within: 1%, any_level: on", ".within: a % of a target of 0"),
        (f"{BAND}, measure: return_loss, max_db: -20", ".max_db: a return loss is positive"),
        (f"{BAND}, measure: impedance, of: out, max: 1", ".of: 'out' is no voltage over"),
        ("measure: rise, aim: highest", ".aim: the rise time has no highest"),
        ("measure: rise, max: 1, from: 1", ".from: has no meaning"),
        ("measure: overshoot, max: 5", ".max: 5 would be 500%"),
        ("measure: settling, within: 1%", ": it doesn't say what settling time"),
        ("measure: final, target: 1/s, within: 1", ".target: the final value takes a number"),
        ("measure: poles", ": it needs poles"),
        ("poles: [1]", ".poles: '1' is unstable"),
        ("poles: [-1], zeros: [0]", ".zeros: has no meaning"),
        ("zeros: [0], other_poles: on", ".other_poles: has no meaning"),
    ],
)
def test_a_bad_goal_is_refused_with_its_key(keys, message):
    assert refusal("measure: rise, max: 1", keys).startswith("app.goals[2]" + message)
