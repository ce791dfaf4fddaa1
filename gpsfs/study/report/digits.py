"""Numbers as text, with as many digits as it takes not to mislead."""

from collections import defaultdict
from collections.abc import Iterable

_FEWEST_DIGITS = 3
_MOST_DIGITS = 12  # further digits would show only rounding errors
_MOST_DECIMALS_OF_PERCENT = 5
_LARGEST_EXPONENT_WRITTEN_OUT = 6
_SIGNIFICANCE_THRESHOLDS = (0.05, 0.01, 0.001)


def distinct_texts(values: Iterable[float]) -> dict[float, str]:
    """Each value's text, such that different values read as different numbers.

    A text has three significant digits if that is enough. Values that are the same to three digits
    form a cluster, and all of a cluster get as many digits as it takes: 1.0760, 1.0764 and 1.0781.
    """
    cluster_of = {value: _rounded(value, _FEWEST_DIGITS) for value in values}
    digits = dict.fromkeys(cluster_of.values(), _FEWEST_DIGITS)
    while True:
        texts = {value: _rounded(value, digits[cluster]) for value, cluster in cluster_of.items()}
        unclear = {cluster_of[value] for value in _confused_values(texts)}
        to_lengthen = [cluster for cluster in unclear if digits[cluster] < _MOST_DIGITS]
        if not to_lengthen:
            return texts
        for cluster in to_lengthen:
            digits[cluster] += 1


def show_numbers(values: list[float]) -> list[str]:
    """The `distinct_texts` of some values, in their order."""
    texts = distinct_texts(values)
    return [_written_out(texts[value]) for value in values]


def with_last_zeros(text: str) -> str:
    """A rounded number with all its three digits, as 0.700 is beside 0.768. 0 stays as it is."""
    digits, e, exponent = text.partition("e")
    significant = digits.lstrip("-0.").replace(".", "")
    if not significant.isdigit() or len(significant) >= _FEWEST_DIGITS:
        return text
    point = "" if "." in digits else "."
    zeros = "0" * (_FEWEST_DIGITS - len(significant))
    return digits + point + zeros + e + exponent


def _written_out(text: str) -> str:
    """1,230 reads better than 1.23e+03, and 1e-5 than 1e-05."""
    digits, _, exponent = text.partition("e")
    if not exponent:
        return text
    if 0 < int(exponent) <= _LARGEST_EXPONENT_WRITTEN_OUT:
        return f"{float(text):,.0f}"
    return f"{digits}e{int(exponent)}"


def _confused_values(texts: dict[float, str]) -> list[float]:
    """The values whose text reads as the same number as that of a different value."""
    values_by_reading: defaultdict[float, list[float]] = defaultdict(list)
    for value, text in texts.items():
        values_by_reading[float(text)].append(value)

    confused = []
    for values in values_by_reading.values():
        if _rounded(min(values), _MOST_DIGITS) != _rounded(max(values), _MOST_DIGITS):
            confused += values
    return confused


def _rounded(value: float, digits: int) -> str:
    if digits == _FEWEST_DIGITS:
        return f"{value:.{digits}g}"
    # "#" keeps the last zeros, as for 1.0760 beside 1.0764, but also the point of a whole number.
    return f"{value:#.{digits}g}".removesuffix(".")


def show_p(p: float) -> str:
    """A p-value, which reads as a threshold of significance, such as 0.05, only if it is one."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        text = f"{p:.{digits}g}"
        if float(text) not in _SIGNIFICANCE_THRESHOLDS:
            return text
    return f"{p:.{_MOST_DIGITS}g}"


def show_share(share: float) -> str:
    """A share from 0 to 1 in percent, which reads as 0% or 100% only for none or all."""
    for decimals in range(_MOST_DECIMALS_OF_PERCENT + 1):
        if 0 < round(100 * share, decimals) < 100:
            return f"{share:.{decimals}%}"
    return f"{share:.0%}"
