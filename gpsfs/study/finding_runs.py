"""The runs under any folder, for `gpsfs report`.

A study's folder lists its runs in `study.json`. Any other folder is searched for runs, and those
that lie side by side and differ only in their seeds make a group. Several groups are given two
factors, `problem` and `group`, so that the groups on one problem are compared as in a study.
"""

import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml

from gpsfs.config.errors import InputError
from gpsfs.runs.storage.folder import PARAMS_FILE, input_hashes
from gpsfs.study.groups import RunCollection, RunGroup
from gpsfs.study.manifest import MANIFEST_FILE, read_listed_runs, read_manifest
from gpsfs.study.records import RunRecord, read_record
from gpsfs.study.study_file import ComparisonTimes


def find_runs_under(root: Path) -> RunCollection:
    """The runs in and under a folder, in groups. A folder that has none is an InputError."""
    if not root.is_dir():
        raise InputError(f"there is no folder {root}")
    if (root / MANIFEST_FILE).exists():
        return read_listed_runs(root, read_manifest(root))

    records_by_group = _find_runs(root)
    if not records_by_group:
        raise InputError(f"there is no run in or under {root}")

    title = root.resolve().name
    groups = _named_groups(records_by_group, root, title)
    if len(groups) == 1:
        only_group = groups[0]._replace(levels={})
        return RunCollection(title, root, [only_group], compare=None, at=ComparisonTimes())
    return RunCollection(title, root, groups, compare="group", at=ComparisonTimes())


def _find_runs(root: Path) -> list[list[RunRecord]]:
    """The runs of each group, in the order of their seeds."""
    groups: dict[tuple[Path, str], list[RunRecord]] = {}
    for parameters_file in sorted(root.rglob(PARAMS_FILE)):
        record = read_record(parameters_file.parent)
        if record.settings:  # a params.yaml that gpsfs did not write gives none
            groups.setdefault((record.folder.parent, record.settings), []).append(record)
    return [sorted(records, key=lambda record: record.seed) for records in groups.values()]


def _named_groups(
    records_by_group: list[list[RunRecord]], root: Path, title: str
) -> list[RunGroup]:
    """The groups, whose levels name their problem and their folder. `title` is the root's name."""
    group_names = _UniqueNames()
    problem_names = _UniqueNames()
    problem_levels: dict[_PosedProblem, str] = {}

    groups = []
    for records in records_by_group:
        folder = _group_folder(records, root)
        name = title if folder == root else folder.relative_to(root).as_posix()

        problem = _posed_problem(records[0])
        if problem not in problem_levels:
            problem_levels[problem] = problem_names.take(Path(problem.name).name)

        levels = {"problem": problem_levels[problem], "group": group_names.take(name)}
        groups.append(RunGroup(levels, records[0].settings, records))
    return groups


def _group_folder(records: list[RunRecord], root: Path) -> Path:
    """The innermost folder that holds all these runs, and is not named after a seed."""
    common_path = os.path.commonpath([record.folder for record in records])
    folder = Path(common_path)
    if folder != root and folder.name.startswith("seed-"):
        return folder.parent
    return folder


class _PosedProblem(NamedTuple):
    """What runs must have in common for their fitness to be compared."""

    name: str  # the value of `app.data` if the problem has that key, and otherwise of `problem`
    app_settings: str
    input_hashes: tuple[str, ...]


def _posed_problem(record: RunRecord) -> _PosedProblem:
    try:
        settings = yaml.safe_load(record.settings)
        data_file = settings.get("app", {}).get("data")
        return _PosedProblem(
            name=str(data_file or settings["problem"]),
            app_settings=repr(settings.get("app")),
            input_hashes=tuple(input_hashes(record.settings)),
        )
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise InputError(f"{record.folder / PARAMS_FILE} is damaged") from None


class _UniqueNames:
    """Numbers a name from its second use on: "runs", "runs (2)", "runs (3)"."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def take(self, name: str) -> str:
        """Count one more use of a name, and give it with its number if it needs one."""
        self._uses[name] += 1
        if self._uses[name] == 1:
            return name
        return f"{name} ({self._uses[name]})"
