"""SFS's choice of whether an operation acts on a parent's structure or within a variable.

The two functions are the choices of `FocusRule`, in `engine/stages/breeding.py`.
"""

import numpy as np

from gpsfs.gp.operators.points import Focus
from gpsfs.gp.randomness import Purpose, Stream, uniforms
from gpsfs.jit.policy import Array


def draw_focus(structure_rate: float, slots: int, stream: Stream) -> Array:
    """For each of so many slots, the `Focus` of the operation that fills it.

    That is the structure with the chance `structure_rate`, and otherwise the parameters.
    """
    is_structure = uniforms(stream.for_purpose(Purpose.FOCUS), slots) < structure_rate
    return np.where(is_structure, np.uint8(Focus.STRUCTURE), np.uint8(Focus.PARAMETER))


def no_focus(slots: int, stream: Stream) -> Array:
    """The rule without SFS, which draws nothing: every operation may act anywhere in a tree."""
    return np.full(slots, Focus.ANYWHERE, np.uint8)
