"""The keys under `tune`."""

import re
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BeforeValidator

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, OrNone, Positive, Real, Weight
from gpsfs.gp.problem import Problem


class TuneMethod(StrEnum):
    """How constants are tuned."""

    LEAST_SQUARES = "least_squares"
    CMA = "cma"


# The keys that only one method reads.
KEYS_OF_METHOD = {
    TuneMethod.LEAST_SQUARES: ("structures", "evaluations", "refits", "fits_per_structure"),
    TuneMethod.CMA: ("searches", "samples", "effort"),
}

_SPELLINGS = {
    "leastsquares": TuneMethod.LEAST_SQUARES,
    "cma": TuneMethod.CMA,
    "cmaes": TuneMethod.CMA,
}


def _parse_method(value: Any) -> Any:
    """Read a method in any letter case and with any separator, as in CMA-ES or "least squares"."""
    letters = re.sub(r"[-_ ]", "", str(value).lower())
    return _SPELLINGS.get(letters, value)


def _default_of(name: str) -> str:
    """The help of a key that gives its value to the one of that name under `search`."""
    return f"The default of search.{name} while tuning is on."


class TuneSettings(Settings):
    """Which structures are tuned and for how long, and the search that suits tuned ones."""

    enabled: Flag = key(False, "Tune the constants of promising structures.")
    method: Annotated[TuneMethod, BeforeValidator(_parse_method)] | None = key(
        None,
        "least_squares, or cma for CMA-ES, which needs only the fitness; if not set, least squares "
        "where the problem offers residuals.",
    )
    memory: Count = key(20_000, "How many tuned structures are remembered.", le=10_000_000)

    structures: Positive = key(
        100, "Least squares: the most structures that are fitted in a generation."
    )
    evaluations: Positive = key(
        200, "Least squares: the most evaluations of one fit, before any rounding."
    )
    refits: Count = key(
        10,
        "Least squares: how many of the best structures are fitted again in a generation, from "
        "scattered values.",
    )
    fits_per_structure: Positive = key(
        5, "Least squares: how often one structure is fitted at most."
    )

    searches: Positive = key(
        1, "CMA-ES: how many structures are searched at once in each subpopulation.", le=1000
    )
    samples: Positive = key(
        18, "CMA-ES: how many sets of values a search tries in one iteration.", ge=4, le=10_000
    )
    effort: Real = key(
        5.0,
        "CMA-ES: the evaluations that the searches may take in a generation, as a multiple of "
        "the individuals.",
        gt=0,
        le=10_000,
    )

    parsimony: Weight = key(0.01, _default_of("parsimony"))
    size_crowding: Weight = key(0.0, _default_of("size_crowding"))
    shrink_parsimony: Weight = key(0.7, _default_of("shrink_parsimony"))
    patience: OrNone[Positive] = key(None, _default_of("patience"))
    shrink_evaluations: Count = key(0, _default_of("shrink_evaluations"))

    def method_for(self, problem: Problem) -> TuneMethod | None:
        """The method that tunes this problem, or None if tuning is off."""
        if not self.enabled:
            return None
        if self.method is not None:
            return self.method
        return TuneMethod.CMA if problem.fitting() is None else TuneMethod.LEAST_SQUARES
