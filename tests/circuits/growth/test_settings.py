"""How the keys under `app` are read, and which are refused."""

import pytest

import gpsfs
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.growth.series import SERIES
from tests.circuits.helpers import GEARED, LOWPASS, TUNED
from tests.support import EIG10, refusal


def test_the_series_are_the_standards():
    assert SERIES["E12"] == (10, 12, 15, 18, 22, 27, 33, 39, 47, 56, 68, 82)
    assert SERIES["E24"][1::2] == (11, 13, 16, 20, 24, 30, 36, 43, 51, 62, 75, 91)
    assert len(SERIES["E96"]) == 96
    assert SERIES["E96"][1:4] == (102, 105, 107)
    assert SERIES["E96"][-2:] == (953, 976)
    assert SERIES["E6"] == (10, 15, 22, 33, 47, 68)
    assert SERIES["E48"][:6] == (100, 105, 110, 115, 121, 127)
    assert SERIES["E192"][-9:] == (898, 909, 920, 931, 942, 953, 965, 976, 988)
    assert SERIES["E192"][::2] == SERIES["E96"]
    assert SERIES["E96"][::2] == SERIES["E48"]


@pytest.mark.parametrize(("series", "count"), [("e6", 6), ("E48", 48), ("E192", 192)])
def test_each_series_can_be_asked_for(series, count):
    app = gpsfs.load(TUNED, {"app.series": series, "app.value_range": "1k, 9.99k"}).app
    assert len(app.allowed_values(Kind.R)) == count


def test_values_and_frequencies_are_read_as_on_parts_and_in_spice():
    keys = {
        "value_range": {"C": "4n7F, 1uF", "R": "4R7, 7megohm", "L": "2u2H to 4m7"},
        "bands": [{"from": "4k7Hz", "to": "7megHz", "max_db": -9}],
    }
    app = gpsfs.load(LOWPASS, {"app": keys}).app
    assert app.value_range == {"R": (4.7, 7e6), "C": (4.7e-9, 1e-6), "I": (2.2e-6, 4.7e-3)}
    assert (app.bands[1].start, app.bands[1].end) == (4700, 7e6)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            {"bands": [{"from": 1, "to": 9, "min_db": -3}, {"from": 9, "to": 20, "max_db": -6}]},
            "contradict each other at 9 Hz",
        ),
        ({"bands": [{"from": 1, "to": 9, "min_db": -3, "max_db": -6}]}, "min_db must be below"),
        ({"bands": [{"from": 9, "to": 1, "min_db": -3}]}, "above its end"),
        ({"bands": [{"from": 1, "to": 9}]}, "needs min_db"),
        ({"embryo": GEARED | {"sites": ["t"]}}, "no junction"),
        ({"embryo": GEARED | {"sites": [["s", "k"]]}}, "no bond"),
        ({"embryo": GEARED | {"bonds": [*GEARED["bonds"], ["j", "k"]]}}, "loop"),
        (
            {
                "embryo": GEARED
                | {"nodes": [{"id": "s", "kind": "Sf", "value": 10}, *GEARED["nodes"][1:]]}
            },
            "takes no value",
        ),
        ({"series": "E7"}, "one of E6, E12, E24"),
        ({"series": "E12", "value_range": "1.01, 1.1"}, "no E12 value"),
    ],
)
def test_contradictions_are_refused_with_the_reason(keys, cause):
    assert cause in refusal(LOWPASS, {"app": keys})


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("targets", "1+2j", "unstable"),
        ("targets", "-1±2", "expected values such as"),
        ("targets", "-1 -2", "expected values such as"),
        ("targets", "-0,5", "decimals take a point"),
        ("targets", "0", "not 0"),
        ("elements", "R, X", "not 'R, X'"),
        ("value_range", "5, 1", "a lowest and a highest"),
    ],
)
def test_bad_keys_are_refused(key, value, cause):
    assert cause in refusal(EIG10, {f"app.{key}": value})
