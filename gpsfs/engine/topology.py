"""The keys that say which subpopulations exchange individuals, and the routes that they give."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import PlainSerializer, PlainValidator

from gpsfs.config.errors import Fault
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.values import Choice, Count, Index, Numbered, Positive, Shown
from gpsfs.gp.selection.base import Selection
from gpsfs.gp.selection.ranking import Best, Worst
from gpsfs.gp.selection.table import SELECTIONS, AnySelection

MAX_SUBPOPS = 10_000


def _parse_tree_choice(value: Any) -> Any:
    same = re.fullmatch(r"as_?([0-9]{1,4})", str(value).lower())
    return int(same[1]) if same else SELECTIONS.choose(value)


_TreeChoice = Annotated[
    Selection | int,
    PlainValidator(_parse_tree_choice),
    PlainSerializer(lambda choice: f"as{choice}" if isinstance(choice, int) else str(choice)),
    Shown("selection method, or asN"),
]


class Source(NamedTuple):
    """Who gives some of an arrival's trees. Subpopulations count from 0 here."""

    subpop: int
    select: Selection
    trees: list[int]


class Route(NamedTuple):
    sources: list[Source]
    to: int
    toselect: Selection
    count: int  # type: ignore[assignment]
    composite: bool


class Exchange(Settings):
    from_: Positive | None = key(
        None, "The subpopulation that exchange N copies from.", alias="from"
    )
    fromselect: AnySelection = key(Best(), "Who is copied.")
    to: Positive = required("The subpopulation that receives them.")
    toselect: AnySelection = key(Worst(), "Who is replaced; never one who has just arrived.")
    count: Count = required("How many are copied.")
    tree_from: dict[Index, Positive] = key(
        {}, "Instead of `from`: the subpopulation that gives this tree.", alias="from.tree"
    )
    tree_select: dict[Index, _TreeChoice] = key(
        {},
        "Who gives this tree; asN: the one who gave tree N. With neither key, the tree stays.",
        alias="fromselect.tree",
    )

    def route(self, trees: int) -> Route:
        if self.from_:
            sources = [Source(self.from_ - 1, self.fromselect, list(range(trees)))]
        else:
            sources = [self._source(tree) for tree in sorted(self.tree_from)]
        return Route(sources, self.to - 1, self.toselect, self.count, not self.from_)

    def _source(self, tree: int) -> Source:
        select = self.tree_select.get(tree)
        followers = [other for other in self.tree_select if self._giver(other) == tree != other]
        method = select if isinstance(select, Selection) else self.fromselect
        return Source(self.tree_from[tree] - 1, method, [tree, *followers])

    def _giver(self, tree: int) -> int | None:
        """The tree whose donor also gives this one."""
        for _ in self.tree_select:
            if tree not in self.tree_from and isinstance(same := self.tree_select.get(tree), int):
                tree = same
        return tree if tree in self.tree_from else None

    def faults(self, subpops: int, trees: int) -> Iterator[tuple[str, str]]:
        named = {"from": self.from_, "to": self.to}
        named |= {f"from.tree[{tree}]": subpop for tree, subpop in self.tree_from.items()}
        for name, subpop in named.items():
            if subpop and subpop > subpops:
                yield name, f"there are only {subpops} subpopulation(s)"
        if bool(self.from_) == bool(self.tree_from) or (self.from_ and self.tree_select):
            yield "from", "set either this, or from.tree[T] and fromselect.tree[T]"
            return
        for name, given in (("from", self.tree_from), ("fromselect", self.tree_select)):
            for tree in given:
                if tree >= trees:
                    yield (
                        f"{name}.tree[{tree}]",
                        f"this problem has {trees} tree(s), counted from 0",
                    )
        for tree, choice in self.tree_select.items():
            if self._giver(tree) is None or isinstance(choice, int) == (tree in self.tree_from):
                cause = "must be a method with from.tree, or without it asN for a tree that has one"
                yield f"fromselect.tree[{tree}]", cause


class Multiple(Settings):
    subpops: Positive = key(1, "How many subpopulations there are.", le=MAX_SUBPOPS)
    exch_gen: Positive | None = key(None, "Exchanges take place in every such generation but 0.")
    exchanges: Count | None = key(
        None, "How many of exch[N] are used; if not set, all.", le=100_000
    )


class Migration(Settings):
    topology: Choice[Literal["ring", "star", "full"]] | None = key(
        None,
        "Shorthand for exchanges in which the best replace the worst: to the next subpopulation, "
        "between the first and each other, or between all.",
    )
    interval: Positive | None = key(None, "The generations between migrations; if not set, 10.")
    count: Count = key(1, "How many go along each link.")

    def links(self, subpops: int) -> list[tuple[int, int]]:
        others = range(1, subpops)
        match self.topology:
            case "ring" if others:
                return [(subpop, (subpop + 1) % subpops) for subpop in range(subpops)]
            case "star":
                return [(other, 0) for other in others] + [(0, other) for other in others]
            case "full":
                return list(permutations(range(subpops), 2))
        return []


class TopologySettings(Settings):
    multiple: Multiple = group(Multiple)
    migration: Migration = group(Migration)
    exch: Numbered[Exchange] = key({}, "")

    def exchange_interval(self) -> int:
        return self.migration.interval or self.multiple.exch_gen or 10

    def _exchange_numbers(self) -> range:
        count = self.multiple.exchanges
        return range(1, (len(self.exch) if count is None else count) + 1)

    def routes(self, trees: int) -> list[Route]:
        whole = list(range(trees))
        return [
            Route([Source(source, Best(), whole)], to, Worst(), self.migration.count, False)
            for source, to in self.migration.links(self.multiple.subpops)
        ] + [self.exch[number].route(trees) for number in self._exchange_numbers()]

    def topology_faults(self, size: int, trees: int) -> Iterator[Fault]:
        faults = [*self._migration_faults(), *self._exchange_faults(trees)]
        yield from faults or self._crowding_faults(size, trees)

    def _migration_faults(self) -> Iterator[Fault]:
        migration, multiple = self.migration, self.multiple
        if migration != Migration() and not migration.topology:
            yield Fault("required with the other migration keys", "migration.topology")
        if migration.topology == "full" and multiple.subpops > 300:
            yield Fault("full can join at most 300 subpopulations", "migration.topology")
        if multiple.exch_gen and migration.interval not in (None, multiple.exch_gen):
            yield Fault("differs from migration.interval; set one of them", "multiple.exch_gen")

    def _exchange_faults(self, trees: int) -> Iterator[Fault]:
        numbers = self._exchange_numbers()
        if missing := [
            number for number in range(1, len(self.exch) + 1) if number not in self.exch
        ]:
            yield Fault("required, since a later one is set", f"exch[{missing[0]}]")
        if numbers and not (self.multiple.exch_gen or self.migration.topology):
            yield Fault("required with exchanges", "multiple.exch_gen")
        for number, exchange in self.exch.items():
            for name, cause in exchange.faults(self.multiple.subpops, trees):
                yield Fault(cause, f"exch[{number}].{name}")

    def _crowding_faults(self, size: int, trees: int) -> Iterator[Fault]:
        arrivals: Counter[int] = Counter()
        routes = self.routes(trees)
        for number, route in enumerate(routes, 1 + len(self._exchange_numbers()) - len(routes)):
            arrivals[route.to] += route.count
            if arrivals[route.to] > size:
                cause = f"subpopulation {route.to + 1} would receive more than the {size} it holds"
                yield Fault(cause, f"exch[{number}].count" if number > 0 else "migration.count")
                return
