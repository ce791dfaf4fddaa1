"""Each goal of a design, plotted close enough to judge."""

import math
from typing import Any

from gpsfs.circuits.design.analysis import DesignAnalysis
from gpsfs.circuits.exports.spice import Sweep


def plot_goals(analysis: DesignAnalysis, figure: Any) -> None:
    """Draw the design against its goals on a Matplotlib figure."""
    raise NotImplementedError


def spice_sweep(analysis: DesignAnalysis) -> Sweep:
    """The frequencies, and the time, that show all goals."""
    lowest, highest = analysis.requirements.shown_span()
    return Sweep(lowest / math.tau, highest / math.tau)
