"""Matplotlib's figures, made to look the same for every user.

Matplotlib is slow to import, so that is done only within the functions.
"""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

_PLOT_INCHES = (7, 5.5)
_GRID_COLOUR = "#dddddd"


@contextmanager
def plot_style(style: Mapping[str, Any]) -> Iterator[None]:
    """Use Matplotlib's own defaults and `style`, whatever the user's matplotlibrc or code has set.

    A figure reads the style both when it is made and when it is saved, so do both in here.
    """
    import matplotlib.style

    repeatable = {"svg.hashsalt": "gpsfs"}  # without it, an SVG's ids are random
    with matplotlib.style.context(["default", repeatable, dict(style)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # users' names may be in any script
        yield


def plot_svg(draw: Callable[[Any], None]) -> str:
    """Call `draw` with an empty Matplotlib figure, add grids, and return the figure as SVG."""
    from matplotlib.figure import Figure

    text = io.StringIO()
    with plot_style({}):
        figure = Figure(figsize=_PLOT_INCHES, layout="constrained")
        draw(figure)
        for axes in figure.axes:
            axes.grid(color=_GRID_COLOUR, linewidth=0.5)
        figure.savefig(text, format="svg", metadata={"Date": None})  # a date would vary the bytes
    return text.getvalue()
