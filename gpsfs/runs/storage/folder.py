"""The run folder: what is in it. `protection.py` decides what may be written there."""

import re
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from gpsfs.gp.problem import FRONT_FILE
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.configuration.settings import NUMBER_FORMAT, CheckpointSettings
from gpsfs.runs.storage.lilgp_files import SUFFIXES
from gpsfs.runs.storage.locking import locked

PARAMS, STATS, RESULT, CHECKPOINTS = "params.yaml", "stats.csv", "result.json", "checkpoints"
FRONT = FRONT_FILE
# The first lines of params.yaml mark the folder as a run's, and say what it writes and reads.
_HEADING = "# The resolved parameters of a gpsfs run. Running this file repeats the run.\n"
_LISTING, _HASHES = "# Files of this run: ", "# SHA-256 of its inputs:"


def default_folder(config: RunConfig) -> Path:
    return Path("runs", config.settings.output.basename)


def seed_folder(parent: Path, seed: int) -> Path:
    return parent / f"seed-{seed}"


def file_name(basename: str, name: str) -> str:
    """A name that starts with a dot follows the base name."""
    return basename + name if name.startswith(".") else name


def file_names(config: RunConfig) -> list[str]:
    """All that a run writes, but for params.yaml and its checkpoints."""
    names = [STATS, RESULT]
    if config.settings.asks_for_front():
        names.append(FRONT)
    names += config.problem_kind.files
    if config.settings.output.lilgp_files:
        names += SUFFIXES
    return [file_name(config.settings.output.basename, name) for name in dict.fromkeys(names)]


def parameters_text(config: RunConfig) -> str:
    names = [*file_names(config), f"{CHECKPOINTS}/{config.settings.checkpoint.filename}"]
    hashes = " ".join([_HASHES, *(digest for _, digest in config.inputs.values())])
    return f"{_HEADING}{_LISTING}{' / '.join(names)}\n{hashes}\n{config.to_yaml()}"


def parameters_file(config: RunConfig) -> dict[str, bytes]:
    """Its name and content, as a `SafeWriter` takes them."""
    return {PARAMS: parameters_text(config).encode()}


def input_hashes(parameters: str) -> list[str]:
    """Of the problem's files and data, from the text of params.yaml."""
    return parameters.partition(_HASHES)[2].partition("\n")[0].split()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def listed_files(self) -> list[str]:
        """The files that the run here writes; none if gpsfs wrote no params.yaml here."""
        with (
            suppress(OSError),
            (self.path / PARAMS).open(encoding="utf-8", errors="replace") as file,
        ):
            if file.readline(1000) == _HEADING:
                listing = file.readline(100_000).removeprefix(_LISTING).rstrip("\n")
                return [PARAMS, *listing.split(" / ")]
        return []

    def has_parameters(self) -> bool:
        return bool(self.listed_files())

    def holds_run(self) -> bool:
        return self.has_parameters() or bool(self.checkpoints())

    def checkpoints(self) -> dict[Path, int]:
        """Each with its generation, newest first. Files with other names are the user's."""
        listed = (name for name in self.listed_files() if name.startswith(f"{CHECKPOINTS}/"))
        pattern = next(listed, CheckpointSettings().filename).removeprefix(f"{CHECKPOINTS}/")
        named = re.compile(NUMBER_FORMAT.sub(lambda _: r" *([0-9]+)", re.escape(pattern)))
        matches = (
            (named.fullmatch(path.name), path) for path in (self.path / CHECKPOINTS).glob("*")
        )
        numbered = [(int(match[1]), path) for match, path in matches if match]
        return {path: number for number, path in sorted(numbered, reverse=True)}

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path)
