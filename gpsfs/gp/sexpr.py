"""Trees as s-expressions that parse back exactly."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import InputError, quoted
from gpsfs.gp.language import Language, Primitive, Tree
from gpsfs.gp.population import MAX_DEPTH, MAX_NODES, SPAN, Genes, Population
from gpsfs.presentation.drawing import ROOT, Diagram

# A constant such as (3,4) is one word.
_TUPLE = r"\([^\s(),]+,[^()]{0,200}\)"
_TOKEN = re.compile(rf"(?!{_TUPLE})(?P<opening>\(\s*)?(?P<word>[^\s()]+)|(?P<tuple>{_TUPLE})|\S")
_REAL = re.compile(r"-?[0-9]+(\.[0-9]+(e[-+][0-9]+)?|e[-+][0-9]+)")


def node_names(language: Language, genes: Genes) -> list[str]:
    constants = iter(genes.constants.tolist())
    primitives = (language.primitives[opcode] for opcode in genes.opcodes.tolist())
    return [
        each.constant.show(next(constants)) if each.constant else each.name for each in primitives
    ]


def show_tree(language: Language, genes: Genes) -> str:
    words, closings = [], [0]  # for each argument to come, how many brackets close after it
    arities = language.grammar.opcodes["arity"][genes.opcodes].tolist()
    for name, arity in zip(node_names(language, genes), arities, strict=True):
        if arity:
            words.append("(" + name)
            closings[-1] += 1
            closings += [0] * (arity - 1)
        else:
            words.append(name + ")" * closings.pop())
    return " ".join(words)


def show_individual(language: Language, population: Population, individual: int = 0) -> list[str]:
    trees = range(len(language.trees))
    return [show_tree(language, population.tree(individual, tree)) for tree in trees]


class Listing(NamedTuple):
    """An individual as text."""

    names: list[str]
    trees: list[str]


def listing_of(language: Language, individual: Population) -> Listing:
    return Listing([tree.name for tree in language.trees], show_individual(language, individual))


def diagram_of(listing: Listing) -> Diagram:
    """Constants are rounded for reading, and several trees hang under their names."""
    labels, parents = list[str](), list[int]()
    for name, text in zip(listing.names, listing.trees, strict=False):
        calls = [ROOT]
        if len(listing.trees) > 1:
            calls = [len(labels)]
            labels.append(f"{name}:")
            parents.append(ROOT)
        for token in _TOKEN.finditer(text):
            if word := token["word"] or token["tuple"]:
                parents.append(calls[-1])
                if token["opening"]:
                    calls.append(len(labels))
                labels.append(f"{float(word):.4g}" if _REAL.fullmatch(word) else word)
            elif len(calls) > 1:
                calls.pop()
    return Diagram(labels, parents)


def split_trees(text: str) -> list[str]:
    """The s-expressions that follow one another in a text."""
    trees, start, depth = [], 0, 0
    for token in re.finditer(rf"{_TUPLE}|[^\s()]+|\S", text):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth <= 0:
            trees.append(text[start : token.end()].strip())
            start, depth = token.end(), 0
    return trees + [text[start:]] * (depth > 0)


def read_individual(language: Language, texts: Sequence[str]) -> Population:
    """A population of one."""
    if len(texts) != len(language.trees):
        names = ", ".join(tree.name for tree in language.trees)
        raise InputError(f"expected {len(language.trees)} tree(s) ({names}), not {len(texts)}")
    reader = _Reader(language)
    spans = [reader.read(tree, text) for tree, text in zip(language.trees, texts, strict=True)]
    genes = Genes(np.array(reader.opcodes, np.uint16), np.array(reader.constants, float))
    return Population.packed(genes, np.array([spans], SPAN))


class _Reader:
    def __init__(self, language: Language) -> None:
        self._language = language
        self.opcodes: list[int] = []
        self.constants: list[float] = []

    def read(self, tree: Tree, text: str) -> tuple[int, ...]:
        """Add a tree's genes, and return its span."""
        start, first_constant, depth = len(self.opcodes), len(self.constants), 0
        members = {member.name: member for member in self._language.members(tree)}
        # Each open parenthesis, with the types that it still takes, last first.
        calls: list[tuple[Primitive | None, list[str]]] = [(None, [tree.returns])]
        for token in _TOKEN.finditer(text):
            depth = max(depth, len(calls) - 1 if token["word"] or token["tuple"] else 0)
            try:
                self._take(token, calls, tree, members)
            except ValueError as error:
                raise InputError(
                    f"tree {tree.name}, character {token.start() + 1}: {error}"
                ) from None
        if len(calls) > 1 or calls[0][1]:
            cause = f"{len(calls) - 1} ')' missing at the end" if text.strip() else "it is empty"
            raise InputError(f"tree {tree.name}: {cause}")
        size, constants = len(self.opcodes) - start, len(self.constants) - first_constant
        return start, first_constant, size, constants, depth

    def _take(
        self,
        token: re.Match[str],
        calls: list[tuple[Primitive | None, list[str]]],
        tree: Tree,
        members: dict[str, Primitive],
    ) -> None:
        caller, wanted = calls[-1]
        if token[0] == "(":
            raise ValueError("expected a name after '('")
        if caller is None and (not wanted or token[0] == ")"):
            raise ValueError(f"{quoted(token[0])} is outside the tree")
        if caller and bool(wanted) == (token[0] == ")"):
            raise ValueError(f"{caller.name} takes {len(caller.arguments)} argument(s)")
        if token[0] == ")":
            calls.pop()
            return
        if caller is None and tree.root:
            members = {tree.root: self._language.primitives[self._language.opcodes[tree.root]]}
        primitive = self._resolve(token["word"] or token["tuple"], wanted.pop(), members)
        self.opcodes.append(self._language.opcodes[primitive.name])
        if len(self.opcodes) > MAX_NODES or len(calls) > MAX_DEPTH + 1:
            raise ValueError(f"the limits are {MAX_NODES:,} nodes and a depth of {MAX_DEPTH:,}")
        if token["opening"]:
            calls.append((primitive, list(reversed(primitive.arguments))))
        elif primitive.arguments:
            raise ValueError(f"{primitive.name} takes arguments, so it needs parentheses")

    def _resolve(self, word: str, wanted: str, members: dict[str, Primitive]) -> Primitive:
        if (named := members.get(word)) and not named.constant and named.returns == wanted:
            return named
        fitting = [member for member in members.values() if member.returns == wanted]
        for member in fitting:
            if member.constant:
                try:
                    self.constants.append(member.constant.read(word))
                except ValueError:
                    continue
                return member
            if member.name.lower() == word.lower():
                return member
        names = ", ".join("a constant" if each.constant else each.name for each in fitting[:30])
        raise ValueError(f"expected one of {names} here, not {quoted(word)}")
