"""Goals on poles and zeros, and the verdict on stability, against closed forms."""

import pytest

from tests.circuits.designs import Design

SERIES = "V1 in 0 AC 1; L1 in a 1; C1 a out 1u; R1 out 0 1200"  # poles at -600 ± 800j
TWIN_T = "V1 in 0 AC 1; R1 in a 1k; R2 a out 1k; C3 a 0 2u; C1 in b 1u; C2 b out 1u; R3 b 0 500"


@pytest.mark.parametrize(
    ("keys", "is_met"),
    [
        ("poles: [-600±800j]", True),
        ("poles: [-605±793j]", True),
        ("poles: [-607±800j]", False),
        ("poles: [-600±809j]", False),
        ("poles: [-600±800j, -5]", False),
        ("zeros: [0]", True),
        ("zeros: [0, 0]", False),
        ("zeros: [-1]", False),
    ],
)
def test_each_part_of_a_root_must_be_within_1_percent(keys, is_met):
    assert Design(SERIES).finding(keys).is_met == is_met


def test_other_poles_must_be_allowed():
    design = Design(f"{SERIES}; R2 in b 1k; C2 b 0 1n")
    assert not design.finding("poles: [-600±800j]").is_met
    assert design.finding("poles: [-600±800j], other_poles: on").is_met


def test_a_twin_t_has_two_zeros_and_one_that_a_pole_cancels():
    design = Design(TWIN_T)
    assert design.plain.poles == pytest.approx([-1000 * (2 - 3**0.5), -1000, -1000 * (2 + 3**0.5)])
    assert design.plain.zeros(design.signal) == pytest.approx([1000j, -1000j], rel=1e-12)
    assert not design.finding("zeros: [-1000]").is_met


def test_a_pole_cancels_only_one_of_two_equal_zeros():
    # The branch of R3 and C3 has a pole at -1000 that does not show at the output.
    design = Design("V1 in 0 AC 1; R1 in out 1k; C1 in out 1u; R2 out 0 100; R3 in a 1k; C3 a 0 1u")
    assert design.finding("zeros: [-1000]").is_met


@pytest.mark.parametrize(("gain", "is_stable"), [(2.9999, True), (3, False), (3.0001, False)])
def test_a_sallen_key_stage_oscillates_from_a_gain_of_3(gain, is_stable):
    stage = "V1 in 0 AC 1; R1 in a 1k; R2 a b 1k; C1 a out 1u; C2 b 0 1u"
    assert Design(f"{stage}; E1 out 0 b 0 {gain}").passes_as_stable() == is_stable


@pytest.mark.parametrize(("inputs", "is_stable"), [("0 m", True), ("m 0", False)])
def test_an_opamp_with_swapped_inputs_is_unstable(inputs, is_stable):
    design = Design(f"V1 in 0 AC 1; R1 in m 1k; R2 m out 10k; X1 {inputs} out opamp")
    assert design.finding("at: 100, target: 10, within: 1%").is_met == is_stable


def test_an_unstable_stage_counts_though_the_signal_does_not_see_it():
    assert not Design(f"{SERIES}; R2 in m 1k; R3 m b 10k; X1 m 0 b opamp").passes_as_stable()
