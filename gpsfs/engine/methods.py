"""The rules of survival, sharing and migration that a key can name, and hooks.

Each works on a `Group`, and draws only from its `Stream`. A user's own are made in `plugins/`.
"""

from abc import abstractmethod
from typing import Annotated, NamedTuple

import numpy as np

from gpsfs.config.methods import Method, OneOf
from gpsfs.gp.randomness import Stream
from gpsfs.gp.views.group import Group
from gpsfs.jit.policy import Array


class Survival(Method):
    """A way to choose the next population from the children and their parents."""

    @abstractmethod
    def survivors(self, candidates: list[Group], count: int, stream: Stream) -> list[Array]:
        """For each subpopulation, the numbers of the `count` candidates that go on.

        A subpopulation's candidates are its `count` children, and then as many parents.
        """


class Generational(Survival):
    """The children replace their parents. With one objective, this is the default."""

    name = "generational"

    def survivors(self, candidates: list[Group], count: int, stream: Stream) -> list[Array]:
        return [np.arange(count)] * len(candidates)


class Elitist(Survival):
    """The best of parents and children go on; a child wins a tie. The default of NSGA-II."""

    name = "elitist"

    def survivors(self, candidates: list[Group], count: int, stream: Stream) -> list[Array]:
        return [np.argsort(group.cost, kind="stable")[:count] for group in candidates]


class Sharing(Method):
    """A way to change costs before selection, in place of SFS's penalty."""

    @abstractmethod
    def shared(self, everyone: Group, stream: Stream) -> Array:
        """Each individual's new cost. That of an invalid one stays infinite."""


class MigrationRule(Method):
    """A way to move individuals between subpopulations, in place of fixed routes."""

    @abstractmethod
    def arrangement(self, everyone: Group, stream: Stream) -> Array:
        """For each slot, the individual that is to stand there; NOBODY for a new random one."""


class HookOutcome(NamedTuple):
    """What a hook says of one generation."""

    columns: dict[str, float | None]  # for `stats.csv`; None leaves a cell empty
    stops: bool  # whether the run is to end with this generation
    place: str = ""  # where the hook is defined, as a message on it starts


class Hook(Method):
    """Something that is shown each generation, and can end the run."""

    @abstractmethod
    def observe(self, everyone: Group, stream: Stream) -> HookOutcome:
        """Look at a generation."""


SURVIVAL_RULES = OneOf("survival rule", [Generational, Elitist])
SHARING_RULES = OneOf("sharing rule", [])
MIGRATION_RULES = OneOf("migration rule", [])
HOOKS = OneOf("hook", [])

# The types of the keys whose values are such rules with their options.
AnySurvival = Annotated[Survival, SURVIVAL_RULES]
AnySharing = Annotated[Sharing, SHARING_RULES]
AnyMigrationRule = Annotated[MigrationRule, MIGRATION_RULES]
AnyHook = Annotated[Hook, HOOKS]
