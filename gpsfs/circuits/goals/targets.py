"""Target eigenvalues as users write them, such as `-0.1±5j, -3`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from gpsfs.config.errors import quoted
from gpsfs.config.values import TypeName

MAX_TARGETS = 200
_SMALLEST_PART = 1e-30  # real or imaginary, unless it is 0
_LARGEST_PART = 1e30
_LONGEST_TEXT = 200  # of one target; what follows is not read

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_REAL_PART = rf"(?P<real>[-+]? ?{_NUMBER}(?= ?[-+±]|$))"  # it ends at a sign, or ends the text
_SIGN = r"(?P<sign>[-+±]|^)"  # an imaginary part that stands alone needs none
_NUMBER_THEN_J = rf"(?P<before>{_NUMBER})? ?\*? ?[ij]"  # 5j, 5*i, or just j
_J_THEN_NUMBER = rf"[ij] ?\*? ?(?P<after>{_NUMBER})"  # j5
_TARGET = re.compile(rf"{_REAL_PART}? ?(?:{_SIGN} ?(?:{_NUMBER_THEN_J}|{_J_THEN_NUMBER}))?")


def parse_targets(value: object, are_zeros: bool = False) -> tuple[complex, ...]:
    """The targets in a text or a list.

    Each complex one is followed by its conjugate, whether that was listed or not. Unlike
    eigenvalues, zeros may lie in the right half plane, and may all be 0.
    """
    targets: list[complex] = []
    implied: Counter[complex] = Counter()  # conjugates that were added, and may yet be listed
    for target in _listed_values(value, are_zeros):
        if implied[target] > 0:
            implied[target] -= 1
        elif target.imag != 0:
            upper = complex(target.real, abs(target.imag))
            targets += [upper, upper.conjugate()]
            implied[target.conjugate()] += 1
        else:
            targets.append(target)
        if len(targets) > MAX_TARGETS:
            raise ValueError(f"there can be at most {MAX_TARGETS} targets")

    if are_zeros and not targets:
        raise ValueError("needs at least one target")
    if not are_zeros and all(target == 0 for target in targets):
        raise ValueError("needs at least one target that is not 0")
    return tuple(targets)


def _listed_values(value: object, are_zeros: bool) -> Iterator[complex]:
    items = value if isinstance(value, list | tuple) else [value]
    for item in items:
        if isinstance(item, list | dict):
            raise ValueError(f"expected values such as -0.1±5j or -3, not {quoted(item)}")
        for text in re.split(r"[,;\n]", str(item)):
            if text.strip():
                yield from _parse_target(text.strip(), are_zeros)


def _parse_target(text: str, is_zero: bool) -> list[complex]:
    """One value, or the two that `±` stands for."""
    plain = _in_plain_spelling(text)
    match = _TARGET.fullmatch(plain)
    if not match or not plain:
        raise ValueError(
            f"expected values such as -0.1±5j or -3 between commas, not {quoted(text)}"
        )

    real = float((match["real"] or "0").replace(" ", ""))
    height = 0.0
    if match["sign"] is not None:  # there is an imaginary part, even if its sign is ""
        height = float(match["before"] or match["after"] or 1)  # a bare j is 1j

    if real > 0 and not is_zero:
        raise ValueError(
            f"{quoted(text)} is unstable: a passive circuit has no eigenvalue with a positive "
            "real part (decimals take a point, not a comma)"
        )
    for size in (abs(real), height):
        if size != 0 and not _SMALLEST_PART <= size <= _LARGEST_PART:
            raise ValueError(f"{quoted(text)} is outside the magnitudes 1e-30 to 1e30")

    if match["sign"] == "±":
        heights = [height, -height]
    elif match["sign"] == "-":
        heights = [-height]
    else:
        heights = [height]
    return [complex(real + 0.0, each + 0.0) for each in heights]  # adding 0.0 turns -0.0 into 0.0


def _in_plain_spelling(text: str) -> str:
    """In lower case, with single spaces, without brackets, and with one form of - and of ±."""
    text = text[:_LONGEST_TEXT].lower().strip("()")
    text = " ".join(text.split())
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", text)
    return re.sub(r"\+ ?/? ?-", "±", text)


def show_eigenvalue(value: complex) -> str:
    """An eigenvalue to six digits, for people to read."""
    if value.imag == 0:
        return f"{value.real:.6g}"
    return f"{value.real:.6g}{value.imag:+.6g}j"


def show_miss(miss: float) -> str:
    """A miss as a percentage from 0.01% to 1000%, and otherwise as a plain number."""
    if 1e-4 <= miss < 10:
        return f"{100 * miss:.3g}%"
    return f"{miss:.3g}"


def _write_targets(targets: tuple[complex, ...]) -> list[str]:
    """Texts from which `parse_targets` gets exactly these targets back. A pair takes one text."""
    texts = []
    for target in targets:
        if target.imag > 0:
            texts.append(f"{target.real!r}+-{target.imag!r}j")
        elif target.imag == 0:
            texts.append(repr(target.real))
    return texts


Targets = Annotated[
    tuple[complex, ...],
    PlainValidator(parse_targets),
    PlainSerializer(_write_targets),
    TypeName("list"),
]
ZeroTargets = Annotated[
    tuple[complex, ...],
    PlainValidator(lambda value: parse_targets(value, are_zeros=True)),
    PlainSerializer(_write_targets),
    TypeName("list"),
]
