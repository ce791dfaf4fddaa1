"""Drawing a ladder: blocks along a top rail, and blocks that hang down to a bottom rail."""

from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.circuits.exports.blocks import DOWN, LEAD, RIGHT, SYMBOL_BREADTH, Block, BlockDrawing

_FEED_LEAD = 1  # the wire after a ladder's source


class Rung(NamedTuple):
    """A block of a ladder, which lies in its top rail or between its two rails."""

    block: Block
    is_series: bool


def draw_ladder(drawing: BlockDrawing, feed: Block, rungs: Sequence[Rung], top: float) -> float:
    """Draw a source and all that it feeds, below the height `top`. The last rung must hang.

    Returns the height of the bottom rail.
    """
    # Blocks in the top rail spread upward, so the ladder moves down to make room for them.
    overhangs = [rung.block.size().breadth - SYMBOL_BREADTH for rung in rungs if rung.is_series]
    top -= max(overhangs, default=0)
    height = max(rung.block.size().length for rung in rungs if not rung.is_series)
    start = complex(0, top)
    drop = DOWN * height

    drawing.draw_block(feed, start + drop, -DOWN, height)
    here = drawing.draw_wire(start, start + _FEED_LEAD)
    for number, (block, is_series) in enumerate(rungs, start=1):
        if is_series:
            here = drawing.draw_block(block, here, RIGHT, block.size().length)
            continue
        rail_goes_on = number < len(rungs)
        here = drawing.draw_wire(here, here + LEAD, has_dot=rail_goes_on)
        foot = drawing.draw_block(block, here, DOWN, height)
        drawing.draw_wire(foot, here + drop, has_dot=rail_goes_on)
        if rail_goes_on:
            here = drawing.draw_wire(here, here + block.size().breadth - LEAD)
    drawing.draw_wire(start + drop, here + drop)
    return top - height
