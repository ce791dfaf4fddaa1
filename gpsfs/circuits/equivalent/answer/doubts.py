"""All that the user should know before trusting the values of a fit."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gpsfs.circuits.equivalent.answer.answer import Fit
from gpsfs.circuits.equivalent.answer.residuals import SYSTEMATIC_SHARE, uneven_noise
from gpsfs.circuits.netlist.quantities import show_quantity

_MOST_NAMES = 12
_UNEVEN_NOISE = 3  # the greatest over the median
_POOR_MISFIT = 0.05
_EXACT_MISFIT = 1e-6
_SETTLED_RISE = 0.03  # the share that a step response may gain in the last half of its time


def doubts_of(fit: Fit) -> list[str]:
    """Whole sentences."""
    of_the_kind = _of_step_response if fit.data.points.is_step else _of_spectrum
    return [*_of_points(fit), *of_the_kind(fit), *_of_values(fit)]


def _of_points(fit: Fit) -> Iterator[str]:
    for remark in fit.data.measurement.remarks:
        yield f"{remark[0].upper()}{remark[1:]}."
    corrupt = fit.data.corrupt
    if len(corrupt.places) > 0:
        places = [
            f"{corrupt.place_name} {place} ({show_quantity(abscissa, corrupt.abscissa_unit)})"
            for place, abscissa in zip(corrupt.places, corrupt.abscissas, strict=True)
        ]
        yield f"Left out as corrupt: {some_of(places)}."


def _of_spectrum(fit: Fit) -> Iterator[str]:
    if fit.consistency is None:
        yield "So few points can't show which circuit is right, nor be tested for drift."
    elif not fit.consistency.passes:
        place = show_quantity(fit.consistency.hertz, "Hz")
        yield (
            f"The spectrum fails the Kramers-Kronig test by {percent(fit.consistency.offset)} "
            f"near {place}. The sample may have drifted, or the amplitude been too large."
        )
    points = fit.data.points
    if np.any(points.values.real < -_POOR_MISFIT * points.moduli):
        yield "Some real parts are negative, which no passive circuit can follow."

    noise = uneven_noise(fit.residuals, points.number_count)
    if noise.max() > _UNEVEN_NOISE * np.median(noise) and fit.misfit > _EXACT_MISFIT:
        place = show_quantity(np.median(points.omegas[noise == noise.max()]) / math.tau, "Hz")
        yield (
            f"The points near {place} are far noisier than the rest, and may mislead the search. "
            "Give the points' errors, or leave that range out."
        )


def _of_step_response(fit: Fit) -> Iterator[str]:
    last_omega = fit.data.points.omegas[0]
    at_end, halfway = fit.curve(np.array([last_omega, 2 * last_omega])).real
    if at_end > halfway * (1 + _SETTLED_RISE):
        yield "The curve still rises at its end, so the true total may be far greater."


def _of_values(fit: Fit) -> Iterator[str]:
    if fit.spread.independent_share < SYSTEMATIC_SHARE and fit.misfit > _EXACT_MISFIT:
        yield "The residuals show a pattern, and the errors are widened to allow for it."
    if fit.spread.has_rival:
        yield "Another set of values fits as well, and the errors are widened to cover it."
    if fit.misfit > _POOR_MISFIT:
        yield "The fit is poor; look at the plot before you use the values."


def some_of(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    hidden = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {hidden:,} more" if hidden > 0 else "")


def percent(share: float) -> str:
    """With three digits."""
    return f"{100 * share:.3g}%"
