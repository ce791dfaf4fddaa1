"""The base of all settings models."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """A group of keys, each declared with `key` or `required`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def key(default: Any, meaning: str, **constraints: Any) -> Any:
    """Declare a key with its default and its help."""
    return Field(default, description=meaning, **constraints)


def required(meaning: str, **constraints: Any) -> Any:
    return Field(description=meaning, **constraints)


def group(model: type[Settings]) -> Any:
    """Declare keys under a common name."""
    return Field(default_factory=model)
