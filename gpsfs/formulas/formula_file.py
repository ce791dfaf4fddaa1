"""`formula.json`, in which a finished run keeps its answer and the formulas of its front.

What all the formulas share is written once:

    {"format": 1, "target": "y", "scale": 2.5, "inputs": [...],
     "best": {...}, "front": {"3": {...}}}
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.formulas.formula import Formula, FormulaInput

FORMULA_FILE = "formula.json"
_FORMAT = 1


class RunFormulas(NamedTuple):
    """The formulas of one run, which have the same target and inputs."""

    answer: Formula
    front: dict[int, Formula]  # by the number of nodes


def formulas_json(formulas: RunFormulas) -> str:
    """The text of the file."""
    answer = formulas.answer
    document = {
        "format": _FORMAT,
        "target": answer.target,
        "scale": answer.scale,
        "inputs": [each._asdict() for each in answer.inputs],
        "best": _entry_of(answer),
        "front": {size: _entry_of(formula) for size, formula in formulas.front.items()},
    }
    return json.dumps(document, indent=2) + "\n"


def read_formulas(path: Path) -> RunFormulas:
    """The formulas in a file. Raises `InputError` if it is damaged."""
    try:
        document = json.loads(path.read_bytes())
        inputs = _read_inputs(document["inputs"])
        answer = _formula_of(document["best"], document, inputs)
        front = {}
        for size, entry in document["front"].items():
            front[int(size)] = _formula_of(entry, document, inputs)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None
    return RunFormulas(answer, front)


def _entry_of(formula: Formula) -> dict[str, Any]:
    """What a formula does not share with the others of its run."""
    return {
        "tree": formula.tree,
        "offset": formula.offset,
        "slope": formula.slope,
        "digits": formula.digits,
    }


def _read_inputs(entries: list[dict[str, Any]]) -> list[FormulaInput]:
    inputs = [FormulaInput(**entry) for entry in entries]
    # The file may have come from someone else.
    if not all(each.symbol.isidentifier() for each in inputs):
        raise ValueError("a symbol would be code in the exported Python")
    return inputs


def _formula_of(
    entry: dict[str, Any], document: dict[str, Any], inputs: list[FormulaInput]
) -> Formula:
    return Formula(
        target=document["target"],
        inputs=inputs,
        tree=str(entry["tree"]),
        offset=float(entry["offset"]),
        slope=float(entry["slope"]),
        scale=document["scale"],
        digits=int(entry["digits"]),
    )
