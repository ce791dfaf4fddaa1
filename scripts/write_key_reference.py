"""Write docs/keys.md from the settings models. Run it after adding or changing a key."""

from pathlib import Path

from gpsfs.runs.configuration.reference import reference_sections

PAGE = Path(__file__).resolve().parents[1] / "docs" / "keys.md"

INTRODUCTION = """\
# Keys

`gpsfs keys` prints the same list. `scripts/write_key_reference.py` writes this page.
"""
SECTION_HEAD = """
## {title}

| key | type | default | meaning |
| --- | --- | --- | --- |
"""


def page() -> str:
    """Return the page as Markdown, with a table for each section of keys."""
    text = INTRODUCTION
    for title, rows in reference_sections():
        text += SECTION_HEAD.format(title=title)
        for row in rows:
            text += f"| `{row.key}` | {row.type} | {row.default} | {row.meaning} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
