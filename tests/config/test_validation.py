"""pydantic's errors in the user's terms. These fail if a release renames or relocates one."""

from enum import Enum
from typing import Literal

import pytest

from gpsfs import InputError
from gpsfs.config.reference import keys_of
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.validation import validate
from gpsfs.config.values import Flag, ItemNumber, Positive, Proportion, Real, Text


class Colour(Enum):
    RED = "red"


class Switched(Settings):
    enabled: Flag = key(False, "")


class Example(Settings):
    size: Positive = required("")
    rate: Proportion = key(0, "")
    inside: Real = key(0.5, "", gt=0, lt=1)
    mode: Literal["fast"] = key("fast", "")
    colour: Colour = key(Colour.RED, "")
    names: list[Text] = key(["a"], "", min_length=1, max_length=2)
    tree: dict[ItemNumber, Positive] = key({}, "")
    sfs: Switched = group(Switched)


def message_for(values):
    known = [row.key for row in keys_of(Example)]
    with pytest.raises(InputError) as caught:
        validate(Example, values, known)
    return str(caught.value)


def test_a_required_key():
    assert message_for({}) == "size: required, but not set"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"size": "0"}, "size: must be at least 1"),
        ({"size": "x"}, "size: expected a whole number, not 'x'"),
        ({"rate": "2"}, "rate: must be at most 1"),
        ({"inside": "0"}, "inside: must be above 0"),
        ({"inside": "1"}, "inside: must be below 1"),
        ({"mode": "slow"}, "mode: expected 'fast', not 'slow'"),
        ({"colour": "blue"}, "colour: expected 'red', not 'blue'"),
        ({"names": "a"}, "names: expected a list, not 'a'"),
        ({"names": []}, "names: needs at least 1"),
        ({"names": ["a", "b", "c"]}, "names: can have at most 2"),
        ({"names": ["a", []]}, "names[2]: expected text, not []"),
        ({"tree": "1"}, "tree: expected keys with a number in brackets, not '1'"),
        ({"tree": {"x": "1"}}, "tree.x: expected a number in brackets here"),
        ({"sfs": "on"}, "sfs: expected keys under it, such as sfs.enabled"),
        ({"sise": "1"}, "sise: unknown key; the nearest is size"),
    ],
)
def test_each_kind_of_error(values, expected):
    assert message_for({"size": "1"} | values).startswith(expected)
