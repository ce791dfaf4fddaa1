"""Values with their units, as people write them."""

import math

# By the power of ten that each stands for.
_PREFIXES = {-15: "f", -12: "p", -9: "n", -6: "µ", -3: "m", 3: "k", 6: "M", 9: "G"}
# A kilogram has a prefix already, and by custom kelvins, degrees and decibels take none.
_UNITS_WITH_PREFIXES = frozenset(
    {"Ω", "F", "H", "S", "V", "A", "W", "Hz", "rad/s", "s"}
    | {"m", "m/s", "N", "N/m", "N·s/m", "J/K"}
)


def show_quantity(value: float, unit: str, *, with_prefix: bool = True) -> str:
    """A value to four digits, with an SI prefix if its unit takes one: 4.7 nF, 60 kN/m, 250 kg."""
    if value == 0:
        return f"0 {unit}".rstrip()
    if not math.isfinite(value):
        return f"{value} {unit}".replace("inf", "∞").rstrip()

    # The power is that of the rounded value, so that 999.99 Ω is 1 kΩ.
    digits, _, exponent = f"{value:.3e}".partition("e")
    power = 3 * (int(exponent) // 3)
    if with_prefix and unit in _UNITS_WITH_PREFIXES and power in _PREFIXES:
        scaled = float(digits) * 10 ** (int(exponent) - power)
        return f"{scaled:.4g} {_PREFIXES[power]}{unit}"
    return f"{value:.4g} {unit}".rstrip()
