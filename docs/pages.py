"""Reads the manual's Markdown."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(r"^ *```(?P<language>.*)\n(?P<text>(?s:.*?))^ *```$", re.MULTILINE)
FILE_NAME_AT_END = re.compile(r"`([\w-]+\.\w+)`:\s*\Z")


@dataclass
class Block:
    line: int
    language: str
    text: str
    file_name: str | None  # If the sentence before the block ends as in: Save this as `a.pbtxt`:


def pages(root: Path) -> list[Path]:
    return [root / "README.md", root / "CONTRIBUTING.md", *sorted(root.glob("docs/*.md"))]


def blocks(page: str) -> list[Block]:
    found = []
    for match in FENCED.finditer(page):
        before = page[: match.start()]
        name = FILE_NAME_AT_END.search(before)
        text = textwrap.dedent(match["text"])
        found.append(Block(before.count("\n") + 1, match["language"], text, name and name[1]))
    return found


def prose(page: str) -> str:
    return FENCED.sub("", page)


def links(page: str) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page: str) -> list[str]:
    """The names that GitHub gives the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
