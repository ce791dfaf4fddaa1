"""Target eigenvalues as users write them."""

import re
from collections import Counter
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from gpsfs.config.errors import quoted
from gpsfs.config.values import Shown

MAX_TARGETS = 200
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_TARGET = re.compile(
    rf"(?P<real>[-+]? ?{_NUMBER}(?= ?[-+±]|$))? ?"
    rf"(?:(?P<sign>[-+±]|^) ?"
    rf"(?:(?P<before>{_NUMBER})? ?\*? ?[ij]|[ij] ?\*? ?(?P<after>{_NUMBER})))?"
)


def parse_targets(value: object) -> tuple[complex, ...]:
    """Each complex value is followed by its conjugate, whether that was listed or not."""
    items = value if isinstance(value, list | tuple) else [value]
    texts = (text.strip() for item in items for text in re.split(r"[,;\n]", _text(item)))
    targets: list[complex] = []
    implied: Counter[complex] = Counter()
    for target in (target for text in texts if text for target in _parse(text)):
        if implied[target]:
            implied[target] -= 1
        elif target.imag:
            targets += [complex(target.real, sign * abs(target.imag)) for sign in (1, -1)]
            implied[target.conjugate()] += 1
        else:
            targets.append(target)
        if len(targets) > MAX_TARGETS:
            raise ValueError(f"there can be at most {MAX_TARGETS} targets")
    if not any(targets):
        raise ValueError("needs at least one target that is not 0")
    return tuple(targets)


def _text(item: object) -> str:
    if isinstance(item, list | dict):
        raise ValueError(f"expected values such as -0.1±5j or -3, not {quoted(item)}")
    return str(item)


def _parse(text: str) -> list[complex]:
    tidy = re.sub("[−\u2013]", "-", " ".join(text[:200].lower().strip("()").split()))
    match = _TARGET.fullmatch(re.sub(r"\+ ?/? ?-", "±", tidy))
    if not match or not tidy:
        raise ValueError(
            f"expected values such as -0.1±5j or -3 between commas, not {quoted(text)}"
        )
    real = float((match["real"] or "0").replace(" ", "")) + 0.0
    height = 0.0 if match["sign"] is None else float(match["before"] or match["after"] or 1)
    if real > 0:
        raise ValueError(
            f"{quoted(text)} is unstable: a passive circuit has no eigenvalue with a positive "
            "real part (decimals take a point, not a comma)"
        )
    if any(part and not 1e-30 <= part <= 1e30 for part in (-real, height)):
        raise ValueError(f"{quoted(text)} is outside the magnitudes 1e-30 to 1e30")
    signs = {"±": (1, -1), "-": (-1,)}.get(match["sign"], (1,))
    return [complex(real, sign * height + 0.0) for sign in signs]


def show_eigenvalue(value: complex) -> str:
    return f"{value.real:.6g}{value.imag:+.6g}j" if value.imag else f"{value.real:.6g}"


def _show_targets(targets: tuple[complex, ...]) -> list[str]:
    upper = (target for target in targets if target.imag >= 0)
    return [f"{z.real!r}+-{z.imag!r}j" if z.imag else repr(z.real) for z in upper]


Targets = Annotated[
    tuple[complex, ...],
    PlainValidator(parse_targets),
    PlainSerializer(_show_targets),
    Shown("list"),
]
