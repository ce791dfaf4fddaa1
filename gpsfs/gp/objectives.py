"""What a search is to lower or to raise.

The search itself only ever lowers. So a value that is to be raised is *standardized* by changing
its sign, and gets its own sign back wherever it is shown.
"""

from typing import NamedTuple, TypeVar

import numpy as np

from gpsfs.jit.policy import Array

Values = TypeVar("Values", float, Array)


class Objective(NamedTuple):
    """One number by which individuals are judged."""

    name: str
    maximize: bool = False

    def standardized(self, own: Values) -> Values:
        """Values in the problem's own terms, as the search has them: lower is better."""
        return 0.0 - own if self.maximize else own  # unlike `-own`, this never gives -0.0

    def in_own_terms(self, standardized: Values) -> Values:
        """The reverse of `standardized`."""
        return self.standardized(standardized)


ERROR = Objective("error")  # of a problem that names no objective

# Any run can have these beside its problem's own.
SIZE = Objective("size")  # as `Problem.sizes` counts it
AGE = Objective("age")  # the generations since its oldest ancestor was made at random


def improved(standardized: Values, factor: float) -> Values:
    """Values times a factor or divided by it, whichever is lower. That goes by their sign."""
    with np.errstate(over="ignore"):
        return np.minimum(standardized * factor, standardized / factor)  # type: ignore[no-any-return]
