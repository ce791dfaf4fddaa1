"""Which columns of a file are wanted, and where they are in its header."""

from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.config.errors import quoted
from gpsfs.tables.cells import is_number
from gpsfs.tables.csv_file import CsvFile
from gpsfs.tables.header import TableHeader, loose_form, single_spaced

_MOST_COLUMNS = 5000
_MOST_NAMES_IN_ERROR = 30


class ColumnRequest(NamedTuple):
    """What to read of a file."""

    names: tuple[str, ...]
    takes_rest: bool = False  # whether all other named columns follow those
    ignored: tuple[str, ...] = ()  # the columns that are no part of that rest
    decimal: str | None = None  # "point" or "comma", if the user has said which mark the file has
    decimal_key: str | None = "app.decimal"  # how the user can say so, if at all
    most_rows: int | None = None


def choose_columns(file: CsvFile, header: TableHeader, request: ColumnRequest) -> list[int]:
    """The positions of the requested columns: first the named ones, and then any rest."""
    if len(header.names) > _MOST_COLUMNS:
        raise file.error(f"more than {_MOST_COLUMNS:,} columns")

    positions = [_position_of(name, file, header) for name in request.names]
    for position in positions:
        if positions.count(position) > 1:
            name = quoted(header.names[position])
            raise file.error(f"the column {name} is asked for twice, as an input or the target")

    if request.takes_rest:
        ignored = [_position_of(name, file, header) for name in request.ignored]
        taken = set(positions + ignored)
        for position, name in enumerate(header.names):
            if name and position not in taken:
                positions.append(_position_of(name, file, header))  # refuses a repeated name
    return positions


def positions_of(name: str, names: Sequence[str]) -> list[int]:
    """Where a name is among others. Letter case matters only if it tells two columns apart."""
    exact = [position for position, other in enumerate(names) if single_spaced(other) == name]
    if exact:
        return exact
    loose_name = loose_form(name)
    return [position for position, other in enumerate(names) if loose_form(other) == loose_name]


def _position_of(name: str, file: CsvFile, header: TableHeader) -> int:
    """The position of the one column that has this name."""
    positions = positions_of(name, header.names)
    if len(positions) > 1:
        cause = f"columns {positions[0] + 1} and {positions[1] + 1} are both named {quoted(name)}"
        raise file.error(cause, header.row)

    if not positions:
        listed = ", ".join(quoted(other) for other in header.names[:_MOST_NAMES_IN_ERROR])
        cause = f"there is no column {quoted(name)}; row {header.row} has {listed}"
        if all(is_number(other) for other in header.names):
            cause += "; the first row must name the columns"
        raise file.error(cause)
    return positions[0]
