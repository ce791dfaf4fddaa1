"""What a Dask worker must have to do a run's evaluations, or a study's runs.

A study's workers write to its folder, and an equal path does not show that two machines share one.
So the client writes a marker file with a random name there, and each worker looks for it.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gpsfs.version import __version__


class WorkerRequirements(NamedTuple):
    """The client's version and files. The client makes this, and sends it to the workers."""

    version: str  # of gpsfs
    marker: Path | None  # the `marker_file` in a folder that has to be shared, if any has
    input_files: list[str]  # the problems' code and data

    def first_unmet(self) -> str | None:
        """What the worker that calls this lacks, in words, or None if it lacks nothing."""
        if self.version != __version__:
            return f"it has gpsfs {__version__}, not {self.version}"

        if self.marker and not _shares_folder_of(self.marker):
            return f"it does not share {self.marker.parent}, or can't write there"

        for file in self.input_files:
            if not os.access(file, os.R_OK):
                return f"it can't read {file}"
        return None


def _shares_folder_of(marker: Path) -> bool:
    with suppress(OSError):
        os.listdir(marker.parent)  # noqa: PTH208 (refreshes what NFS has cached of the folder)
    return marker.exists() and os.access(marker.parent, os.W_OK)


@contextmanager
def marker_file(root: Path) -> Iterator[Path]:
    """An empty file with a random name in the folder `root`, for as long as the block lasts.

    Folders that had to be made for it are removed with it, unless they have been written to.
    """
    marker = root.absolute() / f".gpsfs-token-{uuid.uuid4().hex}"
    with ExitStack() as clean_up:
        for folder in reversed(marker.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                clean_up.callback(_remove_if_empty, folder)
        marker.touch()
        clean_up.callback(marker.unlink)
        yield marker


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
