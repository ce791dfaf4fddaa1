"""The run folder: what is in it, who may write to it, and how it is cleared."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

from gpsfs.config.errors import InputError
from gpsfs.runs.config import RunConfig
from gpsfs.runs.files import write_atomically
from gpsfs.runs.lilgp_files import SUFFIXES
from gpsfs.runs.settings import NUMBER_FORMAT, CheckpointSettings

PARAMS, STATS, RESULT, CHECKPOINTS = "params.yaml", "stats.csv", "result.json", "checkpoints"
FRONT = "front.csv"
# The first lines of params.yaml mark the folder as a run's, and say what it writes and reads.
_HEADING = "# The resolved parameters of a gpsfs run. Running this file repeats the run.\n"
_LISTING, _HASHES = "# Files of this run: ", "# SHA-256 of its inputs:"


class BusyError(InputError):
    """Another process has the folder."""


def default_folder(config: RunConfig) -> Path:
    return Path("runs", config.settings.output.basename)


def seed_folder(parent: Path, seed: int) -> Path:
    return parent / f"seed-{seed}"


def file_name(basename: str, name: str) -> str:
    """A name that starts with a dot follows the base name."""
    return basename + name if name.startswith(".") else name


def _file_names(config: RunConfig) -> list[str]:
    names = [
        STATS,
        RESULT,
        *[FRONT] * config.settings.tune.enabled,
        *config.problem_kind.files,
        *SUFFIXES * config.settings.output.lilgp_files,
    ]
    return [file_name(config.settings.output.basename, name) for name in names]


def parameters_text(config: RunConfig) -> str:
    names = [*_file_names(config), f"{CHECKPOINTS}/{config.settings.checkpoint.filename}"]
    hashes = " ".join([_HASHES, *(digest for _, digest in config.inputs.values())])
    return f"{_HEADING}{_LISTING}{' / '.join(names)}\n{hashes}\n{config.to_yaml()}"


def input_hashes(parameters: str) -> list[str]:
    """Of the problem's files and data, from the text of params.yaml."""
    return parameters.partition(_HASHES)[2].partition("\n")[0].split()


@contextmanager
def locked(folder: Path, purpose: str = "lock", wait: bool = False) -> Iterator[None]:
    """Create the folder, and keep out other processes that come for the same purpose."""
    lock = filelock.FileLock(folder / f".gpsfs-{purpose}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=wait)
    except filelock.Timeout:
        raise BusyError(f"another gpsfs process is writing to {folder}") from None
    except OSError as error:
        raise InputError(f"can't write to {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def _own_files(self) -> list[str] | None:
        """The files that the run here writes, or None if gpsfs wrote no params.yaml here."""
        with (
            suppress(OSError),
            (self.path / PARAMS).open(encoding="utf-8", errors="replace") as file,
        ):
            if file.readline(1000) == _HEADING:
                return file.readline(100_000).removeprefix(_LISTING).rstrip("\n").split(" / ")
        return None

    def has_parameters(self) -> bool:
        return self._own_files() is not None

    def holds_run(self) -> bool:
        return self.has_parameters() or bool(self.checkpoints())

    def checkpoints(self) -> list[Path]:
        """Newest first. Files with other names are the user's."""
        listed = (name for name in self._own_files() or () if name.startswith(f"{CHECKPOINTS}/"))
        pattern = next(listed, CheckpointSettings().filename).removeprefix(f"{CHECKPOINTS}/")
        named = re.compile(NUMBER_FORMAT.sub(lambda _: r" *([0-9]+)", re.escape(pattern)))
        matches = (
            (named.fullmatch(path.name), path) for path in (self.path / CHECKPOINTS).glob("*")
        )
        numbered = [(int(match[1]), path) for match, path in matches if match]
        return [path for _, path in sorted(numbered, reverse=True)]

    def check_free(self, config: RunConfig, overwrite: bool) -> None:
        if self.holds_run() and not overwrite:
            raise InputError(
                f"{self.path} already holds a run; use --continue to go on with it, "
                "--overwrite to replace it, or --out for another folder"
            )
        own = self._own_files()
        own = [] if own is None else [PARAMS, *own]
        for name in (PARAMS, *_file_names(config)):
            if name not in own and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} is not from a gpsfs run and would be overwritten; "
                    "move it, or use --out for another folder"
                )

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path)

    def clear(self) -> None:
        """Remove what gpsfs wrote. params.yaml lists the rest, so it stays until replaced."""
        (self.path / RESULT).unlink(missing_ok=True)
        own = self._own_files() or []
        for path in self.checkpoints() + [path for path in self.path.iterdir() if path.name in own]:
            path.unlink()

    def write_parameters(self, config: RunConfig) -> None:
        self.write(PARAMS, parameters_text(config))

    def write(self, name: str, text: str, sync: bool = True) -> None:
        write_atomically(self.path / name, [text.encode()], sync)
