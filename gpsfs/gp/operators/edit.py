"""The edit: a mutation that a problem defines for itself, in terms of what its trees stand for."""

from collections.abc import Sequence

from gpsfs.gp.language import Language, Primitive, Tree
from gpsfs.gp.operators.base import Operator, OperatorKernel


class EditableLanguage(Language):
    """A language that brings the kernel of the operator `edit` with it."""

    def __init__(
        self, primitives: Sequence[Primitive], trees: Sequence[Tree], edit: OperatorKernel
    ) -> None:
        super().__init__(primitives, trees)
        self.edit = edit


class Edit(Operator):
    """The problem's own small changes. In a netlist, they add, remove and move parts."""

    name = "edit"

    def prepare(self, language: Language) -> OperatorKernel:
        if not isinstance(language, EditableLanguage):
            raise ValueError("this problem has no edits; they are for a circuit with a netlist")
        return language.edit
