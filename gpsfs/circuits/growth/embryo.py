"""The embryo: the graph that every tree starts from, and the sites at which it may grow."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, model_validator

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import is_element, is_junction, is_part, is_source
from gpsfs.circuits.bondgraph.notation import GraphSettings
from gpsfs.circuits.growth.primitives import BOND, ELEMENT, JUNCTION
from gpsfs.config.errors import quoted
from gpsfs.config.settings import required
from gpsfs.config.values import TypeName

MAX_SITES = 100


class Site(NamedTuple):
    """A place at which the embryo may grow."""

    type: str  # JUNCTION, BOND or ELEMENT
    node: int  # its index in the embryo; for a bond, that of the end away from the source


def _check_site(site: Any) -> Any:
    is_pair = isinstance(site, list) and len(site) == 2
    names = site if is_pair else [site]
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"expected a node's id or a pair of ids, not {quoted(site)}")
    return site


class Embryo(GraphSettings):
    """The keys under `app.embryo`."""

    sites: Annotated[list[Annotated[Any, AfterValidator(_check_site)]], TypeName("list")] = (
        required(
            "Where the graph may grow: junctions, elements and bonds.",
            min_length=1,
            max_length=MAX_SITES,
        )
    )

    def resolved_sites(self) -> list[Site]:
        """The sites in the order in which they are listed, found in the graph."""
        graph = self.graph()
        return [
            _bond_site(graph, site) if isinstance(site, list) else _node_site(graph, site)
            for site in self.sites
        ]

    @model_validator(mode="after")
    def _check_nodes_and_sites(self) -> Self:
        for node in self.nodes:
            is_unit_source = is_source(node.kind) and node.value == 1
            if node.value is not None and not is_part(node.kind) and not is_unit_source:
                raise ValueError(f"{quoted(node.id)} takes no value; results are for a source of 1")
            if not re.fullmatch(r"\w{1,40}", node.id):
                raise ValueError(f"the id {quoted(node.id)} can have only letters, digits and _")

        sites = self.resolved_sites()
        if len(set(sites)) < len(sites):
            raise ValueError("a site is listed twice")
        return self


def _bond_site(graph: BondGraph, ends: list[str]) -> Site:
    for index in range(1, len(graph.nodes)):
        near = graph.nodes[graph.parents[index]]
        far = graph.nodes[index]
        if {near.id, far.id} == set(ends):
            return Site(BOND, index)
    raise ValueError(f"the site {quoted(ends)} is no bond")


def _node_site(graph: BondGraph, name: str) -> Site:
    for index, node in enumerate(graph.nodes):
        if node.id == name and is_junction(node.kind):
            return Site(JUNCTION, index)
        if node.id == name and is_element(node.kind):
            return Site(ELEMENT, index)
    raise ValueError(f"the site {quoted(name)} is no junction and no R, C or I")


def default_embryo() -> Embryo:
    """A source with a resistance in series, and a load. Parts may be added anywhere between."""
    return Embryo.model_validate(
        {
            "nodes": [
                {"id": "in", "kind": "Se"},
                {"id": "a", "kind": "1"},
                {"id": "b", "kind": "0"},
                {"id": "Rs", "kind": "R", "value": 0.25},
                {"id": "RL", "kind": "R", "value": 50},
            ],
            "bonds": [["in", "a"], ["a", "Rs"], ["a", "b"], ["b", "RL"]],
            "sites": ["a", ["a", "b"], "b"],
            "output": "RL",
        }
    )
