"""When checkpoints are written, synced and removed."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from gpsfs.runs.configuration.settings import CheckpointSettings
from gpsfs.runs.storage.checkpoint import Checkpoint, encode
from gpsfs.runs.storage.files import PARTIAL, recycle, write_atomically
from gpsfs.runs.storage.folder import CHECKPOINTS, RunFolder
from gpsfs.runs.storage.protection import SafeWriter, is_own_checkpoint

_SYNC_SECONDS = 5.0


class CheckpointRotation:
    """One checkpoint is synced every few seconds, and outlives a power cut until the next is."""

    def __init__(
        self,
        folder: RunFolder,
        writer: SafeWriter,
        settings: CheckpointSettings,
        sync_logs: Callable[[], None],
    ) -> None:
        self._folder, self._writer = folder, writer
        self._settings, self._sync_logs = settings, sync_logs
        self._home = folder.path / CHECKPOINTS
        self._home.mkdir(exist_ok=True)
        (self._home / PARTIAL).unlink(missing_ok=True)
        self._kept = folder.checkpoints()
        self._written: set[Path] = set()  # by this process, and so known without a look
        self._synced: Path | None = None
        self._written_at = self._synced_at = time.monotonic()
        if self._kept:  # which of them was synced is not known, so the next one is
            self._synced_at -= _SYNC_SECONDS

    def is_due(self, generation: int) -> bool:
        interval = self._settings.interval
        has_waited = time.monotonic() - self._written_at >= self._settings.seconds
        return bool(interval) and generation % interval == 0 and has_waited

    def save(self, checkpoint: Checkpoint, sync: bool = False) -> None:
        number = checkpoint.generation.number
        path = self._home / (self._settings.filename % number)
        sync = sync or time.monotonic() - self._synced_at >= _SYNC_SECONDS
        if sync:
            self._sync_logs()
        if os.path.lexists(path) and not self._is_own(path):
            self._writer.set_aside(path)
        write_atomically(path, encode(checkpoint), sync, recycles=True)
        self._kept[path] = number
        self._written.add(path)
        self._written_at = time.monotonic()
        if sync:
            self._synced, self._synced_at = path, self._written_at
        if self._settings.keep != "all":
            self._prune(number, self._settings.keep)

    def close(self) -> None:
        (self._home / PARTIAL).unlink(missing_ok=True)

    def _is_own(self, path: Path) -> bool:
        return path in self._written or is_own_checkpoint(self._folder, path)

    def _prune(self, newest: int, keep: int) -> None:
        so_far = sorted((number, path) for path, number in self._kept.items() if number <= newest)
        for _, path in so_far[:-keep]:
            if path != self._synced and (not self._is_own(path) or recycle(path)):
                del self._kept[path]
                self._written.discard(path)
