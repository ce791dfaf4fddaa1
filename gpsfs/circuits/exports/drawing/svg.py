"""A layout as SVG."""

from html import escape

import schemdraw
from schemdraw import elements

from gpsfs.circuits.exports.drawing.captions import text_width
from gpsfs.circuits.exports.drawing.shapes import (
    FONT_SIZE,
    LINE_HEIGHT,
    Box,
    Label,
    Layout,
    box_around,
)
from gpsfs.circuits.exports.drawing.symbols import ground_element, part_elements, strokes, xy
from gpsfs.circuits.netlist.netlist import Role

_POINTS_PER_UNIT = 36  # schemdraw's scale
_COLOURS = {"given": "#777777", "chosen": "black", "node": "#1f5fa8", "output": "#1f5fa8"}
_WIRE_COLOUR = "#333333"
_LEGEND = ("Grey parts are given. Black ones were added or tuned.",)


def to_svg(layout: Layout, domain: str) -> str:
    """The picture, with the ground of this domain."""
    drawing = schemdraw.Drawing(canvas="svg", show=False, bgcolor="white", margin=0.4, lw=1.6)
    drawing.add(strokes([list(wire) for wire in layout.wires]).color(_WIRE_COLOUR))
    for point in layout.grounds:
        drawing.add(ground_element(point, domain).color(_WIRE_COLOUR))
    for symbol in layout.symbols:
        colour = _COLOURS["given" if symbol.part.role == Role.GIVEN else "chosen"]
        for element in part_elements(symbol):
            drawing.add(element.color(colour))
    for point in layout.dots:
        drawing.add(elements.Dot().at(xy(point)).color(_WIRE_COLOUR))
    for point in layout.terminals:
        drawing.add(elements.Dot(open=True, radius=0.1).at(xy(point)).color(_WIRE_COLOUR))

    # The text is written here, since schemdraw would read $ and & in a name as markup, and turns
    # letters into outlines if ziamath is installed. Unseen lines keep its room in the picture.
    labels = layout.labels + _legend(layout)
    boxes = [label.box for label in labels]
    diagonals = [[complex(box.left, box.bottom), complex(box.right, box.top)] for box in boxes]
    drawing.add(strokes(diagonals, visible=False))
    picture = str(drawing.get_imagedata("svg").decode()).removesuffix("</svg>")
    return picture + "".join(map(_text, labels)) + "</svg>\n"


def _legend(layout: Layout) -> list[Label]:
    if all(symbol.part.role == Role.GIVEN for symbol in layout.symbols):
        return []
    boxes = layout.boxes() + [box_around(*wire) for wire in layout.wires]
    left = min(box.left for box in boxes)
    top = min(box.bottom for box in boxes) - 0.5
    box = Box(left, top - LINE_HEIGHT, left + text_width(_LEGEND), top)
    return [Label(_LEGEND, box, "start", "given")]


def _text(label: Label) -> str:
    box = label.box
    x = {"start": box.left, "middle": (box.left + box.right) / 2, "end": box.right}[label.align]
    weight = "bold" if label.style == "output" else "normal"
    style = (
        f'font-family="sans-serif" font-size="{FONT_SIZE * _POINTS_PER_UNIT:g}" '
        f'font-weight="{weight}" text-anchor="{label.align}" fill="{_COLOURS[label.style]}"'
    )
    texts = []
    for number, line in enumerate(label.lines):
        baseline = box.top - LINE_HEIGHT * (number + 0.78)
        place = f'x="{x * _POINTS_PER_UNIT:.2f}" y="{-baseline * _POINTS_PER_UNIT:.2f}"'
        # XML has no way to hold control characters.
        shown = "".join(letter if letter.isprintable() else "?" for letter in line)
        texts.append(f"<text {place} {style}>{escape(shown)}</text>")
    return "".join(texts)
