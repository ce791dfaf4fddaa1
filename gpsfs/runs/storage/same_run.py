"""Whether some settings and input files are those of the run that a folder holds."""

import re
from pathlib import Path

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.runs.configuration.config import RunConfig, resolve
from gpsfs.runs.configuration.inputs import PLUGINS_KEY, PROBLEM_KEY, named_inputs, plugin_key
from gpsfs.runs.configuration.resolved import differences
from gpsfs.runs.configuration.settings import ADJUSTABLE_KEYS, RunSettings
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import PARAMS_FILE, RunFolder
from gpsfs.runs.storage.input_changes import edits_since_checkpoint, edits_since_parameters
from gpsfs.runs.storage.refusals import check_new_run

_HOW_TO_ACCEPT_EDITS = (
    "--accept-edits, or accept_edits=True, has `resume` score the population again and go on"
)
_BUDGETS = ("max_generations", "max_evaluations", "max_seconds")


def saved_parameters(folder: RunFolder) -> Parameters:
    """Read the folder's params.yaml."""
    parameters = Parameters()
    add_file(parameters, folder.path / PARAMS_FILE)
    return parameters


def checkpoint_parameters(checkpoint: Checkpoint) -> Parameters:
    """Return the parameters under which a checkpoint was written."""
    parameters = Parameters()
    add_values(parameters, checkpoint.provenance.settings, "the checkpoint")
    return parameters


def check_unchanged(config: RunConfig, path: Path, may_extend: bool = False) -> None:
    """Refuse to `--continue` a folder's run under any other setting, or with edited inputs.

    With `may_extend`, settings that only let the run go further are accepted. A folder with no run
    must be fit for a new one.
    """
    folder = RunFolder(path)
    if not folder.has_parameters():
        check_new_run(folder, config, overwrite=False)
        return

    faults = []
    for key, old_value in _changed_settings(saved_parameters(folder), config).items():
        cause = f"changed since the run in {path}, where it is {old_value}"
        if may_extend and key in (*_BUDGETS, "stop_on_solution"):
            if _lets_run_go_further(key, old_value, config.settings):
                continue
            cause += "; a run can be extended, but not cut short"
        faults.append(Fault(cause, key))
    if not faults:
        faults = edits_since_parameters(config, folder)
    if faults:
        raise config.parameters.located_error(faults)


def _lets_run_go_further(key: str, old_value: str, settings: RunSettings) -> bool:
    """Tell whether a changed budget was raised or lifted, or `stop_on_solution` turned off."""
    if key == "stop_on_solution":
        return not settings.stop_on_solution
    budget: float | None = getattr(settings, key)
    if budget is None:
        return True
    try:
        return budget > float(old_value)
    except ValueError:  # the run had no such budget
        return False


def check_same_run(
    config: RunConfig, folder: RunFolder, checkpoint: Checkpoint | None, accept_edits: bool = False
) -> None:
    """Refuse to resume with edited inputs, or with other changes than to the `ADJUSTABLE_KEYS`.

    `config` is compared with the checkpoint or, if there is none, with the folder's params.yaml.
    """
    if checkpoint:
        old = checkpoint_parameters(checkpoint)
        edits = edits_since_checkpoint(config, checkpoint.provenance)
    else:
        old = saved_parameters(folder)
        edits = edits_since_parameters(config, folder)

    faults = [
        Fault(f"can't be changed in a resumed run, where it is {old_value}; start a new one", key)
        for key, old_value in _changed_settings(old, config).items()
        if key not in ADJUSTABLE_KEYS and not (accept_edits and _names_plugin(config, old_value))
    ]
    if edits and not accept_edits:
        faults += edits
        faults.append(Fault(_HOW_TO_ACCEPT_EDITS))
    if faults:
        raise config.parameters.located_error(faults)


def _names_plugin(config: RunConfig, method_string: str) -> bool:
    """Tell whether a key's value has a plug-in, whose options an edit may need to change."""
    return not config.plugin_names.isdisjoint(re.findall(r"\w+", method_string))


def has_other_settings(config: RunConfig, folder: RunFolder) -> bool:
    """Tell whether any setting, even a budget, differs from the folder's params.yaml."""
    return bool(_changed_settings(saved_parameters(folder), config))


def _changed_settings(old: Parameters, config: RunConfig) -> dict[str, str]:
    """Return the keys that differ between `old` and `config`, each with its old value.

    The path of an input does not count, since a file may have moved and its hash is compared
    elsewhere. So `old` is first given the present paths. It is then resolved, so that a key which
    an older version lacked has its default.
    """
    old_problem = str(old.get("problem"))
    may_have_moved = old_problem.lower().endswith(".py") and PROBLEM_KEY in config.inputs
    if old_problem != config.settings.problem and not may_have_moved:
        return {"problem": old_problem}

    inputs = named_inputs(config.inputs)
    present_paths: dict[str, object] = {
        key: each.name for key, each in inputs.items() if old.get(key)
    }
    present_paths["problem"] = config.as_values()["problem"]
    if len(old.get(PLUGINS_KEY) or []) != len(config.plugins):
        return {PLUGINS_KEY: ", ".join(old.get(PLUGINS_KEY) or ["not set"])}
    for number, plugin in enumerate(config.plugins, start=1):
        present_paths[plugin_key(number)] = plugin
    add_values(old, present_paths, source="inputs")

    try:
        old_values = resolve(old).resolved()
    except InputError:
        old_values = old.get()  # as text, which still shows what differs
    return differences(old_values, config.resolved())
