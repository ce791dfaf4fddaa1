"""Schematics of netlists: the connections are read back from the geometry alone."""

import math
import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from gpsfs.circuits.exports.drawing import MAX_PARTS, netlist_schematic, ordering
from gpsfs.circuits.exports.drawing.layout import lay_out
from gpsfs.circuits.exports.drawing.svg import to_svg
from gpsfs.circuits.netlist.components import COMPONENTS, GYRATOR, TRANSFORMER, WIRE, Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part, Role
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.config.errors import InputError

ENDS = "Vin src 0 1; Rs src in 50; RL out 0 50 | "
SALLEN_KEY = "R1 in a 11e3; R2 a b 11e3; C1 a {0} 22e-9; C2 b 0 1e-8; X1 b {0} {0} 1e5"
# The given parts, the added ones after a bar, and then the outputs and the domain if not the usual.
CASES = {
    "elliptic": ENDS + "C1 in 0 3.3e-9; L1 in a 8.2e-6; C2 in a 4.7e-10; C3 a 0 3.9e-9; L2 a b 4.7e-6; C4 a b 2.7e-9; C5 b 0 2.7e-9; L3 b c 3.9e-6; C6 b c 3.3e-9; C7 c 0 3.3e-9; L4 c out 6.8e-6; C8 out 0 1.2e-9",
    "elliptic-dual": ENDS + "L1 in a 8.2e-6; L2 a n1 1.2e-6; C1 n1 0 3.3e-9; L3 a b 1e-5; L4 b n2 6.8e-6; C2 n2 0 1.8e-9; L5 b c 6.8e-6; L6 c n3 8.2e-6; C3 n3 0 1.5e-9; L7 c d 8.2e-6; C4 d 0 2.7e-9; L8 d out 3.3e-6",
    "twin-t": ENDS + "R1 in a 32e3; R2 a out 32e3; C3 a 0 2e-7; C1 in b 1e-7; C2 b out 1e-7; R3 b 0 16e3",
    "bridged-t": ENDS + "R3 in out 1e3; C1 in a 1e-7; C2 a out 1e-7; R1 a 0 100",
    "lattice": "Vin src 0 1; Rs src in 600; RL p n 600 | L1 in p 1e-3; L2 n 0 1e-3; C1 in n 2.7e-9; C2 p 0 2.7e-9 | p n",
    "crystal-lattice": "Vin src 0 1; Rs src in 600; RL p n 600 | L1 in a 1e-3; C1 a p 1e-9; L2 n b 1e-3; C2 b 0 1e-9; C3 in n 2.7e-9; L3 in n 1e-3; C4 p 0 2.7e-9; L4 p 0 1e-3 | p n",
    "wheatstone": "Vin top 0 1; Rm a b 1e4 | R1 top a 120; R2 a 0 120; R3 top b 120; R4 b 0 121 | a b",
    "riaa": ENDS + "R1 in out 68e3; R2 out a 1e4; C1 a 0 33e-9; C2 out 0 11e-9",
    "sallen-key": ENDS + SALLEN_KEY.format("out"),
    "sallen-key-gain": ENDS + "R1 in a 11e3; R2 a b 11e3; C1 a out 1e-8; C2 b 0 1e-8; X1 b m out 1e5; R3 m out 5.6e3; R4 m 0 1e4",
    "multiple-feedback": ENDS + "R1 in a 1e4; C1 a 0 47e-9; R2 a out 1e4; R3 a m 4.7e3; C2 m out 1e-8; X1 0 m out 1e5",
    "two-stages": ENDS + SALLEN_KEY.format("mid") + "; R3 mid c 1e4; C3 c 0 47e-9; R4 c out 1e4; R5 c m 4.7e3; C4 m out 1e-8; X2 0 m out 1e5",
    "gyrator": ENDS + "R1 in out 1e3; C1 out a 1e-6; R2 a o 100; C2 a b 1e-7; R3 b 0 1e5; X1 b o o 1e5",
    "antoniou": ENDS + "C1 in out 1e-7; R1 out a 1e3; R2 a b 1e3; R3 b c 1e3; C2 c d 1e-7; R4 d 0 1e3; X1 out b c 1e5; X2 d b a 1e5",
    "crossover": "Vin src 0 1; Rlow low 0 8; Rhigh high 0 8 | L1 src low 1.2e-3; C1 low 0 4.7e-6; C2 src high 4.7e-6; L2 high 0 1.2e-3 | low high",
    "wire": ENDS + "C1 in 0 1e-9; W1 in out 1",
    "controlled": "Iin 0 in 1; Rs in 0 1e3; E1 a 0 in 0 10; G1 0 out b 0 0.02; RL out 0 50 | R1 a b 1e3; C1 b 0 1e-9",
    "two-ports": ENDS + "TF1 in 0 a 0 2; C1 a b 1e-6; GY1 b 0 out 0 100",
    "quarter-car": "Xroad road 0 1; Kt road wheel 150e3; Mw wheel 0 35; Ks wheel body 60e3; Mb body 0 250 | D1 wheel a 1500; B1 a body 200; D2 wheel body 900 | body | mechanical",
    "absorber": "F 0 main 1; K main 0 1e3; M main 0 10; Ma tip 0 1 | K1 main tip 82.6; D1 main tip 3.4 | main | mechanical",
    "heat-sink": "P 0 die 1; Cd die 0 0.02; Rjc die case 1.5; Cc case 0 3 | Rcs case sink 0.4; Cs sink 0 120; Rsa sink 0 2.2 | die | thermal",
}  # fmt: skip
OTHERS = {each.letter: each for each in (WIRE, TRANSFORMER, GYRATOR)}


def read(case):
    fields = [each.strip() for each in case.split("|")]
    given, added, outputs, domain = fields + ["out", "electrical"][len(fields) - 2 :]
    parts = []
    for role, cards in ((Role.GIVEN, given), (Role.ADDED, added)):
        for card in cards.split("; "):
            name, *nodes, value = card.split()
            component = OTHERS.get(name.rstrip("0123456789")) or COMPONENTS[domain][name[0]]
            loss = 0.35 if name == "L1" else 0.0
            bandwidth = 1e7 if component.law == Law.OPAMP else 0.0
            parts.append(Part(name, component, tuple(nodes), float(value), role, loss, bandwidth))
    return Netlist(tuple(parts), domain), outputs.split()


def random_netlist(seed, size):
    """Any parts on any nodes: also shorted and loose ones, and islands."""
    stream = random.Random(seed)
    nodes = [GROUND, GROUND, "a_long_name"] + [f"n{n}" for n in range(stream.randint(1, size))]
    kinds = COMPONENTS["electrical"] | OTHERS
    letters = [stream.choice("VI")]
    letters += stream.choices([*"RRRRCCCCLLLXXEGW", "TF", "GY"], k=size - 1)
    parts = []
    for number, letter in enumerate(letters):
        count = {"X": 3, "E": 4, "G": 4, "TF": 4, "GY": 4}.get(letter, 2)
        name = f"{letter}{number}" + stream.choice(["", "", "_of_some_length"])
        ends = tuple(stream.choices(nodes, k=count))
        value = 10 ** stream.uniform(-12, 7)
        loss = stream.choice([0, 0.123]) if letter in "CL" else 0
        role = stream.choice(list(Role))
        parts.append(Part(name, kinds[letter], ends, value, role, loss, 1e6 if count == 3 else 0))
    return Netlist(tuple(parts)), stream.sample(nodes, 3)


def extent(wire):
    xs = [point.real for point in wire]
    ys = [point.imag for point in wire]
    return min(xs), min(ys), max(xs), max(ys)


def touch(one, other, margin=0.0):
    return all(
        one[axis] <= other[axis + 2] + margin and other[axis] <= one[axis + 2] + margin
        for axis in (0, 1)
    )


def lies_on(point, wire):
    return touch(extent([point]), extent(wire))


def traced_nets(layout):
    """Each wire's net, as a reader finds it, and the number of crossings."""
    nets = {wire: {wire} for wire in layout.wires}

    def join(one, other):
        merged = nets[one] | nets[other]
        nets.update(dict.fromkeys(merged, merged))

    crossings = 0
    for one, other in combinations(layout.wires, 2):
        if not touch(extent(one), extent(other), margin=0.2):
            continue
        has_dot = any(lies_on(dot, one) and lies_on(dot, other) for dot in layout.dots)
        if has_dot or set(one) & set(other):
            join(one, other)
            continue
        assert (one.start.real == one.end.real) != (other.start.real == other.end.real)
        for wire, across in ((one, other), (other, one)):
            assert not any(touch(extent([end]), extent(across), margin=0.2) for end in wire)
        crossings += 1
    grounded = [wire for wire in layout.wires if set(wire) & set(layout.grounds)]
    assert len(grounded) == len(layout.grounds)
    for wire in grounded:
        join(wire, grounded[0])
    return nets, grounded, crossings


def check(netlist, layout):
    """Assert that the layout shows this netlist and nothing overlaps. Returns the crossings."""
    assert sorted(symbol.part for symbol in layout.symbols) == sorted(netlist.parts)
    assert all(wire.start.real == wire.end.real or wire.start.imag == wire.end.imag for wire in layout.wires)  # fmt: skip
    nets, grounded, crossings = traced_nets(layout)

    found = {(GROUND, frozenset(nets[wire])) for wire in grounded}
    for symbol in layout.symbols:
        for node, pin in zip(symbol.part.nodes, symbol.pins, strict=True):
            wires = [wire for wire in layout.wires if lies_on(pin, wire)]
            if symbol.part.component.name == "mass" and node == GROUND:
                assert not wires
                continue
            assert len(wires) == 1
            found.add((node, frozenset(nets[wires[0]])))
    assert len(found) == len({node for node, _ in found}) == len({net for _, net in found})
    assert {wire for _, net in found for wire in net} == set(layout.wires)

    names = [label for label in layout.labels if label.style in ("node", "output")]
    assert sorted(label.lines[0] for label in names) == sorted(netlist.nodes()[1:])
    for label in names:
        corner = extent([complex(label.box.left, label.box.bottom)])
        beside = [wire for wire in layout.wires if touch(corner, extent(wire), margin=0.15)]
        assert {(label.lines[0], frozenset(nets[wire])) in found for wire in beside} == {True}

    boxes = layout.boxes()
    for one, other in combinations(boxes, 2):
        assert not touch(one, other)
    for box in boxes:
        assert not any(touch(box, extent(wire), margin=-0.01) for wire in layout.wires)
    return crossings


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("name", CASES)
def test_usual_circuits_are_drawn_right_and_plainly(name):
    netlist, outputs = read(CASES[name])
    layout = lay_out(netlist, outputs)

    assert check(netlist, layout) <= (1 if name == "antoniou" else 0)
    leftmost = min(layout.symbols, key=lambda symbol: symbol.box.left)
    assert leftmost.part == netlist.source
    assert {part.name for part in netlist.parts} <= set(texts(to_svg(layout, netlist.domain)))


@pytest.mark.parametrize(("seed", "size"), list(enumerate([*range(1, 21), *range(4, 14), 60])))
def test_any_netlist_is_drawn_right(seed, size, monkeypatch):
    monkeypatch.setattr(ordering, "_MOST_WORK", 300)  # a poor order must be drawn right too
    netlist, outputs = random_netlist(seed, size)
    check(netlist, lay_out(netlist, outputs))


@pytest.mark.parametrize("seed", range(10))
def test_a_bridge_is_drawn_right_among_any_parts(seed, monkeypatch):
    monkeypatch.setattr(ordering, "_MOST_WORK", 300)
    bridge, outputs = read("Rm n1 n2 1 | Ra n0 n1 1; Rb n0 x 1; Lb x n2 1; Rc n1 0 1; Rd n2 0 1 | n1 n2")  # fmt: skip
    netlist = Netlist(random_netlist(seed, 2 + seed % 12)[0].parts + bridge.parts)
    check(netlist, lay_out(netlist, outputs))


def test_a_ladder_runs_along_one_line_to_its_load():
    layout = lay_out(*read(CASES["elliptic"]))
    pins = {symbol.part.name: symbol.pins for symbol in layout.symbols}

    line = [pin for name in ("Rs", "L1", "L2", "L3", "L4") for pin in pins[name]]
    assert len({pin.imag for pin in line}) == 1
    assert line == sorted(line, key=lambda pin: pin.real)
    assert pins["C2"][0].imag > line[0].imag > pins["C1"][0].imag
    assert max(pins, key=lambda name: pins[name][0].real) == "RL"


def test_captions_hold_values_losses_and_bandwidths():
    netlist, outputs = read(CASES["sallen-key"] + "; L1 in 0 1e-3")
    svg = netlist_schematic(netlist, outputs)

    assert {"22 nF", "11 kΩ", "gain 1e5", "GBW 10 MHz", "ESR 350 mΩ", "out"} <= set(texts(svg))
    assert svg == netlist_schematic(netlist, outputs)


def test_names_stay_text():
    svg = netlist_schematic(*read("V<b> $a_1$ 0 1 | R&x $a_1$ 0 1; R\x01 $a_1$ 0 1"))
    assert {"V<b>", "$a_1$", "R&x", "R?"} <= set(texts(svg))


def test_too_many_parts_are_refused():
    with pytest.raises(InputError, match=f"up to {MAX_PARTS} parts"):
        netlist_schematic(*random_netlist(0, MAX_PARTS + 1))


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        (4.7e-9, "F", "4.7 nF"),
        (6e4, "N/m", "60 kN/m"),
        (2500, "kg", "2500 kg"),
        (1500, "N·s/m", "1.5 kN·s/m"),
        (3.6e-4, "s", "360 µs"),
        (7.3e6, "Hz", "7.3 MHz"),
        (999.99, "Ω", "1 kΩ"),
        (-0.012346, "V", "-12.35 mV"),
        (-0.02, "dB", "-0.02 dB"),
        (1e-20, "F", "1e-20 F"),
        (-0.0, "Hz", "0 Hz"),
        (-math.inf, "dB", "-∞ dB"),
        (0.5, "", "0.5"),
    ],
)
def test_quantities(value, unit, shown):
    assert show_quantity(value, unit) == shown
