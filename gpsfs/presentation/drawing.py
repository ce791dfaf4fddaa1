"""Pictures as text: trees of labelled nodes as Graphviz source or SVG, and plots as SVG."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

ROOT = -1
_CHARACTER, _PADDING, _BOX, _LEVEL, _GAP = 7.3, 7, 22, 52, 8
_INK, _BRANCH_FILL, _LEAF_FILL = "#33415c", "#dde8f7", "#ffffff"


class Diagram(NamedTuple):
    """One tree or several. Each node comes after its parent."""

    labels: Sequence[str]
    parents: Sequence[int]
    has_half_arrows: bool = False  # as a bond graph has


def to_dot(diagram: Diagram) -> str:
    edge = "arrowhead=lvee" if diagram.has_half_arrows else "arrowhead=none"
    lines = ["digraph {", "  ordering=out;", f"  node [shape=box, style=rounded]; edge [{edge}];"]
    for node, (label, parent) in enumerate(zip(diagram.labels, diagram.parents, strict=True)):
        text = label.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
        lines.append(f'  n{node} [label="{text}"];')
        if parent != ROOT:
            lines.append(f"  n{parent} -> n{node};")
    return "\n".join([*lines, "}", ""])


def to_svg(diagram: Diagram) -> str:
    widths = [len(label) * _CHARACTER + 2 * _PADDING for label in diagram.labels]
    centres, tops, width = _lay_out(widths, diagram.parents)
    size = {"width": f"{width:.0f}", "height": f"{max(tops) + _BOX + _GAP}"}
    svg = Element(
        "svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {' '.join(size.values())}"
    )
    SubElement(svg, "rect", size, fill="white")
    marker = SubElement(svg, "marker", id="half", orient="auto", overflow="visible")
    SubElement(marker, "path", d="M0 0L-9 5", stroke=_INK)
    edges = SubElement(
        svg, "g", {"marker-end": "url(#half)"} if diagram.has_half_arrows else {}, stroke=_INK
    )
    boxes = SubElement(svg, "g", stroke=_INK)
    texts = SubElement(
        svg, "g", {"font-family": "monospace", "font-size": "12", "text-anchor": "middle"}
    )
    branches = set(diagram.parents)
    for node, (label, parent) in enumerate(zip(diagram.labels, diagram.parents, strict=True)):
        x, y = centres[node], tops[node]
        if parent != ROOT:
            SubElement(edges, "path", d=f"M{centres[parent]:.1f} {tops[parent] + _BOX}L{x:.1f} {y}")
        box = {
            "x": f"{x - widths[node] / 2:.1f}",
            "y": f"{y}",
            "width": f"{widths[node]:.1f}",
            "height": f"{_BOX}",
        }
        SubElement(
            boxes, "rect", box, rx="6", fill=_BRANCH_FILL if node in branches else _LEAF_FILL
        )
        printable = "".join(each if each.isprintable() else " " for each in label)
        SubElement(texts, "text", x=f"{x:.1f}", y=f"{y + 15}").text = printable
    return tostring(svg, encoding="unicode") + "\n"


def _lay_out(widths: list[float], parents: Sequence[int]) -> tuple[list[float], list[int], float]:
    """Each subtree gets a column of its own, with its root in the middle. The last entry of each
    list stands for ROOT."""
    below, columns = [0.0] * (len(widths) + 1), [0.0] * len(widths)
    for node in reversed(range(len(widths))):
        columns[node] = max(widths[node] + _GAP, below[node])
        below[parents[node]] += columns[node]
    centres, tops, next_left = [], [0] * len(widths) + [_GAP - _LEVEL], [0.0] * len(below)
    for node, parent in enumerate(parents):
        centres.append(next_left[parent] + columns[node] / 2)
        next_left[node] = centres[node] - below[node] / 2
        next_left[parent] += columns[node]
        tops[node] = tops[parent] + _LEVEL
    return centres, tops[:-1], below[ROOT]


@contextmanager
def plot_style(style: Mapping[str, Any]) -> Iterator[None]:
    """Matplotlib's own defaults and `style`, whatever the user's matplotlibrc or session has set.

    A figure reads them both when it is made and when it is saved, so do both in here.
    """
    import matplotlib.style

    repeatable = {"svg.hashsalt": "gpsfs"}  # without it, an SVG's ids are random
    with matplotlib.style.context(["default", repeatable, dict(style)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def plot_svg(draw: Callable[[Any], None]) -> str:
    from matplotlib.figure import Figure

    text = io.StringIO()
    with plot_style({}):
        figure = Figure(figsize=(7, 5.5), layout="constrained")
        draw(figure)
        for axes in figure.axes:
            axes.grid(color="#dddddd", linewidth=0.5)
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
