"""Keys that stand for other keys, or that switch them off, settled before validation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gpsfs.config.entries import Entry, item, parse_key
from gpsfs.config.errors import Fault, Origin
from gpsfs.config.parameters import Parameters
from gpsfs.config.reference import KeyHelp
from gpsfs.config.values import parse_whole
from gpsfs.runs.settings import check_file_name

POPSIZE = KeyHelp(
    "popsize",
    "integer",
    "none",
    "Instead of pop_size: the total, divided evenly among the subpopulations.",
)


def settle_aliases(parameters: Parameters) -> list[Fault]:
    _default_basename(parameters)
    subpops = parameters.get("subpop")
    own_counts = [
        count
        for own in (subpops.values() if isinstance(subpops, dict) else subpops or [])
        if isinstance(own, dict) and (count := _whole(own.get("breed_phases")))
    ]
    _drop_unused(parameters, "breed", "breed_phases", max(own_counts, default=0))
    _drop_unused(parameters, "exch", "multiple.exchanges", 0)
    return [*_divide_popsize(parameters), *_missing_exchanges(parameters)]


def _missing_exchanges(parameters: Parameters) -> Iterator[Fault]:
    count, given = _whole(parameters.get("multiple.exchanges")) or 0, parameters.get("exch") or ()
    if count > len(given):
        cause = f"{count} are declared, but {len(given)} set; each exch[N] needs from, to and count"
        yield Fault(cause, "multiple.exchanges")


def _whole(value: object) -> int | None:
    """None where it is not set or not a number; validation reports the second."""
    with suppress(ValueError):
        return parse_whole(value)
    return None


def _default_basename(parameters: Parameters) -> None:
    if parameters.main_file and parameters.get("output.basename") is None:
        with suppress(ValueError):
            name = check_file_name(Path(parameters.main_file).stem)
            parameters.apply([Entry(("output", "basename"), name, Origin(parameters.main_file))])


def _drop_unused(parameters: Parameters, name: str, counter: str, also_used: int) -> None:
    """Items past the count are ignored, as in lil-gp, but a later list counts for itself."""
    items, count = parameters.get(name), _whole(parameters.get(counter))
    if isinstance(items, list) and parameters.layer(name) > parameters.layer(counter):
        parameters.remove(parse_key(counter))
    elif count is not None and count >= 0 and isinstance(items, list | dict):
        for step in items if isinstance(items, dict) else map(item, range(1, len(items) + 1)):
            if re.fullmatch(r"\[\d+\]", step) and int(step[1:-1]) > max(count, also_used):
                parameters.remove((name, step))


def _divide_popsize(parameters: Parameters) -> Iterator[Fault]:
    written, layer = parameters.get("popsize"), parameters.layer("popsize")
    parameters.remove(("popsize",))
    if written is None or layer < parameters.layer("pop_size"):
        return
    total, subpops = _whole(written), max(_whole(parameters.get("multiple.subpops")) or 1, 1)
    size = max((total or 1) // subpops, 1)
    if total is None or total < 1:
        yield Fault(f"expected a whole number of at least 1, not {written!r}", "popsize")
    elif total % subpops:
        yield Fault(f"{total} can't be divided evenly among {subpops} subpopulations", "popsize")
    elif layer == parameters.layer("pop_size") and _whole(parameters.get("pop_size")) != size:
        yield Fault(f"means a pop_size of {size}, but this file sets another", "popsize")
    origin = parameters.origin(("popsize",)) or Origin("popsize")
    parameters.apply([Entry(("pop_size",), str(size), origin)])
