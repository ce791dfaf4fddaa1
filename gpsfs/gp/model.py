"""An evolved individual that stands alone: it needs neither its problem nor the run's data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gpsfs.jit.policy import Array


class Predictions(NamedTuple):
    """A model's values on the rows of a file."""

    rows: Array  # their numbers in the file
    values: Array
    remarks: list[str]  # what the user should know of how the file was read

    def lines(self) -> Iterator[str]:
        """The lines of a CSV file."""
        yield "row,prediction\n"
        for row, value in zip(self.rows.tolist(), self.values.tolist(), strict=True):
            yield f"{row},{value!r}\n"


class Model(ABC):
    """What `gpsfs predict` applies to new rows. Bad data raises `InputError`."""

    @abstractmethod
    def predict_file(self, path: Path, decimal: str | None) -> Predictions:
        """The values on a CSV file, whose decimal mark is "point", "comma" or None if unknown."""

    @abstractmethod
    def predict_table(self, table: Any) -> Array:
        """The values on anything that gives a column for its name, such as a data frame."""

    @abstractmethod
    def exports(self) -> Mapping[str, Callable[[], str]]:
        """The formats of `gpsfs export` that need only the model, by name."""


class SavedModels(NamedTuple):
    """The models that a finished run has left in its folder."""

    answer: Model
    front: Mapping[int, Model]  # by size
