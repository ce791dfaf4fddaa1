"""The current text of every key, as nested dictionaries with a level for each step of a path."""

from typing import Any

from gpsfs.config.entries import KeyPath, as_list

# The step that holds a method's name when options stand beside it: `select: tournament` and then
# `select.size: 7` make `select: {name: tournament, size: 7}`.
NAME_STEP = "name"


class _Branch(dict[str, Any]):
    """Maps each next step to a further branch, or to text."""

    is_list = False  # whether it was written as a list, and not as keys such as `breed[1]`


class KeyTree:
    """Texts by their paths. Setting a key replaces all that was under it."""

    def __init__(self) -> None:
        self._root = _Branch()

    def set_text(self, path: KeyPath, text: str) -> None:
        """Give a key its text."""
        parent = self._make_branch(path[:-1])
        parent[path[-1]] = text

    def start_list(self, path: KeyPath) -> None:
        """Make a key an empty list. Its items are then set one by one."""
        items = _Branch()
        items.is_list = True
        parent = self._make_branch(path[:-1])
        parent[path[-1]] = items

    def remove(self, path: KeyPath) -> None:
        """Unset a key and all under it, if it is set."""
        parent = self._find(path[:-1])
        if isinstance(parent, _Branch):
            parent.pop(path[-1], None)

    def has(self, path: KeyPath) -> bool:
        """Tell whether a key is set, to text or to keys under it."""
        return self._find(path) is not None

    def steps_under(self, path: KeyPath) -> list[str]:
        """Return the steps that lead on from a key."""
        found = self._find(path)
        return list(found) if isinstance(found, _Branch) else []

    def get(self, path: KeyPath) -> Any:
        """Return the text at a key, or a new list or dictionary of all under it, or None."""
        return _to_builtins(self._find(path))

    def _find(self, path: KeyPath) -> Any:
        found: Any = self._root
        for step in path:
            if not isinstance(found, _Branch):
                return None
            found = found.get(step)
        return found

    def _make_branch(self, path: KeyPath) -> _Branch:
        """Return the branch at a path, making any that are missing on the way."""
        branch = self._root
        for step in path:
            if step not in branch:
                branch[step] = _Branch()
            elif not isinstance(branch[step], _Branch):
                branch[step] = _Branch({NAME_STEP: branch[step]})
            branch = branch[step]
        return branch


def _to_builtins(value: Any) -> Any:
    """Copy branches into lists and dictionaries. A list with a gap becomes a dictionary."""
    if not isinstance(value, _Branch):
        return value
    by_step = {step: _to_builtins(inner) for step, inner in value.items()}
    if value.is_list:
        items = as_list(by_step)
        if items is not None:
            return items
    return by_step
