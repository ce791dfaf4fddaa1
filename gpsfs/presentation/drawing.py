"""Trees of labelled nodes, as Graphviz source or as SVG."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from gpsfs.presentation.tree_layout import lay_out_trees

NO_PARENT = -1  # in place of a parent, for a node that has none

# Lengths in an SVG, in pixels.
_FONT_SIZE = 12
_CHARACTER_WIDTH = 7.3  # of a monospace font of that size
_PADDING = 7  # between a label and either side of its box
_BOX_HEIGHT = 22
_BASELINE = 15  # of a label, below the top of its box
_CORNER_RADIUS = 6
_LEVEL_HEIGHT = 52  # from the top of a box to the tops of its children
_GAP = 8  # between two boxes, and above and below the picture

_LINE_COLOUR = "#33415c"
_BRANCH_COLOUR = "#dde8f7"
_LEAF_COLOUR = "#ffffff"


class Diagram(NamedTuple):
    """One tree or several. Each node comes after its parent."""

    labels: Sequence[str]  # by node
    parents: Sequence[int]  # by node: its parent's number, or NO_PARENT
    has_half_arrows: bool = False  # on its edges, as a bond graph has


class _Box(NamedTuple):
    """A node's place in an SVG."""

    centre: float
    top: int
    width: float


def to_dot(diagram: Diagram) -> str:
    """Return a diagram as source for Graphviz."""
    arrowhead = "lvee" if diagram.has_half_arrows else "none"  # "lvee" is the left half of a V
    lines = [
        "digraph {",
        "  ordering=out;",
        f"  node [shape=box, style=rounded]; edge [arrowhead={arrowhead}];",
    ]
    for node, parent in enumerate(diagram.parents):
        lines.append(f'  n{node} [label="{_escape_for_dot(diagram.labels[node])}"];')
        if parent != NO_PARENT:
            lines.append(f"  n{parent} -> n{node};")
    lines.append("}")
    return "\n".join(lines) + "\n"


def _escape_for_dot(label: str) -> str:
    return label.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')


def to_svg(diagram: Diagram) -> str:
    """Return a diagram as an SVG picture, with the roots at the top. It needs no Graphviz."""
    boxes, width = _place_boxes(diagram)
    height = max(box.top for box in boxes) + _BOX_HEIGHT + _GAP

    svg = _blank_svg(width, height)
    _draw_edges(svg, diagram, boxes)
    _draw_boxes(svg, diagram, boxes)
    _draw_labels(svg, diagram, boxes)
    return tostring(svg, encoding="unicode") + "\n"


def _place_boxes(diagram: Diagram) -> tuple[list[_Box], float]:
    """Return each node's box, and the width of the picture."""
    widths = [len(label) * _CHARACTER_WIDTH + 2 * _PADDING for label in diagram.labels]
    widths_with_gaps = [width + _GAP for width in widths]
    layout = lay_out_trees(widths_with_gaps, diagram.parents, no_parent=NO_PARENT)

    boxes = []
    for node, width in enumerate(widths):
        top = _GAP + layout.depths[node] * _LEVEL_HEIGHT
        boxes.append(_Box(layout.centres[node], top, width))
    return boxes, layout.width


def _blank_svg(width: float, height: int) -> Element:
    size = {"width": f"{width:.0f}", "height": str(height)}
    view_box = f"0 0 {width:.0f} {height}"
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=view_box)
    SubElement(svg, "rect", size, fill="white")
    return svg


def _draw_edges(svg: Element, diagram: Diagram, boxes: list[_Box]) -> None:
    half_arrow = SubElement(svg, "marker", id="half", orient="auto", overflow="visible")
    SubElement(half_arrow, "path", d="M0 0L-9 5", stroke=_LINE_COLOUR)

    ending = {"marker-end": "url(#half)"} if diagram.has_half_arrows else {}
    group = SubElement(svg, "g", ending, stroke=_LINE_COLOUR)
    for box, parent in zip(boxes, diagram.parents, strict=True):
        if parent != NO_PARENT:
            start = f"{boxes[parent].centre:.1f} {boxes[parent].top + _BOX_HEIGHT}"
            end = f"{box.centre:.1f} {box.top}"
            SubElement(group, "path", d=f"M{start}L{end}")


def _draw_boxes(svg: Element, diagram: Diagram, boxes: list[_Box]) -> None:
    group = SubElement(svg, "g", stroke=_LINE_COLOUR)
    branches = set(diagram.parents)
    for node, box in enumerate(boxes):
        SubElement(
            group,
            "rect",
            x=f"{box.centre - box.width / 2:.1f}",
            y=str(box.top),
            width=f"{box.width:.1f}",
            height=str(_BOX_HEIGHT),
            rx=str(_CORNER_RADIUS),
            fill=_BRANCH_COLOUR if node in branches else _LEAF_COLOUR,
        )


def _draw_labels(svg: Element, diagram: Diagram, boxes: list[_Box]) -> None:
    font = {"font-family": "monospace", "font-size": str(_FONT_SIZE), "text-anchor": "middle"}
    group = SubElement(svg, "g", font)
    for box, label in zip(boxes, diagram.labels, strict=True):
        element = SubElement(group, "text", x=f"{box.centre:.1f}", y=str(box.top + _BASELINE))
        # XML has no way to write most control characters.
        element.text = "".join(each if each.isprintable() else " " for each in label)
