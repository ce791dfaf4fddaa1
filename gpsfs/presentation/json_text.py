"""JSON that people can read: strict, and with a line for each item near the top."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def to_json(document: Mapping[str, Any], unfold: type[dict[Any, Any] | list[Any]] = dict) -> str:
    """Return a document as JSON, with a line for each key.

    A value of the type `unfold` gets a line for each of its items too. JSON has no infinity or
    NaN, so those become null.
    """
    lines = []
    for name, value in _as_strict_json(document).items():
        is_unfolded = isinstance(value, unfold) and len(value) > 0
        shown = _one_item_a_line(value) if is_unfolded else json.dumps(value)
        lines.append(f"  {json.dumps(name)}: {shown}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _as_strict_json(document: Mapping[str, Any]) -> Any:
    """Return a copy made only of JSON's own types, with None for each infinity and NaN."""
    text = json.dumps(document, default=_to_builtin)
    return json.loads(text, parse_constant=lambda _: None)


def _one_item_a_line(value: dict[str, Any] | list[Any]) -> str:
    if isinstance(value, list):
        items = [f"    {json.dumps(item)}" for item in value]
        return "[\n" + ",\n".join(items) + "\n  ]"
    items = [f"    {json.dumps(name)}: {json.dumps(item)}" for name, item in value.items()]
    return "{\n" + ",\n".join(items) + "\n  }"


def _to_builtin(value: Any) -> Any:
    """Return what to write for a value that `json` does not know."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return str(value)
