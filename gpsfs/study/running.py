"""A study from its file to its report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gpsfs.config.errors import InputError
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.pool import RunJob, run_jobs
from gpsfs.runs.execution.resuming import ApplyOverrides
from gpsfs.runs.storage.locking import locked
from gpsfs.study.combinations import Combination, combination_warnings, make_combinations
from gpsfs.study.folder import StudyFolder
from gpsfs.study.groups import RunCollection
from gpsfs.study.jobs import FailureRecorder, finish_run
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.report.files import WrittenReport, check_replaceable
from gpsfs.study.shards import Shard
from gpsfs.study.study_file import StudyFile, read_study_file, read_study_values
from gpsfs.version import __version__

# Does the run jobs, and tells the context's listener of each one's outcome.
JobExecutor: TypeAlias = Callable[[Sequence[RunJob], RunContext], object]


class StudyOutcome(NamedTuple):
    """How a study stands when `Study.run` returns."""

    collection: RunCollection  # all of its runs
    own: list[RunRecord]  # those of the shard that was run
    report: WrittenReport | None  # None after a signal, or while other shards have runs to do


class Study(NamedTuple):
    """A study whose settings are validated, and the folder `root` that its runs go to."""

    file: StudyFile
    combinations: list[Combination]
    root: Path

    @classmethod
    def load(
        cls,
        source: Path | Mapping[str, object],
        apply_overrides: ApplyOverrides,
        seeds: str | None,
        out: Path | None,
    ) -> "Study":
        """Read a study file or a dictionary, and validate every combination. Nothing is written.

        `apply_overrides` lays further settings over those of every run, `seeds` takes the place
        of the file's, and `out` that of the folder `studies/NAME`.
        """
        if isinstance(source, Path):
            root = out or Path("studies", source.stem)
            file = read_study_file(source, seeds)
        elif out is None:
            # Any default would be the same folder for all of a user's dictionaries.
            raise InputError(
                'a study that is a dictionary needs a folder, as in out="studies/mine"'
            )
        else:
            root = out
            file = read_study_values(source, out.resolve().name, seeds)
        return cls(file, make_combinations(file, apply_overrides), root)

    def warnings(self) -> list[str]:
        """What the user should know about the settings before the runs start."""
        return combination_warnings(self.combinations)

    def status(self) -> RunCollection:
        """The study's runs as they are at this moment. Nothing is written."""
        return StudyFolder(self.file, self.combinations, self.root).read_runs()

    def run(
        self, context: RunContext, shard: Shard, scheduler: str | None, overwrite: bool
    ) -> StudyOutcome:
        """Do the runs that a shard lacks, and write the report unless other shards lack some too.

        The runs are done on the Dask cluster of `scheduler`, or without one on this machine.
        Runs that were made under other settings are refused, or with `overwrite` made again.
        """
        check_replaceable(self.root)
        with (
            self._executor(scheduler, context) as execute,
            locked(self.root, f"shard-{shard.number}-of-{shard.total}"),
        ):
            # Other shards may be starting at this moment, and they write `study.json` too.
            with locked(self.root, "study", on_wait=context.listener.notice):
                folder = StudyFolder(self.file, self.combinations, self.root)
                folder.prepare(overwrite, context.listener)

            jobs = self._missing_jobs(folder.read_runs(), shard, is_remote=scheduler is not None)
            context.listener.planned(self.root, len(jobs))
            execute(jobs, context._replace(listener=FailureRecorder(context.listener)))

            collection = folder.read_runs()
            own_records = [record for _, record in self._runs_of_shard(collection, shard)]
            if context.requests.stop_signal or _waits_for_other_shards(collection, shard):
                return StudyOutcome(collection, own_records, report=None)

            from gpsfs.study.report.writing import write_report  # slow to import

            return StudyOutcome(collection, own_records, write_report(collection, context.listener))

    @contextmanager
    def _executor(self, scheduler: str | None, context: RunContext) -> Iterator[JobExecutor]:
        if scheduler is None:
            # Each run goes to a child process, so that one that crashes Python fails alone.
            yield partial(run_jobs, apart=True)
            return

        from gpsfs.study.cluster.client import connect  # Dask need not be installed

        input_files: set[str] = set()
        for combination in self.combinations:
            input_files.update(combination.config.input_files())
        with connect(scheduler, self.root, sorted(input_files), context) as cluster:
            yield cluster.run_jobs

    def _missing_jobs(
        self, collection: RunCollection, shard: Shard, is_remote: bool
    ) -> list[RunJob]:
        """A run job for each of the shard's runs that is not finished, or must be scored again."""
        outdated_folders = self._outdated_runs(collection)
        jobs = []
        for combination, record in self._runs_of_shard(collection, shard):
            may_skip = record.folder not in outdated_folders
            if record.status is RunStatus.FINISHED and may_skip:
                continue
            # A cluster's workers have working folders of their own.
            folder = record.folder.absolute() if is_remote else record.folder
            run = partial(finish_run, combination.config, record.seed, folder, may_skip)
            jobs.append(RunJob(record.folder, run))
        return jobs

    def _outdated_runs(self, collection: RunCollection) -> set[Path]:
        """The folders of the runs that another version of gpsfs scored by another measure.

        A measure names how a problem judges its answer, and results by two can't be compared. So
        these runs must be scored again before they stand beside this version's. A study that is
        wholly finished by other versions is left as it is.
        """
        old_measures: dict[Path, str] = {}
        for record in collection.records:
            if record.result and record.result.versions.get("gpsfs") != __version__:
                old_measures[record.folder] = record.result.measure
        if not old_measures or len(old_measures) == len(collection.records):
            return set()

        outdated = set()
        for combination, group in zip(self.combinations, collection.groups, strict=True):
            measure = combination.config.make_problem().measure
            for record in group.records:
                if record.folder in old_measures and old_measures[record.folder] != measure:
                    outdated.add(record.folder)
        return outdated

    def _runs_of_shard(
        self, collection: RunCollection, shard: Shard
    ) -> list[tuple[Combination, RunRecord]]:
        """The shard's runs, each with its combination, in the order in which they are done.

        That is seed by seed, so that an unfinished study has something of every combination.
        """
        seed_count = len(self.file.seeds)
        runs = []
        for seed_index in range(seed_count):
            for combination_index, combination in enumerate(self.combinations):
                if shard.has(combination_index * seed_count + seed_index):
                    record = collection.groups[combination_index].records[seed_index]
                    runs.append((combination, record))
        return runs


def _waits_for_other_shards(collection: RunCollection, shard: Shard) -> bool:
    """Whether the study is shared out, and some of its runs have not yet ended."""
    if shard.total == 1:
        return False
    not_ended = (RunStatus.WAITING, RunStatus.UNFINISHED)
    return any(record.status in not_ended for record in collection.records)
