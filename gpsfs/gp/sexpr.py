"""Trees as s-expressions, such as `(+ (* 0.5 x) 7.0)`, which read back to the very same genes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.gp.language import Language
from gpsfs.gp.parsing import TUPLE_PATTERN, WORD_PATTERN, IndividualParser, TokenKind, tokens_of
from gpsfs.gp.population import Genes, Population
from gpsfs.presentation.drawing import NO_PARENT, Diagram

_LEAF_OR_PARENTHESIS = re.compile(rf"{TUPLE_PATTERN}|{WORD_PATTERN}|[()]")
# A number as `repr` writes a float: with a decimal point, an exponent or both.
_REAL_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+(e[-+][0-9]+)?|e[-+][0-9]+)")


def show_tree(language: Language, genes: Genes) -> str:
    """One tree as an s-expression, on one line."""
    constants = iter(genes.constants.tolist())
    words = []
    # For each subtree still to come, the next one last: how many parentheses close after it.
    closings = [0]
    for opcode in genes.opcodes.tolist():
        primitive = language.primitives[opcode]
        name = primitive.constant.show(next(constants)) if primitive.constant else primitive.name
        closed_after = closings.pop()

        if primitive.arguments:
            words.append("(" + name)
            closings.append(closed_after + 1)  # the last argument closes this call too
            closings.extend([0] * (len(primitive.arguments) - 1))
        else:
            words.append(name + ")" * closed_after)
    return " ".join(words)


def show_individual(language: Language, population: Population, individual: int = 0) -> list[str]:
    """The s-expression of each of an individual's trees."""
    trees = range(len(language.trees))
    return [show_tree(language, population.tree(individual, tree)) for tree in trees]


def read_individual(language: Language, texts: Sequence[str]) -> Population:
    """A population of one, from an s-expression for each tree. Raises InputError on a bad one."""
    if len(texts) != len(language.trees):
        names = ", ".join(tree.name for tree in language.trees)
        raise InputError(f"expected {len(language.trees)} tree(s) ({names}), not {len(texts)}")

    parser = IndividualParser(language)
    for tree, text in zip(language.trees, texts, strict=True):
        parser.add_tree(tree, text)
    return parser.individual()


def split_trees(text: str) -> list[str]:
    """The s-expressions that follow one another in a text.

    Nothing is checked: an unfinished one at the end is returned too, for the parser to refuse.
    """
    trees = []
    start = 0
    open_parentheses = 0
    for match in _LEAF_OR_PARENTHESIS.finditer(text):
        if match[0] == "(":
            open_parentheses += 1
        elif match[0] == ")" and open_parentheses > 0:
            open_parentheses -= 1

        if open_parentheses == 0:
            trees.append(text[start : match.end()].strip())
            start = match.end()

    if open_parentheses > 0:
        trees.append(text[start:])
    return trees


class Listing(NamedTuple):
    """An individual as text, which can be shown and drawn without its language."""

    names: list[str]  # of its trees
    trees: list[str]  # their s-expressions


def listing_of(language: Language, individual: Population) -> Listing:
    """The listing of a population of one."""
    return Listing([tree.name for tree in language.trees], show_individual(language, individual))


def diagram_of(listing: Listing) -> Diagram:
    """An individual to draw. Constants are rounded, and several trees hang under their names."""
    labels: list[str] = []
    parents: list[int] = []

    def add_node(label: str, parent: int) -> int:
        labels.append(label)
        parents.append(parent)
        return len(labels) - 1

    for name, text in zip(listing.names, listing.trees, strict=False):
        top = add_node(f"{name}:", NO_PARENT) if len(listing.trees) > 1 else NO_PARENT
        ancestors = [top]
        for token in tokens_of(text):
            if token.name:
                node = add_node(_rounded(token.name), ancestors[-1])
                if token.kind is TokenKind.CALL:
                    ancestors.append(node)
            elif len(ancestors) > 1:
                ancestors.pop()
    return Diagram(labels, parents)


def _rounded(name: str) -> str:
    if _REAL_NUMBER.fullmatch(name):
        return f"{float(name):.4g}"
    return name
