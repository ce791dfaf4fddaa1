"""Keys that stand for other keys, or that switch them off, settled before validation."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gpsfs.config.entries import Entry, item, parse_key
from gpsfs.config.errors import Fault, Origin
from gpsfs.config.parameters import Parameters
from gpsfs.config.reference import KeyHelp
from gpsfs.runs.configuration.lilgp_keys import settle_lilgp_keys
from gpsfs.runs.configuration.settings import check_file_name

POPSIZE = KeyHelp(
    "popsize",
    "integer",
    "none",
    "Instead of pop_size: the total, divided evenly among the subpopulations.",
)


def settle_aliases(parameters: Parameters) -> list[Fault]:
    _default_basename(parameters)
    own_counts = [
        parameters.whole(f"subpop[{number}].breed_phases") or 0
        for number in parameters.numbers("subpop")
    ]
    _drop_unused(parameters, "breed", "breed_phases", max(own_counts, default=0))
    _drop_unused(parameters, "exch", "multiple.exchanges", 0)
    settle_lilgp_keys(parameters)
    return [*_divide_popsize(parameters), *_missing_exchanges(parameters)]


def _missing_exchanges(parameters: Parameters) -> Iterator[Fault]:
    count = parameters.whole("multiple.exchanges") or 0
    given = len(parameters.numbers("exch"))
    if count > given:
        cause = f"{count} are declared, but {given} set; each exch[N] needs from, to and count"
        yield Fault(cause, "multiple.exchanges")


def _default_basename(parameters: Parameters) -> None:
    if parameters.main_file and parameters.get("output.basename") is None:
        with suppress(ValueError):
            name = check_file_name(Path(parameters.main_file).stem)
            parameters.apply([Entry(("output", "basename"), name, Origin(parameters.main_file))])


def _drop_unused(parameters: Parameters, name: str, counter: str, also_used: int) -> None:
    """Items past the count are ignored, as in lil-gp, but a later list counts for itself."""
    count = parameters.whole(counter)
    counted_in = parameters.layer(counter)
    if isinstance(parameters.get(name), list) and parameters.layer(name) > counted_in:
        parameters.remove(parse_key(counter))
    elif count is not None and count >= 0:
        for number in parameters.numbers(name):
            if number <= max(count, also_used):
                continue
            # To lower the count later is the way to leave items out, and needs no warning.
            if parameters.layer(f"{name}[{number}]") >= counted_in:
                parameters.warn(f"{name}[{number}]", f"ignored, since {counter} is {count}")
            parameters.remove((name, item(number)))


def _divide_popsize(parameters: Parameters) -> Iterator[Fault]:
    written, layer = parameters.get("popsize"), parameters.layer("popsize")
    total = parameters.whole("popsize")
    parameters.remove(("popsize",))
    if written is None or layer < parameters.layer("pop_size"):
        return
    subpops = max(parameters.whole("multiple.subpops") or 1, 1)
    size = max((total or 1) // subpops, 1)
    if total is None or total < 1:
        yield Fault(f"expected a whole number of at least 1, not {written!r}", "popsize")
    elif total % subpops:
        yield Fault(f"{total} can't be divided evenly among {subpops} subpopulations", "popsize")
    elif layer == parameters.layer("pop_size") and parameters.whole("pop_size") != size:
        yield Fault(f"means a pop_size of {size}, but this file sets another", "popsize")
    origin = parameters.origin(("popsize",)) or Origin("popsize")
    parameters.apply([Entry(("pop_size",), str(size), origin)])
