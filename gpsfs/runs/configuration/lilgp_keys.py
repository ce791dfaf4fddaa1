"""Settings that lil-gp runs and that validation would refuse, each settled with a warning.

lil-gp looks up only the keys that a run needs, so its files often hold keys for subpopulations and
trees that the run lacks. In YAML these are more likely slips, and stay refused.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath

from gpsfs.config.parameters import Parameters
from gpsfs.gp.population import MAX_DEPTH, MAX_NODES

_SEEDS = 2**32  # lil-gp's seed is a C int


def settle_lilgp_keys(parameters: Parameters) -> None:
    subpops = parameters.whole("multiple.subpops") or 1
    for number in parameters.numbers("subpop"):
        if number > subpops:
            _ignore(parameters, f"subpop[{number}]", f"there are only {subpops} subpopulation(s)")
    if subpops == 1:
        _ignore_exchanges(parameters)
    _settle_exchanges(parameters)
    _settle_numbers(parameters)
    _settle_file_names(parameters)


def without_absent_trees(given: Parameters, trees: int) -> Parameters | None:
    """A copy that ignores lil-gp keys for trees that the problem lacks; None if there are none."""
    absent = [
        f"{key}[{number}]"
        for key in ("tree", "init.tree", *_tree_keys_of_exchanges(given))
        for number in given.numbers(key)
        if number >= trees and given.is_from_lilgp(f"{key}[{number}]")
    ]
    if not absent:
        return None
    parameters = given.without(set())
    for key in absent:
        parameters.ignore(key, f"this problem has {trees} tree(s), counted from 0")
    return parameters


def _tree_keys_of_exchanges(parameters: Parameters) -> Iterator[str]:
    for number in parameters.numbers("exch"):
        yield f"exch[{number}].from.tree"
        yield f"exch[{number}].fromselect.tree"


def _ignore(parameters: Parameters, key: str, reason: str) -> None:
    if parameters.is_from_lilgp(key):
        parameters.ignore(key, reason)


def _ignore_exchanges(parameters: Parameters) -> None:
    """Those within the one subpopulation stay, since they can be made."""
    reason = "there is only one subpopulation"
    numbers = parameters.numbers("exch")
    declared = parameters.whole("multiple.exchanges") or 0
    can_be_made = all(_subpops_of(parameters, f"exch[{number}]") == {1} for number in numbers)
    if not (can_be_made and 0 <= declared <= len(numbers)):
        _ignore(parameters, "exch", reason)
        _ignore(parameters, "multiple.exchanges", reason)
    if (parameters.whole("multiple.exch_gen") or 0) < 1:
        _ignore(parameters, "multiple.exch_gen", reason)


def _subpops_of(parameters: Parameters, exchange: str) -> set[int | None]:
    trees = parameters.numbers(f"{exchange}.from.tree")
    sources = [f"from.tree[{tree}]" for tree in trees] or ["from"]
    return {parameters.whole(f"{exchange}.{name}") for name in ("to", *sources)}


def _settle_exchanges(parameters: Parameters) -> None:
    for key in _tree_keys_of_exchanges(parameters):
        exchange, _, _ = key.partition(".")
        if parameters.get(f"{exchange}.from") is not None:
            _ignore(parameters, key, f"{exchange}.from copies whole individuals")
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
        parameters.read_as("random_seed", str(seed % _SEEDS), "a seed is not negative")


def _lilgp_number(parameters: Parameters, key: str) -> int | None:
    return parameters.whole(key) if parameters.is_from_lilgp(key) else None


def _settle_file_names(parameters: Parameters) -> None:
    if parameters.is_from_lilgp("output.basename"):
        _drop_folder(parameters, "output.basename", "--out chooses the folder")
    key = "checkpoint.filename"
    is_lilgps = parameters.is_from_lilgp(key)
    _drop_folder(parameters, key, "checkpoints always go into the run's checkpoints/")
    pattern = parameters.get(key)
    if is_lilgps and isinstance(pattern, str) and "%" not in pattern:
        path = PurePosixPath(pattern)
        parameters.read_as(key, f"{path.stem}%06d{path.suffix}", "each checkpoint has its own name")


def _drop_folder(parameters: Parameters, key: str, reason: str) -> None:
    written = parameters.get(key)
    if isinstance(written, str):
        _, slash, name = written.replace("\\", "/").rpartition("/")
        if slash and name:
            parameters.read_as(key, name, reason)
