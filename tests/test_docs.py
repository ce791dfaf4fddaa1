"""The examples in the docs run."""

import re

import pytest

import gpsfs
from tests.support import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_python_interface():
    cli("init")
    (code,) = blocks(ROOT / "docs" / "running.md", "python")
    scope = {}
    exec(code, scope)
    assert (scope["result"].generations, len(scope["results"])) == (30, 3)


@pytest.mark.parametrize(
    "text", [text for page in PAGES for text in blocks(page, "yaml")], ids=lambda text: text[:30]
)
def test_parameter_files(text):
    cli("init")
    assert gpsfs.run(write("example.yaml", text), {"max_generations": 0}).evaluations > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
