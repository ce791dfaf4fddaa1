"""A study's folder, compared with what its file asks for, to find runs with other settings."""

import json
from pathlib import Path

from gpsfs.config.errors import Fault, InputError
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import ProgressListener
from gpsfs.runs.execution.resuming import ends_the_same
from gpsfs.runs.storage.folder import RunFolder, parameters_text
from gpsfs.runs.storage.protection import SafeWriter, remove_run
from gpsfs.runs.storage.same_run import check_unchanged, has_other_settings
from gpsfs.study.combinations import Combination, default_compared_factor
from gpsfs.study.groups import RunCollection
from gpsfs.study.manifest import (
    MANIFEST_FILE,
    MANIFEST_FORMAT,
    ListedCombination,
    Manifest,
    read_listed_runs,
    read_manifest,
)
from gpsfs.study.records import FAILURE_FILE, RunRecord, read_record, settings_hash, without_seed
from gpsfs.study.study_file import StudyFile


class StudyFolder:
    """The folder `root` of a study, which need not exist yet.

    The constructor checks the runs that are there against the settings of their combinations.
    Only `prepare` writes.
    """

    def __init__(self, study_file: StudyFile, combinations: list[Combination], root: Path) -> None:
        self._root = root
        self._changed_runs: list[Path] = []
        self._changes: dict[str | None, Fault] = {}  # one for each key that has changed

        if (root / MANIFEST_FILE).exists():
            read_manifest(root)  # to refuse one that is not ours to replace

        compare = study_file.compare
        if not compare:
            compare = default_compared_factor(list(study_file.factors), combinations)
        self._manifest = Manifest(
            gpsfs_study=MANIFEST_FORMAT,
            title=study_file.title,
            seeds=study_file.seeds,
            compare=compare,
            at=study_file.at.model_dump(exclude_none=True),
            scores=study_file.scores,
            cells=[self._check_runs_of(combination) for combination in combinations],
        )

    def read_runs(self) -> RunCollection:
        """The runs that the study asks for, as they are at this moment."""
        return read_listed_runs(self._root, self._manifest)

    def prepare(self, overwrite: bool, listener: ProgressListener) -> None:
        """Write `study.json`, and with `overwrite` remove the runs that have other settings.

        Without it, such runs are an InputError that names what has changed.
        """
        if self._changed_runs and not overwrite:
            raise InputError(
                *self._changes.values(),
                f"{len(self._changed_runs):,} run(s) in {self._root} have other settings; use "
                "--out for a new folder, or --overwrite to replace just the runs that have changed",
            )

        for path in self._changed_runs:
            run_folder = RunFolder(path)
            with run_folder.locked():
                remove_run(run_folder, also=FAILURE_FILE)

        text = json.dumps(self._manifest, ensure_ascii=False, indent=1)
        SafeWriter(self._root, listener.notice).write({MANIFEST_FILE: text.encode()})

    def _check_runs_of(self, combination: Combination) -> ListedCombination:
        """Note which of a combination's runs have changed, and give its entry for `study.json`.

        Seeds that are not asked for are checked too, so that the runs of a folder differ in no more
        than their budgets.
        """
        settings = without_seed(parameters_text(combination.config))
        # Another version, or a moved input file, can write the same settings as another text.
        equivalent_texts = {settings}
        smaller_budgets: set[str] = set()

        for path in sorted((self._root / combination.folder).glob("seed-*")):
            record = read_record(path)
            if not record.settings or record.settings in equivalent_texts:
                continue
            config = combination.config.with_seed(record.seed)
            try:
                if record.settings not in smaller_budgets:
                    check_unchanged(config, path, may_extend=True)
                    if not has_other_settings(config, RunFolder(path)):
                        # Read anew, since another shard may just have extended the run.
                        equivalent_texts.add(read_record(path).settings)
                        continue
                    smaller_budgets.add(record.settings)
                _check_can_extend(record, config)
            except InputError as error:
                self._changed_runs.append(path)
                changes = {fault.key: fault for fault in error.faults}
                self._changes = changes | self._changes  # an earlier run's fault is the one kept

        return ListedCombination(
            levels=combination.levels,
            folder=str(combination.folder),
            settings=settings,
            fingerprints=sorted(settings_hash(text) for text in equivalent_texts),
            smaller_budgets=sorted(settings_hash(text) for text in smaller_budgets),
        )


def _check_can_extend(record: RunRecord, config: RunConfig) -> None:
    """Refuse a finished run that must go on, but whose checkpoints the user has deleted."""
    if record.result is None or ends_the_same(record.result, config.settings):
        return
    if not RunFolder(record.folder).checkpoints():
        raise InputError(f"{record.folder} has no checkpoint from which to extend it")
