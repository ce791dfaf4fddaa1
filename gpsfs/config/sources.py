"""Reading parameters from files, `KEY=VALUE` options and Python values."""

import functools
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpsfs.config.entries import Entry, entries_of, parse_key, text_entry
from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.config.lilgp_syntax import read_lilgp
from gpsfs.config.parameters import Parameters
from gpsfs.config.yaml_syntax import read_yaml

MAX_FILE_BYTES = 1_000_000
MAX_INCLUDES = 200


def read_bytes(path: Path, limit: int, named_at: Origin | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = f"can't read {path}: {getattr(error, 'strerror', error)}"
        raise InputError(Fault(cause, origin=named_at)) from None
    if len(content) > limit:
        raise InputError(Fault(f"{path} is larger than {limit:,} bytes", origin=named_at))
    return content


def file_version(path: Path) -> tuple[int, ...]:
    """It changes with every edit, so what was made of a large file can be kept until then."""
    status = path.stat()
    return status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size


def file_hash(path: Path) -> str:
    return _hash(path, file_version(path))


@functools.lru_cache
def _hash(path: Path, version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def decode(content: bytes, path: Path) -> str:
    """Bytes that are not UTF-8 can only be in comments, or in a value that is then refused."""
    if b"\0" in content:
        raise InputError(Fault("not plain text; save it as UTF-8", origin=Origin(str(path))))
    return content.decode("utf-8-sig", errors="replace")


def add_file(parameters: Parameters, path: Path) -> None:
    _include(parameters, path, None, [], [])
    parameters.main_file = str(path)


def add_entries(parameters: Parameters, entries: Iterable[Entry], path: Path) -> None:
    """Apply a part of a file."""
    _add_entries(parameters, entries, path, [], [])


def add_assignment(parameters: Parameters, assignment: str) -> None:
    """Apply `KEY=VALUE`. A value in brackets or braces is YAML."""
    origin = Origin("-p")
    key, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(Fault(f"expected KEY=VALUE, not {quoted(assignment)}", origin=origin))
    path = parse_key(key, origin)
    if value.lstrip().startswith(("[", "{")):
        parameters.apply(entry._replace(origin=origin) for entry in read_yaml(value, "-p", path))
    else:
        parameters.apply([text_entry(path, value, origin)])


def add_values(parameters: Parameters, values: Mapping[str, object], source: str) -> None:
    parameters.apply(entries_of(values, Origin(source)))


def _include(
    parameters: Parameters, path: Path, named_at: Origin | None, chain: list[Path], read: list[Path]
) -> None:
    content = read_bytes(path, MAX_FILE_BYTES, named_at)
    read.append(path)
    if path.resolve() in chain:
        raise InputError(Fault(f"{path} includes itself", "include", named_at))
    if len(read) > MAX_INCLUDES:
        raise InputError(Fault(f"more than {MAX_INCLUDES} files are included", "include", named_at))
    parameters.files[str(path)] = hashlib.sha256(content).hexdigest()
    if path.suffix.lower() in (".yaml", ".yml"):
        entries = read_yaml(content, str(path))
    else:
        entries = read_lilgp(decode(content, path), str(path), parameters.symbols)
    _add_entries(parameters, entries, path, chain, read)


def _add_entries(
    parameters: Parameters,
    entries: Iterable[Entry],
    path: Path,
    chain: list[Path],
    read: list[Path],
) -> None:
    """Apply the files that a file includes, then its own keys."""
    own: list[Entry] = []
    for entry in entries:
        if entry.path[0] != "include":
            own.append(entry)
        elif isinstance(entry.value, str):
            included = path.parent / entry.value
            _include(parameters, included, entry.origin, [*chain, path.resolve()], read)
    parameters.apply(own)
