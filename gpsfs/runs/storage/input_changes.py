"""Which of a run's inputs have been edited since it started, and which have moved.

An input is *named* if a key gives its path, and *indirect* if a user's problem reads it by itself.
`runs/configuration/inputs.py` lists them.
"""

import os
from pathlib import Path
from typing import NamedTuple

from gpsfs.config.errors import Fault
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_values
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.configuration.inputs import indirect_inputs, named_inputs, parameter_of
from gpsfs.runs.storage.checkpoint import Provenance
from gpsfs.runs.storage.folder import PARAMS_FILE, RunFolder, input_hashes


class _RecordedHashes(NamedTuple):
    """The hashes that a run's inputs had when it started."""

    by_key: dict[str, str]  # of the named inputs
    indirect: list[str]  # of the problem's modules and data


def edits_since_parameters(config: RunConfig, folder: RunFolder) -> list[Fault]:
    """Return a fault for each input that no longer has the hash in the folder's params.yaml."""
    text = (folder.path / PARAMS_FILE).read_text("utf-8", errors="replace")
    return _edits(config, input_hashes(text))


def edits_since_checkpoint(config: RunConfig, provenance: Provenance) -> list[Fault]:
    """Return a fault for each input that no longer has the hash that a checkpoint records."""
    return _edits(config, [each.digest for each in provenance.inputs.values()])


def _edits(config: RunConfig, hashes: list[str]) -> list[Fault]:
    """Return a fault for each input that has changed since these `hashes` were recorded.

    Format 1 did not record a problem that was passed from Python, nor some indirect inputs. So a
    new hash alone is no edit: one of the recorded hashes must be gone too.
    """
    recorded = _assign_hashes(config, hashes)
    faults = []
    for key, digest in recorded.by_key.items():
        if config.inputs[key].digest != digest:
            faults.append(_edited(key, config.inputs[key].name))

    # Modules may be imported in another order, so these are compared as sets.
    indirect = indirect_inputs(config.inputs)
    present = {each.digest for each in indirect.values()}
    has_any_gone = any(digest not in present for digest in recorded.indirect)
    if has_any_gone:
        for key, (name, digest) in indirect.items():
            if digest not in hashes:
                faults.append(_edited(parameter_of(key), name))
    return faults


def _assign_hashes(config: RunConfig, hashes: list[str]) -> _RecordedHashes:
    """params.yaml lists hashes without keys: the named inputs' in order, and then the others."""
    keys = list(named_inputs(config.inputs))
    return _RecordedHashes(
        by_key=dict(zip(keys, hashes, strict=False)), indirect=hashes[len(keys) :]
    )


def _edited(key: str, name: str) -> Fault:
    return Fault(f"{name} has changed since the run started", key)


def follow_moved_inputs(parameters: Parameters, provenance: Provenance, folder: RunFolder) -> None:
    """Set the keys of input files that have moved along with the run folder to their new paths."""
    moved = {}
    for key, (old_path, _) in named_inputs(provenance.inputs).items():
        if Path(old_path).exists():
            continue
        try:
            relative_path = os.path.relpath(old_path, provenance.folder)
        except ValueError:  # on Windows, between two drives
            continue
        new_path = os.path.normpath(folder.path.absolute() / relative_path)
        if Path(new_path).exists():
            moved[key] = new_path
    add_values(parameters, moved, "the checkpoint")
