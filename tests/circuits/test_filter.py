"""The filter problem: a run, the sweep of its mask, and the yield."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.bondgraph.graph import BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind
from tests.circuits.helpers import LOWPASS, QUICK, design_file, needs_ngspice, part, simulate
from tests.oracles.circuits import response
from tests.support import cli


@pytest.fixture(scope="module")
def lowpass(tmp_path_factory):
    return gpsfs.run(LOWPASS, QUICK, out=tmp_path_factory.mktemp("lowpass"))


def test_the_filter_meets_its_mask_and_all_its_formats_open(lowpass):
    design = json.loads(gpsfs.export(lowpass.folder, "design"))
    passed = 20 * np.log10(abs(response(design, np.geomspace(1, 1e3, 500))))
    stopped = 20 * np.log10(abs(response(design, np.geomspace(2e3, 1e5, 500))))
    assert lowpass.solved
    assert passed.min() >= -6.29
    assert passed.max() <= -5.76
    assert stopped.max() <= -66

    for name in ("svg", "tree-svg", "schematic", "plot"):
        assert ElementTree.fromstring(gpsfs.export(lowpass.folder, name)).tag.endswith("svg")
    assert gpsfs.export(lowpass.folder, "dot").count("->") == len(design["bonds"])


@needs_ngspice
def test_ngspice_agrees_that_the_mask_is_met(lowpass):
    hertz, decibels, _ = simulate(gpsfs.export(lowpass.folder, "spice"))
    assert decibels[hertz <= 1000] == pytest.approx(-6.025, abs=0.265)
    assert decibels[hertz >= 2000].max() <= -66


def trap_design(capacitance):
    """A series resonator across the load, which shorts it in a very narrow range of frequencies."""
    inductance = 1 / capacitance / 1234.567**2  # no sweep would sample that frequency by chance
    nodes = [
        Node("in", Kind.SE),
        Node("a", Kind.J1),
        Node("b", Kind.J0),
        Node("c", Kind.J1),
        Node("Rs", Kind.R, 1e3),
        Node("RL", Kind.R, 1e3),
        Node("R1", Kind.R, 500),
        Node("C1", Kind.C, capacitance),
        Node("I1", Kind.I, inductance),
    ]
    embryo_bonds = [("in", "a"), ("a", "Rs"), ("a", "b"), ("b", "RL")]
    trap_bonds = [("b", "c"), ("c", "R1"), ("c", "C1"), ("c", "I1")]
    return design_file(BondGraph.connect(nodes, embryo_bonds + trap_bonds, output="RL"))


@pytest.mark.parametrize("capacitance", [1e-7, 1e-10, 1e-13])
def test_a_notch_between_any_sampled_frequencies_is_found(capacitance):
    bands = {"app.bands": [{"from": 0, "to": "1 kHz", "min_db": "-7dB"}]}
    scored = gpsfs.evaluate(LOWPASS, bands, design=trap_design(capacitance))
    assert scored["standardized"] == pytest.approx(-7 - 20 * np.log10(1 / 4), rel=1e-3)


@pytest.mark.parametrize(("start", "end"), [(0, "1G"), (1e-3, 1e15)])
def test_a_very_wide_band_is_checked_down_to_its_start(start, end):
    keys = {"app.bands": [{"from": start, "to": end, "min_db": -7}]}
    blocks_dc = f"(embryo {part('C', exponent=9)} end_bond end_junction)"
    assert gpsfs.evaluate(LOWPASS, keys, trees=blocks_dc)["standardized"] > 30


def test_the_yield_is_the_share_of_copies_that_meet_the_goal():
    # At resonance the gain is R1 / (1000 + 2 * R1), and at least 1/4 when R1 is at least 500.
    bands = f"app.bands=[{{from: 1, to: 1k, min_db: {20 * np.log10(1 / 4)}}}]"
    command = ["eval", LOWPASS, "-p", bands, "--design", trap_design(1e-7), "--part-tolerance"]
    assert json.loads(cli(*command, "5%").stdout)["yield"] == pytest.approx(0.5, abs=0.05)
    assert cli(*command, "5").exit_code == 2


def test_eval_names_the_parts_that_the_settings_do_not_offer():
    keys = {"app.series.C": "E12", "app.series.R": "E12"}
    scored = gpsfs.evaluate(LOWPASS, keys, design=trap_design(1e-7))
    assert scored["unavailable_parts"] == ["R1"]
