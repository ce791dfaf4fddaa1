"""Numbers as text, with as many digits as it takes not to mislead."""

from collections import defaultdict
from collections.abc import Iterable

_FEWEST_DIGITS = 3
_MOST_DIGITS = 12  # beyond them, values differ by the rounding of their sums
_THRESHOLDS = (0.05, 0.01, 0.001)


def told_apart(values: Iterable[float]) -> dict[float, str]:
    """Each value's text. Those that three digits would confuse all get as many as they need."""
    brief = {value: _rounded(value, _FEWEST_DIGITS) for value in values}
    digits = dict.fromkeys(brief.values(), _FEWEST_DIGITS)
    while True:
        texts = {value: _rounded(value, digits[brief[value]]) for value in brief}
        crowded = {brief[value] for value in _confused(texts)}
        crowded = {text for text in crowded if digits[text] < _MOST_DIGITS}
        if not crowded:
            return texts
        for text in crowded:
            digits[text] += 1


def _confused(texts: dict[float, str]) -> Iterable[float]:
    """The values that read as the same number as a different one."""
    readings: defaultdict[float, list[float]] = defaultdict(list)
    for value, text in texts.items():
        readings[float(text)].append(value)
    for alike in readings.values():
        if _rounded(min(alike), _MOST_DIGITS) != _rounded(max(alike), _MOST_DIGITS):
            yield from alike


def _rounded(value: float, digits: int) -> str:
    if digits == _FEWEST_DIGITS:
        return f"{value:.{digits}g}"
    return f"{value:#.{digits}g}".removesuffix(".")  # with its zeros, as 1.0760 beside 1.0764


def show_p(p: float) -> str:
    """It reads as a threshold of significance only if it is one."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        text = f"{p:.{digits}g}"
        if float(text) not in _THRESHOLDS:
            return text
    return f"{p:.{_MOST_DIGITS}g}"


def show_share(share: float) -> str:
    """It reads 0% or 100% only for none or all."""
    for decimals in range(_MOST_DIGITS // 2):
        if 0 < round(100 * share, decimals) < 100:
            return f"{share:.{decimals}%}"
    return f"{share:.0%}"
