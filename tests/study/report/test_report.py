import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selenium import webdriver

import gpsfs
from tests.study.helpers import read_csv, results, study_file
from tests.support import EIG10, ROOT, SMALL, cli, write

ODD_NAMES = ["<b>x", "=1+1", "../up", "_a$^$ & 5%", "</pre><script>alert(1)</script>", "日本"]
# Replacements for `study_file`: a factor and levels whose names mean something in some format.
WITH_ODD_NAMES = [
    ("  algorithm:", "  '<i>f':"),
    (
        "compare: algorithm",
        "".join(
            f"    '{name}': {{elitism: {number}}}\n" for number, name in enumerate(ODD_NAMES, 1)
        ),
    ),
]


@pytest.fixture(scope="module")
def odd_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    gpsfs.run_study(
        study_file(*WITH_ODD_NAMES, ("1-3", "1-2"), name=folder / "<u>t.yaml"), out=folder / "out"
    )
    return folder / "out"


def test_names_stay_text_in_paths_and_tables(odd_study):
    rows = results(odd_study)
    assert list(dict.fromkeys(row["<i>f"] for row in rows))[2:] == ["<b>x", "'=1+1", *ODD_NAMES[2:]]
    assert len({row["folder"] for row in rows}) == 32
    assert all((odd_study / row["folder"]).resolve().parents[2] == odd_study for row in rows)
    latex = (odd_study / "report-files/summary.tex").read_text("utf-8")
    assert r"\_a\$\textasciicircum{}\$ \& 5\%" in latex
    assert r"\textless{}b\textgreater{}x" in latex
    for path in (odd_study / "report-files").glob("*.svg"):
        assert not [each for each in ElementTree.parse(path).iter() if each.tag.endswith("script")]
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromium and chromedriver")
def test_a_browser_shows_the_page_with_no_network_and_no_errors(odd_study):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    page = Path(shutil.copy(odd_study / "report.html", "alone.html")).absolute()

    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        browser.get(page.as_uri())
        ask = browser.execute_script
        assert browser.get_log("browser") == []
        assert ask("return performance.getEntriesByType('resource').map(each => each.name)") == []
        widths = ask("return [...document.images].map(image => image.naturalWidth)")
        assert len(widths) > 20
        assert all(widths)
        assert ask("return document.querySelectorAll('b, i, u, script').length") == 0
        cells = ask("return [...document.querySelectorAll('td')].map(cell => cell.textContent)")
        assert set(ODD_NAMES) <= set(cells)
        assert browser.title.startswith("<u>t")


def test_a_run_a_batch_and_a_tree():
    gpsfs.run_seeds(EIG10, SMALL, seeds="1-3", out="tree/sfs")
    gpsfs.run_seeds(EIG10, SMALL, {"sfs.enabled": False}, seeds="9-10", out="tree/plain")
    gpsfs.run(ROOT / "params/ant.yaml", SMALL, out="tree/ant")
    Path("tree/sfs/seed-3/result.json").unlink()
    for folder, count in (("tree/ant", 1), ("tree/sfs", 3), ("tree", 6)):
        assert cli("report", folder).exit_code == 0
        assert len(results(folder)) == count

    _ant, *rows = results("tree")
    assert [(row["group"], row["seed"], row["status"], row["generations"]) for row in rows] == [
        ("plain", "9", "finished", "20"),
        ("plain", "10", "finished", "20"),
        ("sfs", "1", "finished", "20"),
        ("sfs", "2", "finished", "20"),
        ("sfs", "3", "unfinished", "20"),
    ]
    (line,) = read_csv("tree/report-files/comparison-generation.csv")
    assert (line["problem"], line["first"], line["second"]) == ("eigenvalue", "plain", "sfs")


def test_nothing_to_report_on_and_files_that_are_the_users():
    assert "there is no run in or under" in cli("report", ".").output
    gpsfs.run(EIG10, SMALL, out="run")
    write("results.csv", "mine")
    assert "would be overwritten" in cli("report", ".").output
    assert "would be overwritten" in cli("study", study_file(), "--out", ".").output
    assert Path("results.csv").read_text() == "mine"


def test_an_edited_table_is_kept():
    gpsfs.report(gpsfs.run(EIG10, SMALL, out="run"))
    assert "edited" not in cli("report", "run").output
    edited = write("run/results.csv", Path("run/results.csv").read_text() + "my note")
    assert "results.csv.old1" in cli("report", "run").output
    assert "my note" in Path(f"{edited}.old1").read_text()
    assert len(results("run")) == 1


def test_a_level_is_not_compared_by_its_unfinished_runs():
    gpsfs.run_seeds(EIG10, SMALL, seeds="1-2", out="tree/sfs", workers=1)
    gpsfs.run(EIG10, SMALL, {"sfs.enabled": False}, out="tree/plain")
    Path("tree/sfs/seed-1/stats.csv").unlink()
    Path("tree/sfs/seed-2/result.json").unlink()
    assert cli("report", "tree").exit_code == 0
    assert not Path("tree/report-files/comparison-generation.csv").exists()


def test_a_damaged_front_is_named_in_the_page():
    gpsfs.run(EIG10, SMALL, out="run")
    write("run/front.csv", "size,standardized\n3,")
    assert "front.csv is damaged" in gpsfs.report("run").read_text("utf-8")
