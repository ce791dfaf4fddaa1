"""What the plots of goals draw, against closed forms."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure

from gpsfs.circuits.design.analysis import DesignAnalysis
from gpsfs.circuits.design.requirements import Requirements
from gpsfs.circuits.exports.goal_plots import MOST_PANELS, plot_goals, spice_sweep
from gpsfs.circuits.exports.plots import plot_eigenvalues
from gpsfs.circuits.netlist.netlist import OpampModel
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.circuits.nodal.parts import Meters
from gpsfs.circuits.specification.resolution import resolve_goals
from gpsfs.config.errors import Origin
from gpsfs.presentation.plots import plot_svg
from tests.circuits.specification.helpers import settings

TAU = 1e-3
RC = "Vin src 0 AC 1; R1 src out 1k; C1 out 0 1u"
RESONANT = "Vin src 0 AC 1; R1 src in 1m; L1 in out 1; C1 out 0 1"  # its Q is 1000
UNSTABLE = "Vin src 0 AC 1; R1 src a$b$ 1k; C1 a$b$ 0 1u; E1 out 0 a$b$ 0 3; R2 out a$b$ 1k"
NO_OUTPUT = "Vin src 0 AC 1; R1 src 0 1k; R2 out 0 1k; C2 out 0 1u"


def analysis_of(cards, *goals):
    text = cards.replace("; ", "\n")
    netlist = read_netlist(text, "electrical", Origin("test", 1), OpampModel(1e5, 1e7))
    requirements = Requirements.of(resolve_goals(settings(*goals).goals, netlist), netlist)
    meters = Meters(netlist, requirements.signals())
    return DesignAnalysis(requirements, meters, meters.parts(netlist, netlist.nodes()))


def panels(cards, *goals):
    figure = Figure()
    plot_goals(analysis_of(cards, *goals), figure)
    return figure.axes


def line(axes, label):
    return next(each for each in axes.lines if each.get_label() == label).get_data()


def margin_share(axes, side):
    """The least distance of the curve from a limit, as a share of the panel's height."""
    places, limit = line(axes, f"_{side}")
    bottom, top = axes.get_ylim()
    assert bottom < limit.min() <= limit.max() < top
    return abs(np.interp(places, *axes.lines[0].get_data()) - limit).min() / (top - bottom)


@pytest.mark.parametrize(
    ("goal", "closed_form"),
    [
        ("min_db: -20", lambda x: -10 * np.log10(1 + x**2)),
        ("measure: power, min: 0.01", lambda x: 1 / (1 + x**2)),
        ("measure: phase, min: -89", lambda x: -np.degrees(np.arctan(x))),
        ("measure: phase, min: 270, max: 360", lambda x: 360 - np.degrees(np.arctan(x))),
        ("measure: delay, max: 2ms", lambda x: TAU / (1 + x**2)),
        ("measure: impedance, min: 10", lambda x: 1000 / x),
        ("measure: rms, aim: lowest", lambda x: (1 + x**2) ** -0.5),
    ],
)
def test_a_curve_is_in_the_terms_of_its_goal(goal, closed_form):
    hertz, values = panels(RC, f"from: 10, to: 1k, {goal}")[0].lines[0].get_data()
    assert values == pytest.approx(closed_form(math.tau * hertz * TAU))


@pytest.mark.parametrize(
    ("goal", "side"),
    [
        ("from: 0, to: 10, min_db: -0.03", "floor"),
        ("from: 1k, to: 100k, max_db: -16", "ceiling"),
        ("from: 2k, to: 20k, max_db: [-21.9, -41.9]", "ceiling"),
        ("from: 999, to: 1001, max_db: -10", "ceiling"),
        ("at: 1k, min_db: -16.2", "floor"),
        ("from: 1, to: 100, measure: phase, min: -33", "floor"),
    ],
)
def test_a_small_margin_or_band_gets_a_close_up(goal, side):
    _, close_up = panels(RC, goal, "from: 1, to: 1M, min_db: -150")[:2]
    assert "margin" in close_up.get_title()
    assert margin_share(close_up, side) > 0.04


def test_a_wide_margin_needs_none():
    (overview,) = panels(RC, "from: 1k, to: 10k, max_db: -6")
    assert margin_share(overview, "ceiling") > 0.04


def test_a_free_level_is_taken_off():
    goal = "from: 0, to: 1k, target: 7 / (1 + 1.001e-3*s), within_db: 0.01, any_level: on"
    _, close_up = panels(RC, goal)
    hertz, values = close_up.lines[0].get_data()
    x = math.tau * hertz[hertz <= 1000] * TAU
    deviation = 10 * np.log10((1 + (1.001 * x) ** 2) / (1 + x**2))
    assert values[: len(x)] == pytest.approx(deviation - deviation.max() / 2, abs=5e-4)
    assert line(close_up, "_ceiling")[1] == pytest.approx(0.01)


def test_a_sharp_peak_is_found_and_marked():
    overview, close_up = panels(RESONANT, "aim: lowest")
    assert overview.lines[0].get_ydata().max() == pytest.approx(60, abs=1e-3)
    hertz, _ = line(close_up, "60 dB")
    assert hertz == pytest.approx(1 / math.tau, rel=1e-4)


def test_a_step_response_with_its_marks():
    goals = [
        "measure: rise, max: 3ms",
        "measure: settling, max: 5ms",
        "measure: overshoot, max: 1%",
    ]
    overview, _, settling, overshoot = panels(RC, *goals)
    times, values = overview.lines[0].get_data()
    assert values == pytest.approx(1 - np.exp(-times / TAU), abs=1e-5)
    marks, _ = line(overview, "10% and 90%")
    assert marks == pytest.approx(-TAU * np.log([0.9, 0.1]), rel=1e-4)
    assert np.ravel(line(settling, "_limit")) == pytest.approx([5e-3, times[-1], 0.98, 0.98])
    assert 0.95 < settling.get_ylim()[0] < 0.98
    assert 1.01 < overshoot.get_ylim()[1] < 1.02


def test_the_sweep_covers_all_bands_and_lets_a_step_settle():
    bands = ["from: 0.1, to: 2, min_db: -1", "at: 1M, max_db: -20"]
    sweep = spice_sweep(analysis_of(RC, *bands))
    assert sweep.lowest_hertz <= 0.1 * (1 + 1e-12)
    assert sweep.highest_hertz >= 1e6
    assert sweep.step_seconds is None
    assert 6 * TAU < spice_sweep(analysis_of(RC, "measure: overshoot, max: 1%")).step_seconds < 0.01
    assert spice_sweep(analysis_of(RC, "measure: settling, max: 1s")).step_seconds > 1


def test_a_pole_and_its_miss():
    plane, misses = panels(RC, "poles: '-1005'")
    assert np.ravel(line(plane, "pole")) == pytest.approx([-1000, 0])
    assert misses.patches[0].get_width() == pytest.approx(100 * 5 / 1005)


def test_roots_that_are_decades_apart_are_parted():
    figure = Figure()
    values = np.array([-1, -10, -1e6], complex)
    plot_eigenvalues(figure, values, values)
    (axes,) = figure.axes
    axes.autoscale_view()
    places = axes.transData.transform([(value, 0) for value in values.real])[:, 0]
    assert abs(np.diff(places)).min() > 0.05 * axes.bbox.width


def test_an_unstable_design_shows_its_poles_and_names_stay_text():
    goals = ["measure: rise, max: 1ms", "of: V(a$b$), from: 1, to: 100, max_db: 0", "aim: lowest"]
    svg = plot_svg(lambda figure: plot_goals(analysis_of(UNSTABLE, *goals), figure))
    assert "not stable" in svg
    assert "Oblique" not in svg  # the font of formulas
    assert np.ravel(line(panels(UNSTABLE, *goals)[-1], "pole")) == pytest.approx([1000, 0])


@pytest.mark.parametrize(
    "goal",
    [
        "measure: rise, max: 1ms",
        "from: 1, to: 100, within_db: 1, any_level: on",
        "measure: phase, from: 1, to: 10, max: 3",
        "measure: delay, aim: lowest",
        "measure: rms, aim: lowest",
        "zeros: '-3'",
    ],
)
def test_a_design_without_output_is_drawn(goal):
    assert np.isfinite([axes.get_ylim() for axes in panels(NO_OUTPUT, goal)]).all()


def test_of_many_goals_the_worst_get_the_close_ups():
    goals = [f"from: {hertz}, to: {hertz + 1}, min_db: -0.7" for hertz in range(1, 101)]
    drawn = panels(RC, *goals)
    assert len(drawn) == MOST_PANELS
    assert all("not met" in axes.get_title() for axes in drawn[1:])
