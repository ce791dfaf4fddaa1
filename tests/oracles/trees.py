"""Naive interpreters of s-expressions, written from the problems' descriptions."""

import math
import re
from itertools import count


def parse(text):
    stack = [[]]
    for token in re.findall(r"\(\d+,\d+\)|[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    return stack[0][0]


def split(tree):
    return (tree, []) if isinstance(tree, str) else (tree[0], tree[1:])


def size(tree):
    return 1 + sum(map(size, split(tree)[1]))


def depth(tree):
    return max((1 + depth(child) for child in split(tree)[1]), default=0)


def _guarded(function):
    def call(x):
        try:
            return function(x)
        except OverflowError:
            return math.inf
        except ValueError:
            return math.nan

    return call


ARITHMETIC = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b if b != 0 else 1.0,
    "sin": _guarded(math.sin),
    "cos": _guarded(math.cos),
    "exp": _guarded(math.exp),
    "rlog": lambda a: math.log(abs(a)) if a != 0 else 0.0,
}


def evaluate(tree, functions, names, adfs=(), constant=float):
    """Arguments are evaluated once, from left to right."""
    name, children = split(tree)
    values = [evaluate(child, functions, names, adfs, constant) for child in children]
    if name.startswith("ADF"):
        arguments = {f"ARG{number}": value for number, value in enumerate(values)}
        return evaluate(adfs[int(name[3:])], functions, arguments, adfs, constant)
    if name in functions:
        return functions[name](*values)
    return names[name] if name in names else constant(name)


def multiplexer_hits(tree):
    logic = {"and": min, "or": max, "not": lambda a: 1 - a, "if": lambda c, a, b: a if c else b}
    lines, hits = ["a0", "a1", "a2", *(f"d{n}" for n in range(8))], 0
    for case in range(2048):
        bits = {name: case >> number & 1 for number, name in enumerate(lines)}
        hits += (
            evaluate(tree, logic, bits) == bits[f"d{bits['a0'] + 2 * bits['a1'] + 4 * bits['a2']}"]
        )
    return hits


def ant_food(tree, trail, maxtime):
    (height, width), food = (
        trail.shape,
        {complex(x, y) for y, x in zip(*trail.nonzero(), strict=True)},
    )
    place, heading, time, total = 0j, 1 + 0j, 0, len(food)

    def ahead():
        return complex((place + heading).real % width, (place + heading).imag % height)

    def run(node):
        nonlocal place, heading, time
        name, children = split(node)
        if name == "if-food-ahead":
            children = [children[ahead() not in food]]
        for child in children:
            run(child)
        if not children and time < maxtime:
            time += 1
            heading *= {"left": -1j, "right": 1j, "move": 1}[name]
            if name == "move":
                place = ahead()
                food.discard(place)

    while time < maxtime:
        run(tree)
    return total - len(food)


def lawn_mown(trees, width, height):
    x, y, heading, turns, moves, mown = 4, 4, 0, 0, 0, set()

    def left():
        nonlocal heading, turns
        if turns <= 100 and moves <= 100:
            heading, turns = (heading + 1) % 4, turns + 1
        return 0, 0

    def frog(jump):
        nonlocal x, y, moves
        if turns <= 100 and moves <= 100:
            right, on = jump
            dx, dy = [(right, -on), (-on, -right), (-right, on), (on, right)][heading]
            x, y, moves = (x + dx) % width, (y + dy) % height, moves + 1
            mown.add((x, y))
        return jump

    functions = {
        "left": left,
        "frog": frog,
        "mow": lambda: frog((0, 1)) and (0, 0),
        "vma": lambda a, b: ((a[0] + b[0]) % width, (a[1] + b[1]) % height),
        "prog2": lambda a, b: b,
    }
    evaluate(
        trees[0], functions, {}, trees[1:], lambda text: tuple(map(int, text[1:-1].split(",")))
    )
    return len(mown)


def grow_design(tree, low=1e-6, high=1e6):
    """The graph that a tree grows from the default embryo, with every junction that it inserts."""
    kinds = {"in": "Se", "a": "1", "b": "0", "Rs": "R", "RL": "R"}
    values, names = {"Rs": 0.25, "RL": 50}, map(str, count())
    bonds = [["in", "a"], ["a", "Rs"], ["a", "b"], ["b", "RL"]]

    def act(node, site):
        name, arguments = split(node)
        verb, kind = name.split("_")
        if verb == "end":
            return
        new = site if verb == "replace" else next(names)
        kinds[new] = kind.removeprefix("J")
        if not kind.startswith("J"):
            exponent = min(evaluate(arguments[0], ARITHMETIC, {}), 300)
            values[new] = min(max(math.sqrt(low * high) * 10**exponent, low), high)
            arguments = arguments[1:]
        if verb == "add":
            bonds.append([site, new])
            sites = [site, bonds[-1], new]
        elif verb == "insert":
            bonds.append([new, site[1]])
            site[1] = new
            sites = [site, new, bonds[-1]] if kind.startswith("J") else [site, bonds[-1]]
        else:
            sites = [site]
        for argument, where in zip(arguments, sites, strict=True):
            act(argument, where)

    for argument, site in zip(tree[1:], ["a", bonds[2], "b"], strict=True):
        act(argument, site)
    nodes = [
        {"id": name, "kind": kind, "value": values.get(name, 0)} for name, kind in kinds.items()
    ]
    return {"nodes": nodes, "bonds": bonds}
