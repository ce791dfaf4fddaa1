"""Write docs/keys.md from the settings models."""

from pathlib import Path

from gpsfs.runs.configuration.reference import sections

PAGE = Path(__file__).resolve().parents[1] / "docs" / "keys.md"


def page() -> str:
    lines = [
        "# Keys",
        "",
        "`gpsfs keys` prints the same list. `scripts/write_key_reference.py` writes this page.",
    ]
    for title, entries in sections():
        lines += [
            "",
            f"## {title}",
            "",
            "| key | type | default | meaning |",
            "| --- | --- | --- | --- |",
        ]
        lines += [
            f"| `{key}` | {kind} | {default} | {meaning} |"
            for key, kind, default, meaning in entries
        ]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
