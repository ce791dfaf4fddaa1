"""What a circuit is: a bond graph. Nothing here knows of genetic programming.

    network.py     the kinds of node, and a graph as an array for compiled code; start here
    graph.py       a graph with named nodes, and the checks that it is well formed
    junctions.py   the rule by which junctions merge
    placement.py   the order in which a junction's branches are listed and drawn
    notation.py    a graph as users write it, in settings and in `design.json`

docs/circuits.md introduces bond graphs.
"""
