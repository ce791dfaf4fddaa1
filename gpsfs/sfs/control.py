"""The choice between a structure operation and a parameter operation."""

import numpy as np

from gpsfs.gp.operators.points import Focus
from gpsfs.gp.randomness import Purpose, Stream, uniforms
from gpsfs.jit.policy import Array
from gpsfs.sfs.settings import SfsSettings


def draw_focus(sfs: SfsSettings, individuals: int, stream: Stream) -> Array:
    """What the operation that starts at each slot is to act on."""
    if not sfs.enabled:
        return np.full(individuals, Focus.ANYWHERE, np.uint8)
    is_parameter = uniforms(stream.for_(Purpose.FOCUS), individuals) >= sfs.structure_rate
    return is_parameter.view(np.uint8) + np.uint8(Focus.STRUCTURE)  # PARAMETER is the next
