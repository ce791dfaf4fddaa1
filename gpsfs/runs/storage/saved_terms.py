"""What a checkpoint's numbers stand for, in a form that can be read without the run's problem."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.gp.objectives import Objective
from gpsfs.gp.population import Population
from gpsfs.gp.views.group import RunTerms

_ANY_TYPE = "any"  # types don't show in a tree's text


class SavedTerms(NamedTuple):
    """A `RunTerms`, as far as it is needed to show one population. JSON can hold it."""

    objectives: list[tuple[str, bool]]
    operator_names: list[str]
    subpops: int
    tree_names: list[str]
    # By the name of each constant, the text of those of its values that are not shown as numbers.
    constants: dict[str, list[tuple[float, str]]]

    @classmethod
    def of(cls, terms: RunTerms, population: Population) -> "SavedTerms":
        """The terms for showing this population."""
        language = terms.language
        constants = {}
        for opcode, primitive in enumerate(language.primitives):
            if primitive.constant:
                constants[primitive.name] = _texts(language, opcode, primitive.constant, population)
        tree_names = [tree.name for tree in language.trees]
        objectives = [(each.name, each.maximize) for each in terms.objectives]
        return cls(objectives, list(terms.operator_names), terms.subpops, tree_names, constants)

    def as_run_terms(self, signatures: list[str]) -> RunTerms:
        """The terms, given the `name/arity` of each opcode. Their language can only show trees."""
        primitives = []
        for signature in signatures:
            name, _, arity = signature.rpartition("/")
            arguments = (_ANY_TYPE,) * int(arity)
            primitives.append(Primitive(name, _ANY_TYPE, arguments, constant=self._constant(name)))
        names = tuple(primitive.name for primitive in primitives)
        language = Language(primitives, [Tree(name, _ANY_TYPE, names) for name in self.tree_names])
        objectives = [Objective(*objective) for objective in self.objectives]
        return RunTerms(language, objectives, self.operator_names, self.subpops)

    def _constant(self, name: str) -> Constant | None:
        if name not in self.constants:
            return None
        texts = dict(self.constants[name])
        return Constant(0, 0, show=lambda value: texts.get(value, repr(value)))


def _texts(
    language: Language, opcode: int, constant: Constant, population: Population
) -> list[tuple[float, str]]:
    if constant.show is repr:
        return []
    genes = population.copy().genes
    opcodes_of_constants = genes.opcodes[language.grammar.opcodes["constant"][genes.opcodes]]
    values = np.unique(genes.constants[opcodes_of_constants == opcode])
    return [(value, constant.show(value)) for value in values.tolist()]
