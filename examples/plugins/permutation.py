"""A mutation: two arguments of a function change places."""

import gpsfs


@gpsfs.operator
def permutation(tree, rng):
    """Swap two arguments of one type, at the point that gpsfs has drawn."""
    node = tree[tree.point]
    arguments = node.children
    if len(arguments) < 2:
        return tree
    first, second = rng.permutation(len(arguments))[:2]
    if arguments[first].type != arguments[second].type:
        return tree
    arguments[first], arguments[second] = arguments[second], arguments[first]
    return tree.replace(tree.point, tree.new(node.name, *arguments))
