"""Keys that stand for other keys, or that switch them off. They are rewritten before validation.

With four subpopulations, `popsize: 1000` becomes `pop_size: 250`. And as in lil-gp,
`breed_phases: 2` drops `breed[3]` and all later items.
"""

from pathlib import Path

from gpsfs.config.entries import KeyEntry, item_step, parse_key
from gpsfs.config.errors import Fault, Origin
from gpsfs.config.parameters import Parameters
from gpsfs.runs.configuration.lilgp_keys import settle_lilgp_keys
from gpsfs.runs.configuration.settings import check_file_name


def settle_aliases(parameters: Parameters) -> list[Fault]:
    """Rewrite `parameters` into the keys that the settings declare, and return any faults."""
    _name_output_after_main_file(parameters)

    # A subpopulation with more phases of its own may use more of the shared `breed` items.
    phases_of_subpops = [
        parameters.whole(f"subpop[{number}].breed_phases") or 0
        for number in parameters.numbers("subpop")
    ]
    most_phases = max(phases_of_subpops, default=0)
    _drop_uncounted_items(parameters, "breed", "breed_phases", used_elsewhere=most_phases)
    _drop_uncounted_items(parameters, "exch", "multiple.exchanges", used_elsewhere=0)

    settle_lilgp_keys(parameters)
    return _divide_popsize(parameters) + _missing_exchanges(parameters)


def _name_output_after_main_file(parameters: Parameters) -> None:
    """Make the parameter file's name the default of `output.basename`, if it can be one."""
    if not parameters.main_file or parameters.get("output.basename") is not None:
        return
    try:
        name = check_file_name(Path(parameters.main_file).stem)
    except ValueError:
        return
    parameters.apply([KeyEntry(("output", "basename"), name, Origin(parameters.main_file))])


def _drop_uncounted_items(
    parameters: Parameters, list_key: str, count_key: str, used_elsewhere: int
) -> None:
    """Ignore the items of `list_key` past the number in `count_key`, as lil-gp does.

    The first `used_elsewhere` items stay in any case. If a later layer has set the whole list, the
    count was meant for another list, and is dropped instead.
    """
    count = parameters.whole(count_key)
    layer_of_count = parameters.layer_of(count_key)
    is_whole_list = isinstance(parameters.get(list_key), list)
    if is_whole_list and parameters.layer_of(list_key) > layer_of_count:
        parameters.remove(parse_key(count_key))
        return
    if count is None or count < 0:
        return

    for number in parameters.numbers(list_key):
        if number <= max(count, used_elsewhere):
            continue
        item_key = f"{list_key}[{number}]"
        # To lower the count later is the way to leave items out, and needs no warning.
        if parameters.layer_of(item_key) >= layer_of_count:
            parameters.warn(item_key, f"ignored, since {count_key} is {count}")
        parameters.remove((list_key, item_step(number)))


def _divide_popsize(parameters: Parameters) -> list[Fault]:
    """Replace `popsize`, the total, by `pop_size`, the size of each subpopulation."""
    written = parameters.get("popsize")
    total = parameters.whole("popsize")
    layer = parameters.layer_of("popsize")
    parameters.remove(("popsize",))
    if written is None or layer < parameters.layer_of("pop_size"):
        return []

    # Even a bad total gives a valid size, so that its fault is not followed by one of `pop_size`.
    subpops = max(parameters.whole("multiple.subpops") or 1, 1)
    size = max((total or 1) // subpops, 1)

    cause = None
    if total is None or total < 1:
        cause = f"expected a whole number of at least 1, not {written!r}"
    elif total % subpops != 0:
        cause = f"{total} can't be divided evenly among {subpops} subpopulations"
    elif layer == parameters.layer_of("pop_size") and parameters.whole("pop_size") != size:
        cause = f"means a pop_size of {size}, but this file sets another"

    origin = parameters.origin(("popsize",)) or Origin("popsize")
    parameters.apply([KeyEntry(("pop_size",), str(size), origin)])
    return [Fault(cause, "popsize")] if cause else []


def _missing_exchanges(parameters: Parameters) -> list[Fault]:
    declared = parameters.whole("multiple.exchanges") or 0
    given = len(parameters.numbers("exch"))
    if declared <= given:
        return []
    cause = f"{declared} are declared, but {given} set; each exch[N] needs from, to and count"
    return [Fault(cause, "multiple.exchanges")]
