import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib

import gpsfs
from gpsfs.presentation.drawing import NO_PARENT as NO_PARENT
from gpsfs.presentation.drawing import Diagram, to_dot, to_svg
from gpsfs.presentation.plots import plot_svg
from tests.support import EIG10, ROOT, write

MATPLOTLIBRC = """
backend: module://not_installed
text.usetex: True
font.family: No Such Font
font.size: 40
axes.prop_cycle: cycler(color=["red"])
axes.formatter.use_mathtext: True
figure.autolayout: True
savefig.bbox: tight
savefig.transparent: True
svg.fonttype: none
pdf.use14corefonts: True
"""
DRAW = """
import sys, gpsfs
from gpsfs.cli.main import main
gpsfs.report("run")
for form in ("plot", "schematic"):
    main(["export", "run", "--format", form], standalone_mode=False)
"""


def test_names_stay_text_in_drawings():
    diagram = Diagram(['<b>"x\\', "&"], [NO_PARENT, 0])
    elements = ElementTree.fromstring(to_svg(diagram)).findall(".//{*}text")
    assert [element.text for element in elements] == diagram.labels
    assert 'label="<b>\\"x\\\\"' in to_dot(diagram)


def figures():
    """All pictures of the folder `run`, drawn by a new process, which reads any matplotlibrc."""
    done = subprocess.run(
        [sys.executable, "-c", DRAW],
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.count(b"</svg>") == 2
    parts = {path.name: path.read_bytes() for path in Path("run/report-files").glob("[a-z]*")}
    return done.stdout, Path("run/report.html").read_bytes(), parts


def test_a_matplotlibrc_changes_no_figure():
    gpsfs.run(EIG10, {"popsize": 20, "max_generations": 2}, out="run")
    plain = figures()
    write("matplotlibrc", MATPLOTLIBRC)
    assert figures() == plain


def test_a_sessions_settings_are_neither_used_nor_lost():
    def draw(figure):
        figure.add_subplot(title="a").plot([1, 2])

    plain = plot_svg(draw)
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert plot_svg(draw) == plain
        assert matplotlib.rcParams["lines.linewidth"] == 9
