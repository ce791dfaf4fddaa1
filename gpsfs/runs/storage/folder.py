"""The run folder: what is in it. `protection.py` decides what may be written there.

A folder is a run's if its params.yaml starts with these three comments:

    # The resolved parameters of a gpsfs run. Running this file repeats the run.
    # Files of this run: stats.csv / result.json / checkpoints/gp%06d.ckp
    # SHA-256 of its inputs: 9f86d081... 60303ae2...

So the files that belong to a run are known without loading its problem.
"""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from gpsfs.gp.problem import FRONT_FILE
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.configuration.settings import GENERATION_PLACEHOLDER, CheckpointSettings
from gpsfs.runs.storage.lilgp_files import ALL_SUFFIXES, LOG_SUFFIXES, NOTES_SUFFIX
from gpsfs.runs.storage.locking import locked

PARAMS_FILE = "params.yaml"
STATS_FILE = "stats.csv"
LINEAGE_FILE = "lineage.csv"
RESULT_FILE = "result.json"
CHECKPOINTS_FOLDER = "checkpoints"

_HEADING = "# The resolved parameters of a gpsfs run. Running this file repeats the run.\n"
_FILES_PREFIX = "# Files of this run: "
_FILES_SEPARATOR = " / "
_HASHES_PREFIX = "# SHA-256 of its inputs:"
_LONGEST_LINE = 100_000  # no more is read of a line, since gpsfs may not have written the file


def default_folder(config: RunConfig) -> Path:
    """Return the parent of a configuration's seed folders, for when the user names none."""
    return Path("runs", config.settings.output.basename)


def seed_folder(parent: Path, seed: int) -> Path:
    """Return the folder of one seed's run."""
    return parent / f"seed-{seed}"


def file_name(basename: str, name: str) -> str:
    """Return a file's full name: a suffix such as `.stt` follows the base name, and others stay."""
    return basename + name if name.startswith(".") else name


def file_names(config: RunConfig) -> list[str]:
    """Return the names of all that a run writes, but for params.yaml and its checkpoints."""
    names = [STATS_FILE, RESULT_FILE]
    if config.settings.asks_for_front() or config.settings.names_a_front():
        names.append(FRONT_FILE)
    if config.settings.output.lineage:
        names.append(LINEAGE_FILE)
    names += config.problem_kind.files
    if config.settings.output.lilgp_files:
        names += ALL_SUFFIXES
    return [file_name(config.settings.output.basename, name) for name in dict.fromkeys(names)]


def log_names(config: RunConfig) -> list[str]:
    """Return the names of the files that a run may append to as it goes."""
    names = [STATS_FILE, *LOG_SUFFIXES, NOTES_SUFFIX]
    if config.settings.output.lineage:
        names.append(LINEAGE_FILE)
    return [file_name(config.settings.output.basename, name) for name in names]


def parameters_text(config: RunConfig) -> str:
    """Return the text of a run's params.yaml."""
    names = [*file_names(config), f"{CHECKPOINTS_FOLDER}/{config.settings.checkpoint.filename}"]
    files_line = _FILES_PREFIX + _FILES_SEPARATOR.join(names)
    digests = [each.digest for each in config.inputs.values()]
    hashes_line = " ".join([_HASHES_PREFIX, *digests])
    return f"{_HEADING}{files_line}\n{hashes_line}\n{config.to_yaml()}"


def parameters_file(config: RunConfig) -> dict[str, bytes]:
    """Return the name and content of params.yaml, as a `SafeWriter` takes them."""
    return {PARAMS_FILE: parameters_text(config).encode()}


def input_hashes(parameters: str) -> list[str]:
    """Return the hashes of a run's inputs, in their order, from the text of its params.yaml."""
    _, _, after_prefix = parameters.partition(_HASHES_PREFIX)
    rest_of_line, _, _ = after_prefix.partition("\n")
    return rest_of_line.split()


class RunFolder:
    """A folder that holds a run, or is to hold one. It need not exist."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def listed_files(self) -> list[str]:
        """Return the names that the run here writes; none if gpsfs wrote no params.yaml here."""
        try:
            with (self.path / PARAMS_FILE).open(encoding="utf-8", errors="replace") as file:
                if file.readline(_LONGEST_LINE) != _HEADING:
                    return []
                files_line = file.readline(_LONGEST_LINE)
        except OSError:
            return []
        names = files_line.removeprefix(_FILES_PREFIX).rstrip("\n")
        return [PARAMS_FILE, *names.split(_FILES_SEPARATOR)]

    def has_parameters(self) -> bool:
        """Tell whether the folder has a params.yaml that gpsfs wrote."""
        return bool(self.listed_files())

    def holds_run(self) -> bool:
        """Tell whether the folder has a run's parameters, or at least checkpoints."""
        return self.has_parameters() or bool(self.checkpoints())

    def has_seed_folders(self) -> bool:
        """Tell whether this looks like the parent of a batch of runs."""
        return any(self.path.glob("seed-*"))

    def checkpoints(self) -> dict[Path, int]:
        """Return each checkpoint file with its generation, newest first.

        Files with other names are the user's, and are left out.
        """
        pattern = _name_pattern(self._checkpoint_filename())
        found = []
        for path in (self.path / CHECKPOINTS_FOLDER).glob("*"):
            match = pattern.fullmatch(path.name)
            if match:
                found.append((int(match[1]), path))
        return {path: generation for generation, path in sorted(found, reverse=True)}

    def _checkpoint_filename(self) -> str:
        """Return the run's `checkpoint.filename`, or the default if params.yaml does not say."""
        prefix = f"{CHECKPOINTS_FOLDER}/"
        for name in self.listed_files():
            if name.startswith(prefix):
                return name.removeprefix(prefix)
        return CheckpointSettings().filename

    def locked(self) -> AbstractContextManager[None]:
        """Create the folder, and keep other processes out of it for a `with` block."""
        return locked(self.path)


def _name_pattern(filename: str) -> re.Pattern[str]:
    """Turn a name such as `gp%06d.ckp` into a pattern whose one group is the generation."""
    number = " *([0-9]+)"  # %6d pads with spaces
    return re.compile(GENERATION_PLACEHOLDER.sub(number, re.escape(filename)))
