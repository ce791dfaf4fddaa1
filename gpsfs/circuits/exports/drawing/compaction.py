"""The horizontal place of each piece of a schematic.

Two pieces keep their order only if they share a height. So the columns of branches that lie above
each other, like the halves of a twin-T, may come to stand at the same place.
"""

from gpsfs.circuits.exports.drawing.shapes import Box, Layout, box_around

_CLEARANCE = 0.3
_WIRE_MARGIN = 0.3
# Places are multiples of this. It is a power of two, so that wires meet without rounding errors.
_GRID = 1 / 16


def snap(length: float) -> float:
    """The nearest length on the grid."""
    return round(length / _GRID) * _GRID


def compact(pieces: list[Layout], may_slide: list[bool]) -> list[float]:
    """Push the pieces to the left, and then centre those that may slide in the room they have."""
    outlines = [_outline(piece) for piece in pieces]
    distances = {}
    leftmost = [0.0] * len(pieces)
    for later, outline in enumerate(outlines):
        for earlier in range(later):
            distance = _least_distance(outlines[earlier], outline)
            if distance is not None:
                distances[earlier, later] = distance
                leftmost[later] = max(leftmost[later], leftmost[earlier] + distance)

    end = max(leftmost)
    rightmost = [end if slides else x for x, slides in zip(leftmost, may_slide, strict=True)]
    for (earlier, later), distance in reversed(distances.items()):
        rightmost[earlier] = min(rightmost[earlier], rightmost[later] - distance)
    return [snap((left + right) / 2) for left, right in zip(leftmost, rightmost, strict=True)]


def _outline(piece: Layout) -> list[Box]:
    return piece.boxes() + [box_around(*wire, _WIRE_MARGIN) for wire in piece.wires]


def _least_distance(earlier: list[Box], later: list[Box]) -> float | None:
    overlaps = [
        one.right - other.left
        for one in earlier
        for other in later
        if one.bottom <= other.top and other.bottom <= one.top
    ]
    return max(overlaps) + _CLEARANCE if overlaps else None
