"""The keys under `tune`."""

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, OrNone, Positive, Weight


def _default_of(name: str) -> str:
    """The help of a key that gives its value to the one of that name under `search`."""
    return f"The default of search.{name} while tuning is on."


class TuneSettings(Settings):
    """Which structures are fitted and for how long, and the search that suits fitted ones."""

    enabled: Flag = key(False, "Fit the parameters of promising structures by least squares.")
    structures: Positive = key(100, "The most structures that are fitted in a generation.")
    evaluations: Positive = key(200, "The most evaluations of one fit, before any rounding.")
    refits: Count = key(
        10,
        "How many of the best structures are fitted again in a generation, from scattered values.",
    )
    fits_per_structure: Positive = key(5, "How often one structure is fitted at most.")
    memory: Positive = key(20_000, "How many fitted structures are remembered.", le=10_000_000)

    parsimony: Weight = key(0.01, _default_of("parsimony"))
    size_crowding: Weight = key(0.0, _default_of("size_crowding"))
    shrink_parsimony: Weight = key(0.7, _default_of("shrink_parsimony"))
    patience: OrNone[Positive] = key(None, _default_of("patience"))
    shrink_evaluations: Count = key(0, _default_of("shrink_evaluations"))
