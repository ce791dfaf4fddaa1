"""From the text of an s-expression to genes, with a message for each way that it can be wrong."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import InputError, quoted
from gpsfs.gp.language import Language, Primitive, Tree
from gpsfs.gp.population import MAX_DEPTH, MAX_NODES, SPAN, Genes, Population

WORD_PATTERN = r"[^\s()]+"
TUPLE_PATTERN = r"\([^\s(),]+,[^()]{0,200}\)"  # a constant such as (3,4), which is one leaf
_TOKEN = re.compile(
    rf"""
      (?P<tuple> {TUPLE_PATTERN} )
    | (?P<opening> \(\s* )? (?P<word> {WORD_PATTERN} )
    | [()]
    """,
    re.VERBOSE,
)
_MOST_NAMES_SUGGESTED = 30


class TokenKind(Enum):
    """The parts that an s-expression is made of."""

    CALL = auto()  # an opening parenthesis and the name after it
    LEAF = auto()  # a name or a constant
    CLOSE = auto()  # a closing parenthesis
    NAMELESS_CALL = auto()  # an opening parenthesis with no name after it, which is a mistake


class Token(NamedTuple):
    """One part of an s-expression."""

    kind: TokenKind
    name: str  # of a call or a leaf; otherwise empty
    text: str  # as it was written
    position: int  # of its first character, counted from 0


def tokens_of(text: str) -> Iterator[Token]:
    """The tokens of a text, which need not be a valid s-expression."""
    for match in _TOKEN.finditer(text):
        name = match["word"] or match["tuple"] or ""
        if match["opening"]:
            kind = TokenKind.CALL
        elif name:
            kind = TokenKind.LEAF
        elif match[0] == ")":
            kind = TokenKind.CLOSE
        else:
            kind = TokenKind.NAMELESS_CALL
        yield Token(kind, name, match[0], match.start())


class _OpenCall(NamedTuple):
    """A function whose closing parenthesis is still to come."""

    function: Primitive
    missing_types: list[str]  # of the arguments that it still lacks, the next one last


class IndividualParser:
    """Reads the trees of one individual: call `add_tree` for each, and then `individual`."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._opcodes: list[int] = []
        self._constants: list[float] = []
        self._spans: list[tuple[int, ...]] = []  # [tree]: the fields of SPAN, in their order
        # The state within the tree that is being read.
        self._members: dict[str, Primitive] = {}  # the primitives that it may use, by name
        self._open_calls: list[_OpenCall] = []
        self._has_root = False
        self._depth = 0

    def add_tree(self, tree: Tree, text: str) -> None:
        """Read the next tree. Raises InputError, with the place, if the text is no such tree."""
        start = len(self._opcodes)
        first_constant = len(self._constants)
        self._members = {member.name: member for member in self._language.members(tree)}
        self._has_root = False
        self._depth = 0

        for token in tokens_of(text):
            try:
                self._read_token(tree, token)
            except ValueError as error:
                place = f"tree {tree.name}, character {token.position + 1}"
                raise InputError(f"{place}: {error}") from None

        if not self._has_root:
            raise InputError(f"tree {tree.name}: it is empty")
        if self._open_calls:
            raise InputError(f"tree {tree.name}: {len(self._open_calls)} ')' missing at the end")

        size = len(self._opcodes) - start
        constants = len(self._constants) - first_constant
        self._spans.append((start, first_constant, size, constants, self._depth))

    def individual(self) -> Population:
        """The trees that have been read, as a population of one."""
        genes = Genes(np.array(self._opcodes, np.uint16), np.array(self._constants, float))
        return Population(genes, np.array([self._spans], SPAN))

    def _read_token(self, tree: Tree, token: Token) -> None:
        if token.kind is TokenKind.NAMELESS_CALL:
            raise ValueError("expected a name after '('")
        if self._open_calls:
            self._read_within_call(token)
        elif self._has_root or token.kind is TokenKind.CLOSE:
            raise ValueError(f"{quoted(token.text)} is outside the tree")
        else:
            self._read_root(tree, token)

    def _read_root(self, tree: Tree, token: Token) -> None:
        candidates = self._members
        if tree.root:
            candidates = {tree.root: self._language.primitive_named(tree.root)}
        self._add_node(token, tree.returns, candidates)
        self._has_root = True

    def _read_within_call(self, token: Token) -> None:
        function, missing_types = self._open_calls[-1]
        is_closing = token.kind is TokenKind.CLOSE
        if is_closing and not missing_types:
            self._open_calls.pop()
        elif missing_types and not is_closing:
            self._add_node(token, missing_types.pop(), self._members)
        else:
            raise ValueError(f"{function.name} takes {len(function.arguments)} argument(s)")

    def _add_node(self, token: Token, wanted_type: str, candidates: dict[str, Primitive]) -> None:
        primitive, value = _identify(token.name, wanted_type, candidates)
        self._opcodes.append(self._language.opcodes[primitive.name])
        if value is not None:
            self._constants.append(value)

        self._depth = max(self._depth, len(self._open_calls))
        if len(self._opcodes) > MAX_NODES or self._depth > MAX_DEPTH:
            raise ValueError(f"the limits are {MAX_NODES:,} nodes and a depth of {MAX_DEPTH:,}")

        if token.kind is TokenKind.CALL:
            self._open_calls.append(_OpenCall(primitive, list(reversed(primitive.arguments))))
        elif primitive.arguments:
            raise ValueError(f"{primitive.name} takes arguments, so it needs parentheses")


def _identify(
    word: str, wanted_type: str, candidates: dict[str, Primitive]
) -> tuple[Primitive, float | None]:
    """The primitive that a word stands for, and its value if it is a constant.

    An exact name comes first. Failing that, it is the first primitive of the type that either
    reads the word as a constant, or has the word as its name in another letter case.
    """
    named = candidates.get(word)
    if named and not named.constant and named.returns == wanted_type:
        return named, None

    of_type = [primitive for primitive in candidates.values() if primitive.returns == wanted_type]
    for primitive in of_type:
        if primitive.constant:
            try:
                return primitive, primitive.constant.read(word)
            except ValueError:
                continue
        if primitive.name.lower() == word.lower():
            return primitive, None

    names = ["a constant" if primitive.constant else primitive.name for primitive in of_type]
    suggested = ", ".join(names[:_MOST_NAMES_SUGGESTED])
    raise ValueError(f"expected one of {suggested} here, not {quoted(word)}")
