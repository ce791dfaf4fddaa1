"""When checkpoints are written, synced and removed."""

import time
from collections.abc import Callable
from pathlib import Path

from gpsfs.runs.checkpoint import Checkpoint, encode
from gpsfs.runs.files import PARTIAL, recycle, write_atomically
from gpsfs.runs.folder import CHECKPOINTS, RunFolder
from gpsfs.runs.settings import CheckpointSettings

_SYNC_SECONDS = 5.0


class Keeper:
    """One checkpoint is synced every few seconds, and outlives a power cut until the next is."""

    def __init__(
        self, folder: RunFolder, settings: CheckpointSettings, sync_logs: Callable[[], None]
    ) -> None:
        self._folder, self._settings, self._sync_logs = (
            folder.path / CHECKPOINTS,
            settings,
            sync_logs,
        )
        self._folder.mkdir(exist_ok=True)
        self._kept = folder.checkpoints()[::-1]
        self._synced: Path | None = None
        self._written_at = time.monotonic()
        # Which of a resumed run's checkpoints was synced is not known, so its next one is.
        self._synced_at = self._written_at - _SYNC_SECONDS * bool(self._kept)

    def is_due(self, generation: int) -> bool:
        interval = self._settings.interval
        has_waited = time.monotonic() - self._written_at >= self._settings.seconds
        return bool(interval) and generation % interval == 0 and has_waited

    def save(self, checkpoint: Checkpoint, sync: bool = False) -> None:
        path = self._folder / (self._settings.filename % checkpoint.generation.number)
        sync = sync or time.monotonic() - self._synced_at >= _SYNC_SECONDS
        if sync:
            self._sync_logs()
        write_atomically(path, encode(checkpoint), sync, recycles=True)
        self._written_at = time.monotonic()
        if sync:
            self._synced, self._synced_at = path, self._written_at
        if self._settings.keep != "all":
            self._prune(path, self._settings.keep)

    def close(self) -> None:
        (self._folder / PARTIAL).unlink(missing_ok=True)

    def _prune(self, newest: Path, keep: int) -> None:
        self._kept = [path for path in self._kept if path != newest] + [newest]
        for path in self._kept[:-keep]:
            if path != self._synced:
                recycle(path)
                self._kept.remove(path)
