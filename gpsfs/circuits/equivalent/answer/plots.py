"""The measured points and the fitted curves, as Nyquist, Bode, step and residual plots."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gpsfs.circuits.equivalent.answer.answer import Answer, Fit
from gpsfs.circuits.equivalent.model.notation import show_circuit
from gpsfs.jit.policy import Array
from gpsfs.presentation.plots import plot_svg

_MOST_CURVES = 8
_MOST_MARKERS = 500  # of one curve
_CURVE_POINTS = 400
_LONGEST_LABEL = 30
_PANEL_INCHES = (5.2, 3.4)
_CORRUPT_COLOUR = "#d62728"
_FREQUENCY_LABEL = "frequency (Hz)"


class _Series(NamedTuple):
    """One measurement as it is drawn."""

    fit: Fit
    colour: str
    label: str  # empty if it is the only one


# Takes abscissas and values to the coordinates of a plot.
_Projection: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]
_Panel: TypeAlias = Callable[[Any, Sequence[_Series]], None]


def plots_for(is_step: bool) -> dict[str, Callable[[Answer], str]]:
    """The formats of `gpsfs export`, each with its panels in rows."""
    layouts: dict[str, list[list[_Panel]]] = {
        "plot": [[_nyquist, _modulus], [_residuals, _phase]],
        "nyquist": [[_nyquist]],
        "bode": [[_modulus], [_phase]],
        "residuals": [[_residuals], [_kramers_kronig]],
    }
    if is_step:
        layouts = {"plot": [[_step], [_residuals]], "residuals": [[_residuals]]}
    return {name: partial(_plot, layout) for name, layout in layouts.items()}


def _plot(layout: list[list[_Panel]], answer: Answer) -> str:
    shown = np.linspace(0, len(answer.fits) - 1, min(len(answer.fits), _MOST_CURVES)).round()
    series = []
    for number, index in enumerate(shown.astype(int)):
        fit = answer.fits[index]
        # Matplotlib would read text between two $ as a formula, and skip a label with _ first.
        label = " " + fit.name[-_LONGEST_LABEL:].replace("$", r"\$") if len(shown) > 1 else ""
        series.append(_Series(fit, f"C{number}", label))

    def draw(figure: Any) -> None:
        width, height = _PANEL_INCHES
        figure.set_size_inches(max(width * len(layout[0]), 7), height * len(layout) + 0.6)
        figure.suptitle(answer.form if answer.is_step else show_circuit(answer.circuit), wrap=True)
        all_axes = figure.subplots(len(layout), len(layout[0]), squeeze=False).ravel()
        for axes, panel in zip(all_axes, (panel for row in layout for panel in row), strict=True):
            panel(axes, series)
        if all_axes[0].get_legend_handles_labels()[0] and all_axes[0].get_legend() is None:
            all_axes[0].legend(fontsize="small")

    return plot_svg(draw)


def _nyquist(axes: Any, series: Sequence[_Series]) -> None:
    from matplotlib.ticker import EngFormatter

    _points_and_curves(axes, series, lambda _, values: (values.real, -values.imag))
    axes.set(xlabel="Z' (Ω)", ylabel="−Z'' (Ω)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(EngFormatter())


def _modulus(axes: Any, series: Sequence[_Series]) -> None:
    _points_and_curves(axes, series, lambda hertz, values: (hertz, np.abs(values)))
    axes.set(xscale="log", yscale="log", xlabel=_FREQUENCY_LABEL, ylabel="|Z| (Ω)")


def _phase(axes: Any, series: Sequence[_Series]) -> None:
    _points_and_curves(axes, series, lambda hertz, values: (hertz, np.angle(values, deg=True)))
    axes.set(xscale="log", xlabel=_FREQUENCY_LABEL, ylabel="phase (°)")


def _step(axes: Any, series: Sequence[_Series]) -> None:
    _points_and_curves(axes, series, lambda times, values: (times, values.real))
    axes.set(xscale="log", xlabel="time (s)", ylabel="Zth (K/W)")
    axes.set_yscale("log", nonpositive="mask")


def _points_and_curves(axes: Any, series: Sequence[_Series], project: _Projection) -> None:
    corrupt_label = "corrupt, left out"
    for fit, colour, label in series:
        measurement = fit.data.measurement
        sound = measurement.take(_spread(np.flatnonzero(~fit.data.is_corrupt)))
        points = project(sound.abscissas, sound.values)
        axes.plot(*points, "o", ms=4, mfc="none", color=colour, label=label or "measured")

        omegas = np.geomspace(measurement.omegas[0], measurement.omegas[-1], _CURVE_POINTS)
        omegas = np.union1d(omegas, sound.omegas)
        curve = project(_abscissas(omegas, fit), fit.curve(omegas))
        axes.plot(*curve, color=colour if label else "black", lw=1, label="" if label else "fitted")

        corrupt = fit.data.corrupt
        if len(corrupt.values) > 0:
            points = project(corrupt.abscissas, corrupt.values)
            axes.plot(*points, "x", color=_CORRUPT_COLOUR, label=corrupt_label)
            corrupt_label = ""


def _residuals(axes: Any, series: Sequence[_Series]) -> None:
    for each in series:
        _deviations(axes, each, each.fit.residuals, has_legend=each is series[0])
    axes.set_ylabel("measured − fitted (%)")


def _kramers_kronig(axes: Any, series: Sequence[_Series]) -> None:
    for each in series:
        if each.fit.consistency:
            _deviations(axes, each, each.fit.consistency.deviations, has_legend=False)
    axes.set_ylabel("Kramers–Kronig residual (%)")


def _deviations(axes: Any, series: _Series, deviations: Array, has_legend: bool) -> None:
    points = series.fit.data.points
    shown = _spread(np.arange(len(deviations)))
    abscissas = _abscissas(points.omegas[shown], series.fit)
    percents = 100 * deviations[shown]
    style = {"color": series.colour, "ms": 3, "lw": 0.7}
    axes.axhline(0, color="black", lw=0.5)
    axes.plot(abscissas, percents.real, "o-", label="" if points.is_step else "real", **style)
    axes.set(xscale="log", xlabel="time (s)" if points.is_step else _FREQUENCY_LABEL)
    if points.is_step:
        return
    style["color"] = series.colour if series.label else "C1"
    axes.plot(abscissas, percents.imag, "s:", mfc="none", label="imaginary", **style)
    if has_legend:
        axes.legend(fontsize="small")


def _abscissas(omegas: Array, fit: Fit) -> Array:
    return 1 / omegas if fit.data.measurement.is_step else omegas / math.tau


def _spread(indices: Array) -> Array:
    """So few of the indices that a picture of them stays small."""
    return indices[:: math.ceil(len(indices) / _MOST_MARKERS)]
