"""The keys under `search`: the front, parsimony and restarts, which work for any problem."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, OrNone, Weight
from gpsfs.engine.tuning.settings import TuneSettings


def _zero_if_off(value: Any) -> Any:
    """Read a patience of "none" or "off" as 0.

    None would mean that the key is not set. It would then give way to `tune.patience`, and be left
    out of the run's params.yaml.
    """
    return 0 if str(value).lower() in ("none", "off") else value


class SearchKeys(Settings):
    """None of these is in force unless it is set, or tuning gives it a value."""

    front: Flag | None = key(
        None,
        "Keep the best individual of each size in front.csv, and answer with the smallest "
        "solution. Tuning, the next four keys and some problems turn it on.",
    )
    parsimony: OrNone[Weight] = key(
        None,
        "What a node, or a part, adds to the error in selection: in the problem's own unit or, "
        "with CMA-ES, as a share of the error.",
    )
    size_crowding: OrNone[Weight] = key(
        None,
        "What selection adds for each doubling of an individual's rank among those of its size.",
    )
    shrink_parsimony: OrNone[Weight] = key(
        None, "After the first solution, the parsimony rises to this in cycles of 16 generations."
    )
    shrink_evaluations: OrNone[Count] = key(
        None, "After the first solution, look for smaller ones for so many evaluations."
    )
    patience: Annotated[Count, BeforeValidator(_zero_if_off)] | None = key(
        None,
        "An unsolved search starts afresh when its error has not fallen by a twentieth in so many "
        "generations, plus a tenth of those so far; 0 or none: never.",
    )

    def under_tuning(self, tune: TuneSettings) -> "SearchKeys":
        """These keys, with each that is not set taken from the key of that name under `tune`."""
        defaults = tune.model_dump(include=set(SearchKeys.model_fields))
        given = self.model_dump(exclude_none=True)
        return self.model_copy(update=defaults | given)

    def prices_size(self) -> bool:
        """Whether any price on size is above 0."""
        return any([self.parsimony, self.size_crowding, self.shrink_parsimony])

    def seeks_small_answer(self) -> bool:
        """Whether any key on size is set, even to 0. The answer then comes from the front."""
        keys = [self.parsimony, self.size_crowding, self.shrink_parsimony, self.shrink_evaluations]
        return any(value is not None for value in keys)
