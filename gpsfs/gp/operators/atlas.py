"""The anatomies of the parents that one thread has met. Good parents are chosen many times."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.anatomy import Anatomy, dissect, from_entry
from gpsfs.jit.policy import Array, inlined

_ROOM = 4_000_000
_PAGE = np.dtype([("start", "i8"), ("variables", "i8")])


class Atlas(NamedTuple):
    """Entries are numbered without end; those from the edition's first on are in `entries`."""

    pages: Array  # [individual, tree]
    edition: Array  # the first entry of this edition, and the next free one
    entries: Anatomy
    stack: Array

    @classmethod
    def empty(cls, individuals: int, trees: int, max_nodes: int) -> "Atlas":
        edition = np.ones(16, np.int64)[:2]
        entries = Anatomy.empty(_ROOM + 2 * (max_nodes + trees))
        return cls(
            np.zeros((individuals, trees), _PAGE),
            edition,
            entries,
            np.empty(max_nodes + 1, np.uint32),
        )

    def forget(self) -> None:
        self.edition[0] = self.edition[1]


@inlined
def make_room(atlas: Atlas) -> None:
    """Before an operation: make sure that two more individuals fit."""
    if atlas.edition[1] - atlas.edition[0] > _ROOM:
        atlas.edition[0] = atlas.edition[1]


@inlined
def look_up(atlas: Atlas, individual: int, tree: int, opcodes: Array, table: Array) -> Anatomy:
    page = atlas.pages[individual, tree]
    if page.start < atlas.edition[0]:
        page.start = atlas.edition[1]
        atlas.edition[1] += len(opcodes) + 1
        page.variables = dissect(
            opcodes, table, from_entry(atlas.entries, page.start - atlas.edition[0]), atlas.stack
        )
    return from_entry(atlas.entries, page.start - atlas.edition[0])
