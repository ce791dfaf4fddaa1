"""The schematic of any netlist.

Each node is a vertical wire in a column of its own. Parts to the ground hang from it, and the other
parts lie in horizontal tracks between their nodes' columns. The steps, in their order:

    branches.py     which parts follow each other in series, which hang, and which form a bridge
    tracks.py       the height of each track, for one order of the columns
    ordering.py     the search for an order with few crossings and short wires
    layout.py       the place of every symbol, label and wire, with the next three
    pieces.py       one branch or device with its captions
    compaction.py   how far to the right each piece stands
    wiring.py       whole wires, and the dots at their joints
    svg.py          the picture, with `symbols.py`

`shapes.py` holds what a layout is made of, and `captions.py` what is written beside a part.
"""

from collections.abc import Sequence

from gpsfs.circuits.exports.drawing.layout import lay_out
from gpsfs.circuits.exports.drawing.svg import to_svg
from gpsfs.circuits.netlist.netlist import Netlist
from gpsfs.config.errors import InputError

MAX_PARTS = 300


def netlist_schematic(netlist: Netlist, outputs: Sequence[str]) -> str:
    """The schematic as SVG. `outputs` are the nodes that goals look at, which go to the right."""
    count = len(netlist.parts)
    if count > MAX_PARTS:
        raise InputError(f"a schematic is drawn for up to {MAX_PARTS} parts, and this has {count}")
    return to_svg(lay_out(netlist, outputs), netlist.domain)
