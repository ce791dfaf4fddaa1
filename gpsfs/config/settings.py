"""How keys are declared: as the fields of a model, beside the code that uses them.

    class SearchSettings(Settings):
        pop_size: Positive = required("Individuals in each subpopulation.")
        elitism: Count = key(0, "How many of the best survive unchanged.")
        sfs: SfsSettings = group(SfsSettings)

`values.py` has the types. Validation, `gpsfs keys` and docs/keys.md all follow from these lines.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """A group of keys, each declared with `key`, `required` or `group`. It can't be changed."""

    # `defer_build` spares start-up the validators of models that a run does not use.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def key(default: Any, meaning: str, **constraints: Any) -> Any:
    """Declare a key with its default and its help. `constraints`, such as `le=1`, go to `Field`."""
    return Field(default, description=meaning, **constraints)


def required(meaning: str, **constraints: Any) -> Any:
    """Declare a key that has no default."""
    return Field(description=meaning, **constraints)


def group(model: type[Settings]) -> Any:
    """Declare all the keys of `model` under a common name, such as `sfs`."""
    return Field(default_factory=model)
