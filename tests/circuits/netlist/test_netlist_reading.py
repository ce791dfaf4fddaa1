"""Netlists as people type them and as other programs save them."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.circuits.netlist.components import WIRE
from gpsfs.circuits.netlist.netlist import MAX_NODES, MAX_PARTS, OpampModel
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.config.errors import InputError, Origin

DIVIDER = "Vin src 0 AC 1\nRs src out 50\nRL out 0 50\n"
# Each has three lines, and a node `out`.
GIVEN = {
    "electrical": DIVIDER,
    "mechanical": "Fin out\nMain out 1\nKmain out 0 1\n",
    "thermal": "Pin out\nCdie out 1\nRcase out 0 1\n",
}


def read(text, domain="electrical", connect=(), line=1):
    return read_netlist(text, domain, Origin("a.cir", line), OpampModel(2e5, 3e6), connect)


def listed(netlist):
    return [(part.name, *part.nodes, part.value) for part in netlist.parts]


def refusal(*arguments, **keywords):
    with pytest.raises(InputError) as caught:
        read(*arguments, **keywords)
    return str(caught.value)


def test_a_netlist_as_typed():
    text = (
        "\ufeffA low-pass filter\r\n.PARAM load = 4k7 c=10n\r\n\r\n* source\r\n"
        "vin\tSRC Gnd dc 0 ac 1 ; drives\r\nRs src OUT $ its value follows\r\n* here\r\n+ 50\r\n"
        "C1 out 0 { C } ic = 0\r\nRL out GND r={load}  # the load\r\n"
        ".control\r\nrun\r\nplot vdb(out)\r\n.endc\r\n.ac dec 10 1 1k\r\n.END\r\nnotes\r\n"
    )
    assert listed(read(text)) == [
        ("vin", "src", "0", 1),
        ("Rs", "src", "out", 50),
        ("C1", "out", "0", 1e-8),
        ("RL", "out", "0", 4700),
    ]


def test_a_netlist_from_ltspice():
    netlist = read(
        """* C:\\work\\stage.asc
        V1 N001 0 SINE(0 1 1k) AC 1 0 Rser=0
        V2 vcc 0 15
        I1 vcc N002 1m
        L1 N001 N002 10µ Ipk=1.2 Rser=0.1 Rpar=0 Cpar=0 mfg="Würth Elektronik" pn="744 771"
        C1 N002 out 1µF V=50 Irms=0 Rser=20m Lser=0
        R§load out vcc 1Meg tol=1 pwr=0.1
        X§U1 N002 0 out opamp Aol=100K GBW=10Meg ;§pnba In-)In+)OUT
        .lib opamp.sub
        .backanno
        .end"""
    )
    assert listed(netlist) == [
        ("V1", "n001", "0", 1),
        ("V2", "vcc", "0", 1),
        ("L1", "n001", "n002", 1e-5),
        ("C1", "n002", "out", 1e-6),
        ("Rload", "out", "vcc", 1e6),
        ("XU1", "0", "n002", "out", 1e5),
    ]
    assert netlist.source.name == "V1"
    assert netlist.parts[1].component == WIRE
    assert [part.loss for part in netlist.parts[2:4]] == [0.1, 0.02]


def test_a_netlist_from_kicad():
    netlist = read(
        """.title KiCad schematic
        .save all
        .probe alli
        R1 in+ Net-_C1-Pad1_ 1k
        C1 Net-_C1-Pad1_ /out 100n
        R2 /out GND 1k
        V1 in+ GND DC 0 SIN( 0 1 1k 0 0 0 ) AC 1
        V2 /vcc GND DC 5 AC 0
        .end"""
    )
    assert netlist.nodes() == ["0", "in+", "net-_c1-pad1_", "/out", "/vcc"]
    assert netlist.source.name == "V1"


@pytest.mark.parametrize(
    ("cards", "nodes", "gain", "bandwidth"),
    [
        ("XU1 out b b opamp", "out b b", 2e5, 3e6),
        ("XU1 out b b OPAMP params: gain=1k GBW=1megHz", "out b b", 1e3, 1e6),
        ("XU1 b out b opamp Aol=1k", "out b b", 1e3, 3e6),
        ("XU1 b out b opamp\n.include opamp.sub", "out b b", 2e5, 3e6),
        ("XU1 b out b opamp\n.subckt opamp in- in+ o gain=9\nD1 a b\n.ends", "out b b", 9, 3e6),
        ("XU1 out b b opamp Aol=7\n.subckt opamp inp inn o gain=9\n.ends", "out b b", 7, 3e6),
    ],
)
def test_an_opamps_pins_and_model(cards, nodes, gain, bandwidth):
    opamp = read(DIVIDER + cards).parts[-1]
    assert (" ".join(opamp.nodes), opamp.value, opamp.bandwidth) == (nodes, gain, bandwidth)


@pytest.mark.parametrize(
    ("domain", "start", "values"),
    [
        ("electrical", "R9 out 0", {"1MEG": 1e6, "4K7": 4700, "2.2Ohm": 2.2, "2R2": 2.2}),
        ("electrical", "R9 out 0", {"1m": 1e-3, "10 kΩ": 1e4, "R47": 0.47, ".5": 0.5, "1.": 1}),
        ("electrical", "C9 out 0", {"10uF": 1e-5, "4n7": 4.7e-9, "1e-9": 1e-9, "5fF": 5e-15}),
        ("electrical", "L9 out 0", {"10mH": 0.01, "10MH": 0.01, "2.3H": 2.3, "{1e-3}": 1e-3}),
        ("electrical", "G9 out 0 src 0", {"-2mS": -0.002}),
        ("mechanical", "M9 out", {"250kg": 250, "250 kg": 250, "0 2k": 2000}),
        ("mechanical", "K9 out 0", {"150kN/m": 1.5e5, "60k": 6e4, "5N/m": 5, "60N/mm": 6e4}),
        ("mechanical", "D9 out 0", {"1.5kNs/m": 1500, "20N·s/m": 20}),
        ("thermal", "R9 out 0", {"2K/W": 2, "3°C/W": 3, "5mK/W": 0.005}),
        ("thermal", "C9 out", {"4kJ/K": 4000}),
    ],
)
def test_values(domain, start, values):
    for word, value in values.items():
        assert read(f"{GIVEN[domain]}{start} {word}", domain).parts[-1].value == value


@pytest.mark.parametrize("source", ["Fin main", "Fin main 0", "Fin 0 main AC 1"])
def test_a_force_pushes_into_its_node(source):
    netlist = read(f"{source}\nM1 0 main 2\nK1 main 0 3", "mechanical")
    assert listed(netlist) == [
        ("Fin", "0", "main", 1),
        ("M1", "main", "0", 2),
        ("K1", "main", "0", 3),
    ]


@pytest.mark.parametrize(
    "title", ["Divider", "RC low pass filter", "2nd order, fc=1k", "Crossover for 8 ohm speakers"]
)
def test_a_title_is_skipped(title):
    assert read(f"{title}\n{DIVIDER}") == read(DIVIDER)


@pytest.mark.parametrize(
    "card", ["R1 a b", "Rx src out", "Rx src out fifty", "Rx a b 5O", "Dx out 0 1N4148", "+ 5"]
)
def test_a_mistyped_first_card_is_no_title(card):
    message = refusal(f"{card}\n{DIVIDER}")
    assert message.startswith("a.cir:1: ")
    assert "if this line is a title" in message


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ("R1 out 0 1M", "write 1meg for mega"),
        ("R1 out 0 4M7", "write 4.7meg for mega"),
        ("R1 out 0 {r}\n.param r=1MOhm", "write 1meg for mega"),
        ("C1 out 0 1.2F", "write 1.2 for farads"),
        ("X1 out b b opamp gbw=10MHz", "write 10meg"),
        ("C1 out 0 10uH", "can't read '10uH'"),
        ("C1 out 0 1,5u", "decimal point"),
        ("R1 out 0 0", "must be positive"),
        ("R1 out 0 -5", "must be positive"),
        ("R1 out 0 1e31", "between 1e-30 and 1e+30"),
        ("R1 out 0 nan", "expected a value"),
        ("L1 out 0 1 Rser=-1", "must be positive"),
        ("E1 b 0 out 0 0", "must not be 0"),
        ("R1 out 0 {r}", "no .param defines 'r'"),
        ("R1 out 0 {r}\n.param r={r}", "defined by itself"),
        ("R1 out 0 {2 * r}", "expressions"),
        (".param r = 2 * 5", "plain numbers"),
        ("R1 out 0 5 6", "two nodes and a value"),
        ("L1 out 0 1u Cpar=1p", "would change the response"),
        ("V2 b 0 5 Rser=1", "would change the response"),
        ("R1 out 0 1 ac=5", "'ac' is not supported"),
        ("rs out 0 1", "line 12 has this name"),
        ("R1 out OUT 1", "both of its ends"),
        ("R1 out a(1) 1", "because of the '('"),
        ("R\x1b1 out 0 1", "because of the '\\x1b'"),
        ("D1 out 0 1N4148", "diodes are not supported"),
        ("K1 L1 L2 1", "coupled inductors"),
        ("X1 a b vcc vee out LM358", "op-amp with 3 pins"),
        ("E1 b 0 value={V(out)}", "constant gain"),
        (".include parts.lib", "other files are not read"),
        (".model D D", "not supported"),
        (".subckt filter a b\nR1 a b 1\n.ends", "only subcircuit"),
        (".control\nrun", "no .endc"),
        ("V2 b 0 AC 1", "only one source may have AC"),
        ("V2 b 0 AC1", "not 'ac1'"),
        ("E1 0 b out 0 2", "write its nodes as b 0"),
        ("E1 b out src 0 2", "0 as its second node"),
        ("R1 out uot 1", "nothing else is connected to node uot"),
        ("R1 a b 1\nC1 a b 1", "no path leads from node a to ground"),
        ("G1 0 a out 0 1\nE1 b 0 a 0 1", "no path leads from node a to ground"),
        ("V2 src 0 5", "loop of sources"),
        ("X1 out 0 src opamp", "loop of sources"),
    ],
)
def test_a_refusal_has_its_line_and_cause(cards, cause):
    (message,) = refusal(DIVIDER + cards, line=11).splitlines()
    assert message.startswith("a.cir:14: ")
    assert cause in message


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ("M2 out 250g", "write the value in kg"),
        ("M2 out wheel 5", "takes one node"),
        ("F2 out wheel", "one node"),
        ("R1 out 0 5", "K (spring)"),
        ("Xroad road", "write AC 1 after the one that drives"),
    ],
)
def test_mechanical_refusals(card, cause):
    message = refusal(GIVEN["mechanical"] + card, "mechanical")
    assert message.startswith("a.cir:4: ")
    assert cause in message


def test_the_source_must_be_there_and_grounded():
    assert "no source" in refusal("")
    assert "is reversed" in refusal("V1 0 a\nR1 a 0 1")
    assert "0 as its second node" in refusal("V1 a b\nR1 a 0 1\nR2 b 0 1")


def test_nodes_where_parts_may_be_added_may_be_open():
    text = "Vin src 0\nRs src in 50\nRL out load 50\nCL load out 1n"
    assert "node in" in refusal(text)
    assert "no path" in refusal(text, connect=["in"])
    assert len(read(text, connect=["IN", "out", "absent"]).parts) == 4


def test_all_faulty_cards_are_named_even_without_a_file():
    first, second = refusal(DIVIDER + "R1 out 0\nQ1 a b c npn", line=None).splitlines()
    assert first.startswith("a.cir: line 4 of the netlist: R1: ")
    assert second.startswith("a.cir: line 5 of the netlist: Q1: ")


def test_limits():
    def shunts(count):
        return "Vin a 0\n" + "".join(f"R{each} a 0 1\n" for each in range(count - 1))

    def star(count):
        return "".join(f"V{each} n{each} 0 AC {int(each == 0)}\n" for each in range(count))

    assert len(read("Title\n" + shunts(MAX_PARTS)).parts) == MAX_PARTS
    assert len(read(star(MAX_NODES)).parts) == MAX_NODES
    assert f"{MAX_NODES} nodes at most" in refusal(star(MAX_NODES + 1))

    huge = shunts(200_000)
    start = time.process_time()
    assert f"a.cir:{MAX_PARTS + 1}: " in refusal(huge)
    assert time.process_time() - start < 1


WORDS = "R1 M1 V2 F2 X1 E1 § + .param .subckt .ends opamp out 0 = { } {a} a 1 1e9999 -. k1 AC ( '"


@given(
    st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join), max_size=3),
    st.sampled_from(list(GIVEN)),
)
def test_nonsense_is_read_or_refused(lines, domain):
    try:
        assert read("\n".join([*lines, GIVEN[domain]]), domain).source
    except InputError as error:
        assert all(fault.origin.line for fault in error.faults)
