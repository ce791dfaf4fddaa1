import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.config.values import parse_quantity


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4n7", 4.7e-9),
        ("4N7", 4.7e-9),
        ("4k7", 4700),
        ("4R7", 4.7),
        ("R47", 0.47),
        ("47R", 47),
        ("2u2", 2.2e-6),
        ("2µ2", 2.2e-6),
        ("1k05", 1050),
        ("7meg", 7e6),
        ("7MEG", 7e6),
        ("2.2 Meg", 2.2e6),
        ("1meg5", 1.5e6),
        ("7m", 7e-3),
        ("7M", 7e6),
        ("1m5", 1.5e-3),
        ("1M5", 1.5e6),
        ("1e3", 1000),
        ("1e3k", 1e6),
        ("-4.7k", -4700),
    ],
)
def test_values_as_parts_lists_and_spice_write_them(text, expected):
    assert parse_quantity(text) == expected


@pytest.mark.parametrize("text", ["4.7k7", "4k7k", "4kk", "k", "4k 7", "4,7k", "1e308G", "4x7", ""])
def test_what_is_no_quantity_is_refused(text):
    with pytest.raises(ValueError, match="expected a number"):
        parse_quantity(text)


@given(
    st.integers(0, 999),
    st.from_regex(r"[0-9]{1,3}", fullmatch=True),
    st.sampled_from([("p", -12), ("n", -9), ("m", -3), ("R", 0), ("k", 3), ("meg", 6)]),
)
def test_both_places_of_a_prefix_give_the_nearest_float(whole, decimals, scale):
    prefix, exponent = scale
    expected = float(f"{whole}.{decimals}e{exponent}")
    assert parse_quantity(f"{whole}{prefix}{decimals}") == expected
    assert parse_quantity(f"{whole}.{decimals}{prefix}") == expected
