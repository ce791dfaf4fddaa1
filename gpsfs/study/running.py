"""A study from its file to its report."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import Context, Observer, Progress
from gpsfs.runs.execution.failures import failure_text
from gpsfs.runs.execution.pool import Job, Outcome, run_jobs
from gpsfs.runs.execution.resuming import Amend, continue_run
from gpsfs.runs.storage.locking import BusyError, locked
from gpsfs.runs.storage.protection import SafeWriter
from gpsfs.runs.storage.result import Result
from gpsfs.study.cells import Cell, make_cells, warnings_of
from gpsfs.study.collection import Collection
from gpsfs.study.grid import Grid, read_grid
from gpsfs.study.planning import Plan, Shard
from gpsfs.study.records import FAILURE, Record, Status
from gpsfs.study.report.writing import Report, check_replaceable, write_report
from gpsfs.version import __version__

Executor: TypeAlias = Callable[[Sequence[Job], Context], object]


class Ending(NamedTuple):
    collection: Collection
    own: list[Record]  # the shard's runs
    report: Report | None


class Study(NamedTuple):
    grid: Grid
    cells: list[Cell]
    root: Path

    @classmethod
    def load(cls, path: Path, amend: Amend, seeds: str | None, out: Path | None) -> "Study":
        grid = read_grid(path, seeds)
        return cls(grid, make_cells(grid, amend), out or Path("studies", path.stem))

    def warnings(self) -> list[str]:
        return list(warnings_of(self.cells))

    def status(self) -> Collection:
        return Plan(self.grid, self.cells, self.root).collection()

    def run(self, context: Context, shard: Shard, scheduler: str | None, overwrite: bool) -> Ending:
        """Do what is missing of a shard. Whichever shard finds all done writes the report."""
        check_replaceable(self.root)
        with (
            self._executor(scheduler, context) as execute,
            locked(self.root, f"shard-{shard.number}-of-{shard.total}"),
        ):
            with locked(self.root, "study", on_wait=context.observer.notice):
                plan = Plan(self.grid, self.cells, self.root)
                plan.settle(overwrite, context.observer)
            jobs = self._jobs(plan.collection(), shard, is_remote=scheduler is not None)
            context.observer.planned(self.root, len(jobs))
            execute(jobs, context._replace(observer=_FailureLog(context.observer)))
            collection = plan.collection()
            is_open = {Status.WAITING, Status.UNFINISHED} & {
                each.status for each in collection.records
            }
            is_due = not context.requests.stop_signal and not (shard.total > 1 and is_open)
            own = [record for _, record in self._share(collection, shard)]
            return Ending(
                collection, own, write_report(collection, context.observer) if is_due else None
            )

    def _jobs(self, collection: Collection, shard: Shard, is_remote: bool) -> list[Job]:
        outdated = self._outdated(collection)
        jobs = []
        for cell, record in self._share(collection, shard):
            if record.status is not Status.FINISHED or record.folder in outdated:
                folder = record.folder.absolute() if is_remote else record.folder
                may_skip = record.folder not in outdated
                run = partial(_see_through, cell.config, record.seed, folder, may_skip)
                jobs.append(Job(record.folder, run))
        return jobs

    def _outdated(self, collection: Collection) -> set[Path]:
        """Runs that an older version judged by another measure, if newer ones are to join them."""
        older = {
            record.folder: record.result.measure
            for record in collection.records
            if record.result and record.result.versions.get("gpsfs") != __version__
        }
        outdated: set[Path] = set()
        if 0 < len(older) < len(collection.records):
            for cell, group in zip(self.cells, collection.groups, strict=True):
                measure = cell.config.make_problem().measure
                folders = (record.folder for record in group.records)
                outdated.update(each for each in folders if older.get(each, measure) != measure)
        return outdated

    def _share(self, collection: Collection, shard: Shard) -> list[tuple[Cell, Record]]:
        """Seed by seed, so that an unfinished study has something of every combination."""
        seeds = len(self.grid.seeds)
        return [
            (cell, collection.groups[number].records[seed])
            for seed in range(seeds)
            for number, cell in enumerate(self.cells)
            if shard.has(number * seeds + seed)
        ]

    @contextmanager
    def _executor(self, scheduler: str | None, context: Context) -> Iterator[Executor]:
        if scheduler is None:
            yield partial(run_jobs, apart=True)
        else:
            from gpsfs.study.cluster import connect

            inputs = {file for cell in self.cells for file in cell.config.input_files()}
            with connect(scheduler, self.root, sorted(inputs), context) as cluster:
                yield cluster.run_jobs


def _see_through(
    config: RunConfig, seed: int, folder: Path, may_skip: bool, context: Context
) -> Result:
    """The process of an earlier try may still be finishing its generation."""
    while True:
        try:
            with suppress(OSError):
                SafeWriter(folder, context.observer.notice).remove(FAILURE)
            return continue_run(config.with_seed(seed), folder, context, may_skip)
        except BusyError as error:
            if context.requests.stop_signal:
                raise
            context.observer.notice(f"waiting, since {error}")
            time.sleep(1)


class _FailureLog(Observer):
    """Keeps each failure in its run's folder, for `--status` and the report."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def notice(self, text: str) -> None:
        self._observer.notice(text)

    def progress(self, progress: Progress) -> None:
        self._observer.progress(progress)

    def finished(self, folder: Path, outcome: Outcome) -> None:
        if isinstance(outcome, Exception) and not isinstance(outcome, BusyError):
            try:
                folder.mkdir(parents=True, exist_ok=True)
                text = failure_text(outcome).encode(errors="replace")
                SafeWriter(folder, self.notice).write({FAILURE: text}, sync=False)
            except OSError:
                self.notice(f"{folder} failed: {failure_text(outcome)}")
        self._observer.finished(folder, outcome)
