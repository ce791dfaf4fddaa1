"""The height of each part, for one order of the columns.

Heights are whole steps. Column i is slot 2i, and the gap after it is slot 2i + 1. A track takes a
range of heights in every slot that it passes, so tracks never meet, and all that a wire can cross
is the vertical wire of a column. The heights taken in a slot are the bits of an integer.
"""

import heapq
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from gpsfs.circuits.exports.drawing.branches import Branch, Circuit
from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import GROUND, Part

# Ranges of heights around a track's own, with room for captions.
_WIRE_ROOM = range(-1, 1)
_BRANCH_ROOM = range(-1, 3)
_DEVICE_ROOM = range(-5, 3)
_STEPS_PER_PART = 32  # more than any part needs, so that heights stay positive


class Column(NamedTuple):
    """A node's vertical wire, a device, or a further wire of a node for one pin of a part."""

    node: str
    part: str = ""
    pin: int = 0


class Choices(NamedTuple):
    """What the search varies. The sets hold the names of parts."""

    order: tuple[Column, ...]
    below: frozenset[str] = frozenset()  # these give way downward, and the others upward
    flipped: frozenset[str] = frozenset()  # these devices have their + input on top


class Pin(NamedTuple):
    """Where a wire leaves a device."""

    side: int  # -1 for the left, 1 for the right
    rise: int  # above the device's middle


class Tap(NamedTuple):
    """Where a track ends on a column's wire."""

    column: int
    rise: int = 0
    pin: int = 0  # of a device


class Area(NamedTuple):
    """What a track takes, in a range of slots."""

    first: int
    last: int
    room: range
    rise: int = 0


@dataclass
class Track:
    """A branch from left to right, a device, or the rail above a bridge."""

    content: Branch | Part | None
    taps: list[Tap]
    areas: list[Area]
    span: int  # short tracks are placed first, so that they stay in the line
    is_below: bool = False
    height: int = 0
    is_in_line: bool = False  # whether it goes straight on from a track that was placed before it


@dataclass
class Bus:
    """A column's vertical wire."""

    depth: int  # of its shunts
    taps: list[int] = field(default_factory=list)  # their heights; the first is the signal's
    foot: int = 0  # the height of its lower end, from which the shunts hang
    ceiling: int | None = None  # above this stands an arm of a bridge


class Arrangement(NamedTuple):
    """The columns from left to right, each with its bus, and the tracks between them."""

    columns: list[Column]
    buses: list[Bus]
    tracks: list[Track]


def device_pins(device: Part, is_flipped: bool) -> list[Pin]:
    """The pins in the order of the device's nodes."""
    plus = 1 if is_flipped else -1
    if len(device.nodes) == 3:
        return [Pin(-1, plus), Pin(-1, -plus), Pin(1, 0)]
    inputs = [Pin(-1, 2 * plus), Pin(-1, -2 * plus)]
    outputs = [Pin(1, 2), Pin(1, -2)]
    is_controlled = device.component.law in (Law.AMPLIFIER, Law.TRANSCONDUCTOR)
    if device.nodes[0 if is_controlled else 2] == GROUND:
        outputs.reverse()  # the ground belongs at the bottom
    return outputs + inputs if is_controlled else inputs + outputs


def upright_length(branches: list[Branch]) -> int:
    """How many steps the longest of these branches takes when it is vertical."""
    return 4 * max(len(branch.parts) for branch in branches) + 1


def link_columns(link: Branch) -> tuple[Column, Column]:
    """The columns of a link's ends. A part with both ends on one node needs a second column."""
    first = link.nodes[0]
    last = link.nodes[-1]
    return Column(first), Column(last, link.parts[0].name if first == last else "")


def detour_name(device: str) -> str:
    """What `Choices.below` calls the wires that lead round a device. No part's name has a space."""
    return f"{device} detour"


def arrange(circuit: Circuit, choices: Choices) -> Arrangement:
    """Place the tracks outward from the source, each as near to the signal's line as it fits."""
    columns = _with_detours(circuit, choices)
    index = {column: number for number, column in enumerate(columns)}
    tracks = [_device_track(device, choices, index) for device in circuit.devices]
    for link in circuit.links:
        tracks.append(_link_track(link, *link_columns(link), link.parts[0].name, choices, index))
    for column in columns:
        if column.node and column.part:
            wire = Branch((column.node,))
            name = detour_name(column.part)
            tracks.append(_link_track(wire, column, Column(column.node), name, choices, index))

    buses = []
    for column in columns:
        shunts = None if column.part else circuit.shunts.get(column.node)
        buses.append(Bus(depth=upright_length(shunts) + 1 if shunts else 0))
    shunt_depth = sum(bus.depth for bus in buses)
    packer = _Packer(buses, line=_STEPS_PER_PART * (len(tracks) + 1) + shunt_depth)
    bridge = [packer.place_bridge(circuit.arms, index)] if circuit.arms else []
    packer.place_all(tracks)
    packer.hang_shunts()
    return Arrangement(columns, buses, bridge + tracks)


def _with_detours(circuit: Circuit, choices: Choices) -> list[Column]:
    """The order, with a column beside each pin that faces away from its node, to turn round in."""
    columns = list(choices.order)
    for device in circuit.devices:
        for number, pin in enumerate(device_pins(device, is_flipped=False)):
            node = device.nodes[number]
            place = columns.index(Column("", device.name))
            if node != GROUND and (columns.index(Column(node)) - place) * pin.side < 0:
                columns.insert(place + max(pin.side, 0), Column(node, device.name, number))
    return columns


def _between(one: int, other: int, room: range, rise: int = 0) -> Area:
    return Area(2 * min(one, other) + 1, 2 * max(one, other) - 1, room, rise)


def _link_track(
    link: Branch, start: Column, end: Column, name: str, choices: Choices, index: dict[Column, int]
) -> Track:
    left, right = sorted((index[start], index[end]))
    content = link if left == index[start] else link.starting_at(end.node)
    area = _between(left, right, _BRANCH_ROOM if link.parts else _WIRE_ROOM)
    return Track(content, [Tap(left), Tap(right)], [area], right - left, name in choices.below)


def _device_track(device: Part, choices: Choices, index: dict[Column, int]) -> Track:
    own = index[Column("", device.name)]
    taps = []
    areas = [Area(2 * own, 2 * own, _DEVICE_ROOM)]
    for number, pin in enumerate(device_pins(device, device.name in choices.flipped)):
        node = device.nodes[number]
        if node != GROUND:
            detour = Column(node, device.name, number)
            column = index[detour if detour in index else Column(node)]
            taps.append(Tap(column, pin.rise, number))
            areas.append(_between(own, column, _WIRE_ROOM, pin.rise))
    return Track(device, taps, areas, span=0, is_below=device.name in choices.below)


def _bits(room: range, height: int) -> int:
    return ((1 << len(room)) - 1) << (height + room.start)


class _Need(NamedTuple):
    """Room that a track needs, and what is in its way there."""

    blocked: int
    start: int  # of the room, above the track's height
    bits: int


class _Packer:
    """The slots, as they fill."""

    def __init__(self, buses: list[Bus], line: int) -> None:
        self._buses = buses
        self._line = line  # the height at which the signal starts
        self._taken = [0] * (2 * len(buses))  # by tracks
        self._avoided = [0] * (2 * len(buses))  # that, and the room kept for shunts and arms

    def place_bridge(self, arms: list[Branch], index: dict[Column, int]) -> Track:
        """Place the rail from which a bridge's arms drop. This comes before all other tracks."""
        drop = upright_length(arms)
        top = Tap(index[Column(arms[0].nodes[0])])
        feet = [Tap(index[Column(arm.nodes[-1])], -drop) for arm in arms]
        columns = [tap.column for tap in (top, *feet)]
        areas = [_between(min(columns), max(columns), _WIRE_ROOM)]
        for foot in feet:
            self._avoided[2 * foot.column] |= _bits(range(-drop - 1, 1), self._line)
            self._buses[foot.column].ceiling = self._line - drop
        track = Track(None, [top, *feet], areas, span=0)
        self._take(track, self._line)
        return track

    def place_all(self, tracks: list[Track]) -> None:
        """Always place the shortest track that touches what is there, as Prim's algorithm does."""
        at_column: list[list[tuple[int, int]]] = [[] for _ in self._buses]
        for number, track in enumerate(tracks):
            for tap in track.taps:
                at_column[tap.column].append((track.span, number))
        reached = [column for column, bus in enumerate(self._buses) if bus.taps or column == 0]
        waiting = sorted(entry for column in reached for entry in at_column[column])

        unplaced = set(range(len(tracks)))
        while unplaced:
            number = heapq.heappop(waiting)[1] if waiting else min(unplaced)
            if number not in unplaced:
                continue
            unplaced.remove(number)
            track = tracks[number]
            for tap in track.taps:
                while at_column[tap.column]:
                    heapq.heappush(waiting, at_column[tap.column].pop())
            self._take(track, self._free_height(track))

    def hang_shunts(self) -> None:
        """Lengthen each bus downward until no track passes through its shunts."""
        for column, bus in enumerate(self._buses):
            bus.foot = min(bus.taps, default=self._line)
            passing = self._taken[2 * column]
            while bus.depth and passing & _bits(range(-bus.depth, 1), bus.foot):
                bus.foot -= 1
            if not bus.taps:
                bus.taps.append(bus.foot)

    def _free_height(self, track: Track) -> int:
        needs = []
        for area in track.areas:
            blocked = 0
            for bits in self._avoided[area.first : area.last + 1]:
                blocked |= bits
            needs.append(_Need(blocked, area.room.start + area.rise, (1 << len(area.room)) - 1))

        in_line = []
        highest = 2 * self._line
        for tap in track.taps:
            bus = self._buses[tap.column]
            if bus.taps:
                in_line.append((len(bus.taps), bus.taps[0] - tap.rise))
            elif bus.depth:
                # Shunts keep above all that their branch passes, so that its parts stay together.
                blocked = self._taken[2 * tap.column]
                if isinstance(track.content, Branch):
                    blocked |= needs[0].blocked
                needs.append(_Need(blocked, tap.rise - bus.depth, (1 << bus.depth) - 1))
            if bus.ceiling is not None:
                highest = min(highest, bus.ceiling - tap.rise)

        def fits(height: int) -> bool:
            for blocked, start, bits in needs:
                if blocked >> (height + start) & bits:
                    return False
            return height <= highest

        # A node with few tracks comes first, because a bend there shows most.
        wanted = [height for _, height in sorted(in_line)] or [self._line]
        upward = range(0) if track.is_below else range(wanted[0], highest + 1)
        downward = range(wanted[0], 0, -1)
        return next(filter(fits, chain(wanted, upward, downward)))

    def _take(self, track: Track, height: int) -> None:
        track.height = height
        track.is_in_line = any(
            self._buses[tap.column].taps[:1] == [height + tap.rise] for tap in track.taps
        )
        for area in track.areas:
            bits = _bits(area.room, height + area.rise)
            for slot in range(area.first, area.last + 1):
                self._taken[slot] |= bits
                self._avoided[slot] |= bits
        for tap in track.taps:
            bus = self._buses[tap.column]
            if not bus.taps:
                self._avoided[2 * tap.column] |= _bits(range(-bus.depth, 0), height + tap.rise)
            bus.taps.append(height + tap.rise)
