"""From the settings to what the search may choose: which parts, where, and with what values."""

import math
import re
import statistics
from typing import Any

from gpsfs.circuits.design.settings import ALL_KINDS, DesignSettings
from gpsfs.circuits.growth.series import preferred_values
from gpsfs.circuits.netlist.components import COMPONENTS, OPAMP, WIRE, Component, Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, OpampModel, Part
from gpsfs.circuits.wiring.rules import MAX_ADDED_PARTS, PartChoice, SearchSpace
from gpsfs.config.errors import Fault, InputError, quoted

# The values that electrical parts are sold in, unless the circuit's own scale lies near or beyond.
_PRACTICAL_RANGES = {
    Law.RESISTOR: (1.0, 1e7),
    Law.CAPACITOR: (1e-12, 1e-3),
    Law.INDUCTOR: (1e-7, 100.0),
}
_LEAST_LOAD_OF_OPAMP = 100.0  # ohms
_ROOM_AROUND_TYPICAL = 30
_ROOM_IN_OTHER_DOMAINS = 1e4
_KEYS_BY_KIND = ("max_parts", "value_range", "series", "q", "esr")
_KEYS_OF_ADDED_PARTS = ("elements", "max_parts", "topology", "grounded_capacitors")


def opamp_of(settings: DesignSettings) -> OpampModel:
    """What op-amps are like."""
    return OpampModel(settings.opamp.gain, settings.opamp.gbw.omega / math.tau)


def search_space_of(settings: DesignSettings, given: Netlist, typical_omega: float) -> SearchSpace:
    """Raises `InputError` if a key names what is not there, or can have no effect."""
    terminals = sorted(settings.connect or (), key=lambda node: node != GROUND)
    components = _addable(settings)
    free_parts = _free_parts(settings, given)
    _check_keys(settings, free_parts, terminals)

    impedance = _typical_impedance(given, typical_omega)
    kinds = [PartChoice(WIRE, 1.0, 1.0, 1.0)] if terminals else []
    for component in components:
        typical = _typical_value(component, impedance, typical_omega)
        kinds.append(_choice(settings, component, typical, has_opamps=OPAMP in components))
    tuned = {}
    for part in free_parts:
        choice = _choice(settings, part.component, part.value, has_opamps=False, part=part)
        tuned[part.name] = choice._replace(loss=part.loss, loss_rate=0.0) if part.loss else choice

    return SearchSpace(
        terminals=terminals,
        kinds=kinds,
        tuned=tuned,
        most_parts=settings.max_parts.get(ALL_KINDS, MAX_ADDED_PARTS),
        is_ladder=settings.topology == "ladder",
        opamp=opamp_of(settings),
    )


def _refusal(cause: str, key: str) -> InputError:
    return InputError(Fault(cause, f"app.{key}"))


def check_connect(settings: DesignSettings, given: Netlist) -> None:
    """Each node of `connect` must be one of the netlist's, or one that a goal looks at."""
    known = given.nodes()
    named_by_goals = {"out"}
    for goal in settings.goals.values():
        named_by_goals.update(re.split(r"[\s(),]+", (goal.of or "").lower()))
    for node in settings.connect or ():
        is_label = f"/{node}" in known  # as KiCad writes it
        if node not in known and (is_label or node not in named_by_goals):
            cause = f"there is no node {quoted(node)}; the netlist has {', '.join(known)}"
            raise _refusal(cause, "connect")


def _component_named(word: str, domain: str, key: str) -> Component:
    """The kind of part that a letter or a name, such as `L` or `springs`, stands for."""
    offered = [each for each in COMPONENTS[domain].values() if each.is_element or each == OPAMP]
    plain = re.sub(r"[-_ ]", "", word.lower())
    for component in offered:
        name = re.sub(r"[- ]", "", component.name)
        if plain in (component.letter.lower(), name, f"{name}s", f"{name}es"):
            return component
    names = ["opamp" if each == OPAMP else f"{each.letter} ({each.name})" for each in offered]
    raise _refusal(f"expected some of {', '.join(names)}, not {quoted(word)}", key)


def _addable(settings: DesignSettings) -> list[Component]:
    if not settings.connect:
        return []
    offered = list(COMPONENTS[settings.domain].values())
    if settings.elements is None:
        is_mechanical = settings.domain == "mechanical"  # where added weight is seldom wanted
        return [c for c in offered if c.is_element and not (is_mechanical and c.is_grounded)]

    named = [_component_named(word, settings.domain, "elements") for word in settings.elements]
    if not any(component.is_element for component in named):
        raise _refusal("needs a kind of part that has a value", "elements")
    return [component for component in offered if component in named]


def _free_parts(settings: DesignSettings, given: Netlist) -> list[Part]:
    elements = [part for part in given.parts if part.component.is_element]
    names = [name.lower() for name in settings.free]
    if names == [ALL_KINDS]:
        return elements
    for name in settings.free:
        if given.part_named(name) not in elements:
            listed = ", ".join(part.name for part in elements)
            raise _refusal(f"expected some of the parts {listed}, not {quoted(name)}", "free")
    return [part for part in elements if part.name.lower() in names]


def _check_keys(settings: DesignSettings, free_parts: list[Part], terminals: list[str]) -> None:
    if not terminals and not free_parts:
        cause = "say where parts may be added, or with app.free which values may be tuned"
        raise _refusal(cause, "connect")
    for key in _KEYS_OF_ADDED_PARTS:
        if not terminals and getattr(settings, key) != DesignSettings.model_fields[key].default:
            raise _refusal("is for added parts, but app.connect is not set", key)

    free_names = [part.name.lower() for part in free_parts]
    for key in _KEYS_BY_KIND:
        for name in getattr(settings, key):
            if name == ALL_KINDS or (name in free_names and key != "max_parts"):
                continue
            law = _component_named(name, settings.domain, f"{key}.{name}").law
            if key in ("q", "esr") and law not in (Law.CAPACITOR, Law.INDUCTOR):
                raise _refusal("only capacitors and inductors have a loss", f"{key}.{name}")
    if (settings.q or settings.esr) and settings.domain != "electrical":
        raise _refusal("is for electrical parts", "q" if settings.q else "esr")

    needs_ground = [c for c in _addable(settings) if _is_grounded(settings, c)]
    if needs_ground and GROUND not in terminals:
        raise _refusal(f"needs the node 0, for each {needs_ground[0].name}", "connect")


def _is_grounded(settings: DesignSettings, component: Component) -> bool:
    return component.is_grounded or (component.letter == "C" and settings.grounded_capacitors)


def _setting(settings: DesignSettings, key: str, component: Component, part: Part | None) -> Any:
    """A key's value for a free part itself, or else for its kind, or else for all; or None."""
    by_name = getattr(settings, key)
    if part is not None and part.name.lower() in by_name:
        return by_name[part.name.lower()]
    free_names = [name.lower() for name in settings.free]
    for name, value in by_name.items():
        if name == ALL_KINDS or name in free_names:
            continue
        try:
            if _component_named(name, settings.domain, key) == component:
                return value
        except InputError:  # it names another of all the parts that are free
            continue
    return by_name.get(ALL_KINDS)


def _choice(
    settings: DesignSettings,
    component: Component,
    typical: float,
    has_opamps: bool,
    part: Part | None = None,
) -> PartChoice:
    most = _setting(settings, "max_parts", component, None)
    choice = PartChoice(component, 1.0, 1.0, 1.0, most=MAX_ADDED_PARTS if most is None else most)
    if not component.is_element:
        return choice

    bounds = _setting(settings, "value_range", component, part)
    low, high = bounds or _default_range(settings.domain, component, typical, has_opamps)
    series = _setting(settings, "series", component, part)
    preferred = preferred_values(series, low, high) if series else []
    if series and not preferred:
        name = part.name if part else component.letter
        raise _refusal(f"no {series} value lies in the value_range of {name}", "series")

    choice = choice._replace(
        typical=min(max(typical, low), high),
        low=low,
        high=high,
        preferred=preferred,
        is_grounded=_is_grounded(settings, component),
    )
    return choice if component.law == Law.RESISTOR else _with_loss(settings, choice, part)


def _with_loss(settings: DesignSettings, choice: PartChoice, part: Part | None) -> PartChoice:
    quality = _setting(settings, "q", choice.component, part)
    resistance = _setting(settings, "esr", choice.component, part)
    if quality and resistance:
        raise _refusal(f"app.q gives each {choice.component.name} a loss already", "esr")
    if not quality:
        return choice._replace(loss=resistance or 0.0)
    if choice.component.law == Law.INDUCTOR:
        return choice._replace(loss_rate=quality.omega / quality.q)
    return choice._replace(loss_rate=1 / (quality.omega * quality.q))


def _default_range(
    domain: str, component: Component, typical: float, has_opamps: bool
) -> tuple[float, float]:
    if domain != "electrical":
        return typical / _ROOM_IN_OTHER_DOMAINS, typical * _ROOM_IN_OTHER_DOMAINS
    low, high = _PRACTICAL_RANGES[component.law]
    low = min(low, typical / _ROOM_AROUND_TYPICAL)
    if has_opamps and component.law == Law.RESISTOR:
        low = _LEAST_LOAD_OF_OPAMP
    return low, max(high, typical * _ROOM_AROUND_TYPICAL)


def _typical_impedance(given: Netlist, omega: float) -> float:
    """The geometric mean over the given resistors or, if there are none, over the other parts."""
    resistances = []
    reactances = []
    for part in given.parts:
        if part.component.law == Law.RESISTOR:
            resistances.append(part.electrical_value)
        elif part.component.law == Law.INDUCTOR:
            reactances.append(omega * part.electrical_value)
        elif part.component.law == Law.CAPACITOR:
            reactances.append(1 / (omega * part.electrical_value))
    return statistics.geometric_mean(resistances or reactances or [1000.0])


def _typical_value(component: Component, impedance: float, omega: float) -> float:
    """The value at which a part has this impedance at this frequency, to one digit."""
    electrical = {Law.INDUCTOR: impedance / omega, Law.CAPACITOR: 1 / (impedance * omega)}
    value = electrical.get(component.law, impedance) ** component.exponent
    return float(f"{value:.0e}")
