"""A shard: the share of a study's runs that one cluster array job (`--shard`) does.

Of ten runs, `--shard 2/3` does the second, the fifth and the eighth.
"""

import re
from typing import NamedTuple

from gpsfs.config.errors import Fault, InputError, quoted

_SHARD_TEXT = re.compile(r"\s*(?P<number>[0-9]{1,9})\s*/\s*(?P<total>[0-9]{1,9})\s*")


class Shard(NamedTuple):
    """Share `number` of `total`, counted from 1. The runs are dealt out to the shards in turn."""

    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str | None) -> "Shard":
        """The shard that a text such as "3/10" names. None stands for the whole study."""
        if text is None:
            return cls()
        match = _SHARD_TEXT.fullmatch(str(text))
        if match:
            shard = cls(int(match["number"]), int(match["total"]))
            if 1 <= shard.number <= shard.total:
                return shard
        raise InputError(Fault(f"expected I/N with I from 1 to N, not {quoted(text)}", "shard"))

    def has(self, run_index: int) -> bool:
        """Whether the run at this place among all of the study's, from 0, is this shard's."""
        return run_index % self.total == self.number - 1
