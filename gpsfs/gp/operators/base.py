"""What an operator is, and the options that those which change a tree have in common."""

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, ClassVar, NamedTuple, TypeAlias

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer

from gpsfs.config.methods import Method
from gpsfs.config.settings import key
from gpsfs.config.values import Flag, Shown, Weight, words
from gpsfs.gp.language import Language
from gpsfs.gp.operators.nursery import Bench, Nursery
from gpsfs.gp.operators.points import ANY_KIND, Aim
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import Pool
from gpsfs.gp.selection.table import AnySelection
from gpsfs.gp.selection.tournament import Tournament
from gpsfs.jit.policy import Array

MAX_TRIES = 1000
_Weights = Annotated[
    tuple[Weight, ...] | None,
    BeforeValidator(words),
    PlainSerializer(lambda weights: ",".join(map(repr, weights)), when_used="unless-none"),
    Shown("list of numbers"),
]


class Jobs(NamedTuple):
    """Operations of one kind: the first slot that each fills, and its parents."""

    slots: Array
    parents: Array  # [job, parent]


Breed: TypeAlias = Callable[[Nursery, Bench, Jobs], None]


class Operator(Method):
    children: ClassVar[int] = 1
    select: AnySelection = key(Tournament(size=7), "How a parent is chosen.")

    def choose_parents(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        return self.select.select(pool, draws, stream).reshape(-1, 1)

    @abstractmethod
    def prepare(self, language: Language) -> Breed:
        """The function that does the jobs. Raises ValueError if an option suits no tree."""


class PointOperator(Operator):
    """Options `tree0`, `tree1` and so on weigh single trees."""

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

    def aim(self, language: Language) -> Aim:
        internal, external = self.internal or 0.0, self.external or 0.0
        if self.internal is None and self.external is None:
            internal, external = 0.9, 0.1
        share = internal / (internal + external) if internal + external else float(ANY_KIND)
        weights, families = self._tree_weights(len(language.trees)), language.grammar.families
        return Aim(share, weights, weights * (families[:, None] == families), self.keep_trying)

    def _tree_weights(self, trees: int) -> Array:
        weights = np.array(self.tree or [0.0] * trees)
        if len(weights) != trees:
            raise ValueError(f"tree has {len(weights)} weights for this problem's {trees} tree(s)")
        for option, weight in self.__pydantic_extra__.items():
            if (number := int(option.removeprefix("tree"))) >= trees:
                raise ValueError(f"{option}: this problem has {trees} tree(s), counted from 0")
            weights[number] = weight
        return weights if weights.any() else np.ones(trees)
