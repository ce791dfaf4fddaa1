"""Analyse a SPICE netlist by ngspice or by plain NumPy, with none of gpsfs's own analysis."""

import math
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

_ANALYSIS_CARDS = (".ac", ".tran", ".print", ".save", ".options", ".end")


class Card(NamedTuple):
    """A part. The value is an op-amp's gain, and 0 for sources and for helpers that measure."""

    name: str
    nodes: tuple[str, ...]
    value: float = 0.0
    bandwidth: float = 0.0  # of an op-amp, in Hz


def read_cards(netlist: str) -> list[Card]:
    """The parts outside any subcircuit, from a netlist with plain numbers."""
    cards = []
    is_inside = False
    for name, *words in (line.split() for line in netlist.splitlines() if line.strip()):
        if name in (".subckt", ".ends"):
            is_inside = name == ".subckt"
        elif is_inside or name[0] in "*.":
            continue
        elif name[0] == "X":
            keys = dict(word.split("=") for word in words if "=" in word)
            cards.append(Card(name, tuple(words[:3]), float(keys["gain"]), float(keys["gbw"])))
        else:
            cards.append(Card(name, tuple(words[:2]), float(words[2]) if name[0] in "RCL" else 0))
    return cards


def sweep(netlist: str, low: float, high: float, signal: str = "v(out)") -> np.ndarray:
    """Rising frequencies in Hz, with both edges, and the size of a signal at each, as two rows."""
    analyses = [f"ac lin 2001 {low!r} {high!r}", f"ac dec 5000 {low!r} {high!r}"]
    rows = _simulate(netlist, "noopac", analyses, f"mag({signal})")
    rows = rows[rows[:, 0] <= high * (1 + 1e-9)]
    return rows[np.argsort(rows[:, 0])].T


def step_response(netlist: str, seconds: float, interval: float) -> np.ndarray:
    """Times and V(out) after a unit step from rest, as two rows."""
    step = f"Vin src 0 PWL(0 0 {interval!r} 1)"
    lines = [step if line.startswith("Vin ") else line for line in netlist.splitlines()]
    analysis = f"tran {interval!r} {seconds!r} 0 {interval!r} uic"
    return _simulate("\n".join(lines), "method=gear", [analysis], "v(out)").T


def _simulate(netlist: str, options: str, analyses: list[str], signal: str) -> np.ndarray:
    """The rows that ngspice gives for some analyses, in place of the netlist's own."""
    lines = [line for line in netlist.splitlines() if line.split(" ")[0] not in _ANALYSIS_CARDS]
    lines += [f".options {options}", ".control", "set numdgt=15"]
    for number, analysis in enumerate(analyses):
        lines += [analysis, f"wrdata {number}.txt {signal}"]
    lines += ["quit", ".endc", ".end", ""]

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "deck.cir").write_text("\n".join(lines))
        command = ["ngspice", "-b", "deck.cir"]
        try:
            done = subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, check=False, timeout=30
            )
        except subprocess.TimeoutExpired:
            raise ArithmeticError("ngspice did not finish") from None
        tables = [Path(scratch, f"{number}.txt") for number in range(len(analyses))]
        if "aborted" in done.stderr or not all(table.exists() for table in tables):
            raise ArithmeticError(f"ngspice failed: {' '.join(done.stderr.split())[:200]}")
        return np.concatenate([np.loadtxt(table, ndmin=2) for table in tables])


def nodal_equations(cards: list[Card], omegas: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """A matrix and a right side for each frequency, and the place of V(out) among the unknowns.

    The unknowns are the voltages of all nodes but the ground and `src`, which is at 1 V.
    """
    index = _node_numbers(cards)
    size = max(index.values()) + 1
    s = 1j * omegas
    matrices = np.zeros((len(s), size, size), complex)
    for card in cards:
        if card.name[0] in "RCL":
            a, b = (index[node] for node in card.nodes)
            admittance = _admittance(card, s)
            for row, column, sign in ((a, a, 1), (b, b, 1), (a, b, -1), (b, a, -1)):
                matrices[:, row, column] += sign * admittance
        elif card.name[0] not in "XV":
            raise ArithmeticError(f"{card.name} has no place in plain nodal equations")

    for card in cards:
        if card.name[0] == "X":  # its law takes the place of its output's balance of currents
            plus, minus, output = (index[node] for node in card.nodes)
            matrices[:, output] = 0
            matrices[:, output, plus] += 1
            matrices[:, output, minus] -= 1
            matrices[:, output, output] -= 1 / card.value + s / (math.tau * card.bandwidth)
    return matrices[:, 2:, 2:].copy(), -matrices[:, 2:, 1:2], index["out"] - 2


def _node_numbers(cards: list[Card]) -> dict[str, int]:
    """The ground is 0 and `src` is 1. Nodes that a wire joins share a number."""
    names = dict.fromkeys(["0", "src", *(node for card in cards for node in card.nodes)])
    index = {name: number for number, name in enumerate(names)}
    for card in cards:
        if card.name[0] == "V" and card.name != "Vin":
            kept, gone = sorted(index[node] for node in card.nodes)
            index = {name: kept if number == gone else number for name, number in index.items()}
    used = sorted(set(index.values()))
    return {name: used.index(number) for name, number in index.items()}


def _admittance(card: Card, s: np.ndarray) -> np.ndarray | float:
    if card.name[0] == "C":
        return s * card.value
    return 1 / (s * card.value) if card.name[0] == "L" else 1 / card.value
