"""Reading parameters from files, `KEY=VALUE` options and Python values.

Each `add_` function lays one source over the parameters that it is given. The functions after them
serve any file that the user names, such as a table or a trail.
"""

import functools
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpsfs.config.entries import KeyEntry, entries_of, parse_key, text_entry
from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.config.lilgp_syntax import read_lilgp
from gpsfs.config.parameters import Parameters
from gpsfs.config.yaml_syntax import read_yaml

MAX_FILE_BYTES = 1_000_000
MAX_INCLUDES = 200


def add_file(parameters: Parameters, path: Path) -> None:
    """Apply a parameter file in either syntax, after the files that it includes."""
    _IncludeReader(parameters).apply_file(path, named_at=None, includers=[])
    parameters.main_file = str(path)


def add_entries(parameters: Parameters, entries: Iterable[KeyEntry], path: Path) -> None:
    """Apply a part of the file at `path`, after the files that this part includes."""
    _IncludeReader(parameters).apply_entries(entries, path, includers=[])


def add_assignment(parameters: Parameters, assignment: str) -> None:
    """Apply `KEY=VALUE`. A value in brackets or braces is YAML."""
    origin = Origin("-p")
    key, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(Fault(f"expected KEY=VALUE, not {quoted(assignment)}", origin=origin))

    path = parse_key(key, origin)
    if value.lstrip().startswith(("[", "{")):
        entries = read_yaml(value, origin.source, under=path)
        # An option has no line number, and so its paths are relative to the working folder.
        parameters.apply(entry._replace(origin=origin) for entry in entries)
    else:
        parameters.apply([text_entry(path, value, origin)])


def add_values(parameters: Parameters, values: Mapping[str, object], source: str) -> None:
    """Apply a Python dictionary of keys. `source` is what messages call it."""
    parameters.apply(entries_of(values, Origin(source)))


class _IncludeReader:
    """Applies one file and all that it includes, and counts the files.

    In its methods, `includers` holds the resolved paths of the files that led to this one.
    """

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._files_read = 0

    def apply_file(self, path: Path, named_at: Origin | None, includers: list[Path]) -> None:
        """Read a file, which an `include` at `named_at` may have named, and apply it."""
        content = read_bytes(path, MAX_FILE_BYTES, named_at)
        self._files_read += 1
        if path.resolve() in includers:
            raise InputError(Fault(f"{path} includes itself", "include", named_at))
        if self._files_read > MAX_INCLUDES:
            cause = f"more than {MAX_INCLUDES} files are included"
            raise InputError(Fault(cause, "include", named_at))

        self._parameters.files[str(path)] = hashlib.sha256(content).hexdigest()
        if path.suffix.lower() in (".yaml", ".yml"):
            entries = read_yaml(content, str(path))
        else:
            entries = read_lilgp(decode_text(content, path), str(path), self._parameters.symbols)
        self.apply_entries(entries, path, includers)

    def apply_entries(self, entries: Iterable[KeyEntry], path: Path, includers: list[Path]) -> None:
        """Apply the files that the entries include, and then the other entries."""
        own_entries: list[KeyEntry] = []
        for entry in entries:
            if entry.path[0] != "include":
                own_entries.append(entry)
            elif isinstance(entry.value, str):
                included = path.parent / entry.value
                self.apply_file(included, entry.origin, [*includers, path.resolve()])
        self._parameters.apply(own_entries)


def read_bytes(path: Path, limit: int, named_at: Origin | None = None) -> bytes:
    """Return a file's content. If it is unreadable or over `limit` bytes, raise an `InputError`.

    The error points to `named_at`, the place where the user named the file.
    """
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)  # the file may be endless, as a device is
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(Fault(f"can't read {path}: {reason}", origin=named_at)) from None
    if len(content) > limit:
        raise InputError(Fault(f"{path} is larger than {limit:,} bytes", origin=named_at))
    return content


def decode_text(content: bytes, path: Path) -> str:
    """Return the content of the file at `path` as text. Binary files and UTF-16 are refused.

    Stray bytes that are not UTF-8 are let through: they are either in a comment, or in a value that
    is then refused.
    """
    if b"\0" in content:
        raise InputError(Fault("not plain text; save it as UTF-8", origin=Origin(str(path))))
    return content.decode("utf-8-sig", errors="replace")


def file_version(path: Path) -> tuple[int, ...]:
    """Return numbers that change with every edit of a file, as a key for caching work on it."""
    status = path.stat()
    return status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size


def file_hash(path: Path) -> str:
    """Return a file's SHA-256. The file is read again only if it has been edited."""
    return _cached_hash(path, file_version(path))


@functools.lru_cache
def _cached_hash(path: Path, version: object) -> str:
    """`version` serves only as a part of the cache's key."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
