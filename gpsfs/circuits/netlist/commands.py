"""The cards that start with a dot: those that define something, and those that change nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gpsfs.circuits.netlist.cards import Card, CardError
from gpsfs.config.errors import quoted

OPAMP_NAME = "opamp"  # of the one subcircuit that a netlist may use

# They choose analyses and output, which the goals do here.
_IGNORED = re.compile(
    r"\.(ac|dc|op|tran|noise|tf|pz|sens|four|print|plot|probe|save|meas|measure|width"
    r"|opt|option|options|ic|nodeset|global|backanno|title)"
)
_LIBRARY_COMMANDS = (".lib", ".inc", ".include")
_LTSPICE_OPAMP_FILE = re.compile(r"""(^|[\\/"' ])opamp\.sub["']?$""", re.I)
_INVERTING_PIN = re.compile(r"-|.*-|v?(in)?_?[nm]|v?(minus|neg|inv)\w*|in_?(minus|neg)", re.I)
_OTHER_PIN = re.compile(r"\+|.*\+|v?(in)?_?p|v?(plus|pos|non)\w*|in_?(plus|pos)", re.I)


@dataclass
class Definitions:
    """What the commands say about the parts, wherever in the netlist they stand."""

    parameters: dict[str, str] = field(default_factory=dict)  # the values, as they were written
    opamp_attributes: dict[str, str] = field(default_factory=dict)  # the subcircuit's defaults
    is_minus_first: bool | None = None  # among an op-amp's pins; None if no command tells

    def read(self, card: Card, following: Iterator[Card]) -> None:
        """Take in a command. One that opens a block uses up the block's cards."""
        if card.command in (".param", ".params"):
            self._read_parameters(card)
        elif card.command == ".control":
            _skip_to(".endc", following)
        elif card.command == ".subckt":
            _skip_to(".ends", following)
            self._read_subcircuit(card)
        elif card.command in _LIBRARY_COMMANDS:
            if not _LTSPICE_OPAMP_FILE.search(" ".join(card.words)):
                raise CardError("other files are not read; the netlist must hold all of its parts")
            self.is_minus_first = True
        elif not _IGNORED.fullmatch(card.command):
            raise CardError("this command is not supported")

    def _read_parameters(self, card: Card) -> None:
        # The rest of an expression with spaces in it is left among the words.
        if card.words or not card.attributes:
            raise CardError("expected names with plain numbers, as in .param rload=50")
        for name, value in card.attributes.items():
            if self.parameters.setdefault(name, value) != value:
                raise CardError(f"{quoted(name)} has another value already")

    def _read_subcircuit(self, card: Card) -> None:
        if len(card.words) != 4 or card.words[0].lower() != OPAMP_NAME:
            raise CardError(f"the only subcircuit that is supported is {OPAMP_NAME}, with 3 pins")
        self.opamp_attributes = card.attributes
        first_pin = card.words[1]
        if _INVERTING_PIN.fullmatch(first_pin):
            self.is_minus_first = True
        elif _OTHER_PIN.fullmatch(first_pin):
            self.is_minus_first = False


def _skip_to(command: str, following: Iterator[Card]) -> None:
    if not any(card.command == command for card in following):
        raise CardError(f"there is no {command} to close it")
