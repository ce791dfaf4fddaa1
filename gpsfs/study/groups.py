"""Runs in groups of equal settings, which is what the statistics and the report work on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gpsfs.runs.storage.result import Result
from gpsfs.study.combinations import Levels
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.study_file import ComparisonTimes, find_factor


class RunGroup(NamedTuple):
    """Runs that differ only in their seeds. In a study, they are those of one combination."""

    levels: Levels
    settings: str  # the text of their params.yaml, without the seed
    records: list[RunRecord]  # one for each seed

    @property
    def results(self) -> list[Result]:
        """The results of those of its runs that are finished."""
        return [record.result for record in self.records if record.result]


class RunCollection(NamedTuple):
    """All the runs that one report is about, and how their groups are to be compared."""

    title: str
    root: Path  # the folder that holds the runs, and gets the report
    groups: list[RunGroup]
    compare: str | None  # the factor whose levels are tested against each other
    at: ComparisonTimes  # the generation and the count of evaluations at which they are compared
    scores: Sequence[str] = ()  # the names of what they are compared by, if the user has chosen

    @property
    def factors(self) -> list[str]:
        """The names of the factors, which are the same in every group."""
        return list(self.groups[0].levels)

    @property
    def records(self) -> list[RunRecord]:
        """Every run, group by group."""
        return [record for group in self.groups for record in group.records]

    @property
    def results(self) -> list[Result]:
        """The results of the runs that are finished."""
        return [record.result for record in self.records if record.result]

    def with_comparison(
        self,
        factor: str | None,
        generation: int | None,
        evaluations: int | None,
        scores: Sequence[str],
    ) -> "RunCollection":
        """The same runs, compared in another way. What is None or empty stays as it is set."""
        compare = self.compare
        if factor:
            compare = find_factor(factor, self.factors)

        at = self.at
        if generation is not None:
            at = at.model_copy(update={"generation": generation})
        if evaluations is not None:
            at = at.model_copy(update={"evaluations": evaluations})
        return self._replace(compare=compare, at=at, scores=scores or self.scores)

    def describe_statuses(self) -> str:
        """How many runs have each status, as in "12 runs: 10 finished, 2 failed"."""
        counts = Counter(record.status for record in self.records)
        by_status = [f"{counts[status]:,} {status}" for status in RunStatus if counts[status]]
        runs = "run" if counts.total() == 1 else "runs"
        text = f"{counts.total():,} {runs}: {', '.join(by_status)}"

        to_extend = [record for record in self.records if record.needs_extending]
        if to_extend:
            text += f"; {len(to_extend):,} to be extended from a smaller budget"
        return text
