"""Curves as instruments, simulators and spreadsheets save them."""

import math
from pathlib import Path

import pytest

from gpsfs.circuits.specification.curve_file import MAX_CURVE_ROWS
from gpsfs.runs.configuration.inputs import hash_input_files
from tests.circuits.specification.helpers import App, refusal, resolve, settings
from tests.support import write


def curve_goal(text, keys="within_db: 1"):
    return f"curve: {write('c.csv', text)}, {keys}"


@pytest.mark.parametrize(
    "text",
    [
        "100,0\n2500,-20\n",
        "\ufeffFrequency,Gain\r\n\r\n2500,-20\r\n100,0\r\n100,0\r\n",
        "Gain re 1 kHz\n100\t0\n2500\t-20.0\n",
        "Amplifier 3\n\nf (kHz);Pegel (dB);Phase\n0,1;0;5\n2,5;-20;9\n",
        "* Freq(Hz) SPL(dB) Phase(degrees)\n100 0 5\n2500 -20 9\n",
        "Frequency (kHz)  Gain (dB)\n  0.1  0\n  2.5  -20\n",
        "Frequency kHz Gain dB\n0.1 0\n2.5 -20\n",
        "100, 0, 5\n2500, -20, 9\n",
        ",freq_MHz,phase_deg,gain_db\n0,1e-4,5,0\n1,2.5e-3,9,-20\n",
        "Frequency,Gain\nHz,V/V\n100,1\n2500,0.1\n",
        "Freq,Vout/Vin\n100,1\n2500,0.1\n",
    ],
)
def test_a_file_as_people_save_it(text):
    (goal,) = resolve(curve_goal(text))
    assert goal.has_measured_knots
    assert goal.knots["omega"] / math.tau == pytest.approx([100, 2500])
    assert (goal.start, goal.end) == tuple(goal.knots["omega"])
    assert goal.knots["ceiling"] == pytest.approx([1, -19])


@pytest.mark.parametrize(
    ("text", "keys", "ceilings"),
    [
        ("f,dB,phase\n1,0,-170\n2,0,170\n", "measure: phase, within: 1", [-169, -189]),
        ("f,delay (ms)\n1,1\n2,2\n", "measure: delay, within: 10%", [1.1e-3, 2.2e-3]),
        ("Frequency Hz Delay ms\n1 1\n2 2\n", "measure: delay, within: 1ms", [2e-3, 3e-3]),
        ("f,|Z| (kΩ)\n1,1\n2,10\n", "measure: impedance, within_db: 1", [61, 81]),
        ("1,10\n2,20\n", "measure: return_loss, within: 1", [-9, -19]),
        ("1,0\n100,-20\n1e4,0\n", "from: 10, to: 1k, within_db: 1", [-9, -19, -9]),
        ("0,0\n100,-20\n", "within_db: 1", [1, -19]),
    ],
)
def test_measures_and_ranges(text, keys, ceilings):
    (goal,) = resolve(curve_goal(text, keys))
    assert goal.knots["ceiling"] == pytest.approx(ceilings)


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("", "", "the file is empty"),
        ("hz,gain", "", "expected rows that begin with two plain numbers"),
        ("f,dB\nn/a,0\n2,0\n3,0\n", "", "row 2, column 'f': expected a number"),
        ("f,dB\n,0\n#REF!,0\n\n2,0\n3,0\n", "", "row 2, column 'f'"),
        ("1,0\n", "", "at least two frequencies"),
        ("1,x\n2,0\n3,0\n", "", "row 1, column '2': expected a number"),
        ("1,0\n2,0\n1,3\n", "", "row 3: its frequency comes twice"),
        ("f,dB\n-1,0\n2,0\n", "", "row 2: a frequency can't be negative"),
        ("f;dB\n1,000;0\n2,000;0\n", "", "thousands separator"),
        ("f,re,im\n1,1,0\n2,1,0\n", "", "no column is named as the gain"),
        ("f,phase\n1,1\n2,1\n", "", "no column is named as the gain"),
        ("1,0,5\n2,0,5\n", "measure: phase,", "add a header"),
        ("1,0\n2,0\n", "to: 3,", ".to: is outside the curve, which goes from 1 Hz to 2 Hz"),
        pytest.param("1,0\n" * (MAX_CURVE_ROWS + 1), "", "at most 20,000 rows", id="long"),
    ],
)
def test_a_bad_curve_is_refused(text, keys, cause):
    assert cause in refusal(curve_goal(text, f"{keys} within: 1%"))


def test_a_magnitude_without_a_unit_is_refused_where_it_may_be_either():
    assert "add (dB) or (V/V)" in refusal(curve_goal("f,Magnitude\n1,22\n2,3.3\n"))


def test_a_curve_is_saved_with_the_settings_and_hashed():
    app = settings("aim: lowest", curve_goal("1,0\n2,0\n"))
    assert App.model_validate(app.model_dump(mode="json", by_alias=True, exclude_none=True)) == app
    inputs = hash_input_files(app, [])
    assert list(inputs) == ["app.goals[2].curve"]
    assert Path(inputs["app.goals[2].curve"].name).name == "c.csv"
