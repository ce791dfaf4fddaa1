"""Which of a run's individuals the user asks for: its answer, or an entry of its front."""

from collections.abc import Sequence
from dataclasses import dataclass

from gpsfs.config.errors import InputError

_NO_FRONT = "this run keeps none, as search.front is not on"


@dataclass(frozen=True)
class Wanted:
    """The front's entry of a `size`, or that in a row of front.csv, or else the run's answer."""

    size: int | None = None
    entry: int | None = None  # counted from 1

    def __post_init__(self) -> None:
        if self.size is not None and self.entry is not None:
            raise InputError("give either a size or an entry, and not both")

    @property
    def is_answer(self) -> bool:
        """Whether it is the run's answer."""
        return self.size is None and self.entry is None

    def position_in(self, sizes: Sequence[int]) -> int:
        """Where it is, from 0, in a front whose entries have these sizes."""
        if self.entry is not None:
            if not 1 <= self.entry <= len(sizes):
                has = f"its entries are 1 to {len(sizes)}" if sizes else _NO_FRONT
                raise InputError(f"the front has no entry {self.entry}; {has}")
            return self.entry - 1

        positions = [position for position, size in enumerate(sizes) if size == self.size]
        if not positions:
            has = f"its sizes are {_listed(sorted(set(sizes)))}" if sizes else _NO_FRONT
            raise InputError(f"the front has no entry of size {self.size}; {has}")
        if len(positions) > 1:
            entries = _listed([position + 1 for position in positions])
            raise InputError(
                f"the front's entries {entries} all have the size {self.size}; "
                "choose one with --entry N, or entry=N"
            )
        return positions[0]


ANSWER = Wanted()


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers))
