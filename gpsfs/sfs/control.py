"""The choice between a structure operation and a parameter operation."""

import numpy as np

from gpsfs.gp.operators.points import Focus
from gpsfs.gp.randomness import Purpose, Stream, generator, start, uniform
from gpsfs.jit.policy import Array, kernel
from gpsfs.sfs.settings import SfsSettings


def draw_focus(sfs: SfsSettings, individuals: int, stream: Stream) -> Array:
    """What the operation that starts at each slot is to act on."""
    focus = np.zeros(individuals, np.uint8)  # Focus.ANYWHERE
    if sfs.enabled:
        _draw(sfs.structure_rate, stream.for_(Purpose.FOCUS), generator(), focus)
    return focus


@kernel
def _draw(structure_rate: float, stream: Stream, rng: Array, focus: Array) -> None:
    start(rng, stream, 0)
    for slot in range(len(focus)):
        focus[slot] = Focus.STRUCTURE if uniform(rng) < structure_rate else Focus.PARAMETER
