"""Random netlists with loops, op-amps and controlled sources, as SPICE text."""

import math

# The least and the greatest value of each kind of element.
_PRACTICAL = {"R": (1, 1e7), "C": (1e-12, 1e-3), "L": (1e-7, 100)}
FAMILIES = ("wide", "narrow", "identical", "bridge", "lossless", "repeated")


def _log_uniform(rng, lowest, highest):
    return float(f"{math.exp(rng.uniform(math.log(lowest), math.log(highest))):.3g}")


class _Writer:
    """Writes the cards of one netlist."""

    def __init__(self, rng, family):
        self.rng = rng
        self.family = family
        self.cards = []
        ohms = _log_uniform(rng, 10, 1e5)
        omega = _log_uniform(rng, 1e3, 1e6)
        self.typical = {"R": ohms, "C": 1 / (ohms * omega), "L": ohms / omega}

    def add(self, letter, *words):
        self.cards.append(" ".join([f"{letter}{len(self.cards)}", *map(str, words)]))

    def value(self, letter):
        if self.family == "wide":
            return _log_uniform(self.rng, *_PRACTICAL[letter])
        if self.family in ("identical", "repeated"):
            return self.typical[letter]
        return self.typical[letter] * _log_uniform(self.rng, 0.2, 5)

    def letter(self):
        return self.rng.choice("LC" if self.family == "lossless" else "RRRCCL")

    def element(self, first, second):
        letter = self.letter()
        words = [first, second, self.value(letter)]
        if letter != "R" and self.family != "lossless" and self.rng.random() < 0.2:
            words.append(f"rser={_log_uniform(self.rng, 0.01, 100)}")
        self.add(letter, *words)

    def opamp(self, plus, minus, output):
        gain = self.rng.choice([1e4, 1e5, 1e6])
        bandwidth = self.rng.choice([1e6, 1e7, 1e8])
        self.add("X", plus, minus, output, "opamp", f"gain={gain}", f"gbw={bandwidth}")

    def mesh(self):
        """A random tree with chords. Returns a signal."""
        rng = self.rng
        nodes = ["0", "in", *(f"n{index}" for index in range(rng.randint(1, 11)))]
        for index in range(2, len(nodes)):
            self.element(nodes[index], rng.choice(nodes[max(1, index - 3) : index]))
            self.element(nodes[index], rng.choice(["0", rng.choice(nodes[:index])]))
        for _ in range(rng.randint(0, 2)):
            self.element(*rng.sample(nodes, 2))
        probed = rng.choice(self.cards[1:]).split()[0]
        if self.family != "lossless":
            self.active_parts(nodes)

        first = rng.choice(nodes[2:])
        second = rng.choice([node for node in nodes[1:] if node != first])
        others = [f"V({first},{second})", f"I({probed})", "Zin", f"V({first})/V({second})"]
        return rng.choice([f"V({first})"] * 6 + others)

    def active_parts(self, nodes):
        rng = self.rng
        for output in rng.sample(nodes[2:], min(rng.randint(0, 3), len(nodes) // 3)):
            plus, minus = rng.sample([node for node in nodes if node != output], 2)
            if rng.random() < 0.3:
                minus = output
            elif rng.random() < 0.85:
                self.element(output, minus)
                plus = "0" if minus != "0" and rng.random() < 0.5 else plus
            self.opamp(plus, minus, output)
        sign = rng.choice([-1, 1])
        if rng.random() < 0.15:
            gain = sign * _log_uniform(rng, 0.1, 100)
            self.add("E", rng.choice(nodes[2:]), 0, *rng.sample(nodes, 2), gain)
        if rng.random() < 0.15:
            siemens = sign * _log_uniform(rng, 0.3, 3) / self.value("R")
            self.add("G", *rng.sample(nodes, 2), *rng.sample(nodes, 2), siemens)
        if rng.random() < 0.15:
            self.add("V", *rng.sample(nodes, 2), 0)

    def bridge(self):
        """A lattice, whose opposite arms are equal, or a bridge that is in balance or nearly so."""
        self.add("R", "in", "top", self.value("R"))
        upper, lower = (
            [(each, self.value(each)) for each in self.rng.sample("RCL", 2)] for _ in "ab"
        )
        is_lattice = self.rng.random() < 0.5
        arms = [upper, lower, lower, upper] if is_lattice else [upper, lower, upper, lower]
        places = [("top", "a"), ("a", "0"), ("top", "b"), ("b", "0")]
        factors = [1, 1, 1, self.rng.choice([1, 1.001, 1.05])]
        for ends, arm, factor in zip(places, arms, factors, strict=True):
            for letter, value in arm:
                self.add(letter, *ends, value * factor)
        self.element("a", "b")
        return self.rng.choice(["V(a,b)", "V(a)", "Zin"])

    def cascade(self):
        """Equal sections with buffers between them, so that each pole is repeated."""
        series, shunt = self.rng.choice([("R", "C"), ("C", "R"), ("L", "R"), ("L", "RC")])
        has_opamps = self.rng.random() < 0.5
        last = "in"
        for index in range(self.rng.randint(2, 4)):
            self.add(series, last, f"a{index}", self.value(series))
            for letter in shunt:
                self.add(letter, f"a{index}", 0, self.value(letter))
            last = f"b{index}"
            if has_opamps and index < 3:
                self.add("X", f"a{index}", last, last, "opamp")
            else:
                self.add("E", last, 0, f"a{index}", 0, 1)
        return f"V({last})"


def random_netlist(rng, family):
    """The text of a netlist and of a signal, from a `random.Random`. It may be misconnected."""
    writer = _Writer(rng, family)
    if family != "repeated" and rng.random() < 0.2:
        writer.add("I", 0, "in", "AC 1")
        writer.element("in", "0")
    else:
        writer.add("V", "in", 0, "AC 1")
    signal = {"bridge": writer.bridge, "repeated": writer.cascade}.get(family, writer.mesh)()
    return "\n".join(writer.cards), signal
