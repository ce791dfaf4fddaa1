"""The rule for folders: no result, and no file that gpsfs did not write, is replaced unasked.

All that a run, a study or a report writes goes through a `SafeWriter`, which replaces only what
gpsfs wrote itself, and first gives anything else another name. The only exceptions are `clear`,
`rewind` and `remove_run` below, which destroy results, and only `--overwrite` calls for that.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.files import rename, write_atomically
from gpsfs.runs.storage.folder import PARAMS_FILE, RESULT_FILE, RunFolder, log_names
from gpsfs.runs.storage.recovery import log_path

LEDGER = ".gpsfs-written"
_REMEMBERED_HASHES = 200  # in a ledger, besides those of the files being written
_LOG_START_BYTES = 100  # enough to tell who wrote a log
_COMMENTS_IN_PARAMS = 3  # the lines with which gpsfs starts params.yaml


class SafeWriter:
    """Writes the files of one folder, and tells `notify` of each that it has to set aside.

    The folder's *ledger* is a hidden file with the SHA-256 of each content that gpsfs has written
    there, newest first. A file whose hash is not in it is the user's, or has their edits.
    """

    def __init__(self, folder: Path, notify: Callable[[str], None], ledger: str = LEDGER) -> None:
        self._folder = folder
        self._notify = notify
        self._ledger = folder / ledger

    def write(self, files: Mapping[str, bytes], sync: bool = True) -> None:
        """Write each content under its name, in their order.

        The ledger is written first, so that after a kill none of them is taken for the user's.
        """
        digests = [hashlib.sha256(content).hexdigest() for content in files.values()]
        known = self._add_to_ledger(digests)
        for name, content in files.items():
            self._set_aside_if_unknown(name, known)
            write_atomically(self._folder / name, [content], sync)

    def append(self, name: str, text: str, own_start: re.Pattern[bytes]) -> None:
        """Add text to a file, which counts as gpsfs's own if its start matches `own_start`."""
        path = self._folder / name
        with suppress(FileNotFoundError):
            with path.open("rb") as file:
                start = file.read(_LOG_START_BYTES)
            if start and not own_start.match(start):
                self.set_aside(path)
        with path.open("a", encoding="utf-8") as log:
            log.write(text)

    def remove(self, name: str) -> None:
        """Delete a file if gpsfs wrote it, and otherwise set it aside."""
        self._set_aside_if_unknown(name, self._read_ledger())
        (self._folder / name).unlink(missing_ok=True)

    def adopt(self, name: str) -> None:
        """Let a file be replaced, whoever wrote it."""
        self._add_to_ledger([self._hash_of(name)])

    def disown(self, names: Iterable[str]) -> None:
        """Have files set aside when they are next written, although gpsfs wrote them."""
        disowned = {self._hash_of(name) for name in names}
        self._write_ledger([digest for digest in self._read_ledger() if digest not in disowned])

    def set_aside(self, path: Path) -> None:
        """Give a file the first free name of NAME.old1, NAME.old2 and so on."""
        aside = _free_name(path)
        rename(path, aside)
        self._notify(f"{path} may hold edits or earlier results, so it is kept as {aside}")

    def start_anew(self, log: Path) -> None:
        """Make way for a new log, since the one that is there does not lead to the checkpoint."""
        if os.path.lexists(log):
            self.set_aside(log)
        self._notify(f"{log} starts anew at the checkpoint, without its earlier lines")

    def cut(self, path: Path, length: int) -> None:
        """Shorten a file to `length` bytes, but keep a copy of all of it."""
        aside = _free_name(path)
        write_atomically(aside, [path.read_bytes()])
        os.truncate(path, length)
        self._notify(f"{path} has lines that the run does not repeat; it is kept as {aside}")

    def _set_aside_if_unknown(self, name: str, known: list[str]) -> None:
        path = self._folder / name
        if os.path.lexists(path) and self._hash_of(name) not in known:
            self.set_aside(path)

    def _hash_of(self, name: str) -> str:
        """Return a file's SHA-256, or empty text for what can't be read as a file."""
        try:
            with (self._folder / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return ""

    def _read_ledger(self) -> list[str]:
        try:
            return self._ledger.read_text("utf-8", errors="replace").split()
        except FileNotFoundError:
            return []

    def _add_to_ledger(self, digests: list[str]) -> list[str]:
        """Put hashes at the head of the ledger, and return all that it then holds."""
        earlier = self._read_ledger()[:_REMEMBERED_HASHES]
        known = list(dict.fromkeys(digests + earlier))
        self._write_ledger(known)
        return known

    def _write_ledger(self, known: list[str]) -> None:
        write_atomically(self._ledger, [" ".join(known).encode()], sync=False)


def _free_name(path: Path) -> Path:
    number = 1
    while True:
        candidate = path.with_name(f"{path.name}.old{number}")
        if not os.path.lexists(candidate):
            return candidate
        number += 1


def adopt_older_parameters(folder: RunFolder, writer: SafeWriter) -> None:
    """Let params.yaml be replaced in a folder of format 1, which has no ledger.

    The file is taken as gpsfs's own unless it has further comments.
    """
    if (folder.path / LEDGER).exists():
        return
    comments = (folder.path / PARAMS_FILE).read_bytes().count(b"#")
    if comments == _COMMENTS_IN_PARAMS:
        writer.adopt(PARAMS_FILE)


def clear(folder: RunFolder) -> None:
    """Remove the folder's run. params.yaml lists its files, so it stays until it is replaced."""
    _remove_results(folder, kept_files=[], last_kept_generation=-1)


def rewind(folder: RunFolder, config: RunConfig, checkpoint: Checkpoint) -> None:
    """Remove all that the run has written since the checkpoint."""
    _remove_results(folder, log_names(config), last_kept_generation=checkpoint.generation.number)
    for name, position in checkpoint.log_positions.items():
        path = log_path(folder, checkpoint, name)
        if path.exists() and position.is_intact_in(path):
            os.truncate(path, position.length)


def remove_run(folder: RunFolder, also: str) -> None:
    """Leave the folder as if its run had never begun, and delete the file named `also` too."""
    clear(folder)
    for name in (also, PARAMS_FILE):
        (folder.path / name).unlink(missing_ok=True)


def _remove_results(folder: RunFolder, kept_files: list[str], last_kept_generation: int) -> None:
    """Delete the later checkpoints, and the run's files other than params.yaml and those kept."""
    listed = folder.listed_files()
    if RESULT_FILE in listed:
        # It goes first, since a folder that has it is taken to be complete.
        (folder.path / RESULT_FILE).unlink(missing_ok=True)

    for path, generation in folder.checkpoints().items():
        if generation > last_kept_generation:
            path.unlink()

    # Only files within the folder are matched, in case the list was edited to hold other paths.
    for path in list(folder.path.iterdir()):
        if path.name in listed and path.name != PARAMS_FILE and path.name not in kept_files:
            path.unlink()

    if listed:  # the next run here may replace params.yaml, even if the user has edited it
        SafeWriter(folder.path, notify=lambda text: None).adopt(PARAMS_FILE)
