"""Exported netlists in ngspice, against closed forms."""

import re
import subprocess

import numpy as np
import pytest

from gpsfs.circuits.exports.spice import Sweep, spice_netlist
from gpsfs.circuits.netlist.netlist import OpampModel
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.circuits.netlist.signal import Signal, Term
from gpsfs.config.errors import Origin
from tests.circuits.helpers import needs_ngspice
from tests.support import write

pytestmark = needs_ngspice
SWEEP = Sweep(0.01, 10)


def read(text, domain="electrical"):
    return read_netlist(text.replace("|", "\n"), domain, Origin("a.cir", 1), OpampModel(1e5, 1e7))


def voltage(node, power=0):
    return Signal(f"V({node})", (Term(1.0, node, "0", power=power),))


def total(*terms, over=()):
    return Signal("a sum", terms, over)


class Simulation:
    """What ngspice prints: `ac` over `s`, and `step` over `seconds`, each by the node."""

    def __init__(self, netlist, signals, sweep=SWEEP):
        self.text = spice_netlist(netlist, signals, sweep)
        assert self.text.isascii()
        command = ["ngspice", "-b", write("circuit.cir", self.text)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert not re.search("error|singular", done.stdout + done.stderr, re.IGNORECASE)

        tables = {}
        for line in done.stdout.splitlines():
            if heading := re.match(r"Index +(\w+) +\w+\((\w+)", line):  # it may be cut short
                rows = tables.setdefault(heading.groups(), [])
            elif re.match(r"\d+\t", line):
                rows.append(line.split()[1:])

        self.ac = {}
        self.step = {}
        for (axis, node), rows in tables.items():
            columns = np.array(rows, float).T
            if axis == "time":
                self.seconds, self.step[node] = columns
            else:
                self.s = 2j * np.pi * columns[0]
                self.ac[node] = 10 ** (columns[1] / 20) * np.exp(1j * columns[2])


def close(expected):
    return pytest.approx(expected, rel=2e-4)


def test_losses_and_wires():
    netlist = read("V1 a 0 AC 1|L1 a out 2 Rser=0.5|C1 out rail 0.1 Rser=3|Vcc rail 0 5")
    run = Simulation(netlist, [voltage("out")])
    shunt = 3 + 10 / run.s
    assert run.ac == {"out": close(shunt / (shunt + 0.5 + 2 * run.s))}
    assert "rser" not in run.text.lower()
    assert "noopac" not in run.text


def test_each_opamp_follows_its_own_law_and_can_be_read_back():
    netlist = read(
        "Vin src 0|R1 src m 1k|R2 m a 9k|XU1 0 m a opamp gain=50 gbw=3|XU2 a out out opamp gbw=1"
        "|G1 0 g out 0 -2m|R3 g 0 1k|E1 e 0 a g 3"
    )
    run = Simulation(netlist, [voltage("out"), voltage("e")])
    inverted = -9 / (1 + 10 * (1 / 50 + run.s / (2 * np.pi * 3)))
    followed = inverted / (1 + 1e-5 + run.s / (2 * np.pi))
    assert run.ac == {"out": close(followed), "e": close(3 * (inverted + 2 * followed))}
    assert read(run.text) == netlist


@pytest.mark.parametrize("source", ["Vin a 0", "Iin 0 a"])
def test_sums_currents_ratios_and_powers_of_s_do_not_load_the_circuit(source):
    netlist = read(f"{source}|R1 a b 2meg|L1 b 0 1meg Rser=500k")
    delivered = Term(1.0, "a", "0", netlist.source.name)
    signals = [
        total(Term(1.0, "a", "0"), over=(delivered,)),
        total(Term(2.0, "a", "b"), Term(-1e6, "0", "b", "l1", power=1)),
        *(total(Term(3.0, "b", "0", "L1", power)) for power in (-2, -1)),
        *(voltage("b", power) for power in (2, -2, 0)),
    ]
    run = Simulation(netlist, signals)
    s = run.s
    coil = 5e5 + 1e6 * s
    current = 1 / (2e6 + coil) if source.startswith("V") else np.ones_like(s)
    expected = {
        "out": current * (2e6 + coil),
        "out_den": current,
        "signal2": current * (4e6 + 1e6 * s),
        "signal3": 3 * current / s**2,
        "signal4": 3 * current / s,
        "signal5": current * coil * s**2,
        "signal6": current * coil / s**2,
        "b": current * coil,
    }
    assert run.ac == {node: close(values) for node, values in expected.items()}


def test_a_step_and_a_sweep_without_a_dc_path():
    netlist = read("Vin src 0|L1 src 0 1|R1 src a 1k|C1 a out 2u|C2 out 0 2u")
    signals = [voltage("out"), voltage("out", power=1), voltage("out", power=-1)]
    run = Simulation(netlist, signals, Sweep(0, 1e4, step_seconds=5e-3))
    assert run.ac["out"] == close(0.5 / (1 + 1e-3 * run.s))

    decay = np.exp(-run.seconds / 1e-3)
    later = run.seconds > 1e-6
    assert run.seconds[-1] == pytest.approx(5e-3)
    assert run.step["out"] == pytest.approx(0.5 * (1 - decay), abs=1e-4)
    assert run.step["signal2"][later] == pytest.approx(500 * decay[later], abs=0.5)
    assert run.step["signal3"] == pytest.approx((run.seconds - 1e-3 * (1 - decay)) / 2, abs=1e-6)


def test_a_force_on_a_mass():
    netlist = read("Fin src|M1 src 2kg|K1 src 0 50|D1 src 0 3|B1 src 0 0.5", "mechanical")
    signals = [total(Term(1.0, "src", "0", "K1")), total(Term(1.0, "0", "src", "Fin"))]
    run = Simulation(netlist, signals)
    assert run.ac["out"] == close(50 / (2.5 * run.s**2 + 3 * run.s + 50))
    assert run.ac["signal2"] == close(np.ones_like(run.s))
    assert "\nVin src 0 DC 0 AC 1\n" in run.text
    assert "* K1: spring, 50 N/m\nL_K1 " in run.text


@pytest.mark.parametrize("road", ["road", "src"])
def test_voltages_are_displacements_under_a_displacement_source(road):
    netlist = read(f"Xin {road}|K1 {road} out 60k|D1 {road} out 4k|M1 out 250", "mechanical")
    signals = [voltage("out", -1), voltage("out", 1), total(Term(1.0, road, "0", "Xin"))]
    run = Simulation(netlist, signals, Sweep(0.1, 100, step_seconds=3))
    s = run.s
    body = (6e4 + 4e3 * s) / (6e4 + 4e3 * s + 250 * s**2)
    expected = {"out": body, "signal2": body * s**2, "signal3": 250 * body * s**2}
    assert run.ac == {node: close(values) for node, values in expected.items()}
    assert "\nVin src 0 " in run.text

    t = run.seconds[run.seconds > 0.01]
    turn = np.sqrt(240 - 64)
    wave = np.exp((-8 + 1j * turn) * t) * (1 + 8j / turn)
    assert run.step["out"][-len(t) :] == pytest.approx(1 - wave.real, abs=1e-3)
    acceleration = -(wave * (-8 + 1j * turn) ** 2).real
    assert run.step["signal2"][-len(t) :] == pytest.approx(acceleration, abs=2)


def test_a_heat_flow():
    run = Simulation(read("Pin die|C1 die 2J/K|R1 die 0 5K/W", "thermal"), [voltage("die")])
    assert run.ac == {"out": close(5 / (1 + 10 * run.s))}


def test_any_names_are_printed_and_stay_apart():
    nodes = ["/out", "out", "in+", "in-", "in_p", "net-_c1-pad1_", "3v3", "01", "1", "time"]
    nodes += ["frequency", "value", "and", "all", "é", "/", "n$2", "signal2", "r1_loss", "/gnd."]
    ends = zip(nodes, [*nodes[1:], "0"], strict=True)
    chain = "|".join(f"R{high} {high} {low} 1" for high, low in ends)
    signals = [*map(voltage, nodes), Signal("µ\n.end\\\\", (Term(2.0, "1", "0"),))]
    run = Simulation(read(f"V+ /out 0|{chain}"), signals, Sweep(1, 2, step_seconds=1))

    expected = [*np.linspace(1, 0, len(nodes), endpoint=False), 1.2]
    assert [values[0] for values in run.ac.values()] == close(expected)
    assert [values[-1] for values in run.step.values()] == close(expected)
    assert {"out", "in_p", "1", "signal2"} <= run.ac.keys()
