"""Resolved settings: every key with its value, defaults included, as plain dictionaries."""

from typing import Any

from gpsfs.config.entries import entries_of, format_key
from gpsfs.config.errors import Origin
from gpsfs.config.settings import Settings


def plain_values(settings: Settings) -> dict[str, Any]:
    """Return settings as dictionaries, lists, text and numbers, as a YAML file would have them."""
    dumped = settings.model_dump(mode="json", by_alias=True, exclude_none=True)
    values: dict[str, Any] = _tidied(dumped)
    return values


def _tidied(value: Any) -> Any:
    """Leave out empty groups, and turn `{"tree": {"[0]": x}}` into `{"tree[0]": x}`."""
    if isinstance(value, list):
        return [_tidied(inner) for inner in value]
    if not isinstance(value, dict):
        return value

    tidied = {}
    for name, inner in value.items():
        inner = _tidied(inner)
        if isinstance(inner, dict) and all(step.startswith("[") for step in inner):
            for step, numbered in inner.items():  # an empty group has none, and so is left out
                tidied[name + step] = numbered
        else:
            tidied[name] = inner
    return tidied


def differences(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    """Return the keys that differ between two resolved settings, each with its old value."""
    before = _by_key(old)
    after = _by_key(new)
    old_values = {}
    for key in before | after:
        old_value = before.get(key)
        if old_value != after.get(key):
            # What is not text is a key that was absent or empty, or the start of a list.
            old_values[key] = old_value if isinstance(old_value, str) else "not set"
    return old_values


def _by_key(values: dict[str, Any]) -> dict[str, object]:
    """Flatten nested values into the text of each full key, such as `breed[1].rate`."""
    entries = entries_of(values, Origin(""))  # no message will show their origin
    return {format_key(entry.path): entry.value for entry in entries}
