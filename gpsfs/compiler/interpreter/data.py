"""A task's data, as the fitness gets it in Python and in compiled code."""

from typing import Any

import numpy as np

_LONGEST_OPENED_TUPLE = 100  # a longer one is passed whole, or its expression would be huge


def read_only(value: Any) -> Any:
    """The value with read-only views in the place of its arrays, inside tuples too.

    All threads share the data, and no individual may leave a trace in it.
    """
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return view
    if isinstance(value, tuple):
        items = [read_only(item) for item in value]
        make_tuple = getattr(type(value), "_make", tuple)  # a named tuple keeps its class
        return make_tuple(items)
    return value


class PlainData:
    """Data with plain tuples in the place of named ones, and the source code that restores them.

    numba's cache can't recognise a user's class in another process, so none may be among the
    arguments of compiled code. For `Cases(inputs, targets)`:

        value         (inputs, targets)
        expression    "Data0(data[0], data[1], )"
        classes       {"Data0": Cases}
    """

    def __init__(self, data: Any) -> None:
        self.classes: dict[str, type] = {}
        self.value, self.expression = self._make_plain(data, "data")

    def _make_plain(self, value: Any, source: str) -> tuple[Any, str]:
        """A value made plain, and the expression that restores it.

        `source` is how generated code will refer to the plain value, such as "data[0]".
        """
        if not isinstance(value, tuple) or len(value) > _LONGEST_OPENED_TUPLE:
            return value, source

        plain_items = []
        item_expressions = ""
        for index, item in enumerate(value):
            plain_item, expression = self._make_plain(item, f"{source}[{index}]")
            plain_items.append(plain_item)
            item_expressions += f"{expression}, "

        class_name = ""  # the parentheses alone make a plain tuple
        if hasattr(value, "_fields"):
            class_name = f"Data{len(self.classes)}"
            self.classes[class_name] = type(value)
        return tuple(plain_items), f"{class_name}({item_expressions})"
