"""Keys that lil-gp accepts but validation would refuse. Each is ignored or mended with a warning.

lil-gp looks up only the keys that a run needs, so its files often hold keys for subpopulations and
trees that the run lacks. In YAML these are more likely slips, and stay refused.

An *exchange*, such as `exch[1]`, is lil-gp's word for a route of migrants.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath

from gpsfs.config.parameters import Parameters
from gpsfs.gp.population import MAX_DEPTH, MAX_NODES

_SEED_COUNT = 2**32  # lil-gp's seed is a C int


def settle_lilgp_keys(parameters: Parameters) -> None:
    """Ignore or rewrite such keys in `parameters`, as far as can be done without the problem."""
    subpops = parameters.whole("multiple.subpops") or 1
    for number in parameters.numbers("subpop"):
        if number > subpops:
            _ignore_if_lilgp(
                parameters, f"subpop[{number}]", f"there are only {subpops} subpopulation(s)"
            )
    if subpops == 1:
        _ignore_exchanges(parameters)
    _settle_exchanges(parameters)
    _settle_numbers(parameters)
    _settle_file_names(parameters)


def without_absent_trees(given: Parameters, trees: int) -> Parameters | None:
    """A copy that ignores lil-gp keys for trees that the problem lacks; None if there are none."""
    absent = []
    for list_key in ("tree", "init.tree", *_tree_keys_of_exchanges(given)):
        for number in given.numbers(list_key):
            key = f"{list_key}[{number}]"
            if number >= trees and given.is_from_lilgp(key):
                absent.append(key)
    if not absent:
        return None

    parameters = given.without(dropped=set())
    for key in absent:
        parameters.ignore(key, f"this problem has {trees} tree(s), counted from 0")
    return parameters


def _tree_keys_of_exchanges(parameters: Parameters) -> Iterator[str]:
    for number in parameters.numbers("exch"):
        yield f"exch[{number}].from.tree"
        yield f"exch[{number}].fromselect.tree"


def _ignore_if_lilgp(parameters: Parameters, key: str, reason: str) -> None:
    if parameters.is_from_lilgp(key):
        parameters.ignore(key, reason)


def _ignore_exchanges(parameters: Parameters) -> None:
    """Ignore the exchanges of a run with one subpopulation, unless they all stay within it."""
    reason = "there is only one subpopulation"
    numbers = parameters.numbers("exch")
    declared = parameters.whole("multiple.exchanges") or 0
    stay_within = all(_subpops_of(parameters, f"exch[{number}]") == {1} for number in numbers)
    are_all_given = 0 <= declared <= len(numbers)
    if not (stay_within and are_all_given):
        _ignore_if_lilgp(parameters, "exch", reason)
        _ignore_if_lilgp(parameters, "multiple.exchanges", reason)
    if (parameters.whole("multiple.exch_gen") or 0) < 1:
        _ignore_if_lilgp(parameters, "multiple.exch_gen", reason)


def _subpops_of(parameters: Parameters, exchange: str) -> set[int | None]:
    """Return the subpopulations that an exchange such as `exch[2]` copies to and from."""
    trees = parameters.numbers(f"{exchange}.from.tree")
    sources = [f"from.tree[{tree}]" for tree in trees] if trees else ["from"]
    return {parameters.whole(f"{exchange}.{name}") for name in ("to", *sources)}


def _settle_exchanges(parameters: Parameters) -> None:
    for key in _tree_keys_of_exchanges(parameters):
        exchange, _, _ = key.partition(".")
        if parameters.get(f"{exchange}.from") is not None:
            _ignore_if_lilgp(parameters, key, f"{exchange}.from copies whole individuals")

    is_uncounted = parameters.get("multiple.exchanges") is None
    if is_uncounted and parameters.numbers("exch") and parameters.is_from_lilgp("exch"):
        parameters.warn("exch", "all are used, where lil-gp uses none; set multiple.exchanges")


def _settle_numbers(parameters: Parameters) -> None:
    for key, most in (("max_nodes", MAX_NODES), ("max_depth", MAX_DEPTH)):
        limit = _lilgp_number(parameters, key)
        if limit is not None and limit > most:
            parameters.read_as(key, str(most), "gpsfs allows no more")

    listed = _lilgp_number(parameters, "output.bestn")
    if listed is not None and listed < 1:
        parameters.read_as("output.bestn", "1", "the best is always listed")

    seed = _lilgp_number(parameters, "random_seed")
    if seed is not None and seed < 0:
        parameters.read_as("random_seed", str(seed % _SEED_COUNT), "a seed is not negative")


def _lilgp_number(parameters: Parameters, key: str) -> int | None:
    """Return a key's whole number, but only if it was set in lil-gp's syntax."""
    return parameters.whole(key) if parameters.is_from_lilgp(key) else None


def _settle_file_names(parameters: Parameters) -> None:
    if parameters.is_from_lilgp("output.basename"):
        _drop_folder(parameters, "output.basename", "--out chooses the folder")

    key = "checkpoint.filename"
    is_from_lilgp = parameters.is_from_lilgp(key)  # asked first, since a rewritten key is not
    _drop_folder(parameters, key, "checkpoints always go into the run's checkpoints/")
    pattern = parameters.get(key)
    if is_from_lilgp and isinstance(pattern, str) and "%" not in pattern:
        path = PurePosixPath(pattern)
        parameters.read_as(key, f"{path.stem}%06d{path.suffix}", "each checkpoint has its own name")


def _drop_folder(parameters: Parameters, key: str, reason: str) -> None:
    """Keep only the last part of the path that a key holds."""
    written = parameters.get(key)
    if isinstance(written, str):
        _, slash, name = written.replace("\\", "/").rpartition("/")
        if slash and name:
            parameters.read_as(key, name, reason)
