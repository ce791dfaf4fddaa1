"""The place of every symbol, label and wire.

Each column, and each branch between columns, is first drawn as a piece of its own around x = 0.
The pieces are then pushed together, and joined by the wires of the tracks.
"""

from collections.abc import Sequence

from gpsfs.circuits.exports.drawing import pieces
from gpsfs.circuits.exports.drawing.branches import Branch, Circuit, group_parts
from gpsfs.circuits.exports.drawing.compaction import compact
from gpsfs.circuits.exports.drawing.ordering import best_choices
from gpsfs.circuits.exports.drawing.pieces import STEP
from gpsfs.circuits.exports.drawing.shapes import Layout, Wire
from gpsfs.circuits.exports.drawing.tracks import Arrangement, Column, Track, arrange
from gpsfs.circuits.exports.drawing.wiring import joints, merge_wires
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part


def lay_out(netlist: Netlist, outputs: Sequence[str]) -> Layout:
    """The geometry of the netlist's schematic."""
    circuit = group_parts(netlist, outputs)
    choices = best_choices(circuit)
    arrangement = arrange(circuit, choices)

    # A piece's key is its slot, and for a branch the number of its track.
    drawn: dict[tuple[int, int], Layout] = {}
    fixed = set()
    for index, column in enumerate(arrangement.columns):
        if column.node:
            onward = _onward_heights(arrangement, index)
            drawn[2 * index, 0] = _column_piece(circuit, arrangement, index, onward)
            if index == 0 or not onward:
                fixed.add((2 * index, 0))
    keys = [(track.areas[0].first, number) for number, track in enumerate(arrangement.tracks)]
    for key, track in zip(keys, arrangement.tracks, strict=True):
        y = STEP * track.height
        if isinstance(track.content, Part):
            drawn[key] = pieces.device(track.content, y, track.content.name in choices.flipped)
        elif isinstance(track.content, Branch) and track.content.parts:
            drawn[key] = pieces.level_branch(track.content, y)

    order = sorted(drawn)
    lefts = compact([drawn[key] for key in order], [key not in fixed for key in order])
    places = dict(zip(order, lefts, strict=True))
    layout = Layout()
    for key in order:
        layout.add(drawn[key], places[key])
    for key, track in zip(keys, arrangement.tracks, strict=True):
        taps = [
            complex(places[2 * tap.column, 0], STEP * (track.height + tap.rise))
            for tap in track.taps
        ]
        layout.wires += _track_wires(track, taps, drawn.get(key), places.get(key, 0.0))
    layout.dots = joints(layout.wires)
    layout.wires = merge_wires(layout.wires)
    return layout


def _onward_heights(arrangement: Arrangement, column: int) -> list[int]:
    """The heights at which tracks leave a column to the right."""
    return [
        track.height + tap.rise
        for track in arrangement.tracks
        for tap in track.taps
        if tap.column == column
        and any(
            area.rise == tap.rise and area.first <= 2 * column + 1 <= area.last
            for area in track.areas
        )
    ]


def _column_piece(
    circuit: Circuit, arrangement: Arrangement, index: int, onward: list[int]
) -> Layout:
    """A bus, with its shunts, its name, and the arm of a bridge that may stand on it."""
    column = arrangement.columns[index]
    bus = arrangement.buses[index]
    foot = 1j * STEP * bus.foot
    piece = Layout(wires=[Wire(foot, 1j * STEP * max(bus.taps))])
    if column != Column(column.node):
        return piece

    width = pieces.add_shunts(piece, circuit.shunts.get(column.node, []), foot)
    level = 1j * STEP * bus.taps[0]
    for arm in circuit.arms:
        if arm.nodes[-1] == column.node:
            pieces.add_upright(piece, arm, 1j * STEP * arrangement.tracks[0].height, level)

    is_output = column.node in circuit.outputs
    is_loose_end = len(bus.taps) == 1 and not bus.depth
    has_room = all(abs(height - bus.taps[0]) > 1 for height in onward)
    if has_room and (is_output or is_loose_end):
        terminal = level + (width if level == foot else 0) + 1.25
        piece.wires.append(Wire(level, terminal))
        piece.terminals.append(terminal)
        level = terminal - 0.25
    if column.node != GROUND:
        piece.labels.append(pieces.node_label(column.node, level, is_output))
    return piece


def _track_wires(track: Track, taps: list[complex], piece: Layout | None, x: float) -> list[Wire]:
    """The wires from a track's taps to its piece, which is at `x`."""
    if piece is None:  # a plain wire, or the rail of a bridge
        return [Wire(taps[0], complex(tap.real, taps[0].imag)) for tap in taps[1:]]
    if isinstance(track.content, Part):
        pins = [piece.symbols[0].pins[tap.pin] for tap in track.taps]
    else:
        pins = [piece.wires[0].start, piece.wires[-1].end]
    return [Wire(tap, pin + x) for tap, pin in zip(taps, pins, strict=True)]
