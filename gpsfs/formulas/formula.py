"""An evolved formula that stands alone, as `formula.json` keeps it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.formulas.interpreter import FUNCTIONS, Sheet, in_lanes, tabulate, vocabulary
from gpsfs.gp.population import Genes
from gpsfs.gp.sexpr import read_individual
from gpsfs.jit.lanes import aligned
from gpsfs.jit.policy import Array

FORMULA_FILE, FORMAT = "formula.json", 1
FEWEST_DIGITS = 6
_OWN_FIELDS: dict[str, Any] = {"tree": str, "offset": float, "slope": float, "digits": int}
Node = TypeVar("Node")


class Input(NamedTuple):
    column: str
    symbol: str
    is_positive: bool  # in all the rows that were searched on


class Formula(NamedTuple):
    """offset + slope * tree"""

    target: str
    inputs: list[Input]
    tree: str
    offset: float
    slope: float
    scale: float  # of the target, beside which an offset may be too small to show
    digits: int = FEWEST_DIGITS  # that its constants need when they are shown

    def _parsed(self) -> tuple[list[str], Array, Genes]:
        language, operations = vocabulary(
            list(FUNCTIONS), [each.symbol for each in self.inputs], True
        )
        genes = read_individual(language, [self.tree]).tree(0, 0)
        return [each.name for each in language.primitives], operations, genes

    def trimmed(self) -> "Formula":
        """With only the inputs that it uses, or the first if it uses none."""
        if self.slope == 0:
            return self._replace(inputs=self.inputs[:1], tree="0.0")
        words = set(self.tree.replace(")", " ").split())
        return self._replace(
            inputs=[each for each in self.inputs if each.symbol in words] or self.inputs[:1]
        )

    def predict(self, columns: Array) -> Array:
        """From a row of values for each input."""
        (_, operations, genes), inputs = self._parsed(), in_lanes(columns)
        outputs = aligned(inputs.shape[1])
        tabulate(Sheet.empty(operations, inputs, len(genes.opcodes)), genes, outputs)
        with np.errstate(all="ignore"):
            return self.offset + self.slope * outputs[: columns.shape[1]]

    def fold(self, leaf: Callable[[Input | float], Node], apply: Callable[..., Node]) -> Node:
        """Build something from the leaves up; `apply` gets a function's name and its arguments."""
        if self.slope == 0:
            return leaf(self.offset)
        (names, _, genes), stack = self._parsed(), list[Node]()
        inputs, constants = {each.symbol: each for each in self.inputs}, genes.constants.tolist()
        for name in (names[opcode] for opcode in reversed(genes.opcodes.tolist())):
            if name in FUNCTIONS:
                stack.append(apply(name, *(stack.pop() for _ in range(FUNCTIONS[name].arity))))
            else:
                stack.append(leaf(inputs.get(name) or constants.pop()))
        scaled = stack.pop() if self.slope == 1 else apply("*", leaf(self.slope), stack.pop())
        return (
            apply("-+"[self.offset > 0], scaled, leaf(abs(self.offset))) if self.offset else scaled
        )

    def for_reading(self) -> "Formula":
        """Without what linear scaling leaves by rounding."""
        offset = self.offset * (abs(self.offset) > 1e-11 * self.scale)
        return self._replace(offset=offset, slope=float(f"{self.slope:.{max(self.digits, 12)}g}"))

    def with_digits(self, columns: Array, allowance: float) -> "Formula":
        """With enough digits that rounding moves its values on some rows by less than so much."""
        exact = self.predict(columns)
        for digits in range(FEWEST_DIGITS, 17):
            with np.errstate(all="ignore"):
                if not abs(self._rounded(digits).predict(columns) - exact).mean() > allowance:
                    return self._replace(digits=digits)
        return self._replace(digits=17)

    def _rounded(self, digits: int) -> "Formula":
        def short(number: float) -> float:
            return float(f"{number:.{digits}g}") if abs(number) < 1e308 else number

        tree = re.sub(r"(?<= )-?\d[^ )]*", lambda match: repr(short(float(match[0]))), self.tree)
        return self._replace(tree=tree, offset=short(self.offset), slope=short(self.slope))


def formulas_json(best: Formula, front: dict[int, Formula]) -> str:
    def own(formula: Formula) -> dict[str, Any]:
        return {name: getattr(formula, name) for name in _OWN_FIELDS}

    inputs = [each._asdict() for each in best.inputs]
    document = {"format": FORMAT, "target": best.target, "scale": best.scale, "inputs": inputs}
    formulas = {"best": own(best), "front": {size: own(each) for size, each in front.items()}}
    return json.dumps(document | formulas, indent=2) + "\n"


def read_formulas(path: Path) -> tuple[Formula, dict[int, Formula]]:
    try:
        document = json.loads(path.read_bytes())
        common = {name: document[name] for name in ("target", "scale")}
        common["inputs"] = [Input(**each) for each in document["inputs"]]
        if not all(each.symbol.isidentifier() for each in common["inputs"]):
            raise ValueError("a symbol would be code in the exported Python")

        def formula(own: dict[str, Any]) -> Formula:
            checked = {name: kind(own[name]) for name, kind in _OWN_FIELDS.items()}
            return Formula(**common, **checked)

        front = {int(size): formula(own) for size, own in document["front"].items()}
        return formula(document["best"]), front
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None
