"""Whole wires from their pieces, and the dots where they join."""

from gpsfs.circuits.exports.drawing.shapes import Wire


def merge_wires(wires: list[Wire]) -> list[Wire]:
    """Join the wires that continue or cover each other. Each then runs to the right or upward."""
    merged = []
    for turn in (1, 1j):  # vertical wires are turned, and then treated as the horizontal ones
        spans = []
        for wire in wires:
            start = wire.start / turn
            end = wire.end / turn
            if start.imag == end.imag and start != end:
                spans.append((start.imag, min(start.real, end.real), max(start.real, end.real)))

        lines: list[Wire] = []
        for height, left, right in sorted(spans):
            if lines and lines[-1].end.imag == height and left <= lines[-1].end.real:
                last = lines.pop()
                lines.append(Wire(last.start, complex(max(right, last.end.real), height)))
            else:
                lines.append(Wire(complex(left, height), complex(right, height)))
        merged += [Wire(line.start * turn, line.end * turn) for line in lines]
    return merged


def joints(wires: list[Wire]) -> list[complex]:
    """The ends of these unmerged wires at which wires leave in three or four directions."""
    whole = merge_wires(wires)
    ends = dict.fromkeys(point for wire in wires for point in wire)
    return [point for point in ends if sum(_directions(wire, point) for wire in whole) >= 3]


def _directions(wire: Wire, point: complex) -> int:
    start, end = wire
    if not (start.real <= point.real <= end.real and start.imag <= point.imag <= end.imag):
        return 0
    return 1 if point in wire else 2
