"""What the tasks of params/design ask for, checked on exported netlists without gpsfs's analysis.

Each check yields the ways in which a netlist falls short, so nothing if it meets its task.
"""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from benchmarks.nodal import read_circuit
from benchmarks.spice import Card, nodal_equations, read_cards, step_response, sweep
from benchmarks.timing import ROOT

E12 = (1.0, 1.2, 1.5, 1.8, 2.2, 2.7, 3.3, 3.9, 4.7, 5.6, 6.8, 8.2, 10.0)
COPIES = 5000  # for a yield


class Band(NamedTuple):
    """Limits in dB, between two frequencies in Hz."""

    low: float
    high: float
    least: float = -math.inf
    most: float = math.inf
    signal: str = "v(out)"


class Task(NamedTuple):
    """The given cards with their values, the letters of those that may be added, and the checks."""

    given: dict[str, float]
    letters: str
    checks: dict[int, Callable[[str], Iterator[str]]]  # by the most parts that may be added
    is_on_front: bool = False  # whether the designs are the front's, and not the run's answer


def added_parts(task: Task, netlist: str) -> list[Card]:
    """All parts but the given ones, the losses, and the helpers that measure a signal."""
    return [
        card
        for card in read_cards(netlist)
        if card.name[0] in "RCLX"
        and card.name not in task.given
        and not card.name.endswith("_loss")
        and not card.name.startswith(("C_signal", "R_out"))
    ]


def shortfalls(task: Task, most_parts: int, netlist: str) -> Iterator[str]:
    """How a netlist fails one of a task's checks, or what the task says about parts."""
    values = {card.name: card.value for card in read_cards(netlist)}
    for name, value in task.given.items():
        if not math.isclose(values.get(name, 0), value):
            yield f"{name} is not as given"
    added = added_parts(task, netlist)
    if len(added) > most_parts:
        yield f"{len(added)} parts"
    yield from (f"{card.name} is not allowed" for card in added if card.name[0] not in task.letters)
    yield from (f"{card.name} is not positive" for card in added if not card.value > 0)
    try:
        yield from task.checks[most_parts](netlist)
    except ArithmeticError as error:
        yield str(error)


def _decibels(sizes: np.ndarray) -> np.ndarray:
    return 20 * np.log10(np.maximum(np.abs(sizes), 1e-300))


def _mask(bands: list[Band], netlist: str) -> Iterator[str]:
    for band in bands:
        levels = _decibels(sweep(netlist, band.low, band.high, band.signal)[1])
        if not band.least <= levels.min() <= levels.max() <= band.most:
            where = f"{band.signal} from {band.low:g} to {band.high:g} Hz"
            yield f"{where} is {levels.min():.5f} to {levels.max():.5f} dB"


def _rf_lowpass(netlist: str) -> Iterator[str]:
    passed, stopped = Band(100e3, 7.3e6, least=-6.52), Band(14e6, 100e6, most=-51.02)
    yield from _mask([passed, stopped], netlist)

    cards = read_cards(netlist)
    values = {card.name: card.value for card in cards}
    for name, value in values.items():
        if name[0] in "CL":
            mantissa = value / 10 ** math.floor(math.log10(value))
            if not any(math.isclose(mantissa, standard) for standard in E12):
                yield f"{name} is not of E12"
        if name[0] == "L":
            loss = values.get(f"R_{name}_loss", 0)
            if not math.isclose(loss, math.tau * 7.15e6 * value / 100, rel_tol=1e-6):
                yield f"{name} has not a Q of 100"

    passing = np.linspace(passed.low, passed.high, 100)
    omegas = math.tau * np.concatenate([passing, np.geomspace(stopped.low, stopped.high, 200)])
    rng = np.random.default_rng(1)
    good = 0
    for _ in range(COPIES):
        copy = [
            card._replace(value=card.value * rng.uniform(0.95, 1.05))
            if card.name[0] in "CL"
            else card
            for card in cards
        ]
        matrices, sides, out = nodal_equations(copy, omegas)
        levels = _decibels(np.linalg.solve(matrices, sides)[:, out, 0])
        below, above = np.split(levels, [len(passing)])
        good += bool(below.min() >= passed.least and above.max() <= stopped.most)
    if good < 0.99 * COPIES:
        yield f"the yield is {good / COPIES:.2%}"


def _riaa(netlist: str) -> Iterator[str]:
    hertz, sizes = sweep(netlist, 20, 20e3)
    s = 1j * math.tau * hertz
    wanted = (1 + 318e-6 * s) / ((1 + 3180e-6 * s) * (1 + 75e-6 * s))
    miss = np.ptp(_decibels(sizes / wanted)) / 2
    if not miss <= 0.01:
        yield f"it is within ±{miss:.5f} dB"
    level = np.interp(1e3, hertz, _decibels(sizes))
    if not level >= -30:
        yield f"it has {level:.5f} dB at 1 kHz"


def _active_lowpass(netlist: str) -> Iterator[str]:
    yield from _mask([Band(1, 700, -0.3, 0.1), Band(4e3, 100e3, most=-47)], netlist)
    for card in read_cards(netlist):
        if card.name[0] == "X" and not np.allclose([card.value, card.bandwidth], [1e5, 10e6]):
            yield f"{card.name} is not the given op-amp"

    if str(ROOT) not in sys.path:
        sys.path.append(str(ROOT))
    from tests.oracles.netlists import ExactSignal, is_hurwitz

    if not is_hurwitz(ExactSignal(*read_circuit(netlist)).characteristic):
        yield "it is not stable"


def _matching(netlist: str) -> Iterator[str]:
    _, sizes = sweep(netlist, 1e-6, 1 / math.tau)
    gain = 4 * 2.2 * sizes.min() ** 2
    if not gain >= 0.853:
        yield f"the least power gain is {gain:.5f}"


def _pulse(netlist: str) -> Iterator[str]:
    yield from _mask([Band(4e3, 100e3, most=-45)], netlist)
    times, volts = step_response(netlist, seconds=0.1, interval=0.5e-6)
    shares = volts / 0.5
    if not np.abs(shares[times > 0.09] - 1).max() <= 0.001:
        yield "it does not settle at half the source"
        return
    if shares.max() > 1.01:
        yield f"it overshoots by {shares.max() - 1:.4%}"

    def first_at(share: float) -> float:
        after = int(np.argmax(shares >= share))
        around = slice(max(after - 1, 0), after + 1)
        return float(np.interp(share, shares[around], times[around]))

    rise = first_at(0.9) - first_at(0.1)
    if rise > 0.36e-3:
        yield f"it rises in {rise * 1e3:.5f} ms"


def _absorber(most: float, netlist: str) -> Iterator[str]:
    peak = sweep(netlist, 1e-4, 100)[1].max()
    if not peak <= most:
        yield f"the peak is {peak:.5f}, not {most}"


def _quarter_car(most: float, netlist: str) -> Iterator[str]:
    hertz, sizes = sweep(netlist, 1e-3, 1e6)
    powers = (math.tau * hertz * sizes) ** 2
    norm = math.sqrt(np.sum((powers[1:] + powers[:-1]) * np.diff(hertz)))  # over both signs of f
    comfort = math.tau * math.sqrt(25 * 5e-7) * norm
    if not comfort <= most:
        yield f"J1 is {comfort:.5f}, not {most}"


_ELLIPTIC = [Band(1, 1e6, least=-6.1206), Band(1.1e6, 100e6, most=-66.02)]
_TWIN_T = [Band(49.5, 50.5, most=-40), Band(0.1, 2, least=-1), Band(1250, 20e3, least=-1)]
_CROSSOVER = [
    Band(8e3, 20e3, most=-24, signal="v(low)"),
    Band(20, 500, most=-24, signal="v(high)"),
    Band(20, 20e3, -0.25, 0.25, signal="v(low)-v(high)"),
]

TASKS = {
    "elliptic": Task({"Rs": 50, "RL": 50}, "CL", {12: partial(_mask, _ELLIPTIC)}),
    "rf-lowpass": Task({"Rs": 50, "RL": 50}, "CL", {7: _rf_lowpass}),
    "riaa": Task({"Rs": 100, "RL": 1e6}, "RC", {4: _riaa}),
    "twin-t": Task({"Rs": 100, "RL": 10e6}, "RC", {6: partial(_mask, _TWIN_T)}),
    "active-lowpass": Task({"Rs": 100, "RL": 10e3}, "RCX", {10: _active_lowpass}),
    "crossover": Task({"Rlow": 8, "Rhigh": 8}, "CL", {4: partial(_mask, _CROSSOVER)}),
    "matching": Task(
        {"Rs": 2.2, "Lload": 2.3, "Cload": 1.2, "RL": 1}, "CL", {3: _matching}, is_on_front=True
    ),
    "pulse": Task({"Rs": 600, "RL": 600}, "CL", {5: _pulse}),
    "absorber": Task(
        {"C_Mmain": 1, "L_Kmain": 1, "C_Mabsorber": 0.1},
        "RCL",
        {2: partial(_absorber, 4.590), 4: partial(_absorber, 3.62)},
        is_on_front=True,
    ),
    "quarter-car": Task(
        {"L_Ktyre": 1 / 150e3, "C_Mwheel": 35, "L_Kspring": 1 / 60e3, "C_Mbody": 250},
        "RCL",
        {
            1: partial(_quarter_car, 1.761),
            2: partial(_quarter_car, 1.586),
            6: partial(_quarter_car, 1.58),  # clearly less than two parts can give
        },
        is_on_front=True,
    ),
}
