"""The search for the order of the columns, and for the side to which each part gives way."""

import math
import random
from itertools import pairwise

from gpsfs.circuits.exports.drawing.branches import Circuit
from gpsfs.circuits.exports.drawing.tracks import (
    Arrangement,
    Choices,
    Column,
    arrange,
    detour_name,
    device_pins,
    link_columns,
)
from gpsfs.circuits.netlist.netlist import GROUND, Part

# Flaws, in units of a wire from one column to the next.
_CROSSING = 6.0
_VERTICAL_STEP = 0.15
_DETOUR = 2.0
_BACKWARD_OUTPUT = 6.0
_DEVICE_OUT_OF_LINE = 5.0
_PART_BELOW = 0.4
_COLUMN_AFTER_OUTPUT = 1.5
_UPSIDE_DOWN_PORT = 0.5

_TRIALS_PER_PAIR = 4  # of a column and a choice
_MOST_WORK = 50_000  # trials times choices, which bounds the time
_FIRST_TEMPERATURE = 1.5


def best_choices(circuit: Circuit) -> Choices:
    """Simulated annealing from an order along the signal's path, with a fixed seed."""
    ports = frozenset(device.name for device in circuit.devices if len(device.nodes) == 4)
    best = current = Choices(_signal_order(circuit), flipped=ports)
    least = flaws = _flaws(circuit, current)

    devices = [device.name for device in circuit.devices]
    movable = [link.parts[0].name for link in circuit.links] + devices
    movable += [detour_name(name) for name in devices]
    choice_count = len(best.order) + len(movable)
    trials = min(_TRIALS_PER_PAIR * len(best.order) * choice_count, _MOST_WORK // choice_count)
    stream = random.Random(0)
    known = {current: flaws}
    for trial in range(trials if movable else 0):
        changed = _changed(current, movable, devices, stream)
        if changed not in known:
            known[changed] = _flaws(circuit, changed)
        temperature = _FIRST_TEMPERATURE * (1 - trial / trials)
        if known[changed] <= flaws - temperature * math.log(1 - stream.random()):
            current = changed
            flaws = known[changed]
        if flaws < least:
            best = current
            least = flaws
    return best


def _changed(
    choices: Choices, movable: list[str], devices: list[str], stream: random.Random
) -> Choices:
    """Flip a device, send a part to the other side, or move up to three neighbouring columns."""
    draw = stream.random()
    if draw < 0.15 and devices:
        name = stream.choice(devices)
        # Its feedback wire mostly has to change sides with it.
        wire = {detour_name(name)} if stream.random() < 0.5 else set()
        return choices._replace(flipped=choices.flipped ^ {name}, below=choices.below ^ wire)
    if draw < 0.4 or len(choices.order) < 3:
        return choices._replace(below=choices.below ^ {stream.choice(movable)})

    first, *order = choices.order  # the source stays at the left
    start = stream.randrange(len(order))
    moved = order[start : start + stream.choice((1, 1, 2, 3))]
    del order[start : start + len(moved)]
    place = stream.randint(max(start - 5, 0), min(start + 5, len(order)))
    return choices._replace(order=(first, *order[:place], *moved, *order[place:]))


def _flaws(circuit: Circuit, choices: Choices) -> float:
    arrangement = arrange(circuit, choices)
    columns = arrangement.columns
    wires = sum(area.last - area.first for track in arrangement.tracks for area in track.areas) / 2
    steps = sum(max(bus.taps) - bus.foot for bus in arrangement.buses)
    last_output = max((columns.index(Column(node)) for node in circuit.outputs), default=None)
    after_output = 0 if last_output is None else len(columns) - 1 - last_output
    ports = [device for device in circuit.devices if len(device.nodes) == 4]
    devices = [track for track in arrangement.tracks if isinstance(track.content, Part)]
    return (
        wires
        + _CROSSING * _crossings(arrangement)
        + _VERTICAL_STEP * steps
        + _DETOUR * (len(columns) - len(choices.order))
        + _BACKWARD_OUTPUT * _backward_outputs(columns)
        + _DEVICE_OUT_OF_LINE * sum(not track.is_in_line for track in devices)
        + _PART_BELOW * len(choices.below)
        + _COLUMN_AFTER_OUTPUT * after_output
        + _UPSIDE_DOWN_PORT * sum(port.name not in choices.flipped for port in ports)
    )


def _backward_outputs(columns: list[Column]) -> int:
    """How many devices drive a node at their left, and so have a detour at their right."""
    return sum(not device.node and after.part == device.part for device, after in pairwise(columns))


def _crossings(arrangement: Arrangement) -> int:
    extents = [(bus.foot, max(bus.taps)) for bus in arrangement.buses]
    count = 0
    for track in arrangement.tracks:
        for area in track.areas:
            height = track.height + area.rise
            for foot, top in extents[(area.first + 1) // 2 : (area.last + 1) // 2]:
                if foot < height < top:
                    count += 1
    return count


def _signal_order(circuit: Circuit) -> tuple[Column, ...]:
    """Spread from the source, always to the column farthest from the outputs.

    So a stage is finished before the next begins. A device's output waits for the device.
    """
    neighbours = _neighbours(circuit)
    distances = {Column(node): 0 for node in circuit.outputs}
    queue = list(distances)
    for column in queue:
        for other in neighbours[column]:
            if other not in distances:
                distances[other] = distances[column] + 1
                queue.append(other)

    before: dict[Column, list[Column]] = {column: [] for column in neighbours}
    for device in circuit.devices:
        own = Column("", device.name)
        pins = list(zip(device.nodes, device_pins(device, is_flipped=False), strict=True))
        driven = [node for node, pin in pins if pin.side > 0 and node != GROUND]
        before[own] += [Column(node) for node, _ in pins if node not in (GROUND, *driven)]
        for node in driven:
            before[Column(node)].append(own)

    order = [Column(circuit.start)]
    unplaced = [column for column in neighbours if column != order[0]]
    while unplaced:
        # For each column within reach, the place of the last placed one that it adjoins.
        latest = {other: place for place, each in enumerate(order) for other in neighbours[each]}
        for place, each in enumerate(order):
            for other in neighbours[each]:
                if not other.node:  # a device, whose other inputs come within reach too
                    latest |= dict.fromkeys(before[other], place)
        placed = set(order)
        ranks = [
            (
                each in latest,
                placed.issuperset(before[each]),
                distances.get(each, 0),
                latest.get(each, 0),
            )
            for each in unplaced
        ]
        order.append(unplaced.pop(ranks.index(max(ranks))))
    return tuple(order)


def _neighbours(circuit: Circuit) -> dict[Column, list[Column]]:
    """All columns, each with those that it has a track to."""
    pairs = [link_columns(branch) for branch in circuit.links + circuit.arms]
    neighbours: dict[Column, list[Column]] = {Column(node): [] for node in circuit.shunts}
    for device in circuit.devices:
        own = Column("", device.name)
        neighbours[own] = []
        pairs += [(own, Column(node)) for node in device.nodes if node != GROUND]
    for one, other in pairs:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    return neighbours
