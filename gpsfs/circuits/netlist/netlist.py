"""Parts, and the netlist that lists them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from gpsfs.circuits.netlist.components import Component

GROUND = "0"
MAX_NODES = 200  # of a netlist that a user gives
MAX_PARTS = 500


class Role(StrEnum):
    """Where a part and its value come from."""

    GIVEN = "given"
    TUNED = "tuned"  # the part is given, and the search has chosen its value
    ADDED = "added"


class OpampModel(NamedTuple):
    """What an op-amp is like, unless its card says otherwise."""

    gain: float  # at DC
    bandwidth: float  # the gain-bandwidth product, in Hz


class Part(NamedTuple):
    """One part. Its name starts with its component's letter, and no other differs only in case."""

    name: str
    component: Component
    nodes: tuple[str, ...]  # in lower case, and in the order that `Law` gives
    value: float = 1.0  # in the component's own unit; 1 for a source or a wire
    role: Role = Role.GIVEN
    loss: float = 0.0  # the resistance in series with a capacitor or an inductor, in ohms
    bandwidth: float = 0.0  # an op-amp's gain-bandwidth product, in Hz

    @property
    def electrical_value(self) -> float:
        """The value of the electrical part that stands for this one."""
        return float(self.value**self.component.exponent)


@dataclass(frozen=True)
class Netlist:
    """A linear circuit with one source. An op-amp's gain is 1 / (1/value + s / (2π bandwidth))."""

    parts: tuple[Part, ...]
    domain: str = "electrical"  # a key of `COMPONENTS`

    @property
    def source(self) -> Part:
        """The one part that drives the circuit."""
        return next(part for part in self.parts if part.component.is_source)

    def nodes(self) -> list[str]:
        """The ground, and then the other nodes in the order in which they first occur."""
        named = [node for part in self.parts for node in part.nodes]
        return list(dict.fromkeys([GROUND, *named]))

    def part_named(self, name: str) -> Part | None:
        """The part with this name, in any letter case."""
        for part in self.parts:
            if part.name.lower() == name.lower():
                return part
        return None
