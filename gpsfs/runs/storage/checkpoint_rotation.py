"""When checkpoints are written, synced and removed."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from gpsfs.runs.configuration.settings import CheckpointSettings
from gpsfs.runs.storage.checkpoint import Checkpoint, encode_checkpoint
from gpsfs.runs.storage.files import PARTIAL, recycle, write_atomically
from gpsfs.runs.storage.folder import CHECKPOINTS_FOLDER, RunFolder
from gpsfs.runs.storage.protection import SafeWriter
from gpsfs.runs.storage.recovery import is_own_checkpoint

_SYNC_SECONDS = 5.0


class CheckpointRotation:
    """Writes the checkpoints of one run, and removes the older ones.

    To sync each to the disk would be slow. So one is synced every few seconds, after `sync_logs`
    has done the same for the logs. It is kept until the next is synced, so that a power cut always
    leaves one to go on from.
    """

    def __init__(
        self,
        folder: RunFolder,
        writer: SafeWriter,
        settings: CheckpointSettings,
        sync_logs: Callable[[], None],
    ) -> None:
        self._folder = folder
        self._writer = writer
        self._settings = settings
        self._sync_logs = sync_logs

        self._subfolder = folder.path / CHECKPOINTS_FOLDER
        self._subfolder.mkdir(exist_ok=True)
        self._remove_partial_file()

        self._generation_of = folder.checkpoints()  # each file that is there
        self._written: set[Path] = set()  # by this process, and so its own without reading them
        self._last_synced: Path | None = None
        self._written_at = time.monotonic()
        self._synced_at = self._written_at
        if self._generation_of:  # which of them was synced is not known, so the next one is
            self._synced_at -= _SYNC_SECONDS

    def is_due(self, generation: int) -> bool:
        """Tell whether the settings ask for a checkpoint of this generation."""
        interval = self._settings.interval
        if interval == 0 or generation % interval != 0:
            return False
        return time.monotonic() - self._written_at >= self._settings.seconds

    def save(self, checkpoint: Checkpoint, sync: bool = False) -> None:
        """Write a checkpoint and remove those no longer kept. `sync` syncs it, due or not."""
        generation = checkpoint.generation.number
        path = self._subfolder / (self._settings.filename % generation)
        if time.monotonic() - self._synced_at >= _SYNC_SECONDS:
            sync = True

        if sync:
            self._sync_logs()
        if os.path.lexists(path) and not self._is_own(path):
            self._writer.set_aside(path)
        write_atomically(path, encode_checkpoint(checkpoint), sync, recycles=True)

        self._generation_of[path] = generation
        self._written.add(path)
        self._written_at = time.monotonic()
        if sync:
            self._last_synced = path
            self._synced_at = self._written_at

        if self._settings.keep != "all":
            self._remove_older(generation, self._settings.keep)

    def close(self) -> None:
        """Remove the old checkpoint that `recycle` kept for the next one to be written over."""
        self._remove_partial_file()

    def _remove_partial_file(self) -> None:
        (self._subfolder / PARTIAL).unlink(missing_ok=True)

    def _is_own(self, path: Path) -> bool:
        return path in self._written or is_own_checkpoint(self._folder, path)

    def _remove_older(self, newest: int, keep: int) -> None:
        """Of the checkpoints up to generation `newest`, keep the last few and the synced one."""
        oldest_first = sorted(
            (generation, path)
            for path, generation in self._generation_of.items()
            if generation <= newest
        )
        for _, path in oldest_first[:-keep]:
            if path == self._last_synced:
                continue
            if self._is_own(path):  # any other file stays, and is only forgotten
                is_removed = recycle(path)
                if not is_removed:
                    continue  # it is tried again after the next checkpoint
            del self._generation_of[path]
            self._written.discard(path)
