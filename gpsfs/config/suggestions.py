"""What the user may have meant by an unknown key.

`known` is always the list of valid keys as the reference writes them, such as `breed[N].rate`.
"""

import re
from typing import NamedTuple

from gpsfs.config.reference import ANY_ITEM

MAX_TYPOS = 2  # a key within so many edits of a known one is taken for a misspelling of it

_DEAPS_NAMES = {"ngen": "max_generations", "cxpb": "breed[N].rate", "mutpb": "breed[N].rate"}
_ITEM_NUMBER = re.compile(r"\[\d+\]")


class NearestKey(NamedTuple):
    """A known key, and how far an unknown one is from it."""

    key: str
    edits: int  # characters inserted, deleted, replaced, or swapped with a neighbour


def suggestion(key: str, known: list[str]) -> str:
    """Return a hint for an unknown key, which is usually the nearest known one."""
    if "=" in key:  # YAML has split `{operator: crossover, select=best}` at the comma
        return "put quotes around a method string that stands inside braces"
    if "tournament" in key or key.endswith((".select", "selection")):
        return "selection goes inside an operator, as in 'crossover, select=(tournament, size=7)'"
    if "restart" in key and "search.patience" in known:
        return "restarts are set by search.patience"
    if key in _DEAPS_NAMES and _DEAPS_NAMES[key] in known:
        return f"that is {_DEAPS_NAMES[key]} here"
    if f"search.{key}" in known:  # `tune.{key}` may be nearer, but works only with tuning
        return f"the nearest is search.{key}"

    nearest = nearest_key(key, known)
    if nearest.edits > MAX_TYPOS:
        # The key may be spelt right but lack its group, as `alpha` lacks `sfs.`.
        last_name = key.rpartition(".")[2]
        endings = (f".{last_name}", f"_{last_name}")
        same_ending = [other for other in known if other.endswith(endings)]
        if same_ending:
            nearest = nearest_key(key, same_ending)

    suggested = nearest.key
    for number in _ITEM_NUMBER.findall(key):
        suggested = suggested.replace(ANY_ITEM, number, 1)
    return f"the nearest is {suggested}"


def nearest_key(key: str, known: list[str]) -> NearestKey:
    """Return the known key with the closest spelling. Of equals, it is the first alphabetically."""
    general_key = _ITEM_NUMBER.sub(ANY_ITEM, key)
    if general_key in known:
        return NearestKey(general_key, edits=0)

    from rapidfuzz.distance import OSA  # only unknown keys wait for this import

    edits, nearest = min((OSA.distance(general_key, other), other) for other in known)
    return NearestKey(nearest, edits)
