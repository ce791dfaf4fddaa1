"""The keys that say which subpopulations exchange individuals, and the routes that they give.

There are two ways to write them: lil-gp's `exch[N]`, one for each route, and the shorthand
`migration`. Keys count subpopulations from 1, and routes count them from 0.

A migrant, or *arrival*, is usually a copy of one donor. With `from.tree[T]` it is a composite: each
tree may come from another donor, and `fromselect.tree[T] = as0` takes tree T from tree 0's donor.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from gpsfs.config.errors import Fault
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.values import AnyCase, Count, ItemNumber, Numbered, Positive, TypeName
from gpsfs.engine.methods import AnyMigrationRule
from gpsfs.gp.selection.base import Selection
from gpsfs.gp.selection.ranking import Best, Worst
from gpsfs.gp.selection.table import SELECTIONS, AnySelection

MAX_SUBPOPS = 10_000
_MAX_FULLY_JOINED = 300  # the routes between all grow with the square
_DEFAULT_INTERVAL = 10


class DonorRule(NamedTuple):
    """Who gives some of an arrival's trees."""

    subpop: int
    select: Selection
    trees: list[int]


class Route(NamedTuple):
    """One exchange: `count` arrivals replace those that `toselect` picks in subpopulation `to`."""

    sources: list[DonorRule]
    to: int
    toselect: Selection
    count: int  # type: ignore[assignment]  # it hides the tuple's method of that name
    is_composite: bool  # whether an arrival is put together tree by tree, and so needs scoring


def _parse_tree_choice(value: Any, info: ValidationInfo) -> Any:
    """The value of a `fromselect.tree` key: a selection method, or the N of `asN`."""
    same_as = re.fullmatch(r"as_?([0-9]{1,4})", str(value).lower())
    if same_as:
        return int(same_as[1])
    return SELECTIONS.choose(value, info)


def _show_tree_choice(choice: Selection | int) -> str:
    return f"as{choice}" if isinstance(choice, int) else str(choice)


_TreeChoice = Annotated[
    Selection | int,
    PlainValidator(_parse_tree_choice),
    PlainSerializer(_show_tree_choice),
    TypeName("selection method, or asN"),
]


class Exchange(Settings):
    """The keys under one `exch[N]`."""

    from_: Positive | None = key(
        None, "The subpopulation that exchange N copies from.", alias="from"
    )
    fromselect: AnySelection = key(Best(), "Who is copied.")
    to: Positive = required("The subpopulation that receives them.")
    toselect: AnySelection = key(Worst(), "Who is replaced; never one who has just arrived.")
    count: Count = required("How many are copied.")
    tree_from: dict[ItemNumber, Positive] = key(
        {}, "Instead of `from`: the subpopulation that gives this tree.", alias="from.tree"
    )
    tree_select: dict[ItemNumber, _TreeChoice] = key(
        {},
        "Who gives this tree; asN: the one who gave tree N. With neither key, the tree stays.",
        alias="fromselect.tree",
    )

    def route(self, trees: int) -> Route:
        """The exchange as a route, for individuals that have so many trees."""
        if self.from_:
            sources = [DonorRule(self.from_ - 1, self.fromselect, list(range(trees)))]
        else:
            sources = [self._donor_rule(tree) for tree in sorted(self.tree_from)]
        return Route(sources, self.to - 1, self.toselect, self.count, is_composite=not self.from_)

    def _donor_rule(self, tree: int) -> DonorRule:
        """The rule for a tree that has a `from.tree`, and for those that follow it by `asN`."""
        choice = self.tree_select.get(tree)
        method = choice if isinstance(choice, Selection) else self.fromselect
        followers = [
            other for other in self.tree_select if other != tree and self._leader(other) == tree
        ]
        return DonorRule(self.tree_from[tree] - 1, method, [tree, *followers])

    def _leader(self, tree: int) -> int | None:
        """The tree with a `from.tree` that a chain of `asN` leads to, or None if there is none."""
        for _ in range(len(self.tree_select)):  # a longer chain goes in a circle
            choice = self.tree_select.get(tree)
            if tree not in self.tree_from and isinstance(choice, int):
                tree = choice
        return tree if tree in self.tree_from else None

    def faults(self, subpops: int, trees: int) -> Iterator[tuple[str, str]]:
        """The keys of this exchange that are wrong, each with the cause."""
        subpop_by_key = {"from": self.from_, "to": self.to}
        for tree, giver in self.tree_from.items():
            subpop_by_key[f"from.tree[{tree}]"] = giver
        for name, subpop in subpop_by_key.items():
            if subpop and subpop > subpops:
                yield name, f"there are only {subpops} subpopulation(s)"

        is_whole = self.from_ and not self.tree_from and not self.tree_select
        is_by_tree = self.tree_from and not self.from_
        if is_by_tree:
            yield from self._tree_faults(trees)
        elif not is_whole:
            yield "from", "set either this, or from.tree[T] and fromselect.tree[T]"

    def _tree_faults(self, trees: int) -> Iterator[tuple[str, str]]:
        for name, given in (("from", self.tree_from), ("fromselect", self.tree_select)):
            for tree in given:
                if tree >= trees:
                    cause = f"this problem has {trees} tree(s), counted from 0"
                    yield f"{name}.tree[{tree}]", cause

        for tree, choice in self.tree_select.items():
            if tree in self.tree_from:
                is_valid = isinstance(choice, Selection)
            else:
                is_valid = self._leader(tree) is not None
            if not is_valid:
                cause = "must be a method with from.tree, or without it asN for a tree that has one"
                yield f"fromselect.tree[{tree}]", cause


class Multiple(Settings):
    """lil-gp's keys under `multiple`."""

    subpops: Positive = key(1, "How many subpopulations there are.", le=MAX_SUBPOPS)
    exch_gen: Positive | None = key(None, "Exchanges take place in every such generation but 0.")
    exchanges: Count | None = key(
        None, "How many of exch[N] are used; if not set, all.", le=100_000
    )


class Migration(Settings):
    """The keys under `migration`."""

    topology: AnyCase[Literal["ring", "star", "full"]] | None = key(
        None,
        "Shorthand for exchanges in which the best replace the worst: to the next subpopulation, "
        "between the first and each other, or between all.",
    )
    rule: AnyMigrationRule | None = key(None, "Instead of a topology: a plug-in that moves them.")
    interval: Positive | None = key(None, "The generations between migrations; if not set, 10.")
    count: Count = key(1, "How many go along each link.")

    def links(self, subpops: int) -> list[tuple[int, int]]:
        """Each subpopulation that sends, with the one that it sends to."""
        if subpops == 1 or self.topology is None:
            return []
        if self.topology == "ring":
            return [(subpop, (subpop + 1) % subpops) for subpop in range(subpops)]
        if self.topology == "star":
            inward = [(other, 0) for other in range(1, subpops)]
            outward = [(0, other) for other in range(1, subpops)]
            return inward + outward
        return list(permutations(range(subpops), 2))


class TopologySettings(Settings):
    """How many subpopulations there are, and how they are joined."""

    multiple: Multiple = group(Multiple)
    migration: Migration = group(Migration)
    exch: Numbered[Exchange] = key({}, "")  # no help: the keys within have their own

    def exchange_interval(self) -> int:
        """The generations from one round of exchanges to the next."""
        return self.migration.interval or self.multiple.exch_gen or _DEFAULT_INTERVAL

    def routes(self, trees: int) -> list[Route]:
        """The routes in the order that they are followed, for individuals of so many trees."""
        return [route for _, route in self._routes_by_key(trees)]

    def topology_faults(self, subpop_size: int, trees: int) -> Iterator[Fault]:
        """What is wrong between these keys, or for individuals of so many trees."""
        faults = [*self._migration_faults(), *self._exchange_faults(trees)]
        if faults:
            yield from faults
        else:
            yield from self._overflow_faults(subpop_size, trees)

    def _routes_by_key(self, trees: int) -> Iterator[tuple[str, Route]]:
        """Each route, with the key that it comes from."""
        all_trees = list(range(trees))
        for sender, receiver in self.migration.links(self.multiple.subpops):
            sources = [DonorRule(sender, Best(), all_trees)]
            route = Route(sources, receiver, Worst(), self.migration.count, is_composite=False)
            yield "migration", route
        for number in range(1, self._exchanges_in_use() + 1):
            yield f"exch[{number}]", self.exch[number].route(trees)

    def _exchanges_in_use(self) -> int:
        declared = self.multiple.exchanges
        return len(self.exch) if declared is None else declared

    def _migration_faults(self) -> Iterator[Fault]:
        migration = self.migration
        multiple = self.multiple
        if migration.rule and (migration.topology or self._exchanges_in_use() > 0):
            yield Fault("can't be used with migration.topology or exch[N]", "migration.rule")
        if migration != Migration() and not migration.topology and not migration.rule:
            yield Fault("required with the other migration keys", "migration.topology")
        if migration.topology == "full" and multiple.subpops > _MAX_FULLY_JOINED:
            cause = f"full can join at most {_MAX_FULLY_JOINED} subpopulations"
            yield Fault(cause, "migration.topology")
        if multiple.exch_gen and migration.interval not in (None, multiple.exch_gen):
            yield Fault("differs from migration.interval; set one of them", "multiple.exch_gen")

    def _exchange_faults(self, trees: int) -> Iterator[Fault]:
        for number in range(1, len(self.exch) + 1):
            if number not in self.exch:
                yield Fault("required, since a later one is set", f"exch[{number}]")
                break
        has_interval = self.multiple.exch_gen or self.migration.topology
        if self._exchanges_in_use() > 0 and not has_interval:
            yield Fault("required with exchanges", "multiple.exch_gen")
        for number, exchange in self.exch.items():
            for name, cause in exchange.faults(self.multiple.subpops, trees):
                yield Fault(cause, f"exch[{number}].{name}")

    def _overflow_faults(self, subpop_size: int, trees: int) -> Iterator[Fault]:
        """The first route that brings a subpopulation more arrivals than it has slots."""
        arrivals: Counter[int] = Counter()
        for name, route in self._routes_by_key(trees):
            arrivals[route.to] += route.count
            if arrivals[route.to] > subpop_size:
                excess = f"more than the {subpop_size} it holds"
                yield Fault(f"subpopulation {route.to + 1} would receive {excess}", f"{name}.count")
                return
