"""A tree as users' own methods see it."""

from collections.abc import Iterator, Sequence

import numpy as np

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

    __slots__ = ("_is_measured", "nodes", "point", "vocabulary")

    def __init__(
        self,
        vocabulary: TreeVocabulary,
        nodes: bytes | memoryview,
        is_measured: bool = True,
        point: int | None = None,
    ) -> None:
        """Unless it `is_measured`, the sizes and heights in `nodes` are found when needed."""
        self.vocabulary = vocabulary
        self.nodes = nodes
        self.point = point
        self._is_measured = is_measured

    # The root

    @property
    def primitive(self) -> Primitive:
        """The root's primitive, with its `name`, and the types of its `arguments`."""
        opcode: int = _read_node(self.nodes)[0]
        return self.vocabulary.primitives[opcode]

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
        opcode, _, _, value = _read_node(self.nodes)
        return value if self.vocabulary.primitives[opcode].constant else None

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
        start, end = self._bounds(node)
        return TreeView(self.vocabulary, self.nodes[start:end])

    def __iter__(self) -> Iterator["TreeView"]:
        for node in range(len(self)):
            yield self[node]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TreeView) and self._measured_nodes() == other._measured_nodes()

    def __hash__(self) -> int:
        return hash(bytes(self._measured_nodes()))

    def __repr__(self) -> str:
        nodes = np.frombuffer(self.nodes, NODE).copy()
        genes = decode_tree(nodes, self.vocabulary.opcode_table)
        return show_tree(self.vocabulary.language, genes)

    # New trees

    def replace(self, node: int, subtree: "TreeView") -> "TreeView":
        """This tree with `subtree` in place of the one at a node. Their types must be the same."""
        start, end = self._bounds(node)
        old_opcode = _read_node(self.nodes, start)[0]
        self._check_fits(subtree, self.vocabulary.primitives[old_opcode].returns)
        nodes = b"".join((self.nodes[:start], subtree.nodes, self.nodes[end:]))
        return TreeView(self.vocabulary, nodes, is_measured=False)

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
        return TreeView(self.vocabulary, as_bytes(nodes), self._is_measured)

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
        return TreeView(self.vocabulary, nodes, is_measured=not children)

    def grow(self, type: str, depth: int | tuple[int, int] = (0, 4)) -> "TreeView":
        """A random subtree for this tree, of a type, and of a depth or a range of depths."""
        return TreeView(self.vocabulary, self.vocabulary.random_nodes(type, depth))

    def _measured_nodes(self) -> bytes | memoryview:
        if not self._is_measured:
            self.nodes = as_bytes(measured([self.nodes], self.vocabulary.opcode_table))
            self._is_measured = True
        return self.nodes

    def _bounds(self, node: int) -> tuple[int, int]:
        """Where the bytes of the subtree at a node start and end."""
        if not isinstance(node, int | np.integer):
            raise TypeError(f"expected the number of a node, not {quoted(node)}")
        nodes = self._measured_nodes()
        start = int(node) * NODE_BYTES
        if not 0 <= start < len(nodes):
            raise IndexError(f"the nodes of this tree are 0 to {len(self) - 1}, not {node}")
        size = _read_node(nodes, start)[2]
        return start, start + size * NODE_BYTES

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
