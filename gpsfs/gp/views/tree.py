"""A tree as users' own methods see it."""

from collections.abc import Iterator, Sequence
from operator import index

import numpy as np
import xxhash

from gpsfs.config.errors import quoted
from gpsfs.gp.language import Primitive
from gpsfs.gp.sexpr import show_tree
from gpsfs.gp.views.nodes import NODE, NODE_BYTES, NODE_STRUCT, as_bytes, decode_tree, measured
from gpsfs.gp.views.vocabulary import TreeVocabulary, checked_value
from gpsfs.jit.policy import Array

_read_node = NODE_STRUCT.unpack_from


class TreeView:
    """A tree, or a subtree. It never changes: its methods return new trees, all well typed.

    Its nodes are numbered in prefix order, so in `(+ (* 0.5 x) y)` the root `+` is node 0, `*` is
    node 1 and `y` is node 4. `tree[1]` is the subtree `(* 0.5 x)`, `len(tree)` is 5, and a `for`
    loop goes through all five subtrees. `str(tree)` is the text above.

    In a parent that an operator is given, `point` is the node that gpsfs has drawn for it.
    """

    __slots__ = ("_is_measured", "nodes", "point", "primitive", "vocabulary")

    def __init__(
        self,
        vocabulary: TreeVocabulary,
        nodes: bytes | memoryview,
        primitive: Primitive,
        point: int | None = None,
        is_measured: bool = True,
    ) -> None:
        """Unless it `is_measured`, the sizes and heights in `nodes` are found when needed."""
        self.vocabulary = vocabulary
        self.nodes = nodes
        self.primitive = primitive  # of the root
        self.point = point
        self._is_measured = is_measured

    @classmethod
    def of(cls, vocabulary: TreeVocabulary, nodes: memoryview) -> "TreeView":
        """The tree that has these nodes, which are measured."""
        opcode = _read_node(nodes)[0]
        return cls(vocabulary, nodes, vocabulary.primitives[opcode])

    # The root

    @property
    def name(self) -> str:
        """The name of the root's primitive."""
        return self.primitive.name

    @property
    def type(self) -> str:
        """The name of the type that the tree returns."""
        return self.primitive.returns

    @property
    def value(self) -> float | None:
        """The value of a root that is a constant, and otherwise None."""
        *_, value = _read_node(self.nodes)
        return value if self.primitive.constant else None

    @property
    def children(self) -> list["TreeView"]:
        """The subtrees that are the root's arguments. A leaf has none."""
        children = []
        position = 1
        for _ in self.primitive.arguments:
            child = self[position]
            children.append(child)
            position += len(child)
        return children

    # The whole tree

    @property
    def depth(self) -> int:
        """The number of steps from the root to the deepest leaf."""
        height: int = _read_node(self._measured_nodes())[1]
        return height

    @property
    def constants(self) -> Array:
        """A copy of the values of its constants, in the order of their nodes."""
        nodes = np.frombuffer(self.nodes, NODE)
        return np.asarray(nodes["value"][self._are_constants(nodes)])

    @property
    def primitives(self) -> list[Primitive]:
        """All the primitives that this tree may use."""
        return self.vocabulary.language.members(self.vocabulary.tree)

    def __len__(self) -> int:
        return len(self.nodes) // NODE_BYTES

    def __getitem__(self, node: int) -> "TreeView":
        start, end, primitive = self._locate(node)
        return TreeView(self.vocabulary, self.nodes[start:end], primitive)

    def __setitem__(self, node: object, subtree: object) -> None:
        raise TypeError("a tree never changes; tree.replace(node, subtree) returns a new one")

    def __iter__(self) -> Iterator["TreeView"]:
        for node in range(len(self)):
            yield self[node]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TreeView) and self._measured_nodes() == other._measured_nodes()

    def __hash__(self) -> int:
        # Python's hash of bytes differs between processes, and so would the order of a set.
        return xxhash.xxh3_64_intdigest(self._measured_nodes())

    def __repr__(self) -> str:
        nodes = np.frombuffer(self.nodes, NODE).copy()
        genes = decode_tree(nodes, self.vocabulary.opcode_table)
        return show_tree(self.vocabulary.language, genes)

    # New trees

    def replace(self, node: int, subtree: "TreeView") -> "TreeView":
        """This tree with `subtree` in place of the one at a node. Their types must be the same."""
        start, end, old = self._locate(node)
        self._check_fits(subtree, old.returns)
        nodes = b"".join((self.nodes[:start], subtree.nodes, self.nodes[end:]))
        root = subtree.primitive if start == 0 else self.primitive
        return TreeView(self.vocabulary, nodes, root, is_measured=False)

    def with_constants(self, values: Sequence[float] | Array) -> "TreeView":
        """This tree with other `constants`."""
        nodes = np.frombuffer(self.nodes, NODE).copy()
        places = np.flatnonzero(self._are_constants(nodes))
        if np.shape(values) != places.shape:
            raise ValueError(f"expected {len(places)} values, not the shape {np.shape(values)}")
        nodes["value"][places] = values

        is_whole = self.vocabulary.opcode_table["whole"][nodes["opcode"]]
        for node in nodes[is_whole | ~np.isfinite(nodes["value"])]:
            checked_value(self.vocabulary.primitives[node["opcode"]], node["value"])
        return TreeView(
            self.vocabulary, as_bytes(nodes), self.primitive, self.point, self._is_measured
        )

    def new(self, name: str, *children: "TreeView", value: float | None = None) -> "TreeView":
        """A new subtree for this tree: the primitive `name`, with its arguments or its `value`."""
        opcode = self.vocabulary.opcode_of(name)
        primitive = self.vocabulary.primitives[opcode]
        if len(children) != len(primitive.arguments):
            cause = f"{name} takes {len(primitive.arguments)} argument(s)"
            raise TypeError(f"{cause}, not {len(children)}")
        for child, wanted_type in zip(children, primitive.arguments, strict=True):
            self._check_fits(child, wanted_type)

        root = NODE_STRUCT.pack(opcode, 0, 1, checked_value(primitive, value))
        nodes = b"".join([root, *(child.nodes for child in children)])
        return TreeView(self.vocabulary, nodes, primitive, is_measured=not children)

    def grow(self, type: str, depth: int | tuple[int, int] = (0, 4)) -> "TreeView":
        """A random subtree for this tree, of a type, and of a depth or a range of depths."""
        return TreeView.of(self.vocabulary, self.vocabulary.random_nodes(type, depth))

    def _measured_nodes(self) -> bytes | memoryview:
        if not self._is_measured:
            self.nodes = as_bytes(measured([self.nodes], self.vocabulary.opcode_table))
            self._is_measured = True
        return self.nodes

    def _locate(self, node: int) -> tuple[int, int, Primitive]:
        """Where the bytes of the subtree at a node start and end, and the node's primitive."""
        try:
            start = index(node) * NODE_BYTES
        except TypeError:
            raise TypeError(f"expected the number of a node, not {quoted(node)}") from None
        nodes = self.nodes if self._is_measured else self._measured_nodes()
        if not 0 <= start < len(nodes):
            raise IndexError(f"the nodes of this tree are 0 to {len(self) - 1}, not {node}")
        opcode, _, size, _ = _read_node(nodes, start)
        return start, start + size * NODE_BYTES, self.vocabulary.primitives[opcode]

    def _are_constants(self, nodes: Array) -> Array:
        return np.asarray(self.vocabulary.opcode_table["constant"][nodes["opcode"]])

    def _check_fits(self, subtree: object, wanted_type: str) -> None:
        """Kernels check nothing, so no ill-typed tree may ever be made."""
        if not isinstance(subtree, TreeView):
            raise TypeError(f"expected a tree, not {quoted(subtree)}")
        if subtree.vocabulary.family != self.vocabulary.family:
            raise TypeError(f"{quoted(subtree)} is from a tree that has other primitives")
        root = subtree.primitive
        if root.returns != wanted_type:
            cause = f"{quoted(subtree)} has the type {root.returns}"
            raise TypeError(f"{cause}, but its place needs the type {wanted_type}")
        if root.name == self.vocabulary.tree.root:
            raise TypeError(f"{root.name} can only be the root of the whole tree")
