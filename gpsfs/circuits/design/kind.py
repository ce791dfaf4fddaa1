"""What `problem: circuit` names: it picks the problem that suits what is given and wanted."""

from collections.abc import Mapping

from gpsfs.circuits.design.graph_problem import GraphDesign
from gpsfs.circuits.design.netlist_problem import NetlistDesign
from gpsfs.circuits.design.settings import ALL_KINDS, DesignSettings
from gpsfs.circuits.eigenvalue import Eigenvalue, EigenvalueSettings
from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.growth.settings import CircuitSettings, PracticalSettings
from gpsfs.config.errors import Fault, InputError, raise_faults
from gpsfs.config.key_tree import NAME_STEP
from gpsfs.config.validation import validate
from gpsfs.gp.problem import Problem

_KEYS_OF_NETLISTS = ("connect", "free", "max_parts", "topology", "grounded_capacitors", "q", "esr")


class _CircuitKind:
    """A `ProblemKind`."""

    settings_model = DesignSettings
    files = NetlistDesign.files
    summary_details: Mapping[str, str] = NetlistDesign.summary_details

    def __call__(self, settings: DesignSettings, seed: int) -> Problem:
        if (settings.netlist is None) == (settings.embryo is None):
            raise InputError(Fault("give either this or app.embryo", "app.netlist"))
        if settings.netlist is not None:
            return NetlistDesign(settings, seed)
        return _from_bond_graph(settings, seed)


def _from_bond_graph(settings: DesignSettings, seed: int) -> Problem:
    """A tree that is to have given poles and no others is left to the continued fraction."""
    raise_faults(
        Fault("needs a netlist, and not an embryo", f"app.{key}")
        for key in _KEYS_OF_NETLISTS
        if getattr(settings, key) != DesignSettings.model_fields[key].default
    )
    keys: dict[str, object] = {"embryo": settings.embryo, "domain": settings.domain}
    if settings.elements is not None:
        keys["elements"] = settings.elements
    for key in ("value_range", "series"):
        by_kind = getattr(settings, key).items()
        keys[key] = {NAME_STEP if kind == ALL_KINDS else kind: str(own) for kind, own in by_kind}

    model = PracticalSettings if settings.domain == "electrical" else CircuitSettings
    graph_settings = validate(model, keys, known=[], under=("app",))
    design = GraphDesign(
        graph_settings, seed, settings.goals, settings.part_tolerance, settings.min_yield
    )
    goal, *other_goals = design.requirements.goals
    is_on_poles_alone = goal.measure == Measure.POLES and not goal.allows_others and not other_goals
    if not is_on_poles_alone or settings.part_tolerance > 0:
        return design
    keys |= {"targets": goal.targets, "tolerance": goal.tolerance}
    return Eigenvalue(validate(EigenvalueSettings, keys, known=[], under=("app",)), seed)


circuit = _CircuitKind()
