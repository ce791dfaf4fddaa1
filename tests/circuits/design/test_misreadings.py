"""Input that would be read as something else than it means is refused."""

import pytest

import gpsfs
from gpsfs.config.errors import InputError
from tests.circuits.helpers import LOWPASS

TWIN_T = LOWPASS.parent / "design" / "twin-t.yaml"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            {"app.netlist": "V1 in 0 AC 1\nR1 in /OUT 1k\nR2 /OUT 0 1k"},
            "there is no node 'out'; the netlist has 0, in, /out",
        ),
        (
            {"app.netlist": "V1 in 0 AC 1\nC1 in out 1\N{REPLACEMENT CHARACTER}\nR2 out 0 1k"},
            "save the file as UTF-8",
        ),
        (
            {"app.domain": "thermal", "app.netlist": "Pchip in 25W\nR1 in out 1\nR2 out 0 1"},
            "results are for each W of the source",
        ),
    ],
)
def test_the_cause_is_named(keys, cause):
    with pytest.raises(InputError, match=cause):
        gpsfs.evaluate(TWIN_T, keys, trees="(circuit end)")
