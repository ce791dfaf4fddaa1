"""Messages that rest on fields and wording which PyYAML does not document."""

import pytest

from gpsfs import InputError
from gpsfs.config.yaml_syntax import read_yaml


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"a: \xff", "f: not plain text near byte 3 (invalid start byte); save it as UTF-8"),
        ("a:1\nb: 2", "f:1: not valid YAML: put a space after the colon"),
        (
            "A title\nb: 2",
            "f:2: not valid YAML: mapping values are not allowed here; "
            "check the indentation, and that any title above starts with #",
        ),
        (
            "a: 'open\nb: 2\n",
            "f:3: not valid YAML: found unexpected end of stream "
            "(while scanning a quoted scalar on line 1)",
        ),
    ],
)
def test_the_whole_message(text, expected):
    with pytest.raises(InputError) as caught:
        read_yaml(text, "f")
    assert str(caught.value) == expected
