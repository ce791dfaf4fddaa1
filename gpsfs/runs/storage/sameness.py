"""Whether some settings and input files are those of the run that a folder holds."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.runs.configuration.config import RunConfig, differences, resolve
from gpsfs.runs.configuration.settings import ADJUSTABLE
from gpsfs.runs.storage.checkpoint import Checkpoint, Provenance
from gpsfs.runs.storage.folder import PARAMS, RunFolder, input_hashes
from gpsfs.runs.storage.protection import check_new_run

_ACCEPT = "--accept-edits, or accept_edits=True, has `resume` score the population again and go on"


def saved_parameters(folder: RunFolder) -> Parameters:
    parameters = Parameters()
    add_file(parameters, folder.path / PARAMS)
    return parameters


def check_unchanged(config: RunConfig, path: Path) -> None:
    """Refuse to continue a folder's run under other settings, or with edited input files."""
    folder = RunFolder(path)
    if not folder.has_parameters():
        check_new_run(folder, config, overwrite=False)
        return
    faults = [
        Fault(f"changed since the run in {path}, where it is {value}", key)
        for key, value in _changes(saved_parameters(folder), config).items()
    ]
    if faults := faults or edited_inputs(config, path):
        raise config.parameters.locate(faults)


def require_same_run(
    config: RunConfig, folder: RunFolder, checkpoint: Checkpoint | None, accept_edits: bool = False
) -> None:
    """Only budgets may differ from the checkpoint's settings or, if there is none, the folder's."""
    if checkpoint:
        old = Parameters()
        add_values(old, checkpoint.provenance.settings, "the checkpoint")
        edits = _edited_since(checkpoint.provenance, config)
    else:
        old, edits = saved_parameters(folder), edited_inputs(config, folder.path)
    faults = [
        Fault(f"can't be changed in a resumed run, where it is {value}; start a new one", key)
        for key, value in _changes(old, config).items()
        if key not in ADJUSTABLE
    ]
    if edits and not accept_edits:
        faults += [*edits, Fault(_ACCEPT)]
    if faults:
        raise config.parameters.locate(faults)


def has_other_settings(config: RunConfig, folder: RunFolder) -> bool:
    return bool(_changes(saved_parameters(folder), config))


def edited_inputs(config: RunConfig, path: Path) -> list[Fault]:
    """By the hashes in params.yaml."""
    return _edits(config, input_hashes((path / PARAMS).read_text("utf-8", errors="replace")))


def _edited_since(provenance: Provenance, config: RunConfig) -> list[Fault]:
    return _edits(config, [digest for _, digest in provenance.inputs.values()])


def _edits(config: RunConfig, known: list[str]) -> list[Fault]:
    """The hashes are those of the files that keys name, in order, and then of a problem's
    modules and data. Format 1 lacks some of those, and that of a problem object, which is no edit.
    """
    named = [(key, *entry) for key, entry in config.inputs.items() if "/" not in key]
    parts = {digest: file for key, (file, digest) in config.inputs.items() if "/" in key}
    faults = [
        _edited(key, file)
        for (key, file, digest), before in zip(named, known, strict=False)
        if digest != before
    ]
    if not parts.keys() >= set(known[len(named) :]):
        faults += [_edited("problem", parts[each]) for each in parts if each not in known]
    return faults


def _edited(key: str, file: str) -> Fault:
    return Fault(f"{file} has changed since the run started", key)


def _changes(old: Parameters, config: RunConfig) -> dict[str, str]:
    """The keys that differ, with their old values. An input file may have moved, and a key that
    an older version lacked has its default."""
    problem = str(old.get("problem"))
    if problem != config.settings.problem and not (
        problem.lower().endswith(".py") and "problem" in config.inputs
    ):
        return {"problem": problem}
    files = {
        key: file for key, (file, _) in config.inputs.items() if "/" not in key and old.get(key)
    }
    add_values(old, files | {"problem": config.as_values()["problem"]}, "inputs")
    try:
        resolved = resolve(old).resolved()
    except InputError:
        resolved = old.get()  # as text, which still shows what differs
    return differences(resolved, config.resolved())


def moved_inputs(provenance: Provenance, home: Path) -> Iterator[tuple[str, str]]:
    """Input files that have moved along with the run folder."""
    for key, (file, _) in provenance.inputs.items():
        if "/" not in key and not Path(file).exists():
            with suppress(ValueError):  # on Windows, between two drives
                moved = os.path.normpath(home.absolute() / os.path.relpath(file, provenance.folder))
                if Path(moved).exists():
                    yield key, moved
