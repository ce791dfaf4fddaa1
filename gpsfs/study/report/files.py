"""The report's files. This module is quick to import, so a study can check them before it runs."""

from pathlib import Path
from typing import NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Table
from gpsfs.study.columns import RUN_COLUMNS

PAGE_FILE = "report.html"
RESULTS_FILE = "results.csv"
ATTACHMENTS_FOLDER = "report-files"  # for the figures and tables as files of their own

# A text near the start of each file that shows that gpsfs wrote it.
_SIGNATURES = {
    PAGE_FILE: '<meta name="generator" content="gpsfs',
    RESULTS_FILE: ",".join(RUN_COLUMNS[:4]),
}
_SIGNATURE_WITHIN_BYTES = 20_000  # room for the factors' names, which come first in results.csv


class WrittenReport(NamedTuple):
    """What a command says of the report that it has written."""

    path: Path  # of the page
    summary: Table
    finding: list[str]  # what the runs show, the chief sentence first


def check_replaceable(root: Path) -> None:
    """Raise an InputError if a report in this folder would overwrite a file of the user's."""
    for name, signature in _SIGNATURES.items():
        path = root / name
        if not path.exists():
            continue
        with path.open("rb") as file:
            start = file.read(_SIGNATURE_WITHIN_BYTES)
        if signature.encode() not in start:
            raise InputError(f"{path} is not as gpsfs wrote it, and would be overwritten; move it")
