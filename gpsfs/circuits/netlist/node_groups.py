"""Which nodes are joined to which."""


class NodeGroups:
    """Disjoint sets of nodes. Each node is on its own until it is joined to another."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def join(self, first: str, second: str) -> None:
        """Merge the groups of two nodes."""
        self._parents[self.leader(first)] = self.leader(second)

    def are_joined(self, first: str, second: str) -> bool:
        """Whether two nodes are in one group."""
        return self.leader(first) == self.leader(second)

    def leader(self, node: str) -> str:
        """The node that stands for this one's group."""
        parents = self._parents
        while parents.setdefault(node, node) != node:
            parents[node] = parents[parents[node]]  # this keeps a long chain quick to follow
            node = parents[node]
        return node
