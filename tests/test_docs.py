"""The commands and examples in the docs run."""

import re
import shlex

import pytest

import gpsfs
from tests.support import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHORT = {
    "run": ["-p", "max_generations=2", "-p", "popsize=60"],
    "resume": ["-p", "max_generations=4"],
    "study": ["-p", "max_generations=2", "-p", "popsize=120", "--seeds", "1"],
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    words = (
        shlex.split(line.removeprefix("python3 scripts/in_venv.py "), comments=True)
        for line in lines
    )
    return [each[1:] for each in words if each[:1] == ["gpsfs"]]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_in_their_order(page):
    """Searches are cut short, unless the page does that itself."""
    cli("init")
    write("mine.csv", "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(30)))
    write("input.file", "pop_size = 50\nmax_generations = 5\n")
    for words in commands(page):
        words = words[: words.index(">")] if ">" in words else words
        is_short = any(re.fullmatch(r"max_generations=\d\d?", word) for word in words)
        outcome = cli(*words, *([] if is_short else SHORT.get(words[0], [])))
        assert outcome.exit_code == 0, (words, outcome.output)


def test_the_python_interface():
    cli("init")
    (code,) = blocks(ROOT / "docs" / "running.md", "python")
    scope = {}
    exec(code, scope)
    assert (scope["result"].generations, len(scope["results"])) == (30, 3)


def test_a_spectrum_from_arrays():
    cli("init")
    (code,) = blocks(ROOT / "docs" / "impedance.md", "python")
    scope = {}
    exec(code, scope)
    assert scope["answer"]["circuit"] == "R0-p(R1,CPE1)"
    assert scope["answer"]["values"]["R1"]["value"] == pytest.approx(300)


@pytest.mark.parametrize(
    "text", [text for page in PAGES for text in blocks(page, "yaml")], ids=lambda text: text[:30]
)
def test_parameter_and_study_files(text):
    cli("init")
    file, short = write("example.yaml", text), {"max_generations": 0}
    if "factors:" in text:
        assert {row["status"] for row in gpsfs.run_study(file, short, seeds="1")} == {"finished"}
    else:
        assert gpsfs.run(file, short).evaluations > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
