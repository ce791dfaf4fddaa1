"""Small netlists, and goals for them as a user writes them."""

import numpy as np
import pytest

from gpsfs.circuits.netlist.components import COMPONENTS
from gpsfs.circuits.netlist.netlist import Netlist, Part
from gpsfs.circuits.specification.resolution import resolve_goals
from gpsfs.circuits.specification.settings import Goals
from gpsfs.config.errors import InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.settings import Settings, required
from gpsfs.config.validation import validate
from gpsfs.config.yaml_syntax import read_yaml


class App(Settings):
    goals: Goals = required("The goals.")


def netlist(cards, domain="electrical"):
    """A netlist from cards of a name, two nodes and a value, with semicolons between them."""
    parts = []
    for card in cards.split(";"):
        name, high, low, value = card.split()
        parts.append(Part(name, COMPONENTS[domain][name[0]], (high, low), float(value)))
    return Netlist(tuple(parts), domain)


FILTER = netlist("Vin src 0 1; Rs src in 50; RL out 0 200")
CAR = netlist("Xroad road 0 1; K1 road body 6e4; M1 body 0 250", "mechanical")


def settings(*goals):
    """The settings of goals that are written as between YAML's braces."""
    parameters = Parameters()
    text = "goals:\n" + "".join(f"  - {{{goal}}}\n" for goal in goals)
    parameters.apply(read_yaml(text, "goals.yaml"))
    return validate(App, parameters.get(), ["app.goals[N].max"], under=("app",))


def resolve(*goals, given=FILTER):
    return resolve_goals(settings(*goals).goals, given, ["mid"])


def refusal(*goals, given=FILTER):
    with pytest.raises(InputError) as caught:
        resolve(*goals, given=given)
    return str(caught.value)


def limits_at(goal, omegas):
    """The floor and the ceiling, interpolated as `KNOT` says."""
    places = np.log(goal.knots["omega"])
    return [np.interp(np.log(omegas), places, goal.knots[side]) for side in ("floor", "ceiling")]
