'''What an operator is, and how to add one.

An operator is a class whose fields are its options, and whose `prepare` returns the kernel that
makes its children. Here is a whole mutation, which replaces a subtree by the shallowest possible:

    from functools import partial

    from gpsfs.gp.growth import GrowthRamp, grow, is_empty
    from gpsfs.gp.operators.base import PointOperator
    from gpsfs.gp.operators.children import replace_subtree
    from gpsfs.gp.operators.mutation_loop import growth_request_at, mutate_each
    from gpsfs.jit.policy import inlined, kernel

    class Shrink(PointOperator):
        """A subtree gives way to a terminal, or to the shallowest subtree of its type."""

        name = "shrink"

        def prepare(self, language):
            return partial(shrink_all, self.point_options(language))

    @kernel
    def shrink_all(options, context, buffers, jobs):
        mutate_each(options, context, buffers, jobs, try_to_shrink, settings=None)

    @inlined
    def try_to_shrink(context, buffers, target, settings):
        request = growth_request_at(context, target)
        ramp = GrowthRamp(least_depth=0, greatest_depth=0, chance_of_full=0.0)
        new = grow(context.grammar, request, ramp, buffers.growth, buffers.rng)
        if is_empty(new):
            return False
        return replace_subtree(context, buffers, target.slot, target.point, new)

`context` is what all threads share, such as the parents, and `buffers` is one thread's working
memory; both are in `context.py`. `mutate_each` picks a point for each job, and calls
`try_to_shrink` with a `target`, which is that point and the child's slot. It also passes on
`settings`, the mutation's own options, of which this one has none.

The kernel is compiled by numba, so it keeps to loops, numbers, arrays and `@inlined` functions,
and allocates nothing. `parents.py` has the functions that read a parent.

Put it all in a file of this folder, add its class to the list in `table.py`, and a parameter file
can say `operator: shrink, internal=1`. The class's docstring is its help in `gpsfs keys`; run
`scripts/write_key_reference.py` to bring `docs/keys.md` up to date.

`mutation.py` shows how options of an operator's own reach its kernel. `crossover.py` shows an
operator with two parents and two children, which has its own loop over the jobs.
'''

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Annotated, ClassVar, TypeAlias

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer

from gpsfs.config.methods import Method
from gpsfs.config.settings import key
from gpsfs.config.values import Flag, TypeName, Weight, parse_words
from gpsfs.gp.language import Language
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.points import NO_PREFERENCE, PointOptions
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.table import AnySelection
from gpsfs.gp.selection.tournament import Tournament
from gpsfs.jit.policy import Array

MAX_TRIES = 1000  # for one operation, so that a hopeless one ends
_DEFAULT_INTERNAL_CHANCE = 0.9  # Koza's

OperatorKernel: TypeAlias = Callable[[BreedingContext, BreedingBuffers, BreedingJobs], None]


class PlanningKernel(ABC):
    """An `OperatorKernel` with work that can't be split among threads, such as a user's Python."""

    @abstractmethod
    def plan(self, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs) -> None:
        """Called once with all of a generation's jobs, before there is room for any child."""

    @abstractmethod
    def __call__(
        self, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
    ) -> None:
        """Write the children that were planned for some of those jobs."""


class Operator(Method):
    """A way to make children. A subclass sets `name`, and defines `prepare`."""

    children: ClassVar[int] = 1  # how many slots one operation fills
    select: AnySelection = key(Tournament(size=7), "How a parent is chosen.")

    def choose_parents(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        """The parents of each job, as [job, parent]. `draws` has each job's subpopulation.

        An operator with more than one parent overrides this.
        """
        return self.select.select(pool, draws, stream).reshape(-1, 1)

    @abstractmethod
    def prepare(self, language: Language) -> OperatorKernel:
        """The function that makes the children. Raises ValueError if an option suits no tree.

        Several threads call that function at once, each with some of the jobs. If the children
        outgrow their arrays, the breeder enlarges those and has all the jobs done again.

        The function must fill every slot of every job, through `copy_parent` or `replace_subtree`,
        but none past the end of the job's subpopulation. For a run to be repeatable, it calls
        `begin_operation` for each job that is more than a copy, and draws only from `buffers.rng`.
        `mutate_each` sees to all of this for a mutation.
        """


def _show_weights(weights: tuple[float, ...]) -> str:
    return ",".join(repr(weight) for weight in weights)


_Weights = Annotated[
    tuple[Weight, ...] | None,
    BeforeValidator(parse_words),
    PlainSerializer(_show_weights, when_used="unless-none"),
    TypeName("list of numbers"),
]


class PointOperator(Operator):
    """An operator that changes a parent at a point, with lil-gp's options for choosing the point.

    Besides its fields, it takes the options `tree0`, `tree1` and so on, which weigh single trees.
    """

    # pydantic collects those in `__pydantic_extra__`; `has_option` keeps all other names out.
    model_config = Operator.model_config | {"extra": "allow"}
    __pydantic_extra__: dict[str, Weight] = Field(init=False)

    internal: Weight | None = key(
        None, "The weight of points with children: 0.9, or 0 if only external is set."
    )
    external: Weight | None = key(
        None, "The weight of leaves: 0.1, or 0 if only internal is set. Both 0: any node."
    )
    keep_trying: Flag = key(
        False, f"Redraw, up to {MAX_TRIES} times, until the children are within the limits."
    )
    tree: _Weights = key(None, "A weight for each tree; or treeN=w for some, leaving the rest 0.")

    @classmethod
    def has_option(cls, option: str) -> bool:
        return super().has_option(option) or bool(re.fullmatch(r"tree[0-9]{1,4}", option))

    def point_options(self, language: Language) -> PointOptions:
        """These options for a kernel. Raises ValueError if they weigh trees that don't exist."""
        tree_weights = self._tree_weights(len(language.trees))
        # Trees with the same primitives are of one family, and only they can swap subtrees.
        families = language.grammar.families
        can_swap = np.equal.outer(families, families)  # [tree, other tree]
        return PointOptions(
            internal_chance=self._internal_chance(),
            tree_weights=tree_weights,
            partner_weights=np.where(can_swap, tree_weights, 0.0),
            keep_trying=self.keep_trying,
        )

    def _internal_chance(self) -> float:
        if self.internal is None and self.external is None:
            return _DEFAULT_INTERNAL_CHANCE

        internal = self.internal or 0.0
        external = self.external or 0.0
        if internal + external == 0:
            return NO_PREFERENCE
        return internal / (internal + external)

    def _tree_weights(self, trees: int) -> Array:
        """The weight of each tree. If none is given any, they all count alike."""
        weights = np.array(self.tree) if self.tree else np.zeros(trees)
        if len(weights) != trees:
            raise ValueError(f"tree has {len(weights)} weights for this problem's {trees} tree(s)")

        for option, weight in self.__pydantic_extra__.items():
            number = int(option.removeprefix("tree"))
            if number >= trees:
                raise ValueError(f"{option}: this problem has {trees} tree(s), counted from 0")
            weights[number] = weight
        return weights if weights.any() else np.ones(trees)
