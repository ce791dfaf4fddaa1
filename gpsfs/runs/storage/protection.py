"""The rule for folders: no result, and no file that gpsfs did not write, is replaced unasked.

A command that would take a run back, or start on top of other files, is refused by the checks
here. All that a run, a study or a report then writes goes through a `SafeWriter`, which replaces
only what gpsfs wrote itself, and first gives anything else another name. Only `clear`, `rewind` and
`remove_run` destroy results, and only `--overwrite` calls for that.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import Observer
from gpsfs.runs.storage.checkpoint import Checkpoint, DamagedCheckpointError, read_checkpoint
from gpsfs.runs.storage.files import Mark, rename, sync_to_disk, write_atomically
from gpsfs.runs.storage.folder import PARAMS, RESULT, STATS, RunFolder, file_name, file_names
from gpsfs.runs.storage.lilgp_files import LOGS
from gpsfs.runs.storage.recovery import START_AGAIN, choose_checkpoint, has_whole_logs, log_path
from gpsfs.runs.storage.result import saved_result
from gpsfs.runs.storage.stats_csv import HEADER, read_stats

LEDGER = ".gpsfs-written"
_REMEMBERED = 200  # hashes in a ledger


def check_new_run(folder: RunFolder, config: RunConfig, overwrite: bool) -> None:
    """Even `overwrite` replaces only the files that the folder's run lists as its own."""
    listed = folder.listed_files()
    if folder.checkpoints() and not listed:
        raise InputError(
            f"{folder.path} has checkpoints, but no {PARAMS} as gpsfs wrote it; `gpsfs resume` "
            "with --out goes on from them elsewhere. To start again here, move the folder away"
        )
    if listed and not overwrite:
        raise InputError(
            f"{folder.path} already holds a run; use --continue to go on with it, "
            "--overwrite to replace it, or --out for another folder"
        )
    for name in (PARAMS, *file_names(config)):
        if name not in listed and os.path.lexists(folder.path / name):
            raise InputError(
                f"{folder.path / name} is not from a gpsfs run and would be overwritten; "
                "move it, or use --out for another folder"
            )


def check_restart(folder: RunFolder, config: RunConfig) -> None:
    """A run with no checkpoint starts again only if it has left no more than its logs."""
    present = [name for name in file_names(config) if os.path.lexists(folder.path / name)]
    if _has_begun_statistics(folder):
        logs = _log_names(config)
        present = [name for name in present if name not in logs]
    if present:
        raise InputError(
            f"{folder.path} has no checkpoint to go on from, and starting again would replace "
            f"{', '.join(present)}; {START_AGAIN}"
        )


def check_not_earlier(folder: RunFolder, named: Checkpoint) -> None:
    """Refuse a checkpoint that is older than the one that the folder would go on from."""
    try:
        latest = choose_checkpoint(folder, Observer())
    except InputError:  # all others are damaged
        return
    if latest and named.generation.number < latest.generation.number:
        raise InputError(
            f"the run has gone on to generation {latest.generation.number}; resume {folder.path} "
            f"to go on from there, or go back to generation {named.generation.number} in another "
            "folder with --out, or here with --overwrite"
        )


def generation_reached(folder: RunFolder, checkpoint: Checkpoint | None, planned: int) -> int:
    """The last one that the folder has results of. A run that goes on here can't end before it.

    A row of statistics past the `planned` generations is not the run's.
    """
    reached = [checkpoint.generation.number if checkpoint else 0]
    if result := saved_result(folder.path):
        reached.append(result.generations)
    with suppress(OSError, ValueError, LookupError, OverflowError):
        logged = int(read_stats(folder.path / STATS, subpops_too=False)["generation"][-1])
        if logged <= planned:
            reached.append(logged)
    return max(reached)


def _has_begun_statistics(folder: RunFolder) -> bool:
    with suppress(OSError), (folder.path / STATS).open("rb") as file:
        return HEADER.encode().startswith(file.read(len(HEADER)))
    return False


def _log_names(config: RunConfig) -> list[str]:
    return [file_name(config.settings.output.basename, name) for name in (STATS, *LOGS, ".sys")]


def clear(folder: RunFolder) -> None:
    """Remove the folder's run. params.yaml lists its files, so it stays until it is replaced."""
    _remove_results(folder, kept=[], after=-1)


def rewind(folder: RunFolder, config: RunConfig, checkpoint: Checkpoint) -> None:
    """Remove all that the run has written since the checkpoint."""
    _remove_results(folder, kept=_log_names(config), after=checkpoint.generation.number)
    for name, mark in checkpoint.marks.items():
        if (path := log_path(folder, checkpoint, name)).exists() and mark.begins(path):
            os.truncate(path, mark.length)


def remove_run(folder: RunFolder, also: str) -> None:
    """Leave the folder as if its run had never begun."""
    clear(folder)
    for name in (also, PARAMS):
        (folder.path / name).unlink(missing_ok=True)


def _remove_results(folder: RunFolder, kept: list[str], after: int) -> None:
    listed = folder.listed_files()
    if RESULT in listed:
        (folder.path / RESULT).unlink(missing_ok=True)  # first, since it says that all is there
    for path, generation in folder.checkpoints().items():
        if generation > after:
            path.unlink()
    for path in list(folder.path.iterdir()):
        if path.name in listed and path.name not in (PARAMS, *kept):
            path.unlink()
    if listed:
        SafeWriter(folder.path, Observer().notice).adopt(PARAMS)


def adopt_older_parameters(folder: RunFolder, writer: "SafeWriter") -> None:
    """Format 1 has no ledger. Its params.yaml is gpsfs's own, unless it has further comments."""
    if not (folder.path / LEDGER).exists() and (folder.path / PARAMS).read_bytes().count(b"#") == 3:
        writer.adopt(PARAMS)


def is_own_checkpoint(folder: RunFolder, path: Path) -> bool:
    """Whether a file is an unaltered checkpoint of the run whose logs the folder has."""
    with suppress(DamagedCheckpointError, InputError, OSError):
        return has_whole_logs(folder, read_checkpoint(path))
    return False


class SafeWriter:
    """Writes the files of one folder. A ledger holds the hashes of what gpsfs has written there."""

    def __init__(self, folder: Path, notify: Callable[[str], None], ledger: str = LEDGER) -> None:
        self._folder, self._notify, self._ledger = folder, notify, folder / ledger

    def write(self, files: Mapping[str, bytes], sync: bool = True) -> None:
        """In their order. The ledger comes first, so a kill leaves none of them unknown."""
        known = self._note([hashlib.sha256(content).hexdigest() for content in files.values()])
        for name, content in files.items():
            self._keep_if_unknown(name, known)
            write_atomically(self._folder / name, [content], sync)

    def append(self, name: str, text: str, own_start: re.Pattern[bytes]) -> None:
        """To a file that is gpsfs's if it starts in a certain way."""
        path = self._folder / name
        with suppress(FileNotFoundError):
            with path.open("rb") as file:
                start = file.read(100)
            if start and not own_start.match(start):
                self.set_aside(path)
        with path.open("a", encoding="utf-8") as log:
            log.write(text)

    def remove(self, name: str) -> None:
        self._keep_if_unknown(name, self._known())
        (self._folder / name).unlink(missing_ok=True)

    def adopt(self, name: str) -> None:
        """Let a file be replaced, whoever wrote it."""
        self._note([self._hash(name)])

    def disown(self, names: Iterable[str]) -> None:
        """Have files kept under other names, when they are next written."""
        disowned = set(map(self._hash, names))
        self._save([digest for digest in self._known() if digest not in disowned])

    def set_aside(self, path: Path) -> None:
        rename(path, aside := _free_name(path))
        self._notify(f"{path} may hold edits or earlier results, so it is kept as {aside}")

    def start_anew(self, log: Path) -> None:
        if os.path.lexists(log):
            self.set_aside(log)
        self._notify(f"{log} starts anew at the checkpoint, without its earlier lines")

    def cut(self, path: Path, length: int) -> None:
        """Shorten a file, but keep a copy of all of it."""
        write_atomically(aside := _free_name(path), [path.read_bytes()])
        os.truncate(path, length)
        self._notify(f"{path} has lines that the run does not repeat; it is kept as {aside}")

    def _keep_if_unknown(self, name: str, known: list[str]) -> None:
        if os.path.lexists(self._folder / name) and self._hash(name) not in known:
            self.set_aside(self._folder / name)

    def _hash(self, name: str) -> str:
        """Empty for what can't be read as a file."""
        with suppress(OSError), (self._folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return ""

    def _known(self) -> list[str]:
        with suppress(FileNotFoundError):
            return self._ledger.read_text("utf-8", errors="replace").split()
        return []

    def _note(self, digests: list[str]) -> list[str]:
        known = list(dict.fromkeys(digests + self._known()[:_REMEMBERED]))
        self._save(known)
        return known

    def _save(self, known: list[str]) -> None:
        write_atomically(self._ledger, [" ".join(known).encode()], sync=False)


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.old{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


class Log:
    """A file that only grows, from the mark at which a checkpoint left it.

    A run repeats itself, so it writes again whatever a killed process wrote beyond the mark. Those
    bytes are compared, and stay.
    """

    def __init__(self, path: Path, mark: Mark, writer: SafeWriter) -> None:
        if not mark.begins(path):
            mark = Mark()
            writer.start_anew(path)
        self.mark, self._path, self._writer = mark, path, writer
        self._file = path.open("a+b", buffering=1 << 16)
        self._unrepeated = self._file.seek(0, os.SEEK_END) - mark.length

    def append(self, text: str) -> None:
        content = text.encode()
        repeated = self._repeat(content) if self._unrepeated else 0
        self._file.write(content[repeated:])
        self.mark = self.mark.after(content)

    def _repeat(self, content: bytes) -> int:
        """Returns how many of the bytes are there already."""
        self._file.seek(self.mark.length)
        present = self._file.read(min(len(content), self._unrepeated))
        if content.startswith(present):
            self._unrepeated -= len(present)
        else:
            present = b""
            self.end_here()
        self._file.seek(0, os.SEEK_END)
        return len(present)

    def end_here(self) -> None:
        if self._unrepeated:
            self._writer.cut(self._path, self.mark.length)
            self._unrepeated = 0

    def flush(self) -> None:
        self._file.flush()

    def sync(self) -> None:
        sync_to_disk(self._file.fileno())

    def close(self) -> None:
        self._file.close()
